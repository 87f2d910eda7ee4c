import { checkArgument, checkFlag } from "../../check-argument.js";
import { sql, type Sql } from "../../../function/protocol/sql-text.js";
import { alike, asInteger, beside } from "../expressions/cast.js";
import { Column, type ColumnOrName, type ColumnOrValue, toColumn, toValue } from "../expressions/column.js";
import type { Expression, Operand } from "../expressions/expression.js";
import { checkedItem, extract } from "../expressions/extract.js";
import { DATE, INTEGER, isList, isMap, itemType } from "../expressions/sql-types.js";
import { checkInteger, invalidArgument } from "../refusals.js";
import { binary, call, type ColumnOrNumber, unary, value } from "./define.js";

export function array(...columns: readonly ColumnOrName[]): Column {
  return call("array", columns, (...items) => sql`[${alike(items)}]`);
}

/** The number of items in an array or a map. */
export const size = unary(
  "size",
  (x) => sql`CAST(${isMap(x.type) ? sql`cardinality` : sql`array_length`}(${x.sql}) AS INTEGER)`,
);
export const arrayMin = unary("array_min", (x) => sql`list_min(${x.sql})`);
export const arrayMax = unary("array_max", (x) => sql`list_max(${x.sql})`);
export const flatten = unary("flatten", (x) => sql`(CASE WHEN NOT ${hasNull(x.sql)} THEN flatten(${x.sql}) END)`);

// These keep the first of equal items, in order. Null is an item like any other.
export const arrayDistinct = unary("array_distinct", (x) => firstOfEach(x.sql));
export const arrayUnion = binary("array_union", (x, y) => firstOfEach(sql`(${x.sql} || ${y.sql})`));
export const arrayIntersect = binary("array_intersect", (x, y) => compare(x.sql, y.sql, sql`IS NOT NULL`));
export const arrayExcept = binary("array_except", (x, y) => compare(x.sql, y.sql, sql`IS NULL`));

/** Null, rather than false, if the array holds a null. */
export function arrayContains(column: ColumnOrName, item: ColumnOrValue): Column {
  return call("array_contains", [column, value(item)], (x, wanted) => {
    return sql`(list_contains(${x.sql}, ${asItemOf(x, wanted)}) OR CASE WHEN NOT ${hasNull(x.sql)} THEN false END)`;
  });
}

/** Counts from 1, and is 0 if the item is not there. */
export function arrayPosition(column: ColumnOrName, item: ColumnOrValue): Column {
  return call("array_position", [column, value(item)], (x, wanted) => {
    const position = sql`list_position(${x.sql}, ${asItemOf(x, wanted)})`;
    return unlessNull([x.sql, wanted.sql], sql`CAST(coalesce(${position}, 0) AS BIGINT)`);
  });
}

export function arrayRemove(column: ColumnOrName, item: ColumnOrValue): Column {
  return call("array_remove", [column, value(item)], (x, unwanted) => {
    return unlessNull(
      [unwanted.sql],
      sql`list_filter(${x.sql}, lambda "#item": "#item" IS DISTINCT FROM ${asItemOf(x, unwanted)})`,
    );
  });
}

/** Skips nulls, unless it is given text for them. */
export function arrayJoin(column: ColumnOrName, separator: string, nullText?: string): Column {
  const args = [column, value(separator), ...(nullText === undefined ? [] : [value(nullText)])];
  return call("array_join", args, (x, between, filler) => {
    const items = sql`CAST(${x.sql} AS VARCHAR[])`;
    const filled = filler ? sql`list_transform(${items}, lambda "#item": coalesce("#item", ${filler.sql}))` : items;
    return unlessNull([x.sql], sql`concat_ws(${between.sql}, ${filled})`);
  });
}

/** Nulls are the least. */
export function sortArray(column: ColumnOrName, ascending = true): Column {
  checkFlag("ascending", ascending);
  const order = ascending ? sql`'ASC', 'NULLS FIRST'` : sql`'DESC', 'NULLS LAST'`;
  return call("sort_array", [column, value(ascending)], (x) => sql`list_sort(${x.sql}, ${order})`);
}

