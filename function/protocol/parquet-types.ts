import { type DataType, decimalOf, mapLeaves, MAX_PRECISION, STRING } from "./data-type.js";

// Parquet would silently round a 128-bit integer to a double, and drop an interval's microseconds and a time's offset.

const is128Bits = (type: DataType): boolean => type.kind === "integer" && type.bits === 128;

/** The type to write to a Parquet file that other programs will read. */
export function portableType(type: DataType): DataType {
  return mapLeaves(type, (leaf) => (is128Bits(leaf) ? decimalOf(MAX_PRECISION, 0) : leaf));
}

/** The type to write to a block, such that casting back gives exactly the value that went in. */
export function blockType(type: DataType): DataType {
  return mapLeaves(type, (leaf) => {
    const hasOffset = leaf.kind === "duckdb" && leaf.name === "TIME WITH TIME ZONE";
    return is128Bits(leaf) || leaf.kind === "interval" || hasOffset ? STRING : leaf;
  });
}
