import { col, F } from "flashover";
import { expect, test } from "vitest";
import { failureOf, useContext } from "../../support/context.js";
import { LONG_QUERIES } from "../../support/long-queries.js";
import { lastStages } from "./plans.js";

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
