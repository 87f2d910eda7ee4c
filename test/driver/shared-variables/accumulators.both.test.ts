import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { taskContext } from "flashover";
import { failureOf, useContext } from "../../support/context.js";

const sc = useContext();

/** Ten rows, each of which adds one. */
function counted() {
  const seen = sc().accumulator(0);
  const rows = sc()
    .range(0, 10, 2)
    .map((x) => {
      seen.add(1);
      return x;
    });
  return { seen, rows };
}

describe("a transformation counts each row once", () => {
  test.each(
    Object.entries({
      "two actions": async (rows) => [await rows.count(), await rows.collect()],
      "two actions at once": (rows) => Promise.all([rows.count(), rows.collect()]),
      "first, take, then count": async (rows) => [await rows.first(), await rows.take(3), await rows.count()],
      "count, then take": async (rows) => [await rows.count(), await rows.take(3)],
      "a sort": (rows) => rows.sortBy((x) => -x).collect(),
      "a self-union": (rows) => rows.union(rows).count(),
      "a self-union in one task": (rows) => rows.union(rows).coalesce(1).count(),
      "a self-join": (rows) =>
        rows
          .keyBy((x) => x)
          .join(rows.keyBy((x) => x))
          .count(),
      "a cartesian product": (rows) => rows.cartesian(rows).count(),
      zipWithIndex: (rows) => rows.zipWithIndex().count(),
      "a task that throws on its first attempt": (rows) =>
        rows.foreach((x) => {
          if (x === 8 && taskContext().attempt === 0) throw new Error("once");
        }),
      "an action that fails, then one that does not": async (rows) => [
        await failureOf(rows.foreach((x) => (x === 8 ? Promise.reject(new Error("always")) : x))),
        await rows.count(),
      ],
    }),
  )("after %s", async (_name, run) => {
    const { seen, rows } = counted();
    expect(seen.value).toBe(0);
    await run(rows);
    expect(seen.value).toBe(10);
  });

  test("a partial pass stands until a fuller one replaces it", async () => {
    const { seen, rows } = counted();
    const values = [];
    for (const count of [1, 3, 1]) values.push(await rows.take(count).then(() => seen.value));
    expect(values).toEqual([1, 3, 3]);
  });

  test("each dataset counts for itself, across awaits and inside generators", async () => {
    const total = sc().accumulator(0);
    const ones = sc()
      .range(0, 10, 2)
      .map(
        async (x) => {
          await sleep(1);
          total.add(1);
          return x;
        },
        { concurrencyPerTask: 3 },
      );
    const hundreds = ones.mapPartitions(async function* (rows) {
      for await (const row of rows) {
        total.add(100);
        yield row;
      }
    });
    await ones.count();
    await hundreds.count();
    await hundreds.count();
    expect(total.value).toBe(1010);
  });
});

test("foreach counts once for each call that succeeds", async () => {
  const total = sc().accumulator(0);
  const addOne = () => total.add(1);
  const rows = sc().range(0, 10, 2);
  await rows.foreach(addOne);
  await rows.foreach(addOne);
  await failureOf(rows.foreach((x) => (x === 9 ? Promise.reject(new Error("always")) : addOne())));
  expect(total.value).toBe(20);
});

test("additions count in the callbacks of a client that an earlier task connected", async () => {
  const total = sc().accumulator(0);
  const client = sc().lazy(() => {
    const waiting = [];
    let socket;
    return (callback) => {
      socket ??= setInterval(() => waiting.splice(0).forEach((answer) => answer()), 5).unref();
      waiting.push(callback);
    };
  });
  await sc()
    .range(0, 10, 10)
    .foreach((x) => new Promise((resolve) => client.value(() => resolve(total.add(x)))));
  expect(total.value).toBe(45);
});

test("reset starts afresh, and a reused shuffle or cache adds nothing after it", async () => {
  const { seen, rows } = counted();
  const [shuffled, cached] = [rows.repartition(2), rows.map((x) => x).cache()];
  await Promise.all([shuffled.count(), cached.count()]);
  seen.reset();
  await Promise.all([shuffled.count(), cached.count()]);
  expect(seen.value).toBe(0);
  await rows.count();
  expect(seen.value).toBe(10);
});

test("deltas fold in partition order, whichever task ends first, and the initial value counts once", async () => {
  const text = sc().accumulator(">", { zero: () => "", addInPlace: (a, b) => a + b });
  await sc()
    .range(0, 4, 4)
    .foreach(async (x) => {
      await sleep(x === 0 ? 200 : 0);
      text.add(String(x));
    });
  expect(text.value).toBe(">0123");
});

test("all kinds of accumulator", async () => {
  const big = sc().accumulator(2n ** 60n, "big");
  const lengths = sc().accumulable(
    { chars: 100 },
    {
      zero: () => ({ chars: 0 }),
      add: (total, word: string) => Object.assign(total, { chars: total.chars + word.length }),
      merge: (total, other) => Object.assign(total, { chars: total.chars + other.chars }),
    },
  );
  const list = sc().collectionAccumulator("list");
  const set = sc().accumulableCollection(new Set(["z"]));
  const map = sc().accumulableCollection(new Map<string, number>());
  const array = sc().accumulableCollection([0]);
  list.add("driver");
  const words = sc().parallelize(["a", "bb", "a"], 2);
  await words.foreach((word) => {
    big.add(1n);
    lengths.add(word);
    list.add(word);
    set.add(word);
    map.add([word, word.length]);
    array.add(word.length);
  });
  expect([big, lengths, list, set, map, array].map(({ value }) => value)).toEqual([
    2n ** 60n + 3n,
    { chars: 104 },
    ["driver", "a", "bb", "a"],
    new Set(["z", "a", "bb"]),
    new Map([
      ["a", 1],
      ["bb", 2],
    ]),
    [0, 1, 2, 1],
  ]);
  await words.foreach((word) => lengths.add(word));
  expect(lengths.value).toEqual({ chars: 108 });
});

test("tasks only add, and only the right type", async () => {
  const total = sc().accumulator(0);
  expect(
    await failureOf(
      sc()
        .range(0, 1)
        .map(() => total.value)
        .collect(),
    ),
  ).toMatchObject({ code: "WRONG_SIDE" });
  expect(
    (
      await failureOf(
        sc()
          .range(0, 1)
          .foreach(() => total.add("1" as never)),
      )
    ).message,
  ).toMatch(/adds numbers, but was given '1'/);
  expect(() => sc().accumulator([0] as never)).toThrow(/zero, addInPlace/);
});
