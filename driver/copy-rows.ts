import type { DataType, Field } from "../function/protocol/data-type.js";
import { type Columns, toColumns } from "../function/protocol/sql-values/append-rows.js";
import { fieldOf, isRecord } from "../function/protocol/sql-values/exact-values.js";

/**
 * Copies what a DataFrame will read of some rows, so that later changes to them are not seen. DuckDB takes columns
 * anyway, so only the values that are objects cost anything more. One that does not fit its column still does not, and
 * fails the first action.
 */
export function copyRows(rows: readonly unknown[], fields: readonly Field[]): Columns {
  const { length, values } = toColumns(rows, fields);
  const copies = values.map((column, i) =>
    column.some((value) => typeof value === "object" && value !== null)
      ? column.map((value) => copyValue(value, fields[i]!.type))
      : column,
  );
  return { length, values: copies };
}

/** The type bounds the copy, since a value may refer to much that the column leaves out, or to itself. */
function copyValue(value: unknown, type: DataType): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Date) return new Date(value.getTime());
  if (value instanceof Uint8Array) return new Uint8Array(value);
  switch (type.kind) {
    case "array":
      return Array.isArray(value) ? value.map((item) => copyValue(item, type.item)) : value;
    case "map": {
      const entries = value instanceof Map ? [...value] : isRecord(value) && Object.entries(value);
      return entries
        ? new Map(entries.map(([key, item]) => [copyValue(key, type.key), copyValue(item, type.value)]))
        : value;
    }
    case "struct": {
      const isTuple = Array.isArray(value) && value.length === type.fields.length;
      if (!isTuple && !isRecord(value)) return value;
      return type.fields.map((field, i) =>
        copyValue(isTuple ? value[i] : fieldOf(value as Record<string, unknown>, field.name), field.type),
      );
    }
    default:
      return value;
  }
}
