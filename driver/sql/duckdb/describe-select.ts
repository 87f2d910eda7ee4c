import type { Field } from "../../../function/protocol/data-type.js";
import { duckDbMessage } from "../../../function/protocol/duckdb-message.js";
import { FlashoverError } from "../../../function/protocol/errors.js";
import { sql, type Sql } from "../../../function/protocol/sql-text.js";
import type { SqlSession } from "../../../function/sql/duckdb.js";
import { parseDuckDbType } from "../parse-type.js";

/** Has DuckDB bind a query, and name its columns and their types. */
export async function describeSelect(session: SqlSession, select: Sql): Promise<Field[]> {
  const rows = (await session.rows(sql`DESCRIBE (${select}\n)`)) as [name: string, type: string][];
  // That names no type that a value can be cast to, so look at the struct behind it.
  const prepared = rows.some(([, type]) => type === "AGGREGATE_STATE")
    ? await session.connection.prepare(select)
    : undefined;
  return rows.map(([name, type], i) => {
    return { name, type: parseDuckDbType(type === "AGGREGATE_STATE" ? prepared!.columnType(i).toString() : type) };
  });
}

/** What DuckDB objects to before a query runs is wrong with the query, whatever the data. */
export function refusingErrors<T>(work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    if (error instanceof FlashoverError) throw error;
    const message = duckDbMessage(error);
    // DuckDB's own advice is to change a setting that a user cannot reach.
    const isTooDeep = message.includes("max_expression_depth");
    const advice = "The query is nested too deeply. Give a part of it a name, as a column or as a view.";
    throw new FlashoverError("INVALID_QUERY", isTooDeep ? advice : message, { cause: error });
  });
}
