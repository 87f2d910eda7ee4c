import { joinSql, sql } from "../../../function/protocol/sql-text.js";
import { alike, asNumber } from "../expressions/cast.js";
import { caseOf, Column, type ColumnOrName, type ColumnOrValue, toColumn, toValue } from "../expressions/column.js";
import { invalidArgument } from "../refusals.js";
import { binary, call, value } from "./define.js";

/** A column by name. `"a.b"` is a column of the DataFrame aliased `a`, or a field of the struct `a`; `"*"` is all. */
export function col<const Name extends string>(name: Name): Column<Name> {
  return new Column(toColumn(name)) as Column<Name>;
}

/** A constant. A whole number is an `int`, or a `bigint` if it needs to be; any other is a `double`. */
export function lit(constant: ColumnOrValue): Column {
  return value(constant);
}

/** One expression in DuckDB's SQL. Never build its text from data: use `col` and `lit` for that. */
export function expr(text: string): Column {
  if (typeof text !== "string") throw invalidArgument("expr", "SQL text", text);
  return new Column({ kind: "text", name: text });
}

/** Starts a choice: `when(a, 1).when(b, 2).otherwise(3)`. */
export function when(condition: Column, result: ColumnOrValue): Column {
  return new Column(caseOf([[toValue(condition), toValue(result)]]));
}

export const asc = (column: ColumnOrName): Column => new Column(toColumn(column)).asc();
export const desc = (column: ColumnOrName): Column => new Column(toColumn(column)).desc();
export const not = (column: ColumnOrName): Column => new Column(toColumn(column)).not();
export const isnull = (column: ColumnOrName): Column => new Column(toColumn(column)).isNull();
export const isnan = (column: ColumnOrName): Column => new Column(toColumn(column)).isNaN();

export const nullif = binary(
  "nullif",
  (x, y) => sql`(CASE WHEN ${joinSql(alike([x, y]), sql` = `)} THEN NULL ELSE ${x.sql} END)`,
);
export const nanvl = binary("nanvl", (first, second) => {
  const [x, y] = [asNumber(first).sql, asNumber(second).sql];
  return sql`(CASE WHEN isnan(${x}) THEN ${y} ELSE ${x} END)`;
});

export function coalesce(...columns: readonly ColumnOrName[]): Column {
  return call("coalesce", columns, (...args) => sql`coalesce(${alike(args)})`);
}

/** Skips nulls. */
export function greatest(...columns: readonly ColumnOrName[]): Column {
  return call("greatest", columns, (...args) => sql`greatest(${alike(args)})`);
}

/** Skips nulls. */
export function least(...columns: readonly ColumnOrName[]): Column {
  return call("least", columns, (...args) => sql`least(${alike(args)})`);
}
