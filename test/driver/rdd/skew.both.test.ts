import { describe, expect, test } from "vitest";
import { onLambda, startContext, useContext } from "../../support/context.js";

const skewedKey = (i) => (i % 10 < 9 ? 0 : 1 + (Math.floor(i / 10) % 99));
const largestShare = (stage, rows) => Math.max(...stage.tasks.map(({ rowsIn }) => rowsIn)) / rows;
const add = (a, b) => a.map((x, i) => x + b[i]);

test("no task of a join of 5 million rows, 90% on one key, reads over a quarter of them", async () => {
  const sc = await startContext({ shufflePartitions: 8 });
  const rows = onLambda ? 1_000_000 : 5_000_000;
  const big = sc
    .range(0, rows)
    .map((i) => [skewedKey(i), i])
    .partitionBy(2, () => 0)
    .cache();
  const small = sc.range(0, 120).map((i) => [i, i]);
  for (const [type, expected] of [
    ["join", rows],
    ["fullOuterJoin", rows + 20],
  ] as const) {
    expect(await big[type](small).count()).toBe(expected);
    const { stages } = sc.jobs().at(-1)!;
    expect(largestShare(stages.at(-1), rows)).toBeLessThanOrEqual(0.25);
    expect(stages.flatMap(({ hotKeys }) => hotKeys)).toContainEqual({ key: 0, share: expect.closeTo(0.9, 1) });
  }
});

describe("a split join gives the rows of an unsplit one", () => {
  const split = useContext({ shufflePartitions: 6 }, { minSkewRows: 100 });
  const whole = useContext({ shufflePartitions: 6, adaptive: false });

  // Hot keys come in many map tasks here, and the 20,000 of `single` in one.
  const sides = (sc) => ({
    hot: sc.range(0, 300, 5).map((i) => [i % 6 ? null : i, i]),
    alsoHot: sc.range(0, 300, 4).map((i) => [i % 5 ? null : i, -i]),
    single: sc.range(0, 20_000, 1).map((i) => [i % 100 ? "one" : i, i]),
    even: sc.parallelize(
      [null, "one", ...Array(60).keys()].map((key, i) => [key, i]),
      2,
    ),
  });
  const digest = (joined) =>
    joined.map(([, [a, b]]) => [1, a === null ? 1 : 0, b === null ? 1 : 0, (a ?? 3) * (b ?? 7)]).reduce(add);

  test.each([
    ["hot", "leftOuterJoin", "even"],
    ["even", "leftOuterJoin", "hot"],
    ["single", "fullOuterJoin", "even"],
    ["hot", "join", "alsoHot"],
    ["hot", "fullOuterJoin", "alsoHot"],
  ])("%s %s %s", async (left, type, right) => {
    const [actual, expected] = await Promise.all(
      [split(), whole()].map((sc) => digest(sides(sc)[left][type](sides(sc)[right]))),
    );
    expect(actual).toEqual(expected);
    const rowsOfLargest = (sc) => largestShare(sc.jobs().at(-1).stages.at(-1), 1);
    expect(rowsOfLargest(split())).toBeLessThan(rowsOfLargest(whole()));
  });

  test("a hot dataset joined with itself, which is shuffled once", async () => {
    const { hot } = sides(split());
    expect(await digest(hot.fullOuterJoin(hot))).toEqual(
      await digest(sides(whole()).hot.fullOuterJoin(sides(whole()).hot)),
    );
    const { stages } = split().jobs().at(-1)!;
    expect(stages.filter(({ name }) => name.startsWith("range"))).toHaveLength(1);
    expect(largestShare(stages.at(-1), 1)).toBeLessThan(2 * 250);
  });

  test.each([
    ["a side that is already partitioned by key", ({ single, even }) => single.join(even.reduceByKey((a) => a))],
    [
      "a second join on the hot key",
      ({ single, even }) =>
        single
          .join(even)
          .mapValues(([a]) => a)
          .join(even),
    ],
    ["a reduce after it", ({ single, even }) => single.join(even).reduceByKey(add)],
  ])("with %s", async (_, build) => {
    const [actual, expected] = await Promise.all([split(), whole()].map((sc) => digest(build(sides(sc)))));
    expect(actual).toEqual(expected);
    const stages = split().jobs().at(-1)!.stages;
    const joins = stages.filter(({ name }) => !name.startsWith("range"));
    expect(Math.max(...joins.map((stage) => largestShare(stage, 20_000)))).toBeLessThan(0.5);
  });

  test("with exact accumulators, and whole partitions for what needs them", async () => {
    const seen = split().accumulator(0);
    const { hot, even } = sides(split());
    const joined = hot.fullOuterJoin(even).map((row) => (seen.add(1), row));
    const rows = await joined.union(joined).count();
    expect(seen.value).toBe(rows / 2);
    expect(await joined.glom().count()).toBe(6);
    expect(seen.value).toBe(rows / 2);
  });

  test("hot keys are reported without adaptive execution too", async () => {
    await sides(whole()).single.groupByKey().count();
    expect(whole().jobs().at(-1)!.stages[0].hotKeys).toEqual([{ key: "one", share: expect.closeTo(0.99, 1) }]);
  });
});

test("a sort with many equal keys stays balanced and stable", async () => {
  const sc = await startContext();
  const sorted = sc.range(0, 40_000, 3).sortBy(skewedKey, true, 8);
  const partitions = await sorted.glom().collect();
  expect(Math.max(...partitions.map(({ length }) => length))).toBeLessThan(6500);
  expect(partitions.flat().join()).toBe([...Array(40_000).keys()].sort((a, b) => skewedKey(a) - skewedKey(b)).join());
});

test("a wide shuffle goes through a merge stage, and keeps its order", async () => {
  const sc = await startContext({}, { maxDirectShuffleReads: 0 });
  const groups = await sc
    .range(0, 3000, 24)
    .map((i) => [i % 100, i])
    .groupByKey(24)
    .collectAsMap();
  expect(groups).toEqual(
    new Map(Array.from({ length: 100 }, (_, key) => [key, Array.from({ length: 30 }, (_, i) => key + 100 * i)])),
  );
  expect(sc.jobs()[0].stages.map(({ name }) => name)).toContain("merge shuffle");
});
