import type { Member, ValueType } from "../../protocol/text-scan.js";
import { type Calendar, convertText, describeMismatch } from "../../protocol/text-values/convert-text.js";
import { exactNumber, stringify } from "./exact-numbers.js";
import type { Json, JsonObject } from "./parse-record.js";

/** A value is not of its type. */
export class Mismatch {
  readonly problem: string;

  constructor(path: string, value: Json, type: ValueType) {
    this.problem = describeMismatch(path, stringify(value), type);
  }
}

/** Checks parsed records against types, and spells them so that DuckDB reads them without guessing or rounding. */
export class RecordConverter {
  readonly #calendar: Calendar;
  readonly #ignoresCase: boolean;

  /** A declared schema matches keys in any case. An inferred one has a column for each spelling. */
  constructor(calendar: Calendar, ignoresCase: boolean) {
    this.#calendar = calendar;
    this.#ignoresCase = ignoresCase;
  }

  /** A quick test for the usual record, which DuckDB can be given as it is. */
  isVerbatim(object: JsonObject, members: readonly Member[]): boolean {
    for (const { name, key, type } of members) {
      const value = this.#find(object, key);
      if (name !== key || (value !== null && (value !== object[key] || !this.#isVerbatimValue(value, type))))
        return false;
    }
    return true;
  }

  /** The members as JSON text, or the first mismatch. */
  convert(object: JsonObject, members: readonly Member[], prefix = ""): string | Mismatch {
    const entries = members.map(({ name, key, type }) => [name, this.#find(object, key), type] as const);
    return this.#convertEntries(entries, prefix);
  }

  #find(object: JsonObject, key: string): Json {
    if (Object.hasOwn(object, key)) return object[key] ?? null;
    if (!this.#ignoresCase) return null;
    const lowerKey = key.toLowerCase();
    for (const other in object)
      if (other.length === key.length && other.toLowerCase() === lowerKey) return object[other]!;
    return null;
  }

  #isVerbatimValue(value: Json, type: ValueType): boolean {
    if (value === null) return true;
    switch (type.kind) {
      case "text":
        return typeof value === "string" && exactNumber(value) === undefined;
      case "boolean":
        return typeof value === "boolean";
      case "integer":
        return Number.isSafeInteger(value) && Math.abs(value as number) < 2 ** (type.bits - 1);
      case "float":
        return typeof value === "number" && type.bits === 64;
      case "list":
        return Array.isArray(value) && value.every((item) => this.#isVerbatimValue(item, type.item));
      case "struct":
        return isObject(value) && this.isVerbatim(value, type.members);
      default:
        return false;
    }
  }

  #convertEntries(entries: readonly (readonly [string, Json, ValueType])[], prefix: string): string | Mismatch {
    const parts: string[] = [];
    for (const [name, value, type] of entries) {
      const converted = this.#convertValue(value, type, prefix + name);
      if (converted instanceof Mismatch) return converted;
      parts.push(`${JSON.stringify(name)}:${converted}`);
    }
    return `{${parts.join(",")}}`;
  }

  #convertValue(value: Json, type: ValueType, path: string): string | Mismatch {
    if (value === null) return "null";
    if (type.kind === "json") return stringify(value);
    if (type.kind === "struct" && isObject(value)) return this.convert(value, type.members, `${path}.`);
    if (type.kind === "map" && isObject(value)) {
      const entries = Object.entries(value).map(([key, item]) => [key, item, type.item] as const);
      return this.#convertEntries(entries, `${path}.`);
    }
    if (type.kind === "list" && Array.isArray(value)) {
      const items = value.map((item) => this.#convertValue(item, type.item, `${path}[]`));
      return items.find((item) => item instanceof Mismatch) ?? `[${(items as string[]).join(",")}]`;
    }
    const text = typeof value === "string" ? (exactNumber(value) ?? value) : stringify(value);
    const converted = type.kind === "text" ? text : convertText(text, type, {}, this.#calendar);
    return converted === undefined ? new Mismatch(path, value, type) : JSON.stringify(converted);
  }
}

function isObject(value: Json): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
