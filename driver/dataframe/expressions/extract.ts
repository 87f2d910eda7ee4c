import { sql, type Sql, stringLiteral } from "../../../function/protocol/sql-text.js";
import { invalidQuery } from "../refusals.js";
import { beside } from "./cast.js";
import type { Operand } from "./expression.js";
import { eachItem } from "./nested-values.js";
import { isList, isMap, isStruct, mapTypes, VARCHAR } from "./sql-types.js";

/** A list's item counting from 0, a map's value, or a struct's field. A field of a list of structs is a list. */
export function extract(from: Operand, key: Operand): Sql {
  if (isMap(from.type)) return sql`map_extract_value(${from.sql}, ${beside(mapTypes(from.type).key)(key)})`;
  if (isStruct(from.type)) return sql`struct_extract(${from.sql}, ${key.sql})`;
  if (!isList(from.type)) throw invalidQuery(`A ${from.type} has no items or fields. Use an array, a map or a struct.`);
  if (key.type === VARCHAR) return eachItem(from, (item) => extract(item, key));
  const isOutside = sql`${key.sql} < 0 OR ${key.sql} >= len(${from.sql})`;
  return checkedItem(from.sql, key.sql, isOutside, sql`${key.sql} + 1`);
}

/** The item at DuckDB's `position`, or an error where DuckDB would give null. */
export function checkedItem(list: Sql, index: Sql, isOutside: Sql, position: Sql): Sql {
  const advice = stringLiteral(" items. F.get gives null instead.");
  const refusal = sql`error('The index ' || ${index} || ' is outside an array of ' || len(${list}) || ${advice})`;
  return sql`(CASE WHEN ${isOutside} THEN ${refusal} ELSE list_extract(${list}, ${position}) END)`;
}
