import type { DuckDBType } from "@duckdb/node-api";
import { FlashoverError } from "../../../../function/protocol/errors.js";
import { emptyRelation } from "../../../../function/protocol/sql-relations.js";
import {
  identifier,
  sql,
  stringLiteral,
  trustedSql,
  type Field,
  type Sql,
} from "../../../../function/protocol/sql-text.js";
import { openSession } from "../../../../function/sql/duckdb.js";
import type { Location } from "../../../../function/storage/object-store.js";

/** How one of a DataFrame's columns is written, so that it fits the folder. */
export interface ColumnChange {
  /** The folder's spelling of its name. */
  readonly rename?: string;
  /** An expression of the column. */
  readonly value?: Sql;
}

/** By the column's name in the DataFrame. */
export type ColumnChanges = ReadonlyMap<string, ColumnChange>;

const INTEGER = /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER)$/;
const NUMBER = /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL.*)$/;
const MOMENT = /^(DATE|TIMESTAMP.*)$/;

/**
 * The casts that are made. Each value is checked, so a BIGINT may go to a DOUBLE although one past 2^53 fails the job.
 * A cast that would lose something of most values, such as DOUBLE to BIGINT, is not among them.
 */
const CASTS: readonly (readonly [from: RegExp, to: RegExp])[] = [
  [/^"NULL"$/, /^/],
  [INTEGER, NUMBER],
  [/^DECIMAL\(\d+,0\)$/, NUMBER],
  [/^DECIMAL/, /^(DOUBLE|DECIMAL.*)$/],
  [/^FLOAT$/, /^DOUBLE$/],
  [MOMENT, MOMENT],
  [/^(ENUM.*|UUID|JSON)$/s, /^VARCHAR$/],
];

/** What a value is in a file of text or a folder's name, which keep no more of a type than this. */
export type TextKind = "number" | "boolean" | "date" | "timestamp" | "text";

export function kindOfType(type: string): TextKind {
  if (NUMBER.test(type)) return "number";
  if (MOMENT.test(type) && !type.endsWith("]")) return type === "DATE" ? "date" : "timestamp";
  return type === "BOOLEAN" ? "boolean" : "text";
}

export function kindOfText(text: string): TextKind {
  if (/^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf(inity)?)$/i.test(text)) return "number";
  if (/^\d{4}-\d\d-\d\d([ T]\d\d:\d\d[\d:.+Z-]*)?$/.test(text)) return text.length > 10 ? "timestamp" : "date";
  return /^(true|false)$/i.test(text) ? "boolean" : "text";
}

export function canCast(from: string, to: string): boolean {
  const scaleOf = (type: string): number => Number(/^DECIMAL\(\d+,(\d+)\)$/.exec(type)?.[1] ?? NaN);
  return !(scaleOf(from) > scaleOf(to)) && CASTS.some(([source, target]) => source.test(from) && target.test(to));
}

/** A cast that fails the job, and so changes nothing, at a value that would not cast back to itself. */
export function checkedCast(folder: Location, { name, type }: Field, to: Sql): Sql {
  const [column, cast] = [identifier(name), sql`TRY_CAST(${identifier(name)} AS ${to})`];
  if (type === '"NULL"') return cast;
  return checked(folder, name, to, sql`TRY_CAST(${cast} AS ${type}) IS NOT DISTINCT FROM ${column}`, cast);
}

/** `value`, for the rows that meet `fits`. Any other fails the job. */
export function checked(folder: Location, name: string, to: Sql, fits: Sql, value: Sql): Sql {
  const start = stringLiteral(`The column "${name}" is ${to} in ${folder}, which cannot hold `);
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

/** The query with its columns changed, or the very same text if none is. */
export function selectChanged(query: Sql, fields: readonly Field[], changes: ColumnChanges): Sql {
  if (changes.size === 0) return query;
  const columns = fields.map(({ name }) => {
    const { rename = name, value = identifier(name) } = changes.get(name) ?? {};
    return sql`${value} AS ${identifier(rename)}`;
  });
  return sql`SELECT ${columns} FROM (${query})`;
}

/** The structure of each field's type. */
export async function parseTypes(fields: readonly Field[]): Promise<DuckDBType[]> {
  if (fields.length === 0) return [];
  const session = await openSession();
  try {
    return (await session.connection.run(emptyRelation(fields.map(({ type }) => type)))).columnTypes();
  } finally {
    session.close();
  }
}

export function nameOfType(type: DuckDBType): Sql {
  const name = type.alias ?? type.toString();
  return trustedSql(name === "SQLNULL" ? '"NULL"' : name);
}
