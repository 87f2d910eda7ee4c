import { identifier, type Sql } from "../../../function/protocol/sql-text.js";
import { invalidQuery } from "../refusals.js";
import { type Attribute, carryOver, visibleColumns } from "../relations/relation.js";
import { bind, bindOperands } from "./bind.js";
import type { Expression, ExpressionOf, Operand } from "./expression.js";
import { findDescendant, sameName, toPath } from "./find-column.js";
import { fieldsOf } from "./nested-values.js";
import type { Scope } from "./scope.js";
import { asReference, parseFragment } from "./sql-fragment.js";
import { isStruct } from "./sql-types.js";

/** One item of a SELECT list, and the column that it makes. */
export interface Output extends Omit<Attribute, "sqlName" | "type"> {
  readonly sql: Sql;
  readonly type?: Sql;
}

/** A column that is selected as it is. */
export function passThrough(column: Attribute): Output {
  return { ...carryOver(column), sql: identifier(column.sqlName) };
}

/** The SELECT list for some expressions. A star or a generator gives several items. */
export async function bindOutputs(scope: Scope, expressions: readonly Expression[]): Promise<Output[]> {
  const generators = expressions.filter((each) => (each.kind === "alias" ? each.of : each).kind === "generator");
  // DuckDB would pair their rows off.
  if (generators.length > 1) throw invalidQuery("One select() can explode one column. Use a step for each.");
  const outputs: Output[] = [];
  for (const expression of expressions) outputs.push(...(await bindOutput(scope, expression)));
  return outputs;
}

async function bindOutput(scope: Scope, expression: Expression): Promise<Output[]> {
  switch (expression.kind) {
    case "reference": {
      const path = toPath(expression.name, scope.columns);
      if (path.at(-1) === "*") return expandStar(scope, expression, path.slice(0, -1));
      const { attribute, fields } = await scope.find(expression);
      const output = fields.length === 0 ? passThrough(attribute) : await bind(scope, expression);
      return [{ ...output, name: path.at(-1)!, isHidden: false }];
    }
    case "text": {
      const fragment = await parseFragment(expression.name);
      const [reference, name] = [asReference(fragment), fragment.root.alias];
      if (reference && !name) return bindOutput(scope, reference);
      return [{ ...(await bind(scope, expression)), name: name ?? expression.name.trim() }];
    }
    case "generator":
      return [...expression.generate(...((await bindOperands(scope, [expression.of])) as [Operand]))];
    case "alias": {
      const outputs = await bindOutput(scope, expression.of);
      if (outputs.length !== expression.names.length) {
        throw invalidQuery(`${expression.of.name} makes ${outputs.length} columns. Give as() a name for each.`);
      }
      return outputs.map((output, i) => ({ sql: output.sql, type: output.type, name: expression.names[i]! }));
    }
    default: {
      const { sql: text, type } = await bind(scope, expression);
      // DuckDB has yet to check the arguments of a call, even one whose type is known.
      return [{ sql: text, type: expression.kind === "literal" ? type : undefined, name: nameOf(scope, expression) }];
    }
  }
}

function nameOf(scope: Scope, expression: Expression): string {
  if (expression.kind === "call" && expression.isCast) return nameOf(scope, expression.args[0]!);
  return expression.kind === "reference" ? toPath(expression.name, scope.columns).at(-1)! : expression.name;
}

/** `*` is every column, `a.*` those of the DataFrame with that alias, or else the fields of that struct. */
async function expandStar(scope: Scope, star: ExpressionOf<"reference">, prefix: string[]): Promise<Output[]> {
  if (prefix.length === 0) {
    const own = star.owner && visibleColumns(await star.owner());
    const columns = own?.map((column) => findDescendant(column, [scope.columns])) ?? visibleColumns(scope);
    return columns.map((column) => ({ ...passThrough(column), isHidden: false }));
  }
  const aliased = scope.columns.filter(({ qualifier }) => prefix.length === 1 && sameName(prefix[0]!, qualifier));
  if (aliased.length > 0) {
    // As in Spark, the keys of a join by name come first.
    const ordered = [...aliased.filter((column) => column.isHidden), ...visibleColumns({ columns: aliased })];
    return ordered.map((column) => ({ ...passThrough(column), isHidden: false }));
  }
  const [struct] = (await bindOperands(scope, [{ ...star, name: star.name.slice(0, -2) }])) as [Operand];
  if (!isStruct(struct.type)) throw invalidQuery(`"${star.name}" needs a struct, but has a ${struct.type}.`);
  return fieldsOf(struct);
}