/** An array's item, counting from 1 or back from -1, or a map's value. Fails outside the array. */
export function elementAt(column: ColumnOrName, key: ColumnOrValue): Column {
  return call("element_at", [column, value(key)], (x, at) => {
    if (isMap(x.type)) return extract(x, at);
    const index = asIndex(at);
    return checkedItem(x.sql, index, sql`${index} = 0 OR abs(${index}) > len(${x.sql})`, index);
  });
}

/** An array's item, counting from 0. Null outside the array. */
export function get(column: ColumnOrName, index: ColumnOrNumber): Column {
  return call("get", [column, index], (x, at) => {
    return sql`(CASE WHEN ${asIndex(at)} >= 0 THEN list_extract(${x.sql}, ${asIndex(at)} + 1) END)`;
  });
}

/** `start` counts from 1, or back from -1. */
export function slice(column: ColumnOrName, start: number, count: number): Column {
  if (checkInteger("slice", start) === 0)
    throw invalidArgument("slice", "a start that counts from 1 or from -1", start);
  return call("slice", [column, start, checkInteger("slice", count, 0)], (x) => {
    const rest = sql`list_slice(${x.sql}, ${start}, -1)`;
    return sql`list_slice(${rest}, 1, CASE WHEN ${-start} > len(${x.sql}) THEN 0 ELSE ${count} END)`;
  });
}

/** The integers or dates from `start` to `stop`, both included. Without a step it counts up or down by one. */
export function sequence(start: ColumnOrNumber, stop: ColumnOrNumber, step?: ColumnOrNumber): Column {
  return call("sequence", step === undefined ? [start, stop] : [start, stop, step], (first, last, by) => {
    const [from, to] = alike([first, last]) as [Sql, Sql];
    const stride = by ? asInteger(by) : sql`CASE WHEN ${from} <= ${to} THEN 1 ELSE -1 END`;
    if (first.type !== DATE && last.type !== DATE) return sql`generate_series(${from}, ${to}, ${stride})`;
    return sql`CAST(generate_series(${from}, ${to}, to_days(${stride})) AS DATE[])`;
  });
}

/** Maps each item: `transform("prices", (price) => price.multiply(2))`. The function runs once, to build the expression. */
export function transform(column: ColumnOrName, map: (item: Column) => ColumnOrValue): Column {
  return overItems("transform", column, map, (list, lambda) => sql`list_transform(${list}, ${lambda})`);
}

export function filter(column: ColumnOrName, keep: (item: Column) => Column): Column {
  return overItems("filter", column, keep, (list, lambda) => sql`list_filter(${list}, ${lambda})`);
}

export function exists(column: ColumnOrName, test: (item: Column) => Column): Column {
  return arrayContains(transform(column, test), true);
}

function overItems(
  name: string,
  column: ColumnOrName,
  apply: (item: Column) => ColumnOrValue,
  build: (list: Sql, lambda: Sql) => Sql,
): Column {
  checkArgument(apply?.length <= 1, `${name}()'s function`, "a function of one item, without its index", apply);
  const item: Expression = { kind: "item", name: "x" };
  const [list, body] = [toColumn(column), toValue(apply(new Column(item)))];
  return new Column({ kind: "lambda", name: `${name}(${list.name}, x -> ${body.name})`, list, item, body, build });
}

function asItemOf(list: Operand, item: Operand): Sql {
  return isList(list.type) ? beside(itemType(list.type))(item) : item.sql;
}

function asIndex(index: Operand): Sql {
  return beside(INTEGER)(index);
}

function hasNull(list: Sql): Sql {
  return sql`(list_count(${list}) < len(${list}))`;
}

function firstOfEach(list: Sql): Sql {
  return sql`list_filter(${list}, lambda "#item", "#position": list_position(${list}, "#item") = "#position")`;
}

function compare(list: Sql, other: Sql, positionTest: Sql): Sql {
  return unlessNull(
    [other],
    sql`list_filter(${firstOfEach(list)}, lambda "#item": list_position(${other}, "#item") ${positionTest})`,
  );
}

function unlessNull(inputs: readonly Sql[], result: Sql): Sql {
  return inputs.reduce((inner, input) => sql`(CASE WHEN ${input} IS NOT NULL THEN ${inner} END)`, result);
}
