import type { DuckDBConnection } from "@duckdb/node-api";
import type { Field } from "../data-type.js";
import { type CopiedRows, sliceRows } from "./copy-columns.js";
import { loadBindings } from "./load-bindings.js";
import { writeVector } from "./write-vector.js";

const FIX = "Change the value, or pass a schema whose type holds it.";

/** Adds rows to a table that has the types of `fields`, in that order. */
export async function appendRows(
  connection: DuckDBConnection,
  table: string,
  fields: readonly Field[],
  rows: CopiedRows,
  timeZone: string,
): Promise<void> {
  const bindings = await loadBindings();
  const { api, native } = bindings;
  const appender = await connection.createAppender(table);
  try {
    const types = fields.map((_, i) => appender.columnType(i));
    const chunk = api.DuckDBDataChunk.create(types);
    for (let start = 0; start < rows.length; start += native.vector_size()) {
      const end = Math.min(rows.length, start + native.vector_size());
      const { columns } = sliceRows(rows, start, end);
      chunk.reset();
      fields.forEach(({ name }, i) => {
        const owner = { name: `column "${name}"`, fix: FIX, timeZone };
        writeVector(bindings, native.data_chunk_get_vector(chunk.chunk, i), types[i]!, columns[i]!, owner);
      });
      chunk.rowCount = end - start;
      appender.appendDataChunk(chunk);
    }
  } finally {
    appender.closeSync();
  }
}
