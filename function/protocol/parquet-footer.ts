import { deserializeTCompactProtocol, readVarInt } from "hyparquet/src/thrift.js";

// hyparquet's own `parquetMetadata` rounds statistics, and does not say where in the footer a row group is. So this
// reads its Thrift structs, whose fields go by their numbers in parquet.thrift.
export type Struct = Readonly<Record<`field_${number}`, unknown>>;
type Cursor = { readonly view: DataView; offset: number };

export const MAGIC = Buffer.from("PAR1");
/** The footer's length, and the magic number. */
export const TRAILER_BYTES = 8;

/** The first byte of a field says how far its number is from the one before, and gives its type. */
const FIELD_HEADERS = { version: 0x15, schema: 0x19, rows: 0x16, rowGroups: 0x19 };
const LONG_LIST = 0xf;
const STRUCT = 0xc;
const INT96 = 3;
/** By the numbers of the converted types TIMESTAMP_MILLIS and TIMESTAMP_MICROS. */
const LEGACY_MICROS_PER_UNIT: Readonly<Record<number, bigint>> = { 9: 1000n, 10: 1n };

export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

export interface ColumnChunk {
  /** The top-level column that it is part of. */
  readonly column: string;
  readonly physicalType: number;
  /** From where DuckDB starts to read, for as long as the footer says. Some writers understate that. */
  readonly data: ByteRange;
  readonly firstDataPage: number;
  /** Nulls included. */
  readonly values: number;
  readonly uncompressedBytes: number;
  /** A writer need not give the filter's length, and the range is then empty. */
  readonly bloomFilter: ByteRange | undefined;
  /** In the column's plain encoding. */
  readonly min: Uint8Array | undefined;
  readonly max: Uint8Array | undefined;
  readonly isAllNull: boolean;
}

export interface RowGroup {
  readonly rows: number;
  readonly chunks: readonly ColumnChunk[];
  /** Its own description, as it is in the footer. */
  readonly encoded: Uint8Array;
}

export interface SchemaColumn {
  readonly name: string;
  /** How many of a row group's chunks are its own. */
  readonly leaves: number;
  /** For a timestamp in milliseconds or microseconds. */
  readonly microsPerUnit: bigint | undefined;
  /** How each timestamp in it is declared, in order. Only a "logical" type says whether it is an instant. */
  readonly timestamps: readonly TimestampEncoding[];
}

type TimestampEncoding = "logical" | "legacy" | "int96";

/** A Parquet file's footer, taken apart so that it can be put together with fewer row groups. */
export interface Footer {
  readonly schema: Uint8Array;
  /** The top-level ones. */
  readonly columns: readonly SchemaColumn[];
  readonly rowGroups: readonly RowGroup[];
  readonly rest: Uint8Array;
}

