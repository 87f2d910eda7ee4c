import { sql, type Sql } from "../../../function/protocol/sql-text.js";
import { castByName } from "../expressions/cast.js";
import type { Column, ColumnOrName, ColumnOrValue } from "../expressions/column.js";
import { checkInteger, invalidQuery } from "../refusals.js";
import { aggregate, value } from "./define.js";

// Functions of a row's place in its window.

export const rowNumber = (): Column => ranking("row_number", sql`row_number()`);
export const rank = (): Column => ranking("rank", sql`rank()`);
export const denseRank = (): Column => ranking("dense_rank", sql`dense_rank()`);
export const percentRank = (): Column => ranking("percent_rank", sql`percent_rank()`);
export const cumeDist = (): Column => ranking("cume_dist", sql`cume_dist()`);
export const ntile = (buckets: number): Column => ranking("ntile", sql`ntile(${checkInteger("ntile", buckets, 1)})`);

/** The value `offset` rows earlier, or `fallback` where there is no such row. */
export function lag(column: ColumnOrName, offset = 1, fallback: ColumnOrValue = null): Column {
  return neighbour(sql`lag`, column, offset, fallback);
}

export function lead(column: ColumnOrName, offset = 1, fallback: ColumnOrValue = null): Column {
  return neighbour(sql`lead`, column, offset, fallback);
}

/** Counts from 1, within the frame. */
export function nthValue(column: ColumnOrName, position: number): Column {
  checkInteger("nthValue", position, 1);
  return aggregate(
    "nth_value",
    [column],
    (over, x) => sql`nth_value(${x.sql}, ${position}) ${ordered("nth_value", over)}`,
  );
}

function ranking(name: string, call: Sql): Column {
  return aggregate(name, [], (over) => sql`${call} ${ordered(name, over)}`);
}

function neighbour(name: Sql, column: ColumnOrName, offset: number, fallback: ColumnOrValue): Column {
  checkInteger(name, offset);
  return aggregate(name, [column, value(fallback)], (over, x, otherwise) => {
    return sql`${name}(${x.sql}, ${offset}, ${castByName(otherwise, x.type)}) ${ordered(name, over)}`;
  });
}

/** Without an order, the answer would change from run to run. */
function ordered(name: string, over: Sql): Sql {
  if (over.includes("ORDER BY")) return over;
  throw invalidQuery(`${name} needs a window with an order. Add .over(Window.orderBy(...)).`);
}
