import { S3Client, ListObjectsV2Command } from "@aws-sdk/client-s3";
import { format, setDefaultOptions } from "date-fns";
import { de } from "date-fns/locale/de";
import * as flashover from "flashover";
import { EventEmitter } from "node:events";
import { promises as fsPromises } from "node:fs";
import _ from "lodash";
import { describe, expect, test, vi } from "vitest";
import { failureOf, startContext, useContext } from "../../support/context.js";
import { cases } from "./fixtures/cases.js";

const context = useContext({ maxAttempts: 1 });
const inTask = <T>(fn: (x: number) => T) => context().parallelize([3], 1).map(fn).first();

test.for(Object.keys(cases))("%s", (name) => cases[name]!(context()));

describe("the user's code", () => {
  test("TypeScript's enums and parameter properties", async () => {
    enum Level {
      Low = 1,
      High,
    }
    class Alarm {
      constructor(private readonly level: Level) {}
      name() {
        return Level[this.level];
      }
    }
    expect(await inTask((x) => new Alarm(x - 1).name())).toBe("High");
  });

  test("a class that comes only with rows sees its statics and variables as they are at each action", async () => {
    let rate = context().broadcast(2);
    class Item {
      static fee = 1;
      total() {
        return 10 * rate.value + Item.fee;
      }
    }
    const items = context().parallelize([new Item()]);
    expect(await items.map((item) => item.total()).first()).toBe(21);

    rate.destroy();
    await expect(items.map((item) => item.total()).first()).rejects.toMatchObject({ code: "BROADCAST_DESTROYED" });
    expect(await inTask((x) => x)).toBe(3);

    rate = context().broadcast(3);
    Item.fee = 5;
    expect(await items.map((item) => item.total()).first()).toBe(35);
    expect(await inTask(() => new Item().total())).toBe(35);
  });

  test("a declared function that was replaced calls its replacement", async () => {
    function countDown(n: number): string {
      return n === 0 ? "" : countDown(n - 1);
    }
    const original = countDown;
    countDown = (n: number) => `${n}${original(n)}`;
    const named = function countDown(n: number): string {
      return n === 0 ? "done" : countDown(n - 1);
    };
    expect(await inTask((x) => [countDown(x), named(x)])).toEqual(["3210", "done"]);
  });

  test("a constant declared after the transformation is read at the action", async () => {
    const rdd = context()
      .parallelize([1])
      .map((x) => x + late);
    const late = 5;
    expect(await rdd.collect()).toEqual([6]);
  });

  test("objects are copied at the first action, and then stay fixed", async () => {
    const box = { n: 1 };
    const rdd = context()
      .parallelize([0])
      .map(() => box.n);
    box.n = 2;
    expect(await rdd.collect()).toEqual([2]);
    box.n = 3;
    expect(await rdd.collect()).toEqual([2]);
  });

  test("no change reaches another task, another operator or the driver", async () => {
    const seen: number[] = [];
    class Tally {
      static count = 0;
      static extra?: number;
    }
    const rows = await context()
      .parallelize([1, 2, 3, 4, 5, 6], 6)
      .map((x) => [seen.push(x), ++Tally.count, (Tally.extra = (Tally.extra ?? 0) + 1)])
      .map((counts) => [...counts, seen.length])
      .collect();
    expect(rows).toEqual(Array(6).fill([1, 1, 1, 0]));
    expect([seen, Tally.count]).toEqual([[], 0]);
  });

  test("a class shares what it captures with the function that uses it, and sees each job's values", async () => {
    const log: string[] = [];
    let prefix = "a";
    class Logger {
      write(text: string) {
        log.push(prefix + text);
      }
    }
    const run = () => inTask(() => (new Logger().write("!"), log));
    expect(await run()).toEqual(["a!"]);
    prefix = "b";
    expect(await run()).toEqual(["b!"]);
  });

  test("counters from one factory stay apart", async () => {
    const makeCounter = () => {
      let n = 0;
      return () => ++n;
    };
    const [a, b] = [makeCounter(), makeCounter()];
    expect(await inTask(() => [a(), a(), b()])).toEqual([1, 2, 1]);
  });

  test("mixins, patched prototypes, shadowed private names and built-in parents", async () => {
    class Base extends Map<string, number> {
      #id = "base";
      baseId() {
        return this.#id;
      }
    }
    const stamped = (Parent: typeof Base) =>
      class extends Parent {
        #id = "derived";
        static join(this: void, a: { ids(): string }) {
          return a.ids();
        }
        ids() {
          return `${this.baseId()} ${this.#id} ${this.size}`;
        }
      };
    const Stamped = stamped(Base);
    Object.assign(Stamped.prototype, { patched: () => "patched" });
    class Bus extends EventEmitter {}
    const instance = new Stamped([["a", 1]]);
    const { join } = Stamped;
    expect(await inTask(() => [join(instance), new Stamped().ids(), instance.patched(), new Bus().emit("x")])).toEqual([
      "base derived 1",
      "base derived 0",
      "patched",
      false,
    ]);
  });

  test("a method with private names can be passed on its own", async () => {
    class Count {
      #n = 1;
      #doubled() {
        return this.#n * 2;
      }
      static add(a: Count, b: Count) {
        const sum = new Count();
        sum.#n = a.#n + b.#n;
        return sum;
      }
      get doubled() {
        return this.#doubled();
      }
    }
    const total = await context().parallelize([new Count(), new Count(), new Count()], 2).reduce(Count.add);
    expect(total.doubled).toBe(6);
  });

  test("additions to built-in prototypes go along, for that task alone", async () => {
    const factor = 2;
    const additions = {
      scaled(this: number[]) {
        return this.map((x) => x * factor);
      },
      toJSON(this: Set<number>) {
        return [...this].scaled();
      },
    };
    Object.defineProperty(Array.prototype, "scaled", { value: additions.scaled, configurable: true });
    Object.defineProperty(Set.prototype, "toJSON", { value: additions.toJSON, configurable: true });
    const text = await inTask((x) => JSON.stringify(new Set([x]))).finally(() => {
      delete Array.prototype.scaled;
      delete Set.prototype.toJSON;
    });
    expect([text, await inTask((x) => JSON.stringify([new Set([x]), "scaled" in []]))]).toEqual(["[6]", "[{},false]"]);
  });

  test("every form of assignment to a captured variable works", async () => {
    let [a, b] = [1, 2];
    const juggle = () => {
      [a, b] = [b, a];
      ({ a, b = 9 } = { a: a + 1 } as { a: number; b?: number });
      for (a of [a * 2]);
      return { a, b };
    };
    expect(await inTask(juggle)).toEqual({ a: 6, b: 9 });
  });

  test("a later stage decodes instances of a class that it never captured", async () => {
    const symbol = "€";
    class Money {
      constructor(readonly cents: number) {}
      toString() {
        return `${symbol}${this.cents / 100}`;
      }
    }
    const stored = context()
      .parallelize([150, 250], 2)
      .map((cents) => new Money(cents))
      .repartition(3);
    expect((await stored.map(String).collect()).sort()).toEqual(["€1.5", "€2.5"]);
  });
});

