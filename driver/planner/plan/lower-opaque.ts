import { sql } from "../../../function/protocol/sql-text.js";
import { argumentsOf, findNodes, literalOf, rewrite, type QueryNode, type TableNode } from "../optimiser/syntax.js";
import { newColumn, NUMBER_BYTES } from "./column.js";
import { readNamedTable } from "./lower-table.js";
import type { Lowering, Unsupported } from "./lowering.js";
import type { OpaqueInput, PlanOf, Table } from "./plan.js";

/** A guess, for a table function that says nothing of its size. */
const UNKNOWN_ROWS = 1000;

/** Keeps a query as SQL, with the sources and outer CTEs that it reads as inputs. */
export function lowerOpaque(lowering: Lowering, node: QueryNode, width: number, reason: Unsupported): Table {
  const aliases = new Set(findNodes(node, (part) => !part.class).map(({ alias }) => alias));
  const isOuter = (names: readonly string[] = []): boolean => names.length > 1 && !aliases.has(names[0]);
  // It cannot run apart from the query whose columns it uses.
  if (findNodes(node, (part) => isOuter(part.column_names)).length > 0) throw reason;

  const inputs: OpaqueInput[] = [];
  const detached = rewrite(node, (part) => {
    const table = readNamedTable(lowering, part as unknown as TableNode);
    if (!table) return undefined;
    const name = sql`opaque_input_${inputs.length}`;
    inputs.push({ ...table, name, columnNames: table.outputs.map((_, i) => `c${i}`), collations: [] });
    const { alias, sample, column_name_alias } = part;
    return { type: "BASE_TABLE", table_name: name, qualified_name: { path: [name] }, alias, sample, column_name_alias };
  });
  return opaqueTable(reason.message, lowering.printer.query(detached), inputs, width, generatedRows(node));
}

export function opaqueTable(
  label: string,
  select: PlanOf<"opaque">["select"],
  inputs: readonly OpaqueInput[],
  width: number,
  estimatedRows: number,
): Table {
  const outputs = Array.from({ length: width }, (_, i) => newColumn(`column${i + 1}`, NUMBER_BYTES, true));
  return { plan: { kind: "opaque", label, select, inputs, outputs, columns: outputs, estimatedRows }, outputs };
}

/** The rows that VALUES and table functions bring into a query. */
function generatedRows(node: QueryNode): number {
  const tables = findNodes(
    node,
    ({ type }) => type === "EXPRESSION_LIST" || type === "TABLE_FUNCTION",
  ) as unknown as TableNode[];
  return Math.max(1, ...tables.map(rowsOf));
}

function rowsOf(table: TableNode): number {
  if (table.type === "EXPRESSION_LIST") return table.values.length;
  if (table.type !== "TABLE_FUNCTION" || !/^(range|generate_series)$/.test(table.function.function_name!)) {
    return UNKNOWN_ROWS;
  }
  const [first = NaN, second, step = 1] = argumentsOf(table.function).map((value) => Number(literalOf(value)?.text));
  const rows = second === undefined ? first : (second - first) / step;
  return Number.isFinite(rows) ? rows : UNKNOWN_ROWS;
}
