import type { DuckDBConnection } from "@duckdb/node-api";
import type { Field } from "../data-type.js";
import { FlashoverError } from "../errors.js";
import { fieldOf, isRecord, preview } from "./exact-values.js";
import { loadBindings } from "./load-bindings.js";
import { writeVector } from "./write-vector.js";

const FIX = "Change the value, or pass a schema whose type holds it.";

/** Rows as one array for each field. */
export interface Columns {
  readonly length: number;
  readonly values: readonly (readonly unknown[])[];
}

/** A row is an array in the order of `fields`, or an object with those names. With one field, it may be the bare value. */
export function toColumns(rows: readonly unknown[], fields: readonly Field[]): Columns {
  const dense = [...rows];
  const values = fields.map(({ name }, i) => dense.map((row) => cellOf(row, name, i, fields.length)));
  return { length: rows.length, values };
}

/** Adds rows to a table that has the types of `fields`, in that order. */
export async function appendRows(
  connection: DuckDBConnection,
  table: string,
  fields: readonly Field[],
  rows: readonly unknown[],
): Promise<void> {
  return appendColumns(connection, table, fields, toColumns(rows, fields));
}

export async function appendColumns(
  connection: DuckDBConnection,
  table: string,
  fields: readonly Field[],
  rows: Columns,
): Promise<void> {
  const bindings = await loadBindings();
  const { api, native } = bindings;
  const appender = await connection.createAppender(table);
  try {
    const types = fields.map((_, i) => appender.columnType(i));
    const chunk = api.DuckDBDataChunk.create(types);
    for (let start = 0; start < rows.length; start += native.vector_size()) {
      const end = Math.min(rows.length, start + native.vector_size());
      chunk.reset();
      fields.forEach(({ name }, i) => {
        const values = rows.values[i]!.slice(start, end);
        const owner = { name: `column "${name}"`, fix: FIX };
        writeVector(bindings, native.data_chunk_get_vector(chunk.chunk, i), types[i]!, values, owner);
      });
      chunk.rowCount = end - start;
      appender.appendDataChunk(chunk);
    }
  } finally {
    appender.closeSync();
  }
}

function cellOf(row: unknown, name: string, index: number, width: number): unknown {
  if (Array.isArray(row)) {
    if (row.length === width) return row[index];
  } else if (isRecord(row)) return fieldOf(row, name);
  else if (width === 1) return row;
  throw new FlashoverError(
    "BAD_DATA",
    `The row ${preview(row)} does not fit a schema of ${width} columns. Give each row one value for each column.`,
  );
}
