import type { Field } from "../function/protocol/sql-text.js";
import { type Columns, toColumns } from "../function/protocol/sql-values/append-rows.js";
import { fieldOf, isRecord } from "../function/protocol/sql-values/exact-values.js";

/** A name in a type such as `STRUCT("id" BIGINT)[]`. */
const QUOTED_NAME = /"((?:[^"]|"")*)"/g;

/**
 * Copies what a DataFrame will read of some rows, so that later changes to them are not seen. DuckDB takes columns
 * anyway, so only the values that are objects cost anything more. One that does not fit its column still does not, and
 * fails the first action.
 */
export function copyRows(rows: readonly unknown[], fields: readonly Field[]): Columns {
  const { length, values } = toColumns(rows, fields);
  const copies = values.map((column, i) =>
    column.some((value) => typeof value === "object" && value !== null)
      ? column.map(copierFor(fields[i]!.type))
      : column,
  );
  return { length, values: copies };
}

/**
 * The type bounds the copy, since a value may refer to much that the column leaves out, or to itself. It also names the
 * getters of a class that count as fields.
 */
function copierFor(type: string): (value: unknown) => unknown {
  const names = Array.from(type.matchAll(QUOTED_NAME), ([, name]) => name!.replaceAll('""', '"'));
  const unnamed = type.replaceAll(QUOTED_NAME, "");
  const maxDepth = unnamed.match(/STRUCT|MAP|\[/g)?.length ?? 0;
  const hasMap = unnamed.includes("MAP");

  function copy(value: unknown, depth: number): unknown {
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof Date) return new Date(value.getTime());
    if (value instanceof Uint8Array) return new Uint8Array(value);
    if (depth === 0) return value;
    if (Array.isArray(value)) return value.map((item) => copy(item, depth - 1));
    if (value instanceof Map) {
      return new Map(Array.from(value, ([key, item]) => [copy(key, depth - 1), copy(item, depth - 1)]));
    }
    if (!isRecord(value)) return value;
    // The spread makes even "__proto__" an ordinary key.
    const record: Record<string, unknown> = { ...value };
    for (const key of hasMap ? Object.keys(record) : names) {
      if (Object.hasOwn(record, key)) record[key] = copy(record[key], depth - 1);
    }
    for (const name of names) {
      const hidden = Object.hasOwn(record, name) ? undefined : fieldOf(value, name);
      // Not enumerable, as in the original, where a map would not have it either.
      if (hidden !== undefined)
        Object.defineProperty(record, name, { value: copy(hidden, depth - 1), configurable: true });
    }
    return record;
  }
  return (value) => copy(value, maxDepth);
}