export function parseFooter(bytes: Uint8Array): Footer {
  const cursor = { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
  const enter = (field: keyof typeof FIELD_HEADERS): void => {
    if (bytes[cursor.offset++] !== FIELD_HEADERS[field]) throw new Error(`Its footer lacks the field "${field}".`);
  };
  enter("version");
  readVarInt(cursor);
  enter("schema");
  const schemaElements = readList(cursor, () => deserializeTCompactProtocol(cursor));
  const schema = bytes.subarray(0, cursor.offset);
  enter("rows");
  readVarInt(cursor);
  enter("rowGroups");
  const rowGroups = readList(cursor, () => {
    const start = cursor.offset;
    const group: Struct = deserializeTCompactProtocol(cursor);
    const chunks = (group.field_1 as Struct[]).map((chunk) => toChunk(chunk.field_3 as Struct));
    return { rows: Number(group.field_3), chunks, encoded: bytes.subarray(start, cursor.offset) };
  });
  return { schema, columns: topLevel(schemaElements), rowGroups, rest: bytes.subarray(cursor.offset) };
}

/** The end of a file that has only these row groups. */
export function encodeFooter({ schema, rest }: Footer, rowGroups: readonly RowGroup[]): Buffer {
  const rows = rowGroups.reduce((total, group) => total + group.rows, 0);
  const counts = [FIELD_HEADERS.rows, ...varInt(rows * 2), FIELD_HEADERS.rowGroups, (LONG_LIST << 4) | STRUCT];
  const groups = rowGroups.map(({ encoded }) => encoded);
  const footer = Buffer.concat([schema, Buffer.from([...counts, ...varInt(rowGroups.length)]), ...groups, rest]);
  const length = Buffer.alloc(4);
  length.writeUInt32LE(footer.length);
  return Buffer.concat([footer, length, MAGIC]);
}

/** The schema is a tree, written depth first with each element's number of children. */
function topLevel([root, ...elements]: readonly Struct[]): SchemaColumn[] {
  let next = 0;
  const readTree = (): Pick<SchemaColumn, "leaves" | "timestamps"> => {
    const element = elements[next++]!;
    if (!element.field_5) return { leaves: 1, timestamps: timestampsOf(element) };
    const children = Array.from({ length: element.field_5 as number }, readTree);
    // A variant is one value, whatever columns it has been shredded into.
    const isVariant = (element.field_10 as Struct | undefined)?.field_16 !== undefined;
    return {
      leaves: children.reduce((total, { leaves }) => total + leaves, 0),
      timestamps: isVariant ? [] : children.flatMap(({ timestamps }) => timestamps),
    };
  };
  return Array.from({ length: root!.field_5 as number }, () => {
    const element = elements[next]!;
    const name = Buffer.from(element.field_4 as Uint8Array).toString();
    return { name, microsPerUnit: microsPerUnit(element), ...readTree() };
  });
}

function timestampsOf({
  field_1: physicalType,
  field_6: convertedType,
  field_10: logicalType,
}: Struct): TimestampEncoding[] {
  if (physicalType === INT96) return ["int96"];
  if ((logicalType as Struct | undefined)?.field_8) return ["logical"];
  return (convertedType as number) in LEGACY_MICROS_PER_UNIT ? ["legacy"] : [];
}

function microsPerUnit({ field_6: convertedType, field_10: logicalType }: Struct): bigint | undefined {
  const unit = ((logicalType as Struct | undefined)?.field_8 as Struct | undefined)?.field_2 as Struct | undefined;
  if (unit) return unit.field_1 ? 1000n : unit.field_2 ? 1n : undefined;
  return LEGACY_MICROS_PER_UNIT[convertedType as number];
}

function readList<T>(cursor: Cursor, read: () => T): T[] {
  const shortLength = cursor.view.getUint8(cursor.offset++) >> 4;
  return Array.from({ length: shortLength === LONG_LIST ? readVarInt(cursor) : shortLength }, read);
}

function varInt(value: number): number[] {
  return value < 0x80 ? [value] : [(value % 0x80) | 0x80, ...varInt(Math.floor(value / 0x80))];
}

function toChunk(metadata: Struct): ColumnChunk {
  const path = metadata.field_3 as Uint8Array[];
  const statistics = metadata.field_12 as Struct | undefined;
  // Some writers put 0 for a page that is missing.
  const [dataPage, dictionaryPage] = [Number(metadata.field_9), Number(metadata.field_11)];
  const start = dictionaryPage >= MAGIC.length ? dictionaryPage : dataPage;
  const bloomStart = Number(metadata.field_14 ?? 0);
  const bloomBytes = typeof metadata.field_15 === "number" ? Math.max(0, metadata.field_15) : 0;
  return {
    column: Buffer.from(path[0]!).toString(),
    physicalType: metadata.field_1 as number,
    data: { start, end: start + Math.max(0, Number(metadata.field_7)) },
    firstDataPage: dataPage >= MAGIC.length ? dataPage : start,
    values: Number(metadata.field_5),
    uncompressedBytes: Number(metadata.field_6),
    bloomFilter: bloomStart > 0 ? { start: bloomStart, end: bloomStart + bloomBytes } : undefined,
    min: statistics?.field_6 as Uint8Array | undefined,
    max: statistics?.field_5 as Uint8Array | undefined,
    isAllNull: statistics?.field_3 === metadata.field_5,
  };
}
