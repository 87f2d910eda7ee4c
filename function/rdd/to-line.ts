import { types } from "node:util";
import { FlashoverError } from "../protocol/errors.js";
import { showKey } from "../protocol/keys/canonical-key.js";

/** What `String.prototype.match` adds to its array. The items say the same. */
const MATCH_PROPERTIES = new Set(["index", "input", "groups", "indices"]);
/** The use of a `#field`, or of the WeakMap that stands for one in compiled or older code. */
const PRIVATE_STATE = /\bthis\.#[\p{ID_Continue}$]+(?![\p{ID_Continue}$(])|(?:\.set|__privateAdd)\(this,/u;

const privateStateByPrototype = new WeakMap<object, boolean>();

/** A row as a line of text: a primitive as it prints, and anything else as JSON, unless that would drop some of it. */
export function toLine(row: unknown): string {
  if (typeof row === "string") return row;
  if (typeof row === "number" || typeof row === "bigint") return String(row);
  return JSON.stringify(row, refuseLoss);
}

/** `value` is what `toJSON` gave, if there is one. */
function refuseLoss(this: Record<string, unknown>, name: string, value: unknown): unknown {
  const lost = value === null && types.isDate(this[name]) ? "an invalid Date" : lostInJson(value);
  if (lost === undefined) return value;
  throw new FlashoverError(
    "INVALID_ARGUMENT",
    `saveAsTextFile() writes rows that are not strings as JSON, which cannot hold ${lost}. ` +
      "Make a line of each row first, with map(), or give its class a toJSON().",
  );
}

/** Names what JSON would drop of the value itself. Its properties each get their own turn. */
function lostInJson(value: unknown): string | undefined {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return undefined;
  if (typeof value !== "object") return Number.isFinite(value) ? undefined : showKey(value);
  const keys = Object.keys(value);
  if (Array.isArray(value)) {
    const extra = keys.length > value.length && keys.slice(value.length).find((key) => !MATCH_PROPERTIES.has(key));
    return extra ? `the property "${extra}" of an array` : undefined;
  }
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype !== null && prototype !== Object.prototype) {
    if (types.isTypedArray(value)) return undefined;
    if (types.isBoxedPrimitive(value)) return lostInJson(value.valueOf());
    const isOpaque = value instanceof Map || value instanceof Set || value instanceof RegExp || value instanceof Error;
    // Such as a Promise, an ArrayBuffer or an iterator.
    if (isOpaque || (keys.length === 0 && Symbol.toStringTag in value)) return showKey(value);
    if (hasPrivateState(prototype)) return `the private fields of ${showKey(value)}`;
    const inherited = Object.entries(prototype).find(
      ([key, held]) => typeof held !== "function" && !keys.includes(key),
    );
    if (inherited) return `the inherited property "${inherited[0]}"`;
  }
  // The #fields of a class that was sent with a function are symbols here.
  const ownKeys = Reflect.ownKeys(value);
  if (ownKeys.length === keys.length) return undefined;
  const hidden = ownKeys.find(
    (key) => (typeof key === "symbol" || !keys.includes(key)) && typeof Reflect.get(value, key) !== "function",
  );
  if (hidden === undefined) return undefined;
  return `the hidden property "${typeof hidden === "symbol" ? hidden.description : hidden}" of ${showKey(value)}`;
}

/** No reflection shows the `#fields` of a class that a task loaded from a module, but its source does. */
function hasPrivateState(prototype: object | null): boolean {
  if (prototype === null) return false;
  let found = privateStateByPrototype.get(prototype);
  if (found === undefined) {
    found =
      PRIVATE_STATE.test(String(prototype.constructor)) ||
      hasPrivateState(Object.getPrototypeOf(prototype) as object | null);
    privateStateByPrototype.set(prototype, found);
  }
  return found;
}
