import { expect, test } from "vitest";
import { toLine } from "../../../function/rdd/to-line.js";

class Account {
  id = 1;
  #balance = 5;
  get balance() {
    return this.#balance;
  }
}
class Savings extends Account {}

const balances = new WeakMap<object, number>();
class Compiled {
  id = 1;
  constructor() {
    balances.set(this, 5);
  }
}

class Colour {
  hex = "#fff";
  get upper() {
    return this.#format();
  }
  #format() {
    return this.hex.toUpperCase();
  }
}

const shared = { id: 1 };
const cycle = { items: [] as unknown[] };
cycle.items.push(cycle);

test.each<[string, unknown]>([
  ["#fields", new Account()],
  ["inherited #fields", [new Savings()]],
  ["fields in a WeakMap", new Compiled()],
  ["a symbol key", { [Symbol("s")]: 1 }],
  ["a property that is not enumerable", Object.defineProperty({}, "id", { value: 1 })],
  ["an inherited property", Object.create({ id: 1 })],
  ["a property of an array", Object.assign([1], { total: 1 })],
  ["an invalid Date", { at: new Date(NaN) }],
  ["a boxed NaN", [Object(NaN)]],
  ["a Promise", Promise.resolve(1)],
  ["an ArrayBuffer", new ArrayBuffer(1)],
  ["an iterator", [1].values()],
  ["URLSearchParams", new URLSearchParams("a=1")],
  ["a cycle", cycle],
  ["a hole", new Array(1)],
  ["a bigint", { id: 1n }],
  ["a NaN among floats", new Float64Array([NaN])],
  ["a toJSON that gives a Set", [{ toJSON: () => new Set([1]) }]],
  ["a Map", { counts: new Map([[1, 1]]) }],
])("refuses a row with %s", (_, row) => {
  expect(() => toLine(row)).toThrow(expect.objectContaining({ code: "INVALID_ARGUMENT" }));
});

test.each<[unknown]>([
  [new Colour()],
  [[shared, shared]],
  [{ named: { toJSON: (key: string) => key.toUpperCase() } }],
  [new (class Empty {})()],
  [{ at: new Date(0), url: new URL("http://a/"), none: null, bytes: Buffer.from("a") }],
  [/(?<x>b)/.exec("ab")],
  [Object.assign(Object.create(null), { a: [] })],
  [new Float64Array([1])],
])("writes a row that JSON holds whole: %j", (row) => {
  expect(toLine(row)).toBe(JSON.stringify(row));
});
