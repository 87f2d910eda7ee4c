import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { Dataset } from "../../../driver/rdd/dataset.js";
import { failureOf, newLocalFolder, startContext, useContext } from "../../support/context.js";

let requestSizes: number[] = [];
const sc = useContext(
  { shufflePartitions: 1 },
  {
    invoke(send, envelope) {
      requestSizes.push(JSON.stringify(envelope).length);
      return send();
    },
  },
);

const add = (a, b) => a + b;
const same = (row) => row;
const pairs = (context = sc()) => context.range(0, 4, 1).map((key) => [key, 1]);
const PAIRS = [0, 1, 2, 3].map((key) => [key, 1]);

function repeat(rounds: number, rdd, next) {
  for (let round = 0; round < rounds; round++) rdd = next(rdd);
  return rdd;
}

async function measure(rdd) {
  requestSizes = [];
  const resolve = vi.spyOn(Dataset.prototype, "resolve");
  const rows = (await rdd.collect()).sort(([a], [b]) => a - b);
  const resolves = resolve.mock.calls.length;
  resolve.mockRestore();
  return { rows, resolves, requests: requestSizes.length, largestBytes: Math.max(...requestSizes) };
}

const selfJoin = (rdd) => rdd.join(rdd).mapValues(([value]) => value);

const ROUNDS = {
  "a self-join": [10, selfJoin],
  "a self-join that must shuffle": [4, (rdd) => selfJoin(rdd).map(same)],
  "a self-cogroup": [10, (rdd) => rdd.cogroup(rdd).mapValues(([[value]]) => value)],
  "a union with its own part": [4, (rdd) => rdd.union(rdd.filter(() => false)).reduceByKey(add)],
  "a join with a reduction of itself": [4, (rdd) => rdd.join(rdd.map(same).reduceByKey(add)).mapValues(([a]) => a)],
  "a join with a repartition of itself": [4, (rdd) => rdd.join(rdd.repartition(1)).mapValues(([a]) => a)],
  "a join with a cache of itself": [6, (rdd) => rdd.join(rdd.filter(same).cache()).mapValues(([a]) => a)],
  reduceByKey: [100, (rdd) => rdd.reduceByKey(add)],
  coalesce: [100, (rdd) => rdd.coalesce(1)],
} as const;

test.each(Object.keys(ROUNDS))(
  "three times the rounds of %s make no request larger, and about three times the work",
  async (name) => {
    const [rounds, next] = ROUNDS[name];
    const few = await measure(repeat(rounds, pairs(), next));
    const many = await measure(repeat(3 * rounds, pairs(), next));
    expect(many.rows).toEqual(PAIRS);
    expect(many.largestBytes).toBeLessThan(1.3 * few.largestBytes);
    expect(many.requests).toBeLessThanOrEqual(4 * few.requests);
    expect(many.resolves).toBeLessThanOrEqual(4 * few.resolves);
  },
);

test("thirty rounds of a self-join call a function at most four times for each row and round", async () => {
  const file = join(newLocalFolder(), "calls");
  const noteCall = (value) => (appendFileSync(file, "."), value);
  await repeat(30, pairs(), (rdd) => selfJoin(rdd).mapValues(noteCall)).count();
  expect(readFileSync(file).length).toBeLessThanOrEqual(4 * PAIRS.length * 30);
});

test("each action computes a checkpoint afresh, and accumulators still count once", async () => {
  const counted = sc().accumulator(0);
  const random = pairs()
    .partitionBy(1)
    .mapValues(() => (counted.add(1), Math.random()));
  const rdd = repeat(6, random, selfJoin);
  expect(await rdd.collect()).not.toEqual(await rdd.collect());
  const { stages } = sc().jobs().at(-1)!;
  expect(stages.filter(({ name }) => name.endsWith("> checkpoint"))).not.toHaveLength(0);
  expect(counted.value).toBe(PAIRS.length);
});

test("datasets that are read twice are not stored unless they pile up", async () => {
  const twice = (rdd) => rdd.union(rdd).map(same);
  expect(await repeat(3, sc().range(0, 1, 1), twice).count()).toBe(8);
  expect(sc().jobs().at(-1)!.stages).toHaveLength(1);
});

test("a union of thousands, made one at a time, is one stage with every partition in order", async () => {
  const numbers = [...Array(3000).keys()];
  const parts = numbers.map((i) => sc().range(i, i + 1));
  const all = parts.reduce((a, b) => a.union(b));
  expect(await all.glom().collect()).toEqual(numbers.map((i) => [i]));
  expect(sc().jobs().at(-1)!.stages).toMatchObject([{ name: "range > union > glom > collect" }]);
});

test("a union that repeats its inputs keeps their partitions, unless it doubles round after round", async () => {
  const one = sc().range(0, 1);
  const twenty = repeat(19, one, (rdd) => rdd.union(one));
  expect(
    await repeat(19, twenty, (rdd) => rdd.union(twenty))
      .glom()
      .count(),
  ).toBe(400);

  const split = (rdd) => rdd.filter((x) => x % 2 === 0).union(rdd.filter((x) => x % 2 === 1));
  const partitions = await repeat(10, sc().range(0, 1), split).glom().collect();
  expect(partitions.flat()).toEqual([0]);
  expect(partitions).toHaveLength(4);
});

test("a chain of cartesian products does not multiply empty partitions", async () => {
  const one = sc().range(0, 1, 20);
  const partitions = await repeat(8, one, (rdd) => rdd.cartesian(one).keys())
    .glom()
    .collect();
  expect(partitions.flat()).toEqual([0]);
  expect(partitions.length).toBeLessThanOrEqual(20);
});

test("long runs of steps between joins do not overflow a task's stack", async () => {
  const start = pairs().partitionBy(1);
  const withSteps = (rdd) => repeat(200, rdd, (step) => step.sample(1));
  const rdd = repeat(30, start, (earlier) => withSteps(earlier).subtractByKey(start.filter(() => false)));
  expect((await measure(rdd)).rows).toEqual(PAIRS);
});

test("a chain of thousands of stages can be cancelled", async () => {
  const cancel = new AbortController();
  const context = await startContext({}, { invoke: (send) => (cancel.abort(), send()) });
  const chain = repeat(3000, pairs(context), (rdd) => rdd.repartition(1));
  expect(await failureOf(chain.count({ signal: cancel.signal }))).toMatchObject({ code: "CANCELLED" });
});

test("explain writes each round once", async () => {
  const text = await repeat(30, pairs(), selfJoin).explainString();
  expect(text.split("\n")).toHaveLength(4 * 30 + 2);
});

test("the event log holds a job's plan and each of its decisions once", async () => {
  const folder = newLocalFolder();
  vi.stubEnv("FLASHOVER_HISTORY", folder);
  const context = await startContext({ history: true, shufflePartitions: 8 });
  await repeat(6, pairs(context), (rdd) => rdd.map(same).groupByKey()).count();
  await context.stop();
  const parts = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".gz"));
  const log = parts.map((path) => gunzipSync(readFileSync(join(folder, path)))).join("");
  expect(log.match(/"text":"groupByKey/g)).toHaveLength(1);
  expect(log.match(/partitions are small/g)).toHaveLength(6);
});
