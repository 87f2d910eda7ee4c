import type { DuckDBType } from "@duckdb/node-api";
import type { Vector } from "@duckdb/node-bindings";
import { FlashoverError } from "../errors.js";
import { fieldOf, isRecord, preview, toEpochMicros, toUnscaled } from "./exact-values.js";
import { type Bindings, decimalBytes } from "./load-bindings.js";
import { MAX_INLINE_BYTES, STRING_BYTES } from "./read-strings.js";

const DAY_MICROS = 86_400_000_000n;
/** Cutting the time off would turn a local midnight east of Greenwich into the day before. */
const NOT_A_DAY =
  "It is not midnight in UTC, so its day depends on the time zone. " +
  'Write the day as "2024-01-15" or new Date(Date.UTC(2024, 0, 15)), or make the type timestamp.';
const LONE_SURROGATE = /\p{Surrogate}/u;

/** Whose values these are, as in `column "id"`, and what to do about one that does not fit. */
export interface ValueOwner {
  readonly name: string;
  readonly fix: string;
}

/** Fills a fresh vector. `undefined` is null; any other value that the type cannot hold is refused. */
export function writeVector(
  bindings: Bindings,
  vector: Vector,
  type: DuckDBType,
  values: readonly unknown[],
  owner: ValueOwner,
): void {
  if (values.length === 0) return;
  const { native } = bindings;
  const Id = bindings.api.DuckDBTypeId;

  function refuse(value: unknown, advice = owner.fix): never {
    const message = `${preview(value)} in ${owner.name} is not a valid ${type.toString()}. ${advice}`;
    throw new FlashoverError("BAD_DATA", message);
  }
  function fixed(sizeBytes: number, write: (view: DataView, offset: number, value: unknown) => void): void {
    const view = new DataView(new ArrayBuffer(values.length * sizeBytes));
    for (let row = 0; row < values.length; row++) if (values[row] != null) write(view, row * sizeBytes, values[row]);
    native.copy_data_to_vector(vector, 0, view.buffer, 0, view.byteLength);
  }
  function integers(sizeBytes: number): void {
    const limit = 2 ** (sizeBytes * 8 - 1);
    fixed(sizeBytes, (view, at, value) => {
      const isWhole = typeof value === "bigint" || (typeof value === "number" && Number.isSafeInteger(value));
      writeInteger(view, at, sizeBytes, isWhole && value >= -limit && value < limit ? value : refuse(value));
    });
  }
  function float(value: unknown): number {
    const isExact = typeof value === "number" || (typeof value === "bigint" && Number.isSafeInteger(Number(value)));
    return isExact ? Number(value) : refuse(value);
  }
  /** Writes where each list starts, and returns the items of them all. */
  function lists(itemsOf: (value: unknown) => Iterable<unknown>): unknown[] {
    const items: unknown[] = [];
    fixed(16, (view, at, value) => {
      const start = items.length;
      for (const item of itemsOf(value)) items.push(item);
      view.setUint32(at, start, true);
      view.setUint32(at + 8, items.length - start, true);
    });
    native.list_vector_reserve(vector, items.length);
    native.list_vector_set_size(vector, items.length);
    return items;
  }
  function strings(): void {
    const outOfLine: number[] = [];
    fixed(STRING_BYTES, (view, at, value) => {
      if (typeof value !== "string") refuse(value);
      if (!writeInline(view, at, value)) outOfLine.push(at / STRING_BYTES);
    });
    for (const row of outOfLine) {
      const text = values[row] as string;
      native.vector_assign_string_element(vector, row, LONE_SURROGATE.test(text) ? refuse(text) : text);
    }
  }

  writeValidity(bindings, vector, values);
  switch (type.typeId) {
    case Id.BOOLEAN:
      return fixed(1, (view, at, value) => view.setUint8(at, typeof value === "boolean" ? +value : refuse(value)));
    case Id.TINYINT:
      return integers(1);
    case Id.SMALLINT:
      return integers(2);
    case Id.INTEGER:
      return integers(4);
    case Id.BIGINT:
      return integers(8);
    case Id.HUGEINT:
      return integers(16);
    case Id.FLOAT:
      return fixed(4, (view, at, value) => view.setFloat32(at, float(value), true));
    case Id.DOUBLE:
      return fixed(8, (view, at, value) => view.setFloat64(at, float(value), true));
    case Id.DECIMAL: {
      const limit = 10n ** BigInt(type.width);
      return fixed(decimalBytes(type), (view, at, value) => {
        const unscaled = toUnscaled(value, type.scale) ?? refuse(value);
        writeInteger(view, at, decimalBytes(type), unscaled > -limit && unscaled < limit ? unscaled : refuse(value));
      });
    }
    case Id.VARCHAR:
      return strings();
    case Id.BLOB:
      return values.forEach((value, row) => {
        if (value == null) return;
        native.vector_assign_string_element_len(vector, row, value instanceof Uint8Array ? value : refuse(value));
      });
    case Id.DATE:
      return fixed(4, (view, at, value) => {
        const micros = toEpochMicros(value) ?? refuse(value);
        view.setInt32(at, Number(micros % DAY_MICROS === 0n ? micros / DAY_MICROS : refuse(value, NOT_A_DAY)), true);
      });
    case Id.TIMESTAMP:
    case Id.TIMESTAMP_TZ:
      return fixed(8, (view, at, value) => view.setBigInt64(at, toEpochMicros(value) ?? refuse(value), true));
    case Id.LIST: {
      const items = lists((value) => (Array.isArray(value) ? (value as unknown[]) : refuse(value)));
      return writeVector(bindings, native.list_vector_get_child(vector), type.valueType, items, owner);
    }
    case Id.MAP: {
      const entries = lists((value) => mapEntries(value) ?? refuse(value));
      const entry = bindings.api.STRUCT({ key: type.keyType, value: type.valueType });
      return writeVector(bindings, native.list_vector_get_child(vector), entry, entries, owner);
    }
    case Id.STRUCT:
      return type.entryNames.forEach((name, i) => {
        const part = values.map((value) => {
          if (value == null) return null;
          if (Array.isArray(value) && value.length === type.entryCount) return value[i] as unknown;
          return isRecord(value) ? fieldOf(value, name) : refuse(value);
        });
        writeVector(bindings, native.struct_vector_get_child(vector, i), type.entryTypes[i]!, part, owner);
      });
    default:
      throw new FlashoverError(
        "INVALID_ARGUMENT",
        `JavaScript values cannot fill ${owner.name}, of type ${type.toString()}. Make it a string, and cast that.`,
      );
  }
}

