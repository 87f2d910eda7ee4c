import * as types from "../../../function/protocol/data-type.js";
import { type DataType, structOf, type TypeOfKind } from "../../../function/protocol/data-type.js";
import { sql, type Sql } from "../../../function/protocol/sql-text.js";
import { unify } from "../coercion.js";
import { invalidQuery } from "../refusals.js";
import type { TypedExpr } from "../typed-expr.js";
import { generator, result, type OfColumn } from "./define.js";
import { ITEM, type Operand } from "./operand.js";
import { ANY, ARRAY_OR_MAP } from "./parameters.js";

const explosion = (name: string, isOuter: boolean): OfColumn<"exploded", "maybe"> =>
  generator({
    name,
    takes: [ANY],
    returns: result("exploded", ([x]) => {
      const fields = explodedFields(x!.type);
      return fields.length === 1 ? fields[0]!.type : structOf(fields);
    }),
    unify: collection,
    columns: ([x]) => explodedFields(x!.type).map((field) => field.name),
    isOuter,
    sql: ([x]) => listOf(x),
  });

/** The functions that turn one row into several. */
export const GENERATORS = {
  /** A row for each item of an array, as `col`, or each entry of a map, as `key` and `value`. */
  explode: explosion("explode", false),

  /** Like `explode`, but an empty or null collection gives one row, of nulls. */
  explodeOuter: explosion("explode_outer", true),

  /** Like `explode`, after a column `pos` that counts from 0. */
  posexplode: generator({
    name: "posexplode",
    takes: [ANY],
    returns: result("unknown", ([x]) => structOf([{ name: "pos", type: types.INT }, ...explodedFields(x!.type)])),
    unify: collection,
    columns: ([x]) => ["pos", ...explodedFields(x!.type).map((field) => field.name)],
    sql([x]) {
      const values = x.type.kind === "map" ? sql`${ITEM}['key'], ${ITEM}['value']` : ITEM;
      return sql`list_transform(${listOf(x)}, lambda ${ITEM}, "#position": row("#position" - 1, ${values}))`;
    },
  }),
};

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
