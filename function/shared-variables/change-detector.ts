/**
 * Tells whether a task has changed a broadcast's value. Freezing protects plain objects and most arrays, at no cost to
 * later tasks. Everything else is recorded here, and compared with its record before the next task may use it.
 */
import { inspect } from "node:util";
import { crc32 } from "node:zlib";

/** What one kind of object holds besides its properties. No method may run the user's code, as a subclass's could. */
interface Contents<T = never, Saved = never> {
  save(value: T): Saved;
  matches(value: T, saved: Saved): boolean;
}

/** All that can change about an object's properties, but for their values. Like objects share one. */
interface Shape {
  readonly prototype: unknown;
  readonly isExtensible: boolean;
  readonly keys: readonly PropertyKey[];
  readonly descriptors: readonly PropertyDescriptor[];
}

interface ObjectRecord {
  readonly value: object;
  readonly kind: string;
  /** Undefined if the properties cannot change. */
  readonly shape: Shape | undefined;
  readonly properties: readonly unknown[];
  readonly contents: unknown;
}

const RECORD_BYTES = 128;
const POINTER_BYTES = 8;
const NONE: readonly never[] = [];

const contents = <T extends object, Saved>(definition: Contents<T, Saved>): Contents<object, unknown> => definition;

const summary = <T extends object>(summarise: (value: T) => unknown): Contents<object, unknown> =>
  contents<T, unknown>({ save: summarise, matches: (value, saved) => Object.is(summarise(value), saved) });

/** A buffer that was transferred away has no bytes left. */
const checksum = summary<ArrayBuffer | Buffer>((bytes) =>
  bytes.byteLength === 0 ? -1 : crc32(ArrayBuffer.isView(bytes) ? bytes : new Uint8Array(bytes)),
);

const time = summary((date) => Date.prototype.getTime.call(date));

/** By the kind of node that the object was read from. */
const CONTENTS: Readonly<Record<string, Contents<object, unknown>>> = {
  // A loop that indexed arrays of every type would make V8 box the numbers in them.
  Array: contents<unknown[], number | unknown[]>({
    save: (array) => checksumOfNumbers(array) ?? (Array.prototype.toSpliced.call(array, 0, 0) as unknown[]),
    matches(array, saved) {
      if (typeof saved === "number") return checksumOfNumbers(array) === saved;
      let count = 0;
      const isSame = (item: unknown): boolean => Object.is(item, saved.at(count++));
      return array.length === saved.length && Array.prototype.every.call(array, isSame) && count === saved.length;
    },
  }),
  Map: contents<Map<unknown, unknown>, unknown[]>({
    save: (map) => [[...Map.prototype.keys.call(map)], [...Map.prototype.values.call(map)]],
    matches: (map, [keys, values]) =>
      yieldsExactly(Map.prototype.keys.call(map), keys as unknown[]) &&
      yieldsExactly(Map.prototype.values.call(map), values as unknown[]),
  }),
  Set: contents<Set<unknown>, unknown[]>({
    save: (set) => [...(Set.prototype.values.call(set) as Iterable<unknown>)],
    matches: (set, items) => yieldsExactly(Set.prototype.values.call(set), items),
  }),
  Date: time,
  Timestamp: time,
  RegExp: summary((pattern) => RegExp.prototype.toString.call(pattern)),
  URL: summary((url) => URL.prototype.toString.call(url)),
  URLSearchParams: summary((query) => URLSearchParams.prototype.toString.call(query)),
  ArrayBuffer: checksum,
  Buffer: checksum,
};

export class ChangeDetector {
  /** Roughly the memory that the records take. */
  sizeBytes = 0;
  /** Whether an ordinary assignment or method call can change the value. */
  isWritable = false;
  readonly #records: ObjectRecord[] = [];
  readonly #shapes = new Map<unknown, Shape>();
  readonly #buffers = new Set<object>();

