import { type DataType, isNumeric, isTimestamp, sameType, typeSql } from "../../function/protocol/data-type.js";
import { isNanoseconds, portableType } from "../../function/protocol/parquet-types.js";
import { identifier, joinSql, sql, type Sql, stringLiteral } from "../../function/protocol/sql-text.js";
import { isMoment, sparkType } from "../sql/coercion.js";
import { castSql } from "../sql/functions/casts/cast.js";
import { eachEntry, eachItem, fieldsOf, type Operand, unlessNull } from "../sql/functions/operand.js";

// Between the type that a file has and the type that a DataFrame has, in either direction. A cast in a query may round,
// but these never change a value: one that would change fails the job.

/** Converts a value that is not nested, or one whose shape is not that of `to`. `path` is like `items[].price`. */
export type ConvertLeaf = (value: Operand, to: DataType, path: string) => Sql;

/** Converts each part of a value whose type differs. Members of structs are matched by name, and missing ones are null. */
export function convertColumn(value: Operand, to: DataType, path: string, convertLeaf: ConvertLeaf): Sql {
  const from = value.type;
  if (sameType(from, to)) return value.sql;
  const cast = (built: Sql): Sql => sql`CAST(${built} AS ${typeSql(to)})`;
  const part = (inner: Operand, type: DataType, step: string): Sql =>
    convertColumn(inner, type, path + step, convertLeaf);
  if (from.kind === "null") return cast(sql`NULL`);
  if (from.kind === "array" && to.kind === "array") return cast(eachItem(value, (item) => part(item, to.item, "[]")));
  if (from.kind === "map" && to.kind === "map") {
    const entry = (key: Operand, item: Operand): Sql =>
      sql`row(${part(key, to.key, ".key")}, ${part(item, to.value, ".value")})`;
    return cast(sql`map_from_entries(${eachEntry(value, entry)})`);
  }
  if (from.kind !== "struct" || to.kind !== "struct") return convertLeaf(value, to, path);

  const members = fieldsOf(value);
  const names = from.fields.map(({ name }) => name.toLowerCase());
  const parts = to.fields.map(({ name, type }, at) => {
    const member = members[from.form === "TUPLE" ? at : names.indexOf(name.toLowerCase())];
    return member ? part(member, type, `.${name}`) : sql`NULL`;
  });
  if (to.form !== "UNION") return unlessNull([value], cast(sql`row(${parts})`));
  const cases = to.fields.map(
    ({ name }, at) =>
      sql`WHEN ${stringLiteral(name)} THEN ${cast(sql`union_value(${identifier(name)} := ${parts[at]!})`)}`,
  );
  return sql`(CASE union_tag(${value}) ${joinSql(cases, sql` `)} END)`;
}

/**
 * The casts that are made unasked. Each value is checked, so a BIGINT may go to a DOUBLE although one past 2^53 fails the
 * job. A cast that would lose something of most values, such as DOUBLE to BIGINT, is not among them.
 */
export function canCast(from: DataType, to: DataType): boolean {
  switch (from.kind) {
    case "null":
      return true;
    case "integer":
      return isNumeric(to);
    case "decimal":
      if (to.kind === "decimal") return to.scale >= from.scale;
      return from.scale === 0 ? isNumeric(to) : to.kind === "float" && to.bits === 64;
    case "float":
      return to.kind === "float" && to.bits >= from.bits;
    default:
      if (isMoment(from)) return isMoment(to);
      return to.kind === "string" && sparkType(portableType(from)).kind === "string";
  }
}

/** The text of an error, before and after the value that it is about. */
export type Complaint = readonly [before: string, after: string];

/** A cast that fails the job at a value that would not cast back to itself. Clocks and days are those of `timeZone`. */
export function exactCast(value: Operand, to: DataType, timeZone: string, complaint: Complaint): Sql {
  const cast = tryCast(value, to, timeZone);
  if (holdsEvery(value.type, to, timeZone)) return cast;
  const back = tryCast({ sql: cast, type: to }, value.type, timeZone);
  return failUnless(sql`${back} IS NOT DISTINCT FROM ${value}`, cast, value.sql, complaint);
}

/** `result`, for the rows that meet `condition`. Any other fails the job, with a complaint about `culprit`. */
export function failUnless(condition: Sql, result: Sql, culprit: Sql, [before, after]: Complaint): Sql {
  const message = sql`${stringLiteral(before)} || CAST(${culprit} AS VARCHAR) || ${stringLiteral(after)}`;
  return sql`(CASE WHEN ${condition} THEN ${result} ELSE error(${message}) END)`;
}

function tryCast(value: Operand, to: DataType, timeZone: string): Sql {
  const cast = (inner: Sql): Sql => sql`TRY_CAST(${inner} AS ${typeSql(to)})`;
  if (!isMoment(value.type) || !isMoment(to)) return cast(value.sql);
  if (isNanoseconds(value.type) && isNanoseconds(to)) return sql`timezone(${stringLiteral(timeZone)}, ${value})`;
  // DuckDB's own casts between instants and clocks use the session's zone for some units, and UTC for others.
  return cast(castSql(value, sparkType(to), { how: "tryCast", timeZone }));
}

function holdsEvery(from: DataType, to: DataType, timeZone: string): boolean {
  if (from.kind === "null" || to.kind === "string") return true;
  if (from.kind === "integer" && to.kind === "integer") return !to.isUnsigned && to.bits > from.bits;
  if (from.kind === "float" && to.kind === "float") return to.bits > from.bits;
  return isTimestamp(from) && isTimestamp(to) && timeZone === "UTC";
}
