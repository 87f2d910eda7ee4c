import assert from "node:assert/strict";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DriverIdentities } from "../../../driver/closures/driver-identities.js";
import { encodeRows, reviveRows, unpackRows } from "../../../function/protocol/codec/rows.js";

const identities = new DriverIdentities(() => {});
const roundTrip = <T>(rows: T[]) => reviveRows(unpackRows(encodeRows(rows, identities)), identities) as T[];
const formOf = (rows: unknown[]) => Object.keys(unpackRows(encodeRows(rows, identities)))[0];
const many = <T>(make: (i: number) => T) => Array.from({ length: 40 }, (_, i) => make(i));

const text = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.constantFrom("\ud800", "\udc00", "a\udbff", `\ufeff${"é".repeat(200)}`, "__proto__", "constructor", "toJSON", "7"),
);
const number = fc.oneof(
  fc.double(),
  fc.integer(),
  fc.nat(300),
  fc.maxSafeInteger(),
  fc.constantFrom(-0, 2 ** 53, 1e308),
);
const anything = fc.anything({
  key: text,
  values: [text, number, fc.boolean(), fc.constantFrom(null, undefined), fc.date({ noInvalidDate: true }), fc.bigInt()],
  withMap: true,
  withSet: true,
  withNullPrototype: true,
  withSparseArray: true,
  withTypedArray: true,
  withBoxedValues: true,
  maxDepth: 3,
  maxKeys: 4,
});

describe("rows come back as they went in", () => {
  const holdsFor = (rows: fc.Arbitrary<unknown[]>) =>
    fc.assert(
      fc.property(rows, (sample) => assert.deepEqual(roundTrip(sample), sample)),
      { seed: 3, numRuns: 200 },
    );

  test("whatever they are", () => holdsFor(fc.array(anything, { maxLength: 3 })));

  test("when they share a shape", () => {
    const record = fc.record({ a: number, b: fc.option(text), c: fc.tuple(fc.bigInt()) }, { noNullPrototype: true });
    const shapes: fc.Arbitrary<unknown>[] = [text, fc.nat(300), fc.tuple(text, number), fc.tuple(text, record)];
    holdsFor(fc.oneof(...shapes.map((shape) => fc.array(shape, { minLength: 16, maxLength: 20 }))));
  });

  test("when they are the pairs of a shuffle", () => {
    const pairs = (key: fc.Arbitrary<unknown>, value: fc.Arbitrary<unknown>) =>
      fc.array(fc.tuple(key, value), { minLength: 16, maxLength: 18 });
    const blocks = fc.oneof(pairs(text, number), pairs(number, fc.array(fc.nat())), pairs(fc.tuple(text), anything));
    const holds = (rows: unknown[]) =>
      assert.deepEqual(reviveRows(unpackRows(encodeRows(rows, identities, true)), identities), rows);
    fc.assert(fc.property(blocks, holds), { seed: 3, numRuns: 60 });
  });

  test("when one row breaks the shape", () => {
    const rows = fc.tuple(fc.constantFrom<unknown>(["k", 1], { a: 1 }, "s", 1), anything);
    holdsFor(rows.map(([usual, odd]) => [...many(() => structuredClone(usual)), odd]));
  });

  test("when a block has hundreds of shapes", () => {
    const rows = Array.from({ length: 900 }, (_, i) => ({ [`key${i % 300}`]: { [`inner${i}`]: i } }));
    assert.deepEqual(roundTrip(rows), rows);
  });

  test.for<[string, () => unknown]>([
    ["a match", () => /(?<word>b)/.exec("ab")],
    ["a hole", () => Object.assign(new Array(2), { 1: "x", extra: true })],
    ["a symbol key", () => ({ a: 1, [Symbol.for("tag")]: 2, [Symbol.iterator]: 3 })],
    ["a view", () => new DataView(new Uint8Array(9000).fill(7).buffer, 8000, 3)],
    ["errors", () => new AggregateError([new RangeError("inner", { cause: 1 })], "outer")],
    ["a query", () => [new URLSearchParams("a=1&a=2"), Buffer.from("é"), new Uint8Array([1])]],
  ])("%s", ([, make]) => assert.deepEqual(roundTrip(many(make)), many(make)));

  test("with hidden properties, invalid dates and the identity of their parts", () => {
    const hidden = roundTrip(many((i) => Object.defineProperty({ i }, "secret", { value: i })));
    expect(Object.getOwnPropertyDescriptor(hidden[5], "secret")).toMatchObject({ value: 5, enumerable: false });
    expect(roundTrip([new Date(NaN)])[0]!.getTime()).toBeNaN();
    const twice = roundTrip(many((i) => ((part) => [part, part])({ i })));
    expect(twice.every(([a, b]) => a === b)).toBe(true);
  });

  test("without sharing memory with the block", () => {
    const rows = [[Buffer.from("abc")], many((i) => i + 0.5), [new Float64Array([1, 2])]];
    for (const sample of rows as unknown[][]) {
      const bytes = new Uint8Array(encodeRows(sample, identities));
      const decoded = reviveRows(unpackRows(bytes), identities);
      bytes.fill(0);
      assert.deepEqual(decoded, sample);
    }
  });
});