  /** `kind` is that of the node that the object was read from. */
  record(value: object, kind: string): void {
    if (ArrayBuffer.isView(value)) {
      // Listing the properties of a view would list its indices, so it may gain none.
      Object.preventExtensions(value);
      // A small Buffer lies in a pool, beside other bytes.
      if (kind !== "Buffer") this.record(value.buffer, "ArrayBuffer");
    } else if (kind === "ArrayBuffer") {
      if (this.#buffers.has(value)) return;
      this.#buffers.add(value);
    }
    const isFrozen = !ArrayBuffer.isView(value) && Object.isFrozen(value);
    if (isFrozen && (kind === "Array" || !CONTENTS[kind])) return;

    const shape = isFrozen ? undefined : this.#shapeOf(value, kind);
    const properties = shape?.keys.length ? shape.keys.map((key): unknown => Reflect.get(value, key)) : NONE;
    const saved = CONTENTS[kind]?.save(value);
    this.#records.push({ value, kind, shape, properties, contents: saved });
    this.isWritable ||= !isFrozen;
    this.sizeBytes +=
      RECORD_BYTES + POINTER_BYTES * (properties.length + (Array.isArray(saved) ? countItems(value, kind) : 0));
  }

  hasChanged(): boolean {
    return !this.#records.every(isAsRecorded);
  }

  #shapeOf(value: object, kind: string): Shape {
    const prototype: unknown = Object.getPrototypeOf(value);
    const last = this.#shapes.get(prototype);
    if (last && hasShape(value, kind, last)) return last;
    const keys = propertyKeys(value, kind);
    const descriptors = keys.map((key) => Object.getOwnPropertyDescriptor(value, key)!);
    const shape = { prototype, isExtensible: Object.isExtensible(value), keys, descriptors };
    this.#shapes.set(prototype, shape);
    return shape;
  }
}

function isAsRecorded({ value, kind, shape, properties, contents }: ObjectRecord): boolean {
  const holds = (key: PropertyKey, i: number): boolean => Object.is(Reflect.get(value, key), properties[i]);
  if (shape && !(hasShape(value, kind, shape) && shape.keys.every(holds))) return false;
  return CONTENTS[kind]?.matches(value, contents) ?? true;
}

function hasShape(value: object, kind: string, { prototype, isExtensible, keys, descriptors }: Shape): boolean {
  if (Object.getPrototypeOf(value) !== prototype || Object.isExtensible(value) !== isExtensible) return false;
  const found = propertyKeys(value, kind);
  return (
    found.length === keys.length &&
    keys.every((key, i) => {
      if (found[i] !== key) return false;
      const [now, before] = [Object.getOwnPropertyDescriptor(value, key)!, descriptors[i]!];
      return now.writable === before.writable && now.enumerable === before.enumerable;
    })
  );
}

/** Above this length, listing an array's indices is slower than asking `inspect` whether it has other properties. */
const MAX_LISTED_ITEMS = 32;
const WITHOUT_ITEMS = { maxArrayLength: 0, showHidden: true, customInspect: false, depth: 0, breakLength: Infinity };

/** The own keys that `CONTENTS` does not cover. */
function propertyKeys(value: object, kind: string): readonly PropertyKey[] {
  if (ArrayBuffer.isView(value)) {
    const isSubclass = (Object.getPrototypeOf(value) as object).constructor.name !== kind;
    return isSubclass ? Reflect.ownKeys(value).slice((value as Uint8Array).length) : NONE;
  }
  if (kind !== "Array") return Reflect.ownKeys(value);
  const isLong = (value as unknown[]).length > MAX_LISTED_ITEMS;
  if (isLong && /^\[ [^,]*, \[length\]: \d+ \]$/.test(inspect(value, WITHOUT_ITEMS))) return NONE;
  const keys = Reflect.ownKeys(value);
  return keys.slice(keys.indexOf("length") + 1);
}

const CHUNK = new Float64Array(4096);

/** Spares a long array of numbers a second copy. Undefined for any other array. */
function checksumOfNumbers(array: readonly unknown[]): number | undefined {
  if (array.length < CHUNK.length) return undefined;
  let [sum, count] = [0, 0];
  Array.prototype.every.call(array, (item: unknown) => {
    if (typeof item !== "number") return false;
    CHUNK[count++ % CHUNK.length] = item;
    if (count % CHUNK.length === 0) sum = crc32(CHUNK, sum);
    return true;
  });
  return count === array.length ? crc32(CHUNK.subarray(0, count % CHUNK.length), sum) : undefined;
}

function yieldsExactly(items: Iterable<unknown>, saved: readonly unknown[]): boolean {
  let count = 0;
  for (const item of items) if (!Object.is(item, saved[count++])) return false;
  return count === saved.length;
}

function countItems(value: object, kind: string): number {
  if (kind === "Map") return 2 * (value as Map<unknown, unknown>).size;
  if (kind === "Set") return (value as Set<unknown>).size;
  return kind === "Array" ? (value as unknown[]).length : 0;
}