describe("values", () => {
  test("are captured and collected exactly", async () => {
    const cycle: Record<string, unknown> = { name: "loop" };
    cycle.self = cycle;
    const bits = new Float32Array([1]);
    const values = {
      collections: [new Map([[{ k: 1 }, new Set([1n])]]), new Date(5), /a/gi, new URL("https://example.com/?a=b")],
      bytes: [Buffer.from("hi"), new Int16Array([-1, 2]), bits, new Uint32Array(bits.buffer)],
      odd: [undefined, -0, NaN, 2n ** 80n, "\ud800", JSON.parse('{"__proto__": 1}')],
      cycle,
    };
    const copy = await inTask(() => values);
    expect(copy).toStrictEqual(values);
    expect(copy.cycle.self).toBe(copy.cycle);
    expect(copy.bytes[2]!.buffer).toBe(copy.bytes[3]!.buffer);
  });

  test("may be 100,000 deep", async () => {
    let list: { next: unknown } | null = null;
    for (let i = 0; i < 100_000; i++) list = { next: list };
    let depth = 0;
    for (let node = await inTask(() => list); node; node = node.next as typeof node) depth++;
    expect(depth).toBe(100_000);
  });
});

describe("packages", () => {
  test("a function of a package or of Node can be passed as it is", async () => {
    const rdd = context().parallelize(["foo bar"]);
    expect(await rdd.map(_.camelCase).map(encodeURIComponent).collect()).toEqual(["fooBar"]);
    expect(await inTask(() => fsPromises.stat("/").then((stats) => stats.isDirectory()))).toBe(true);
    const { performance, crypto } = globalThis;
    expect(await inTask(() => [typeof performance.now(), crypto.randomUUID().length])).toEqual(["number", 36]);
    expect(await inTask(() => flashover.taskContext().partition)).toBe(0);
  });

  test("setup configures the instance that tasks use, and runs once per container", async () => {
    const sc = await startContext({
      concurrency: 1,
      env: { GREETING: "hallo" },
      setup: () => {
        setDefaultOptions({ locale: de });
        Reflect.set(Math, "setups", (Reflect.get(Math, "setups") ?? 0) + 1);
      },
    });
    const rows = await sc
      .parallelize([1, 2, 3], 3)
      .map(() => [format(new Date(2024, 2, 15), "MMMM"), process.env.GREETING, Reflect.get(Math, "setups")])
      .collect();
    expect(rows).toEqual(Array(3).fill(["März", "hallo", 1]));
  });

  test("the S3 client signs and sends a request", async () => {
    const client = context().lazy(
      () =>
        new S3Client({
          region: "us-east-1",
          endpoint: "http://127.0.0.1:1",
          requestHandler: {
            handle: async ({ headers }: { headers: Record<string, string> }) => {
              const body = Buffer.from(`<R><Name>${headers.authorization!.split(" ")[0]}</Name></R>`);
              return { response: { statusCode: 200, headers: {}, body } };
            },
          },
        }),
    );
    const reply = await inTask(async () => (await client.value.send(new ListObjectsV2Command({ Bucket: "b" }))).Name);
    expect(reply).toBe("AWS4-HMAC-SHA256");
  });
});

