import { identifier, sql, type Sql, stringLiteral } from "../../../function/protocol/sql-text.js";
import { alike, asText } from "../expressions/cast.js";
import { Column, type ColumnOrName, toColumn } from "../expressions/column.js";
import { callName, type Generated, type Operand } from "../expressions/expression.js";
import { isList, isMap, isStruct } from "../expressions/sql-types.js";
import { parseSchema, parseType, structType } from "../parse-schema.js";
import { invalidArgument, invalidQuery } from "../refusals.js";
import { call, type Unary, unary, value } from "./define.js";

// Structs, maps and JSON, and the functions that turn one row into several.

/** A field has its column's name or alias. Any other is `col1`, `col2` and so on. */
export function struct(...columns: readonly ColumnOrName[]): Column {
  const aliases = columns.map(toColumn).map(({ kind, name }) => (kind === "alias" ? name : undefined));
  return call("struct", columns, (...fields) => {
    const names = fields.map((field, i) => identifier(aliases[i] ?? field.column ?? `col${i + 1}`));
    return sql`struct_pack(${fields.map((field, i) => sql`${names[i]!} := ${field.sql}`)})`;
  });
}

/** Takes a key, its value, the next key, and so on. */
export function createMap(...columns: readonly ColumnOrName[]): Column {
  if (columns.length % 2 !== 0) throw invalidArgument("createMap", "a value for each key", `${columns.length} columns`);
  return call("map", columns, (...args) => {
    const [keys, values] = [0, 1].map((parity) => alike(args.filter((_, i) => i % 2 === parity)));
    return sql`map([${keys!}], [${values!}])`;
  });
}

export const mapKeys = unary("map_keys", (x) => sql`map_keys(${x.sql})`);
export const mapValues = unary("map_values", (x) => sql`map_values(${x.sql})`);

/** The text at a path such as `$.a[0].b`. Null if nothing is there, or the column is not JSON. */
export function getJsonObject(column: ColumnOrName, path: string): Column {
  return call("get_json_object", [column, value(path)], (x) => {
    return sql`json_extract_string(${asJson(x)}, ${stringLiteral(path)})`;
  });
}

/** Reads JSON as a schema such as `"a int, b string"`, or an array, map or struct type. What does not fit is null. */
export function fromJson(column: ColumnOrName, schema: string): Column {
  const type = /^\s*(?:array|map|struct)\s*[<(]/i.test(schema) ? parseType(schema) : structType(parseSchema(schema));
  const shape = stringLiteral(JSON.stringify(type));
  return call("from_json", [column], (x) => {
    // As in Spark, a malformed record is a struct of nulls.
    const malformed = isStruct(type) ? sql`CASE WHEN trim(${asText(x)}) <> '' THEN '{}' END` : sql`NULL`;
    return sql`json_transform(coalesce(${asJson(x)}, ${malformed}), ${shape})`;
  });
}

/** A row for each item of an array, as `col`, or each entry of a map, as `key` and `value`. */
export const explode = generator("explode", (x) => itemsOf(x, unnest));

/** Like `explode`, but an empty or null collection gives one row, of nulls. */
export const explodeOuter = generator("explode_outer", (x) =>
  itemsOf(x, (list) => unnest(sql`list_resize(coalesce(${list}, []), greatest(len(${list}), 1))`)),
);

/** Like `explode`, after a column `pos` that counts from 0. */
export const posexplode = generator("posexplode", (x) => {
  const count = isMap(x.type) ? sql`cardinality(${x.sql})` : sql`len(${x.sql})`;
  return [{ name: "pos", sql: unnest(sql`CAST(range(CAST(${count} AS BIGINT)) AS INTEGER[])`) }, ...itemsOf(x, unnest)];
});

function generator(name: string, generate: (x: Operand) => readonly Generated[]): Unary {
  return (column) => {
    const of = toColumn(column);
    return new Column({ kind: "generator", name: callName(name, [of]), of, generate });
  };
}

function itemsOf(x: Operand, spread: (list: Sql) => Sql): Generated[] {
  if (isList(x.type)) return [{ name: "col", sql: spread(x.sql) }];
  if (!isMap(x.type)) throw invalidQuery(`Only an array or a map can be exploded, not a ${x.type}.`);
  return [
    { name: "key", sql: spread(sql`map_keys(${x.sql})`) },
    { name: "value", sql: spread(sql`map_values(${x.sql})`) },
  ];
}

function unnest(list: Sql): Sql {
  return sql`unnest(${list})`;
}

function asJson(x: Operand): Sql {
  return sql`(CASE WHEN json_valid(${asText(x)}) THEN ${asText(x)} END)`;
}
