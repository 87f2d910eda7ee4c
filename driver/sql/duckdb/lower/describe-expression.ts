import { argumentsOf, literalOf, type ExpressionNode } from "../syntax.js";
import type { Column } from "../../optimised/column.js";

const MAX_LENGTH = 120;

const OPERATORS: Readonly<Record<string, string>> = {
  COMPARE_EQUAL: "=",
  COMPARE_NOTEQUAL: "<>",
  COMPARE_LESSTHAN: "<",
  COMPARE_LESSTHANOREQUALTO: "<=",
  COMPARE_GREATERTHAN: ">",
  COMPARE_GREATERTHANOREQUALTO: ">=",
  COMPARE_DISTINCT_FROM: "IS DISTINCT FROM",
  COMPARE_NOT_DISTINCT_FROM: "IS NOT DISTINCT FROM",
  COMPARE_IN: "IN",
  COMPARE_NOT_IN: "NOT IN",
  CONJUNCTION_AND: "AND",
  CONJUNCTION_OR: "OR",
  OPERATOR_IS_NULL: "IS NULL",
  OPERATOR_IS_NOT_NULL: "IS NOT NULL",
  "~~": "LIKE",
  "!~~": "NOT LIKE",
};

/** An expression for people to read: short, in the user's column names, and without the optimiser's casts. */
export function describeExpression(node: ExpressionNode, columns: ReadonlyMap<string, Column>): string {
  return shortened(describe(node, columns, false), MAX_LENGTH);
}

function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 3)}...` : text;
}

function describe(node: ExpressionNode, columns: ReadonlyMap<string, Column>, isOperand: boolean): string {
  const operand = (child: ExpressionNode | undefined): string => describe(child!, columns, true);
  const list = (children: readonly ExpressionNode[]): string =>
    children.map((child) => describe(child, columns, false)).join(", ");
  const grouped = (text: string): string => (isOperand ? `(${text})` : text);
  const operator = OPERATORS[node.type];

  const literal = literalOf(node);
  if (literal)
    return literal.kind === "STRING" ? `'${shortened(literal.text, MAX_LENGTH / 3)}'` : literal.text || "NULL";
  switch (node.class) {
    case "COLUMN_REF":
      return columns.get(node.column_names![0]!)?.label ?? node.column_names!.join(".");
    case "CAST":
    case "COLLATE":
      return describe(node.child!, columns, isOperand);
    case "COMPARISON":
      return `${operand(node.left)} ${operator} ${operand(node.right)}`;
    case "BETWEEN":
      return `${operand(node.input)} BETWEEN ${operand(node.lower)} AND ${operand(node.upper)}`;
    case "CONJUNCTION":
      return grouped(node.children!.map(operand).join(` ${operator} `));
    case "CASE": {
      const cases = node.case_checks!.map((it) => `WHEN ${list([it.when_expr])} THEN ${list([it.then_expr])}`);
      return `CASE ${cases.join(" ")} ELSE ${list([node.else_expr!])} END`;
    }
    case "OPERATOR": {
      const [first, ...rest] = node.children!;
      if (operator) return `${operand(first)} ${operator}${rest.length > 0 ? ` (${list(rest)})` : ""}`;
      return `${node.type.replace(/^OPERATOR_|_FUNCTION$/, "").toLowerCase()}(${list(node.children!)})`;
    }
    case "FUNCTION":
    case "WINDOW": {
      const [name, values] = [node.function_name!, argumentsOf(node)];
      if (name === "count_star") return "count(*)";
      if (/^\W+$/.test(name) && values.length === 2)
        return grouped(values.map(operand).join(` ${OPERATORS[name] ?? name} `));
      return `${name}(${node.distinct ? "DISTINCT " : ""}${list(values)})`;
    }
    default:
      return node.class.toLowerCase();
  }
}
