import { type DataType, type Field, isNumeric, typeName, typeSql } from "../../../../function/protocol/data-type.js";
import { FlashoverError } from "../../../../function/protocol/errors.js";
import { identifier, sql, stringLiteral, type Sql } from "../../../../function/protocol/sql-text.js";
import type { Location } from "../../../../function/storage/object-store.js";
import { isMoment } from "../../../sql/coercion.js";

/** How one of a DataFrame's columns is written, so that it fits the folder. */
export interface ColumnChange {
  /** The folder's spelling of its name. */
  readonly rename?: string;
  readonly value?: ChangedValue;
}

/** An expression of the column. */
export interface ChangedValue {
  readonly sql: Sql;
  readonly type: DataType;
}

/** By the column's name in the DataFrame. */
export type ColumnChanges = ReadonlyMap<string, ColumnChange>;

/** What a value is in a file of text or a folder's name, which keep no more of a type than this. */
export type TextKind = "number" | "boolean" | "date" | "timestamp" | "text";

export function kindOfType(type: DataType): TextKind {
  if (isNumeric(type)) return "number";
  if (type.kind === "date" || type.kind === "boolean") return type.kind;
  return isMoment(type) ? "timestamp" : "text";
}

export function kindOfText(text: string): TextKind {
  if (/^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf(inity)?)$/i.test(text)) return "number";
  if (/^\d{4}-\d\d-\d\d([ T]\d\d:\d\d[\d:.+Z-]*)?$/.test(text)) return text.length > 10 ? "timestamp" : "date";
  return /^(true|false)$/i.test(text) ? "boolean" : "text";
}

/**
 * The casts that are made. Each value is checked, so a BIGINT may go to a DOUBLE although one past 2^53 fails the job.
 * A cast that would lose something of most values, such as DOUBLE to BIGINT, is not among them.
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
      return (
        from.kind === "duckdb" && (from.nearest?.kind === "string" || from.name === "UUID") && to.kind === "string"
      );
  }
}

/** A cast that fails the job, and so changes nothing, at a value that would not cast back to itself. */
export function checkedCast(folder: Location, { name, type }: Field, to: DataType): ChangedValue {
  const column = identifier(name);
  const cast = sql`TRY_CAST(${column} AS ${typeSql(to)})`;
  const fits = sql`TRY_CAST(${cast} AS ${typeSql(type)}) IS NOT DISTINCT FROM ${column}`;
  return { sql: type.kind === "null" ? cast : checked(folder, name, to, fits, cast), type: to };
}

/** `value`, for the rows that meet `fits`. Any other fails the job. */
export function checked(folder: Location, name: string, to: DataType, fits: Sql, value: Sql): Sql {
  const start = stringLiteral(`The column "${name}" is ${typeName(to)} in ${folder}, which cannot hold `);
  const end = stringLiteral(`. ${ADVICE}`);
  return sql`CASE WHEN ${fits} THEN ${value} ELSE error(${start} || CAST(${identifier(name)} AS VARCHAR) || ${end}) END`;
}

const ADVICE = 'Cast the column, or change its type by rewriting the folder with `mode: "overwrite"`.';

export function typeClash(folder: Location, path: string, inFolder: string, written: string): FlashoverError {
  return new FlashoverError(
    "INVALID_ARGUMENT",
    `The column "${path}" is ${inFolder} in ${folder}, but ${written} in this DataFrame. ${ADVICE}`,
  );
}

/** The columns of a SELECT, as they are to be written. */
export function changedColumns(fields: readonly Field[], changes: ColumnChanges): (Field & ChangedValue)[] {
  return fields.map(({ name, type }) => {
    const { rename = name, value = { sql: identifier(name), type } } = changes.get(name) ?? {};
    return { name: rename, ...value };
  });
}