describe("warnings", () => {
  const warningsOf = async (run: () => Promise<unknown>) => {
    const emit = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    await run();
    await run();
    const messages = emit.mock.calls.map(([message]) => message);
    emit.mockRestore();
    return messages;
  };

  test("assigning to a captured variable points to accumulators, once", async () => {
    let sum = 0;
    const warnings = await warningsOf(() => inTask((x) => (sum += x)));
    expect(warnings).toEqual([expect.stringMatching(/functions\.both\.test\.ts:\d+\) assigns to `sum`.*accumulator/)]);
    expect(sum).toBe(0);
  });

  class Stats {
    #seen: number[] = [];
    position = 0;
    record(x: number) {
      this.#seen.push(x);
    }
    next() {
      return this.position++;
    }
  }
  const warnedOf = async (functions: ((x: number) => unknown)[]) => {
    const warnings = await warningsOf(() => inTask((x) => functions.forEach((fn) => fn(x))));
    return warnings.map(
      (text) => /changes `(\w+)`\. Each task changes only its own copy.*accumulator/.exec(String(text))![1],
    );
  };

  test("changing a captured object does too", async () => {
    const [out, spread, nested] = [[], [], { rows: [] }] as [number[], number[], { rows: number[] }];
    const [state, gone, merged, lists, swapped] = [{ n: 0 }, { k: 1 }, {}, {}, { a: 1 }];
    const [last, counts, tallies, best, groups] = [new Map(), new Map(), new Map(), new Map(), new Map()];
    const [seen, day, bins, stats] = [new Set(), new Date(0), new Int32Array(9), new Stats()];
    const [report, odd] = [{ errors: [] as number[] }, [] as number[]];
    const changers = {
      out: (x) => out.push(x),
      spread: (x) => Array.prototype.push.apply(spread, [x]),
      nested: (x) => nested?.rows.unshift(x),
      state: () => state.n++,
      gone: () => delete gone.k,
      merged: (x) => Object.assign(merged, { x }),
      lists: (x) => (lists[x] ??= []).push(x),
      swapped: (x) => ([swapped.a] = [x]),
      last: (x) => last.set("x", x),
      counts: (x) => counts.set(x, counts.has(x) ? counts.get(x) + 1 : 1),
      tallies(x) {
        const n = (tallies.get(x) ?? 0) + 1;
        tallies.set(x, n);
      },
      best(x) {
        if (best.get("x") < x) best.set("x", x);
      },
      groups(x) {
        let group = groups.get(x);
        if (!group) groups.set(x, (group = []));
        group.push(x);
      },
      seen: (x) => seen.add(x),
      day: (x) => day.setUTCDate(x),
      bins: (x) => (bins[x] += 1),
      stats: (x) => stats.record(x),
      report(x) {
        const { errors } = report;
        errors.push(x);
      },
      odd: (x) => (x % 2 ? odd : []).push(x),
    };
    expect(await warnedOf(Object.values(changers))).toEqual(Object.keys(changers));
  });

  test("shared variables, locals, caches and reads give none", async () => {
    const total = context().accumulator(0);
    const [totals, byName] = [{ rows: total }, new Map([["rows", total]])];
    const [numbers, scratch] = [context().broadcast([1]), context().lazy(() => [0])];
    const [out, memo, squares, cubes, pattern, stats] = [[2, 1], new Map(), new Map(), {}, /a/g, new Stats()];
    const calculator = { add: (a: number) => a + 1 };
    const quiet: ((x: number) => unknown)[] = [
      (x) => [total.add(x), totals.rows.add(x), byName.get("rows")!.add(x)],
      (x) => [numbers.value.push(x), scratch.value.push(x)],
      (x) => [[...out].push(x), out.slice().fill(x), out.includes(x), Object.assign({}, out), out.sort()[0]],
      (x) => ((out: number[]) => out.push(x))([]),
      (x) => [calculator.add(x), stats.next(), _.set({}, "a", x), (pattern.lastIndex = 0), (cubes[x] ??= x ** 3)],
      (x) => {
        if (!memo.has(x)) memo.set(x, x * 2);
        return memo.get(x);
      },
      (x) => {
        let square = squares.get(x);
        if (square === undefined) squares.set(x, (square = x * x));
        return square;
      },
    ];
    expect(await warnedOf(quiet)).toEqual([]);
  });

  test("capturing more than 1 MiB points to broadcast, once", async () => {
    const table = new Uint8Array(2 * 1024 * 1024);
    const warnings = await warningsOf(() =>
      context()
        .parallelize([1], 1)
        .map((x) => table[x])
        .collect(),
    );
    expect(warnings).toEqual([expect.stringMatching(/captures 2 MiB of data.*sc\.broadcast/)]);
  });
});

