import { inspect } from "node:util";
import { F, taskContext, udf } from "flashover";
import { describe, expect, test } from "vitest";
import { startContext, useContext } from "../../support/context.js";

const context = useContext({ maxAttempts: 2 });
const inTask = <T>(fn: () => T) => context().parallelize([0], 1).map(fn).first();

/** For each container that ran the last `count` jobs, how many broadcasts it fetched. */
function fetchesByContainer(count: number) {
  const fetches = new Map<unknown, number>();
  const stages = context()
    .jobs()
    .slice(-count)
    .flatMap((job) => job.stages);
  for (const { containerId, broadcastFetches } of stages.flatMap((stage) => stage.tasks)) {
    fetches.set(containerId, (fetches.get(containerId) ?? 0) + broadcastFetches);
  }
  return [...fetches.values()];
}

describe("a broadcast", () => {
  test("is a snapshot, and leaves the original alone", async () => {
    const original = { names: ["a"] };
    const table = context().broadcast(original);
    original.names.push("b");
    expect([table.value, await inTask(() => table.value)]).toEqual([{ names: ["a"] }, { names: ["a"] }]);
    expect(await inTask(() => table.sizeInBytes)).toBe(table.sizeInBytes);
  });

  test("is fetched once per container, and only by tasks that can reach it", async () => {
    const table = context().broadcast(new Map([[1, "one"]]));
    context().broadcast("never used");
    const rdd = context().range(0, 6, 6);
    await rdd.map((x) => x + 1).count();
    expect(new Set(fetchesByContainer(1))).toEqual(new Set([0]));
    await rdd.map((x) => table.value.get(x)).count();
    await rdd
      .filter((x) => table.value.has(x))
      .map((x) => table.value.get(x))
      .count();
    expect(new Set(fetchesByContainer(2))).toEqual(new Set([1]));
  });

  test("of a large Map finds every key, and comes back from a task as a plain Map", async () => {
    const keyOf = (i: number) => [i, `k${i}`, `a longer key ${i}`][i % 3];
    const original = new Map(Array.from({ length: 30_000 }, (_, i) => [keyOf(i), `value ${i % 9000}`]));
    const table = context().broadcast(original);
    const [found, hasOthers, copy] = await inTask(() => [
      [...table.value.keys()].map((key) => table.value.get(key)),
      [1, "k0", "3"].some((key) => table.value.has(key)),
      table.value,
    ]);
    expect([found, hasOthers]).toEqual([[...original.values()], false]);
    expect([[...copy], Reflect.ownKeys(copy)]).toEqual([[...original], []]);
  });

  test("is read-only, on the driver and in tasks", async () => {
    class Cache {
      hits: string[] = [];
    }
    const table = context().broadcast({
      rows: [{ id: 1 }],
      byId: Object.freeze(new Map([[1, { tags: new Set(["a"]) }]])),
      day: new Date(0),
      numbers: [1, 2],
      cache: new Cache(),
    });
    const attempts = () => {
      const { rows, byId, day, numbers, cache } = table.value;
      const changes = [
        () => rows.push({ id: 2 }),
        () => (rows[0]!.id = 2),
        () => byId.delete(1),
        () => byId.get(1)!.tags.add("b"),
        () => day.setUTCFullYear(2000),
        () => (numbers[0] = 1),
        () => cache.hits.splice(0),
      ];
      return changes.map((change) => {
        try {
          return (change(), "allowed");
        } catch (error) {
          return (error as Error).name;
        }
      });
    };
    const expected = [...Array(5).fill("TypeError"), "allowed", "allowed"];
    expect([attempts(), await inTask(attempts)]).toEqual([expected, expected]);

    const returned = await inTask(() => [table.value.byId, table.value.day] as const);
    expect(returned).toStrictEqual([new Map([[1, { tags: new Set(["a"]) }]]), new Date(0)]);
    expect(returned[0].delete(1)).toBe(true);
  });

  test("may hold instances of a class that reads it", async () => {
    class Town {
      constructor(readonly next: number) {}
      neighbour(): number {
        return towns.value[this.next]!.next;
      }
    }
    const towns = context().broadcast([new Town(1), new Town(7)]);
    expect(await inTask(() => towns.value[0]!.neighbour())).toBe(7);
  });

  test("works after unpersist, and gives one error after destroy", async () => {
    const [table, twin] = [context().broadcast(["x"]), context().broadcast(["x"])];
    const rdd = context()
      .parallelize([0], 1)
      .map((i) => table.value[i]);
    await rdd.collect();
    await inTask(() => twin.value);
    table.unpersist();
    expect(await rdd.collect()).toEqual(["x"]);
    expect(fetchesByContainer(1)).toEqual([1]);

    table.destroy();
    const destroyed = expect.objectContaining({ code: "BROADCAST_DESTROYED" });
    for (const use of [() => table.value, () => table.unpersist(), () => table.destroy()])
      expect(use).toThrow(destroyed);
    await expect(rdd.collect()).rejects.toEqual(destroyed);
    await expect(inTask(() => table.value)).rejects.toEqual(destroyed);
    twin.unpersist();
    expect(await inTask(() => twin.value)).toEqual(["x"]);
  });

  test("is refused at the call if it is too large, or is not data", async () => {
    const sc = await startContext();
    const text = "x".repeat(2 ** 24);
    const tooLarge = Array(2 ** 16).fill(text);
    expect(() => sc.broadcast(tooLarge)).toThrow(expect.objectContaining({ code: "BROADCAST_TOO_LARGE" }));
    expect(() => sc.broadcast({ rules: new Map([["a", () => 1]]) })).toThrow(
      "Cannot send `value.rules.a`: it is a function",
    );

    const foreign = sc.broadcast(1);
    await expect(inTask(() => foreign.value)).rejects.toThrow(/belongs to another context/);
  });
});