function writeValidity({ native }: Bindings, vector: Vector, values: readonly unknown[]): void {
  let mask: Uint8Array<ArrayBuffer> | undefined;
  for (let row = 0; row < values.length; row++) {
    if (values[row] != null) continue;
    mask ??= new Uint8Array(Math.ceil(values.length / 64) * 8).fill(0xff);
    mask[row >> 3]! &= ~(1 << (row & 7));
  }
  if (!mask) return;
  native.vector_ensure_validity_writable(vector);
  native.copy_data_to_vector_validity(vector, 0, mask.buffer, 0, mask.length);
}

function writeInteger(view: DataView, at: number, sizeBytes: number, value: number | bigint): void {
  if (sizeBytes === 1) view.setInt8(at, Number(value));
  else if (sizeBytes === 2) view.setInt16(at, Number(value), true);
  else if (sizeBytes === 4) view.setInt32(at, Number(value), true);
  else if (sizeBytes === 8 && typeof value === "number") {
    view.setUint32(at, value >>> 0, true);
    view.setInt32(at + 4, Math.floor(value / 2 ** 32), true);
  } else {
    view.setBigInt64(at, BigInt(value), true);
    if (sizeBytes === 16) view.setBigInt64(at + 8, BigInt(value) >> 64n, true);
  }
}

/** Short ASCII text needs no call into DuckDB. Returns whether this was some. */
function writeInline(view: DataView, at: number, text: string): boolean {
  if (text.length > MAX_INLINE_BYTES) return false;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code > 0x7f) return false;
    view.setUint8(at + 4 + i, code);
  }
  view.setUint32(at, text.length, true);
  return true;
}

function mapEntries(value: unknown): Iterable<unknown> | undefined {
  if (value instanceof Map) return value.has(null) || value.has(undefined) ? undefined : value;
  return isRecord(value) ? Object.entries(value) : undefined;
}
