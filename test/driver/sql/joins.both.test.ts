import { describe, expect, test } from "vitest";
import { broadcast, F, type Context } from "../../../driver/index.js";
import { newFolder, onLambda, startContext, useContext } from "../../support/context.js";
import { lastStages, lastTasks, run, shufflesIn, total } from "./plans.js";

const orders = (sc: Context) =>
  sc.createDataFrame(
    Array.from({ length: 3000 }, (_, i) => [i % 1000, i]),
    ["id", "amount"],
  );
const names = (sc: Context, length: number) =>
  sc.createDataFrame(
    Array.from({ length }, (_, i) => [i, `name ${i}`]),
    ["id", "name"],
  );

describe("with a threshold of 4 KiB", () => {
  const sc = useContext({ broadcastThresholdBytes: 4096, shufflePartitions: 4 });

  test("a small side is broadcast unasked, and each container loads it once", async () => {
    const small = names(sc(), 10);
    const joined = orders(sc()).join(small, "id");
    const size = await small.sizeInBytes();
    expect(await joined.explainString()).toContain(
      `(build right: ${size} B is within the broadcast threshold of 4 KiB)`,
    );

    const tasks = [];
    for (let i = 0; i < 2; i++) {
      expect(await joined.collect()).toHaveLength(30);
      tasks.push(...lastTasks(sc()));
    }
    expect(total(tasks, "shuffleWriteBytes")).toBe(0);
    expect(total(tasks, "broadcastFetches")).toBe(new Set(tasks.map(({ containerId }) => containerId)).size);
  });

  test("left and right are as the user wrote them", async () => {
    expect(await names(sc(), 10).join(orders(sc()), "id").explainString()).toContain("(build left: ");
  });

  test("a hint is followed past the threshold, through a filter and a stage of its own", async () => {
    const counts = names(sc(), 1000).groupBy("id").count();
    const { rows, plan } = await run(orders(sc()).join(broadcast(counts).filter("id < 900"), "id"));
    expect(rows).toHaveLength(2700);
    expect(plan).toMatch(/BroadcastHashJoin inner on id = id \(build right: broadcast hint/);
    expect(plan).toMatch(/BroadcastExchange \[stage \d+: \d tasks?, 900 rows/);
  });

  test("a hint on a preserved side is explained, and no row is repeated", async () => {
    const { rows, plan } = await run(broadcast(names(sc(), 1010)).join(orders(sc()), "id", "left"));
    expect(rows).toHaveLength(3010);
    expect(plan).toContain("the broadcast hint on the left side is ignored: a left join preserves that side");
  });

  test("a side that turns out small is broadcast, and the other is never shuffled", async () => {
    const joined = orders(sc()).join(names(sc(), 2000).filter("name LIKE '%999'"), "id");
    expect(await joined.explainString()).toContain("ShuffledHashJoin");
    const { rows, plan } = await run(joined);
    expect(rows).toHaveLength(3);
    expect(plan).toMatch(/^== Final plan ==[^]*BroadcastHashJoin[^]*Switched the join inner on id = id to a broadcast/);
    const shuffling = lastTasks(sc()).filter(({ shuffleWriteBytes }) => shuffleWriteBytes > 0);
    expect(total(shuffling, "rowsOut")).toBe(2);
  });

  test("a side that turns out large is not", async () => {
    const { rows, plan } = await run(orders(sc()).join(names(sc(), 1000).filter("name <> 'a' AND name <> 'b'"), "id"));
    expect(rows).toHaveLength(3000);
    expect(plan).toMatch(/ShuffledHashJoin[^]*Did not broadcast the right side/);
  });

  test("a join with a small share of one table is expected to leave that share of the other", async () => {
    const stored = async (frame) => {
      const folder = `${newFolder()}/table`;
      await frame.write.parquet(folder);
      return sc().read.parquet(folder);
    };
    const [all, named] = await Promise.all([stored(orders(sc())), stored(names(sc(), 1000))]);
    const sizeWith = (some) => all.join(some, "id").select("amount").sizeInBytes();
    expect(await sizeWith(named.filter("name LIKE '%9'"))).toBe((await sizeWith(named)) / 4);
  });

  test("a small preserved side filters the large one before its shuffle", async () => {
    const { rows, plan } = await run(names(sc(), 10).join(orders(sc()), "id", "left").filter("id >= 0"));
    expect(rows).toHaveLength(30);
    expect(plan).toContain("RuntimeFilter");
    expect(plan).toMatch(/hashpartitioning\(id, 4\) \[stage \d+: \d tasks?, 30 rows/);
  });
});

describe("without broadcasts or adaptation", () => {
  const sc = useContext({ broadcastThresholdBytes: 0, shufflePartitions: 3, adaptive: false });

  test("rows that are partitioned by a key are not shuffled by it again", async () => {
    const totals = orders(sc()).join(names(sc(), 10), "id").groupBy("id", "name").agg(F.sum("amount").as("total"));
    const { rows, plan } = await run(totals.join(names(sc(), 2).select("id"), "id"));
    expect(rows.sort()).toEqual([
      [0, "name 0", 3000],
      [1, "name 1", 3003],
    ]);
    expect(shufflesIn(plan)).toBe(3);
    expect(
      lastStages(sc())
        .map(({ tasks }) => tasks.length)
        .at(-1),
    ).toBe(3);
  });

  test("a cache keeps its partitioning, and is computed once", async () => {
    const cached = orders(sc()).repartition(3, "id").cache();
    await cached.count();
    expect((await run(cached.groupBy("id").count())).rows).toHaveLength(1000);
    expect(total(lastStages(sc()).at(-1)!.tasks, "rowsIn")).toBe(3000);
    expect(total(lastStages(sc()).at(-1)!.tasks, "shuffleReadBytes")).toBe(0);
  });

  test("a count of partitions is kept, and a single one keeps the order", async () => {
    const cached = names(sc(), 20).repartition(5).cache();
    expect(await cached.collect()).toHaveLength(20);
    expect(lastStages(sc()).at(-1)!.tasks).toHaveLength(5);
    const { rows } = await run(cached.select("id").orderBy(F.desc("id")).repartition(1));
    expect(rows.flat()).toEqual(Array.from({ length: 20 }, (_, i) => 19 - i));
    expect(lastStages(sc()).at(-1)!.tasks).toHaveLength(1);
  });

  test("stages report their hot keys", async () => {
    const skewed = sc().sql("SELECT CASE WHEN i % 10 < 9 THEN 7 ELSE i END AS id FROM range(50000) t(i)");
    await skewed.join(names(sc(), 10), "id").count();
    const [hottest] = lastStages(sc())
      .flatMap(({ hotKeys }) => hotKeys)
      .sort((a, b) => b.share - a.share);
    expect(hottest).toEqual({ key: 7, share: expect.closeTo(0.9, 1) });
  });
});

test.skipIf(onLambda)("a hinted side that is too large for the function is shuffled instead", async () => {
  const sc = await startContext({ workerMemoryMb: 384, broadcastThresholdBytes: 0 });
  const large = sc.sql("SELECT i AS id, repeat('x', 100) || i AS text FROM range(600000) t(i)");
  const { rows, plan } = await run(
    orders(sc)
      .join(broadcast(large), "id")
      .agg(F.max(F.length("text"))),
  );
  expect(rows).toEqual([[103]]);
  expect(plan).toMatch(
    /ShuffledHashJoin.*hint on the right side is ignored: at .* it is too large for the function's memory/,
  );
});
