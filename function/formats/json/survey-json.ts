import {
  MAX_COLUMNS,
  MAX_STRUCT_MEMBERS,
  mergeNumbers,
  noNumbers,
  type JsonShape,
  type NumberFacts,
  type Survey,
} from "../../protocol/survey.js";
import type { RecordOptions } from "../../protocol/text-format.js";
import type { FilePiece } from "../../protocol/text-scan.js";
import type { ObjectStore } from "../../storage/object-store.js";
import type { BadRows } from "../bad-rows.js";
import { factsOf, parseNumber } from "../../protocol/text-values/parse-number.js";
import { exactNumber } from "./exact-numbers.js";
import { parseRecord, type Json, type JsonObject } from "./parse-record.js";
import { readJsonRecords } from "./read-json-records.js";

export async function surveyJson(
  store: ObjectStore,
  pieces: readonly FilePiece[],
  options: RecordOptions,
  badRows: BadRows,
): Promise<Pick<Survey, "rows" | "found">> {
  const root = new ShapeSurveyor(MAX_COLUMNS);
  let rows = 0;
  for (const split of pieces) {
    await readJsonRecords({ store, split, options }, badRows, (bytes, start, end) => {
      const record = parseRecord(bytes.toString("utf8", start, end));
      if (typeof record === "string") return record;
      rows++;
      root.see(record);
      return undefined;
    });
  }
  return { rows, found: { kind: "json", shape: root.shape() } };
}

/** A double has at most this many significant digits. */
const MAX_DOUBLE_DIGITS = 17;

/** Notes the kinds of value at one place in the records. */
class ShapeSurveyor {
  readonly #maxMembers: number;
  #booleans = false;
  #strings = false;
  #freeKeys = false;
  #exactNumbers: NumberFacts | undefined;
  #largest = -1;
  #smallestFraction = Infinity;
  #items: ShapeSurveyor | undefined;
  #members: Map<string, ShapeSurveyor> | undefined;

  constructor(maxMembers = MAX_STRUCT_MEMBERS) {
    this.#maxMembers = maxMembers;
  }

  see(value: Json): void {
    if (typeof value === "string") this.#seeString(value);
    else if (typeof value === "number") {
      const size = Math.abs(value);
      if (size > this.#largest) this.#largest = size;
      if (size < this.#smallestFraction && !Number.isInteger(size)) this.#smallestFraction = size;
    } else if (typeof value === "boolean") this.#booleans = true;
    else if (Array.isArray(value)) {
      const items = (this.#items ??= new ShapeSurveyor());
      for (const item of value) items.see(item);
    } else if (value !== null && !this.#freeKeys) this.#seeObject(value);
  }

  shape(): JsonShape {
    return {
      booleans: this.#booleans,
      strings: this.#strings,
      freeKeys: this.#freeKeys,
      numbers: this.#numbers(),
      items: this.#items?.shape() ?? null,
      members: this.#members ? [...this.#members].map(([key, member]) => [key, member.shape()]) : null,
    };
  }

  #seeString(value: string): void {
    const exact = exactNumber(value);
    if (exact === undefined) this.#strings = true;
    else {
      const number = parseNumber(exact);
      const facts = number ? factsOf(number) : { ...noNumbers(), wholeDigits: Infinity, fitBigint: false };
      this.#exactNumbers = mergeNumbers(this.#exactNumbers ?? facts, facts);
    }
  }

  #seeObject(object: JsonObject): void {
    const members = (this.#members ??= new Map<string, ShapeSurveyor>());
    for (const key in object) {
      let member = members.get(key);
      if (!member) members.set(key, (member = new ShapeSurveyor()));
      member.see(object[key] as Json);
    }
    if (members.size > this.#maxMembers) [this.#freeKeys, this.#members] = [true, undefined];
  }

  /** The extremes bound the digits of all the ordinary numbers, which saves printing each of them. */
  #numbers(): NumberFacts | null {
    if (this.#largest < 0) return this.#exactNumbers ?? null;
    const digitsBeforePoint = (size: number): number => Math.floor(Math.log10(size)) + 1;
    const hasFractions = this.#smallestFraction < Infinity;
    return mergeNumbers(this.#exactNumbers ?? noNumbers(), {
      wholeDigits: Math.max(0, digitsBeforePoint(this.#largest)),
      scale: hasFractions ? MAX_DOUBLE_DIGITS - Math.min(0, digitsBeforePoint(this.#smallestFraction)) : 0,
      fitBigint: !hasFractions && this.#largest <= Number.MAX_SAFE_INTEGER,
      fitDouble: true,
    });
  }
}