describe("no later task sees what a task did to a broadcast's", () => {
  class Counter {
    #count = 0;
    log = [{ at: 0 }];
    bump() {
      this.#count++;
    }
    read() {
      return this.#count;
    }
  }
  class Registry extends Map<string, number> {}
  const hidden = Symbol.for("hidden");
  const makeValue = () => ({
    numbers: [3, 1, 2],
    long: Array.from({ length: 5000 }, (_, i) => i + 0.5),
    nested: new Map([["a", { points: [[1, 2]] }]]),
    floats: new Float64Array(2000),
    part: new Uint8Array(8).subarray(4),
    buffer: Buffer.from("abc"),
    bytes: new ArrayBuffer(4),
    view: new DataView(new ArrayBuffer(4)),
    day: new Date(0),
    pattern: /a/g,
    set: new Set([1]),
    url: new URL("https://example.com/?a=1"),
    query: new URLSearchParams("a=1"),
    error: new Error("first"),
    counter: new Counter(),
    registry: new Registry([["a", 1]]),
    heir: Object.create({ inherited: 1 }),
    [hidden]: { n: 1 },
  });
  type Value = ReturnType<typeof makeValue>;
  const describeValue = (value: Value) =>
    inspect(
      [
        value,
        value.part.buffer,
        value.long.at(-1),
        value.counter.read(),
        value.heir.inherited,
        value.pattern.lastIndex,
        value.error.message,
      ],
      {
        depth: 9,
        showHidden: true,
      },
    );

  const changes: Record<string, (value: Value) => unknown> = {
    "array of numbers": ({ numbers }) => numbers.sort(),
    "array's length": ({ numbers }) => numbers.push(4),
    "array's last item": ({ numbers }) => delete numbers[2],
    "long array's properties": ({ long }) => Object.assign(long, { total: 1 }),
    "long array's first item": ({ long }) => long[0]!++,
    "long array's last item": ({ long }) => long[4999]!++,
    "nested array": ({ nested }) => (nested.get("a")!.points[0]![1] = 9),
    "typed array": ({ floats }) => (floats[1] = 1),
    "typed array's buffer": ({ part }) => new Uint8Array(part.buffer).fill(1, 0, 2),
    Buffer: ({ buffer }) => buffer.write("x"),
    ArrayBuffer: ({ bytes }) => structuredClone(bytes, { transfer: [bytes] }),
    DataView: ({ view }) => view.setInt8(0, 1),
    Date: ({ day }) => Date.prototype.setTime.call(day, 5),
    RegExp: ({ pattern }) => pattern.test("a"),
    Map: ({ nested }) => Map.prototype.set.call(nested, "a", 1),
    Set: ({ set }) => Set.prototype.add.call(set, 2),
    URL: ({ url }) => url.searchParams.set("a", "2"),
    URLSearchParams: ({ query }) => query.append("b", "2"),
    error: ({ error }) => (error.message = "second"),
    "#private field": ({ counter }) => counter.bump(),
    "instance's data": ({ counter }) => counter.log[0]!.at++,
    "instance's properties": ({ counter }) => Object.assign(counter, { extra: 1 }),
    "instance's method": ({ counter }) => (Object.getPrototypeOf(counter).read = () => 5),
    "subclass of Map": ({ registry }) => registry.clear(),
    prototype: ({ heir }) => Object.getPrototypeOf(heir).inherited++,
    "value under a symbol": (value) => value[hidden].n++,
  };

  test("value of any type, and the container still fetches it once", async () => {
    const sc = await startContext({ concurrency: 1, maxAttempts: 1 });
    const shared = sc.broadcast(makeValue());
    const names = [...Object.keys(changes), "array of numbers"];
    const seen = await sc
      .parallelize(names, names.length)
      .map((name) => {
        const before = describeValue(shared.value);
        changes[name]!(shared.value);
        return { name, before, isChanged: describeValue(shared.value) !== before };
      })
      .collect();
    expect(seen).toEqual(names.map((name) => ({ name, before: seen[0]!.before, isChanged: true })));
    const { tasks } = sc.jobs().at(-1)!.stages[0]!;
    expect(tasks).toHaveLength(names.length);
    const fetchers = tasks.filter((task) => task.broadcastFetches > 0).map((task) => task.containerId);
    expect(fetchers).toEqual([...new Set(tasks.map((task) => task.containerId))]);
  });

  test("value in a udf, or through a lazy value, which keeps its own changes", async () => {
    const sc = await startContext({ concurrency: 1, maxAttempts: 1 });
    const order = sc.broadcast([3, 1, 2]);
    const sorted = sc.lazy(() => order.value.sort());
    const drain = udf(() => order.value.splice(0).join(), "string");
    const frame = sc.createDataFrame([{ id: 1 }]).select(drain(F.col("id")).alias("order"));
    const both = sc.range(0, 2, 2).map(() => [order.value.splice(0), sorted.value].join(" "));
    for (let i = 0; i < 2; i++) {
      expect(await frame.collect()).toEqual([{ order: "3,1,2" }]);
      expect(await both.collect()).toEqual(Array(2).fill("3,1,2 1,2,3"));
    }
  });
});

