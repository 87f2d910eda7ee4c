import type { Vector } from "@duckdb/node-bindings";
import type { Native } from "./load-bindings.js";

/** A string is 16 bytes: its length, and then either its bytes or a prefix and a pointer. */
export const STRING_BYTES = 16;
export const MAX_INLINE_BYTES = 12;

/** Far less than a page, so whatever lies between two strings this close is mapped memory too. */
const MAX_GAP_BYTES = 1024;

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
  const view = new DataView(heads.buffer, heads.byteOffset, heads.byteLength);
  const word = (row: number, index: number): number => view.getUint32(row * STRING_BYTES + 4 * index, true);
  const lengthOf = (row: number): number => (isValid(row) ? word(row, 0) : -1);
  const addressOf = (row: number): number => word(row, 2) + (word(row, 3) & 0xffff) * 2 ** 32;
  const isRepeat = (row: number): boolean => {
    for (let index = 0; index < 4; index++) if (word(row, index) !== word(row - 1, index)) return false;
    return true;
  };

  const values = new Array<unknown>(count);
  let run = heads;
  let runAddress = 0;
  let runEndRow = 0;
  for (let row = 0; row < count; row++) {
    const length = lengthOf(row);
    if (length < 0) values[row] = null;
    // A constant argument, such as a pattern, is the same text in every row.
    else if (row > 0 && typeof values[row - 1] === "string" && isRepeat(row)) values[row] = values[row - 1];
    else if (length <= MAX_INLINE_BYTES)
      values[row] = decode(heads, row * STRING_BYTES + 4, row * STRING_BYTES + 4 + length);
    else {
      if (row >= runEndRow) fetchRun(row);
      const start = addressOf(row) - runAddress;
      values[row] = decode(run, start, start + length);
    }
  }
  return values;

  /** A run may grow at either end, since a table stores its strings backwards. */
  function fetchRun(firstRow: number): void {
    let lowestRow = firstRow;
    runAddress = addressOf(firstRow);
    let end = runAddress + lengthOf(firstRow);
    for (runEndRow = firstRow + 1; runEndRow < count; runEndRow++) {
      const length = lengthOf(runEndRow);
      if (length <= MAX_INLINE_BYTES) continue;
      const address = addressOf(runEndRow);
      if (address > end + MAX_GAP_BYTES || address + length < runAddress - MAX_GAP_BYTES) break;
      if (address < runAddress) [lowestRow, runAddress] = [runEndRow, address];
      end = Math.max(end, address + length);
    }
    const pointerOffset = heads.byteOffset + lowestRow * STRING_BYTES + 8;
    run = asBuffer(native.get_data_from_pointer(heads.buffer as ArrayBuffer, pointerOffset, end - runAddress));
  }
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
