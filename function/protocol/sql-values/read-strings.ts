import type { Vector } from "@duckdb/node-bindings";
import type { Native } from "./load-bindings.js";

/** A string is 16 bytes: its length, and then either its bytes or a prefix and a pointer. */
export const STRING_BYTES = 16;
export const MAX_INLINE_BYTES = 12;

/** Far less than a page, so whatever lies between two strings this close is mapped memory too. */
const MAX_GAP_BYTES = 64;

/**
 * Reads a vector of strings or blobs. A call into DuckDB costs more than decoding a string, so neighbours in memory,
 * which most are, are fetched together.
 */
export function readStrings(
  native: Native,
  vector: Vector,
  count: number,
  isValid: (row: number) => boolean,
  decode: (bytes: Buffer, start: number, end: number) => unknown,
): unknown[] {
  const heads = asBuffer(native.vector_get_data(vector, count * STRING_BYTES));
  const lengthOf = (row: number): number => (isValid(row) ? heads.readUInt32LE(row * STRING_BYTES) : -1);
  const addressOf = (row: number): number => heads.readUIntLE(row * STRING_BYTES + 8, 6);

  const values = new Array<unknown>(count);
  let run = heads;
  let runAddress = 0;
  let runEndRow = 0;
  for (let row = 0; row < count; row++) {
    const length = lengthOf(row);
    if (length <= MAX_INLINE_BYTES) {
      const start = row * STRING_BYTES + 4;
      values[row] = length < 0 ? null : decode(heads, start, start + length);
      continue;
    }
    // A constant argument, such as a pattern, is the same text in every row.
    const previous = row > 0 ? values[row - 1] : null;
    if (typeof previous === "string" && length === lengthOf(row - 1) && addressOf(row) === addressOf(row - 1)) {
      values[row] = previous;
      continue;
    }
    if (row >= runEndRow) {
      runAddress = addressOf(row);
      let end = runAddress + length;
      for (runEndRow = row + 1; runEndRow < count; runEndRow++) {
        const nextLength = lengthOf(runEndRow);
        if (nextLength <= MAX_INLINE_BYTES) continue;
        const gap = addressOf(runEndRow) - end;
        if (gap < 0 || gap > MAX_GAP_BYTES) break;
        end += gap + nextLength;
      }
      const pointerOffset = heads.byteOffset + row * STRING_BYTES + 8;
      run = asBuffer(native.get_data_from_pointer(heads.buffer as ArrayBuffer, pointerOffset, end - runAddress));
    }
    const start = addressOf(row) - runAddress;
    values[row] = decode(run, start, start + length);
  }
  return values;
}

function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