describe("a thrown value", () => {
  const causeOf = (fn: (x: number) => unknown) => failureOf(inTask(fn)).then(({ cause }) => cause);

  test("keeps its class, properties and cause, and points at the user's line", async () => {
    class HttpError extends Error {
      override name = "HttpError";
      constructor(
        readonly status: number,
        options?: ErrorOptions,
      ) {
        super(`status ${status}`, options);
      }
    }
    const fail = (x: number) => new HttpError(500 + x, { cause: new TypeError("inner") });
    const cause = await causeOf((x) => Promise.reject(fail(x)));
    expect(cause).toBeInstanceOf(HttpError);
    expect(cause).toMatchObject({
      name: "HttpError",
      status: 503,
      message: "status 503",
      cause: { name: "TypeError" },
    });
    const position = (error: Error) => /functions\.both\.test\.ts:\d+:\d+/.exec(error.stack!)![0];
    expect([position(cause), position(cause.cause)]).toEqual([position(fail(3)), position(fail(3).cause as Error)]);
  });

  test("keeps what it can when parts of it cannot travel", async () => {
    const cause = await causeOf(() => {
      class Local extends RangeError {}
      throw Object.assign(new Local("local"), { name: "Local", retry() {}, body: "x".repeat(1e6), code: 7 });
    });
    expect(cause).toBeInstanceOf(RangeError);
    expect(cause).toMatchObject({ name: "Local", message: "local", code: 7, retry: "[Function: retry]" });
    expect(cause.body).toHaveLength(8193);
    expect(await causeOf(() => fsPromises.readFile("/no/such/file"))).toMatchObject({ code: "ENOENT" });
    expect(await causeOf(() => AbortSignal.abort().throwIfAborted())).toMatchObject({ name: "AbortError", code: 20 });
    expect(await causeOf(() => Promise.reject("text"))).toBe("text");
  });
});
