import { dateOf, nanosecondsOf } from "../sql-values/timestamp.js";
import { isPackablePrimitive } from "./message-pack.js";
import { arePlainRows, isPackableKey, isPlainArray, isPlainDate, plainKeys } from "./plain-data.js";

type Numbers = Uint8Array | Int32Array | Float64Array;

/**
 * Rows of one shape, turned on their side. `[["a", 1], ["bc", 2]]` is a tuple of the strings "abc", cut at lengths
 * 1 and 2, and the numbers 1 and 2: a few bulk copies in place of a tag and a call for each value.
 */
export type Column =
  | { readonly kind: "numbers"; readonly values: Numbers }
  | { readonly kind: "strings"; readonly text: Buffer; readonly encoding: BufferEncoding; readonly lengths: Numbers }
  | { readonly kind: "dates"; readonly epochMs: Float64Array; readonly nanoseconds: Numbers }
  | { readonly kind: "plain"; readonly values: readonly unknown[] }
  | { readonly kind: "tuples"; readonly columns: readonly Column[] }
  | { readonly kind: "records"; readonly keys: readonly string[]; readonly columns: readonly Column[] };

/** In place of the nanoseconds of a date that is null. */
const NO_DATE = -1;

const MAX_WIDTH = 64;

/** Every pair of object columns is compared, so they have to be few. This also ends the descent into a cycle. */
const MAX_OBJECT_COLUMNS = 8;

/** Longer strings gain nothing from being joined, and together could pass V8's limit. */
const MAX_JOINED_LENGTH = 2 ** 26;

/** Undefined unless the values all have one shape. `objects` are the columns of objects met so far in these rows. */
export function toColumn(values: readonly unknown[], objects: (readonly unknown[])[] = []): Column | undefined {
  const first = values.find((value) => value !== null);
  if (typeof first !== "object" || first === null) return toPrimitiveColumn(values);
  const repeatsAnObject = objects.some((others) =>
    others.some((other, row) => other !== null && other === values[row]),
  );
  if (repeatsAnObject || objects.push(values) > MAX_OBJECT_COLUMNS) return undefined;

  if (first instanceof Date) return toDateColumn(values);
  if (Array.isArray(first)) {
    const width = first.length;
    if (width > MAX_WIDTH || !values.every((value) => isPlainArray(value) && value.length === width)) return undefined;
    const columns = toColumns(values, [...first.keys()], objects);
    return columns && { kind: "tuples", columns };
  }
  const keys = plainKeys(first);
  if (!keys || keys.length > MAX_WIDTH || !keys.every(isPackableKey)) return undefined;
  const columns = values.every((value) => hasKeys(value, keys)) ? toColumns(values, keys, objects) : undefined;
  return columns && { kind: "records", keys, columns };
}

/**
 * For rows that mean nothing but a key and a value. Looking for named properties on each pair would take longer than
 * all the rest, and values of mixed shapes need not cost the keys their column.
 */
export function toPairColumn(pairs: readonly unknown[]): Column | undefined {
  const keys: unknown[] = [];
  const values: unknown[] = [];
  for (const pair of pairs) {
    if (!Array.isArray(pair) || pair.length !== 2) return undefined;
    keys.push(pair[0]);
    values.push(pair[1]);
  }
  const objects: unknown[][] = [];
  const first = toColumn(keys, objects);
  const keysArePrimitive = objects.length === 0;
  let second = first && toColumn(values, objects);
  if (first && !second && keysArePrimitive && arePlainRows(values)) second = { kind: "plain", values };
  return first && second && { kind: "tuples", columns: [first, second] };
}

export function fromColumn(column: Column): unknown[] {
  switch (column.kind) {
    case "plain":
      return column.values as unknown[];
    case "numbers": {
      const values: number[] = [];
      for (let row = 0; row < column.values.length; row++) values.push(column.values[row]!);
      return values;
    }
    case "dates": {
      const values: (Date | null)[] = [];
      column.nanoseconds.forEach((nanoseconds, row) => {
        values.push(nanoseconds === NO_DATE ? null : dateOf(column.epochMs[row]!, nanoseconds));
      });
      return values;
    }
    case "strings": {
      const text = column.text.toString(column.encoding);
      const values: string[] = [];
      for (let row = 0, at = 0; row < column.lengths.length; row++) {
        values.push(text.slice(at, (at += column.lengths[row]!)));
      }
      return values;
    }
    case "tuples": {
      const fields = column.columns.map(fromColumn);
      const [first, second] = fields as [unknown[], unknown[]];
      if (fields.length === 2) return first.map((value, row) => [value, second[row]]);
      return first.map((_, row) => fields.map((field) => field[row]));
    }
    case "records": {
      const { keys } = column;
      const fields = column.columns.map(fromColumn);
      const blank = Object.fromEntries(keys.map((key): [string, unknown] => [key, null]));
      return fields[0]!.map((_, row) => {
        const record = { ...blank };
        for (let i = 0; i < keys.length; i++) record[keys[i]!] = fields[i]![row];
        return record;
      });
    }
  }
}

function toColumns(
  rows: readonly unknown[],
  keys: readonly (string | number)[],
  objects: (readonly unknown[])[],
): Column[] | undefined {
  const columns: Column[] = [];
  for (const key of keys) {
    const field = (rows as Record<string, unknown>[]).map((row) => row[key]);
    const column = toColumn(field, objects);
    if (!column) return undefined;
    columns.push(column);
  }
  return columns.length > 0 ? columns : undefined;
}

function hasKeys(value: unknown, expected: readonly string[]): boolean {
  const keys = plainKeys(value);
  return keys?.length === expected.length && keys.every((key, i) => key === expected[i]);
}

function toPrimitiveColumn(values: readonly unknown[]): Column | undefined {
  if (values.every((value) => typeof value === "number")) return { kind: "numbers", values: toNumbers(values) };
  if (values.every((value) => typeof value === "string")) {
    const lengths = values.map((value) => value.length);
    if (lengths.reduce((total, length) => total + length, 0) > MAX_JOINED_LENGTH) return undefined;
    const text = values.join("");
    const encoding = text.isWellFormed() ? "utf8" : "utf16le";
    return { kind: "strings", text: Buffer.from(text, encoding), encoding, lengths: toNumbers(lengths) };
  }
  return values.every(isPackablePrimitive) ? { kind: "plain", values } : undefined;
}

function toDateColumn(values: readonly unknown[]): Column | undefined {
  if (!values.every((value) => value === null || isPlainDate(value))) return undefined;
  return {
    kind: "dates",
    epochMs: new Float64Array(values.map((date) => date?.getTime() ?? 0)),
    nanoseconds: toNumbers(values.map((date) => (date ? nanosecondsOf(date) : NO_DATE))),
  };
}

/** The narrowest array that holds every value exactly. */
function toNumbers(values: readonly number[]): Numbers {
  let bits = 0;
  for (const value of values) {
    if (!Object.is(value | 0, value)) return new Float64Array(values);
    bits |= value;
  }
  return bits >>> 8 === 0 ? new Uint8Array(values) : new Int32Array(values);
}
