import { col, type DataFrame, F, udf, when } from "flashover";
import { expect, test } from "vitest";
import { failureOf, useContext } from "../../support/context.js";
import { LONG_QUERIES } from "../../support/long-queries.js";
import { lastStages, run } from "./plans.js";

// At these sizes, a planner that copies a step for each use of it never finishes. The benchmark has the times.
const context = useContext();
const shuffling = useContext({ shufflePartitions: 2, broadcastThresholdBytes: 0, adaptive: false });

test.each([
  ["new columns", 1000, F.sum("c999"), 4950 + 99_900],
  ["columns that build on each other", 1000, F.sum("c999"), 4950 + 100_000],
  ["recodings of one column", 90, F.sum("v"), 945 - 90],
  ["filters", 1000, F.count("*"), 50],
  ["union", 1000, F.sum("part"), 999_000],
  ["ors", 2000, F.count("*"), 50],
  ["self-joins", 30, F.sum("v"), 4950],
] as const)("%s, %i of them", async (name, size, aggregate, answer) => {
  expect(await LONG_QUERIES[name](context(), size).agg(aggregate.as("answer")).first()).toEqual({ answer });
});

const upTo = (size: number) => Array.from({ length: size }, (_, i) => i);
const chain = (size: number, next: (df: DataFrame, i: number) => DataFrame) =>
  upTo(size).reduce(next, context().createDataFrame([{ c0: 1 }, { c0: 2 }]) as DataFrame);

test("1,000 columns that build on each other can all be kept", async () => {
  const { rows, plan } = await run(LONG_QUERIES["columns that build on each other"](context(), 1000));
  expect(rows).toEqual(upTo(100).map((id) => [id, id, ...upTo(1000).map((i) => id + i + 1)]));
  expect(plan.match(/Project /g)!.length).toBeLessThan(100);
});

test("so can columns that each read several others, several times", async () => {
  const df = chain(150, (df, i) => {
    const [last, earlier] = [col(`c${i}`), col(`c${Math.max(0, i - 1 - (i % 40))}`)];
    return df.withColumn(`c${i + 1}`, when(last.gt(500), last.minus(497)).otherwise(last.plus(earlier)));
  });
  const expected = [1, 2].map((first) =>
    upTo(150).reduce(
      (row, i) => [...row, row[i] + (row[i] > 500 ? -497 : row[Math.max(0, i - 1 - (i % 40))])],
      [first],
    ),
  );
  expect((await run(df)).rows).toEqual(expected);
  expect((await run(df.filter(col("c75").eq(expected[1][75])).filter(col("c0").gt(1)))).rows).toEqual([expected[1]]);
});

test("a udf or a random number in such a chain is computed once", async () => {
  const calls = context().accumulator(0);
  const counted = udf((value: number) => (calls.add(1), value + 1), "double");
  const step = (i: number) => {
    const last = col(`c${i}`);
    return i === 20 ? counted(last) : last.plus(i === 50 ? F.floor(F.rand().multiply(1e6)) : 1);
  };
  const { rows } = await run(chain(300, (df, i) => df.withColumn(`c${i + 1}`, step(i))));
  const stepsOf = (row: number[]) => upTo(300).flatMap((i) => (i === 50 ? [] : row[i + 1] - row[i]));
  expect(new Set((rows as number[][]).flatMap(stepsOf))).toEqual(new Set([1]));
  expect(calls.value).toBe(2);
});

test("describe() takes 1,000 columns", async () => {
  const rows = await LONG_QUERIES.describe(context(), 1000).collect();
  expect(rows.map(({ c999 }) => c999)).toEqual(["10", "1003.5", "3.0276503540974917", "999", "1008"]);
});

test("a loop of self-joins runs a few stages for each round", async () => {
  const rounds = 12;
  expect(await LONG_QUERIES["self-joins"](shuffling(), rounds).count()).toBe(100);
  expect(lastStages(shuffling()).length).toBeLessThan(5 * rounds);
});

test("a stage that is over 1,000 steps deep can be stored", async () => {
  const deep = LONG_QUERIES["recodings of one column"](context(), 1010).cache();
  expect(await deep.filter(col("v").eq(-1)).count()).toBe(100);
});

test("a query that is too deep for a task is told to cache", async () => {
  expect(await failureOf(LONG_QUERIES["recodings of one column"](context(), 2600).collect())).toMatchObject({
    code: "INVALID_QUERY",
    message: expect.stringContaining("Call cache()"),
  });
});

test("a signal stops an action while it plans", async () => {
  const stop = new AbortController();
  setTimeout(() => stop.abort(), 0);
  const error = await failureOf(LONG_QUERIES.union(context(), 1000).count({ signal: stop.signal }));
  expect([error.code, lastStages(context())]).toEqual(["CANCELLED", []]);
});