describe("a lazy value", () => {
  test("is built once per container, may be async, and may use other shared variables", async () => {
    const base = context().broadcast(40);
    const token = context().lazy(() => Math.random());
    const client = context().lazy(async () => ({ token: token.value, answer: base.value + 2, ready: new WeakSet() }));
    const rdd = context()
      .range(0, 8, 8)
      .map(() => [client.value.answer, client.value.token === token.value, token.value]);
    const rows = [...(await rdd.collect()), ...(await rdd.collect())];
    expect(rows.map((row) => row.slice(0, 2))).toEqual(Array(16).fill([42, true]));
    expect(new Set(rows.map((row) => row[2])).size).toBe(fetchesByContainer(2).length);
    expect(() => token.value).toThrow(expect.objectContaining({ code: "WRONG_SIDE" }));
  });

  test("is built again after a rejection", async () => {
    const flaky = context().lazy(async () => {
      if (taskContext().attempt === 0) throw new Error("not yet");
      return "built";
    });
    expect(await inTask(() => flaky.value)).toBe("built");
  });

  test("may be reached by what it builds", async () => {
    class Api {
      isShared(): boolean {
        return api.value === this;
      }
    }
    const api = context().lazy(() => new Api());
    expect(await inTask(() => api.value.isShared() && api.value instanceof Api)).toBe(true);
  });
});
