import { type Field, typeSql } from "../protocol/data-type.js";
import type { OpenedScan } from "../protocol/sql-scan.js";
import { identifier, joinSql, sql, stringLiteral, type Sql } from "../protocol/sql-text.js";
import type { PartitionedPiece, TextScan } from "../protocol/text-scan.js";
import type { Task } from "../task.js";
import { BadRows } from "./bad-rows.js";
import { csvLoader } from "./csv/csv-loader.js";
import { jsonLoader } from "./json/json-loader.js";
import { joinAdjacent } from "./text/join-adjacent.js";
import { RowFile } from "./text/row-file.js";

/** Parses a split of CSV or JSON into a temporary file, and returns the query that reads it. */
export async function openTextScan(
  task: Pick<Task, "store" | "metrics" | "newTempPath">,
  plan: TextScan["plan"],
  split: TextScan["split"],
): Promise<OpenedScan> {
  const { format, columns, selected } = plan;
  const wanted = columns.filter(({ name }) => selected.includes(name));
  const badRows = new BadRows(format.options.maxBadRows);
  const request = { ...plan, store: task.store, wanted, badRows };
  const loader = format.kind === "csv" ? csvLoader(request, format) : jsonLoader(request, format.options);

  const file = new RowFile(task.newTempPath());
  const runs: Run[] = [];
  try {
    for (const piece of joinAdjacent(split)) {
      const rowsBefore = file.rows;
      await loader.copy(piece, file);
      runs.push({ rows: file.rows - rowsBefore, partition: piece.partition });
      task.metrics.inputBytes += piece.end - piece.start;
    }
    file.flush();
  } finally {
    file.close();
  }
  task.metrics.rowsIn += file.rows;
  task.metrics.badRows += badRows.count;
  task.metrics.badRowSamples.push(...badRows.samples);

  // Without the OFFSET, DuckDB moves a query's casts into its reader: CAST(1e3 AS VARCHAR) would give back "1e3".
  const sides = wanted.length > 0 ? [sql`(FROM ${loader.table(file)} OFFSET 0)`] : [];
  if (wanted.length < selected.length) sides.push(partitionColumns(plan.partitionFields, runs));
  return {
    select: sql`SELECT ${selected.map(identifier)} FROM ${joinSql(sides, sql` POSITIONAL JOIN `)}`,
    badRows: badRows.count,
  };
}

/** The rows that came from one file. */
interface Run {
  readonly rows: number;
  readonly partition: PartitionedPiece["partition"];
}

/** Each file's partition values, repeated once for each of its rows. */
function partitionColumns(fields: readonly Field[], runs: readonly Run[]): Sql {
  const tuples = runs.map(({ rows, partition }) => {
    const values = partition.map((value) => (value === null ? sql`NULL` : stringLiteral(value)));
    return sql`(${rows}, ${values})`;
  });
  const columns = fields.map(({ type }, at) => sql`CAST(#${at + 2} AS ${typeSql(type)}) AS p${at}`);
  const named = fields.map(({ name }, at) => sql`p${at} AS ${identifier(name)}`);
  return sql`(SELECT ${named} FROM (SELECT unnest(range(#1)), ${columns} FROM (VALUES ${tuples})))`;
}