test("each block takes the fastest form that is exact", () => {
  expect(formOf(many((i) => [`k${i}`, { n: i, label: i % 2 ? null : "x" }]))).toBe("column");
  expect(formOf(many((i) => [i, Array(i).fill(new Date(i).toISOString())]))).toBe("rows");
  expect(formOf(many((i) => new Set([i])))).toBe("graph");
});

test.for<[unknown, string]>([
  [{ a: [1, () => 1] }, "`row.a[1]`: it is a function"],
  [new Map([["a b", Promise.resolve()]]), '`row["a b"]`: it is a Promise.\nAwait it first.'],
  [[new Intl.Collator()], "`row[0]`: it is a Collator"],
  [(function* () {})(), "`row`: it is a Generator"],
  [{ keys: new Map().keys() }, "`row.keys`: it is a"],
])("what cannot travel is named: %#", ([row, message]) => {
  const error = expect.objectContaining({ code: "CANNOT_SEND_VALUE", message: expect.stringContaining(message) });
  expect(() => roundTrip([row])).toThrow(error);
});

describe("an instance with #private fields is rebuilt on the driver", () => {
  class Range {
    #from: number;
    #to: number[];
    constructor(options: { from: number; to: number[] }) {
      if (options.to.length === 0) throw new Error("empty");
      [this.#from, this.#to] = [options.from, options.to.sort()];
    }
    shift(by: number) {
      return [(this.#from += by), this.#to.unshift(9), ...this.#to];
    }
  }

  test("as it was, whatever its constructor makes of the fields", () => {
    const ranges = many((from) => new Range({ from, to: [2, 1] }));
    ranges.forEach((range) => range.shift(1));
    expect(roundTrip(ranges)[5]!.shift(10)).toEqual([16, 4, 9, 9, 1, 2]);
  });

  test("or refused", () => {
    class Shadow extends Range {
      #from = 0;
      start() {
        return this.#from;
      }
    }
    class Token {
      #text;
      constructor(key: string) {
        if (key !== "secret") throw new Error("denied");
        this.#text = "granted";
      }
      read() {
        return this.#text;
      }
    }
    class Pass extends Token {
      #owner = "me";
      read() {
        return `${super.read()} to ${this.#owner}`;
      }
    }
    const tokens = roundTrip(Array.from({ length: 12 }, () => new Token("secret")));
    expect(new Set(tokens).size).toBe(12);
    expect(tokens.map((token) => token.read())).toEqual(Array(12).fill("granted"));
    expect(() => roundTrip([new Pass("secret")])).toThrow(/instance of Pass.*throws before super\(\) returns/);

    class Ticket {
      static issued = 0;
      #number = ++Ticket.issued;
      get number() {
        return this.#number;
      }
    }
    expect(roundTrip([new Ticket(), new Ticket()]).map(({ number }) => number)).toEqual([1, 2]);
    expect(Ticket.issued).toBe(2);

    const shadow = new Shadow({ from: 1, to: [1] });
    expect(() => roundTrip([shadow])).toThrow(/Cannot rebuild an instance of Shadow/);
  });
});
