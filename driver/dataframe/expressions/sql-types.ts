import { type Field, sql, type Sql, trustedSql } from "../../../function/protocol/sql-text.js";

// Questions about a type, as DuckDB spells it.

export const BOOLEAN = sql`BOOLEAN`;
export const INTEGER = sql`INTEGER`;
export const BIGINT = sql`BIGINT`;
export const DOUBLE = sql`DOUBLE`;
export const VARCHAR = sql`VARCHAR`;
export const DATE = sql`DATE`;
export const TIMESTAMP = sql`TIMESTAMP`;
/** The type of a bare NULL. */
export const NULL_TYPE = sql`"NULL"`;

export const MAX_DECIMAL_WIDTH = 38;

export interface DecimalShape {
  readonly width: number;
  readonly scale: number;
}

export const isInteger = (type: Sql): boolean => /^U?(?:TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)$/.test(type);
/** Not every one of its values is a double. */
export const isWideInteger = (type: Sql): boolean => /^U?(?:BIGINT|HUGEINT)$/.test(type);
export const isFloat = (type: Sql): boolean => type === "FLOAT" || type === DOUBLE;
export const isNumeric = (type: Sql): boolean => isInteger(type) || isFloat(type) || decimalShape(type) !== undefined;
export const isText = (type: Sql): boolean => type === VARCHAR || type === "JSON" || /^ENUM\(.*\)$/s.test(type);
export const isTimestamp = (type: Sql): boolean => type.startsWith("TIMESTAMP") && !isList(type);
export const isList = (type: Sql): boolean => type.endsWith("]");
export const isMap = (type: Sql): boolean => type.startsWith("MAP(") && !isList(type);
export const isStruct = (type: Sql): boolean => type.startsWith("STRUCT(") && !isList(type);

export function itemType(list: Sql): Sql {
  return trustedSql(list.slice(0, list.lastIndexOf("[")));
}

export function mapTypes(map: Sql): { readonly key: Sql; readonly value: Sql } {
  const [key, value] = partsOf(map).map(trustedSql);
  return { key: key!, value: value! };
}

export function structFields(struct: Sql): Field[] {
  return partsOf(struct).map((part) => {
    const [, quoted, bare, type] = /^(?:"((?:[^"]|"")*)"|(\S+)) (.*)$/s.exec(part)!;
    return { name: bare ?? quoted!.replaceAll('""', '"'), type: trustedSql(type!) };
  });
}

/** What lies between the outermost brackets, cut at the commas that are not nested or quoted. */
function partsOf(type: Sql): string[] {
  const parts = [""];
  let depth = 0;
  for (const [token] of type.slice(type.indexOf("(") + 1, -1).matchAll(/"[^"]*"|'[^']*'|./gs)) {
    depth += Number(token === "(") - Number(token === ")");
    if (token === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts.map((part) => part.trim());
}

export function decimalShape(type: Sql): DecimalShape | undefined {
  const [, width, scale] = /^DECIMAL\((\d+), ?(\d+)\)$/.exec(type) ?? [];
  return width === undefined ? undefined : { width: Number(width), scale: Number(scale) };
}

/** Past 38 digits, Spark gives up digits of the fraction, but keeps six. */
export function decimalType({ width, scale }: DecimalShape): Sql {
  const excess = Math.max(0, width - MAX_DECIMAL_WIDTH);
  return sql`DECIMAL(${width - excess},${Math.max(scale - excess, Math.min(scale, 6))})`;
}
