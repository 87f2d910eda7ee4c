import * as types from "../../../function/protocol/data-type.js";
import { arrayOf, type DataType, structOf, type TypeOfKind, typeSql } from "../../../function/protocol/data-type.js";
import { identifier, sql, type Sql, stringLiteral } from "../../../function/protocol/sql-text.js";
import { unify } from "../coercion.js";
import { parseSchema, parseType } from "../parse-type.js";
import { invalidArgument, invalidQuery } from "../refusals.js";
import type { TypedExpr } from "../typed-expr.js";
import { castSql } from "./cast.js";
import { A_STRING, generator, result, scalar, type OfColumn } from "./define.js";
import { ITEM, type Operand } from "./operand.js";
import { ANY, ARRAY_OR_MAP, MAP, rest, TEXT, text } from "./parameters.js";

const mapType = (map: TypedExpr | undefined): TypeOfKind<"map"> => map!.type as TypeOfKind<"map">;

const explosion = (name: string, adapt: (list: Sql) => Sql): OfColumn<"exploded", "maybe"> =>
  generator({
    name,
    takes: [ANY],
    returns: result("exploded", ([x]) => {
      const fields = explodedFields(x!.type);
      return fields.length === 1 ? fields[0]!.type : structOf(fields);
    }),
    unify: collection,
    columns: ([x]) => explodedFields(x!.type).map((field) => field.name),
    sql: ([x]) => sql`unnest(${adapt(listOf(x))})`,
  });

/** Structs, maps and JSON, and the functions that turn one row into several. */
export const STRUCTURES = {
  /** A field has its column's name or alias. Any other is `col1`, `col2` and so on. */
  struct: scalar({
    name: "struct",
    takes: [rest(ANY)],
    returns: result("record", (args, names) =>
      structOf(args.map(({ type }, i) => ({ name: names[i] ?? `col${i + 1}`, type }))),
    ),
    nulls: "never",
    sql(values, { type }) {
      const { fields } = type as TypeOfKind<"struct">;
      return sql`struct_pack(${values.map((value, i) => sql`${identifier(fields[i]!.name)} := ${value}`)})`;
    },
  }),

  /** Takes a key, its value, the next key, and so on. */
  createMap: scalar({
    name: "map",
    takes: [rest(ANY)],
    returns: result("map", ([key, value]) => types.mapOf(key?.type ?? types.NULL, value?.type ?? types.NULL)),
    nulls: "never",
    rewrite(args) {
      if (args.length % 2 === 0) return args;
      throw invalidArgument("createMap", "a value for each key", `${args.length} columns`);
    },
    unify(args) {
      const [keys, values] = [unify(everyOther(args, 0), "A map's keys"), unify(everyOther(args, 1), "A map's values")];
      return keys.flatMap((key, i) => [key, values[i]!]);
    },
    sql: (args) => sql`map([${everyOther(args, 0)}], [${everyOther(args, 1)}])`,
  }),

  mapKeys: scalar({
    name: "map_keys",
    takes: [MAP],
    returns: result("keysOfFirst", ([x]) => arrayOf(mapType(x).key)),
    sql: ([x]) => sql`map_keys(${x})`,
  }),

  mapValues: scalar({
    name: "map_values",
    takes: [MAP],
    returns: result("valuesOfFirst", ([x]) => arrayOf(mapType(x).value)),
    sql: ([x]) => sql`map_values(${x})`,
  }),

  /** The text at a path such as `$.a[0].b`. Null if nothing is there, or the column is not JSON. */
  getJsonObject: scalar({
    name: "get_json_object",
    takes: [TEXT, text()],
    returns: A_STRING,
    nulls: "maybe",
    repeats: true,
    sql: ([x, path]) => sql`json_extract_string(${asJson(x)}, ${path})`,
  }),

  /** Reads JSON as a schema such as `"a int, b string"`, or an array, map or struct type. What does not fit is null. */
  fromJson: scalar({
    name: "from_json",
    takes: [TEXT, text((_, schema) => jsonType(schema))],
    returns: result("schema", ([, schema]) => jsonType(schema!.kind === "constant" ? (schema!.value as string) : "")),
    nulls: "maybe",
    repeats: true,
    label: ([x]) => `from_json(${x})`,
    sql([x], { type, timeZone }) {
      // As in Spark, a malformed record is a struct of nulls.
      const malformed = type.kind === "struct" ? sql`CASE WHEN trim(${x}) <> '' THEN '{}' END` : sql`NULL`;
      // Timestamps are read as text first, so that they mean what a cast makes of that text.
      const read = types.mapLeaves(type, (leaf) => (types.isTimestamp(leaf) ? types.STRING : leaf));
      const shape = stringLiteral(JSON.stringify(typeSql(read)));
      const value = { sql: sql`json_transform(coalesce(${asJson(x)}, ${malformed}), ${shape})`, type: read };
      return castSql(value, type, { how: "tryCast", timeZone });
    },
  }),

  /** A row for each item of an array, as `col`, or each entry of a map, as `key` and `value`. */
  explode: explosion("explode", (list) => list),

  /** Like `explode`, but an empty or null collection gives one row, of nulls. */
  explodeOuter: explosion(
    "explode_outer",
    (list) => sql`list_resize(coalesce(${list}, []), greatest(len(${list}), 1))`,
  ),

  /** Like `explode`, after a column `pos` that counts from 0. */
  posexplode: generator({
    name: "posexplode",
    takes: [ANY],
    returns: result("unknown", ([x]) => structOf([{ name: "pos", type: types.INT }, ...explodedFields(x!.type)])),
    unify: collection,
    columns: ([x]) => ["pos", ...explodedFields(x!.type).map((field) => field.name)],
    sql([x]) {
      const values = x.type.kind === "map" ? sql`${ITEM}['key'], ${ITEM}['value']` : ITEM;
      return sql`unnest(list_transform(${listOf(x)}, lambda ${ITEM}, "#position": row("#position" - 1, ${values})))`;
    },
  }),
};

function everyOther<T>(items: readonly T[], first: 0 | 1): T[] {
  return items.filter((_, i) => i % 2 === first);
}

function jsonType(schema: string): DataType {
  return /^\s*(?:array|map|struct)\s*[<(]/i.test(schema) ? parseType(schema) : structOf(parseSchema(schema));
}

function asJson(x: Operand): Sql {
  return sql`(CASE WHEN json_valid(${x}) THEN ${x} END)`;
}

function collection([x]: readonly TypedExpr[]): TypedExpr[] {
  const coerced = ARRAY_OR_MAP.coerce(x!);
  if (coerced) return [coerced];
  throw invalidQuery(`Only an array or a map can be exploded, not a ${types.typeName(x!.type)}.`);
}

function explodedFields(type: DataType): types.Field[] {
  if (type.kind !== "map") return [{ name: "col", type: (type as TypeOfKind<"array">).item }];
  return [
    { name: "key", type: type.key },
    { name: "value", type: type.value },
  ];
}

function listOf(x: Operand): Sql {
  return x.type.kind === "map" ? sql`map_entries(${x})` : x.sql;
}
