import { identifier, type Field } from "../../../function/protocol/sql-text.js";
import type { Collations } from "../optimiser/column-collations.js";
import type { QueryNode } from "../optimiser/syntax.js";
import type { Query, Source } from "../query.js";
import { newColumn, type Column } from "./column.js";
import { opaqueTable } from "./lower-opaque.js";
import { lowerQuery } from "./lower-query.js";
import type { Printer } from "./lowering.js";
import { nodesOf, type Plan, type ScannedSource, type Table } from "./plan.js";

/** As opposed to the text of an expression, which DuckDB uses when there is no alias. */
const USERS_NAME = /^[^(]+$/;

export interface BoundQuery {
  readonly query: Query;
  readonly fields: readonly Field[];
  readonly readers: ReadonlyMap<string, Reader & { readonly collations: Collations }>;
}

/** How a query's plan gets at one source. A marked query becomes part of the plan; any other source is scanned. */
export type Reader = { readonly fields: readonly Field[]; readonly rows: number } & (
  | { readonly scanned: ScannedSource }
  | { readonly marked: Extract<Source, { kind: "broadcast" | "repartition" }>; readonly inner: BoundQuery }
);

/** The optimiser's plan for each query. It is missing when DuckDB cannot write it as SQL. */
type Trees = ReadonlyMap<Query, QueryNode | undefined>;

export function lowerOptimised({ query, fields, readers }: BoundQuery, trees: Trees, printer: Printer): Table {
  const tree = trees.get(query);
  const places = new Map<Column, number>();
  const placeOf = (plan: Plan): number =>
    Math.min(...nodesOf(plan).map(({ columns }) => places.get(columns[0]!) ?? Infinity));
  const readSource = (name: string): Table => {
    const table = read(readers.get(name)!, trees, printer);
    places.set(table.plan.columns[0]!, query.sql.indexOf(identifier(name)));
    return table;
  };
  const udfNames = new Set(query.udfs.map(({ name }) => name));
  const wholeQuery = (): Table => {
    const inputs = [...readers].map(([table, { fields: own, collations }]) => {
      return { ...readSource(table), name: identifier(table), columnNames: own.map(({ name }) => name), collations };
    });
    return opaqueTable("this query", query, inputs, fields.length, 1);
  };
  const table = tree
    ? lowerQuery({ readSource, placeOf, ctes: new Map(), udfNames, printer }, tree, fields.length)
    : wholeQuery();
  table.outputs.forEach((column, i) => {
    if (column.isComputed && USERS_NAME.test(fields[i]!.name)) column.label = fields[i]!.name;
  });
  return table;
}

function read(reader: Reader, trees: Trees, printer: Printer): Table {
  if ("scanned" in reader) {
    const source = reader.scanned;
    const outputs = source.fields.map(({ name }, i) => newColumn(name, source.widthsBytes[i]!));
    return { plan: { kind: "scan", source, outputs, columns: outputs, filters: [] }, outputs };
  }
  const { marked, fields } = reader;
  const { plan: input, outputs } = lowerOptimised(reader.inner, trees, printer);
  const { columns } = input;
  if (marked.kind === "broadcast") return { plan: { kind: "broadcastHint", input, columns }, outputs };
  const keys = marked.by.map(
    (key) => outputs[fields.findIndex(({ name }) => name.toLowerCase() === key.toLowerCase())]!,
  );
  return { plan: { kind: "repartition", input, partitions: marked.partitions, keys, columns }, outputs };
}
