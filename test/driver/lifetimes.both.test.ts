import { expect, test, vi } from "vitest";
import { broadcast, col, type Context } from "flashover";
import { collectGarbage } from "../support/collect-garbage.js";
import { store, useContext } from "../support/context.js";

let collecting: Promise<void> | undefined;
/** Collects between the planning of each stage and its tasks. Tasks that start together share one collection. */
async function invoke(send) {
  await (collecting ??= collectGarbage().finally(() => (collecting = undefined)));
  return send();
}
const sc = useContext({}, { invoke });

const ROWS = 6000;
/** Too large and too random to travel inside a request. */
const rows = () => Array.from({ length: ROWS }, (_, id) => ({ id, text: String(Math.sin(id)).repeat(6) }));

// Each keeps only its last dataset, so everything beneath it can be collected unless that holds on to it.
const LINEAGES: Record<string, (sc: Context) => { count(): Promise<number> }> = {
  "the RDD of a DataFrame": (sc) => sc.createDataFrame(rows()).rdd.map((row) => row.id),
  "a cached DataFrame, joined with a broadcast": (sc) =>
    sc
      .createDataFrame(rows())
      .cache()
      .filter(col("id").gte(0))
      .join(broadcast(sc.createDataFrame(rows())), "id"),
  "an RDD whose types are inferred": (sc) => sc.parallelize(rows(), 1).toDF().select("id"),
  "a view of an RDD": (sc) => {
    sc.range(0, ROWS, 1).toDF("id bigint").createOrReplaceTempView("ids");
    const query = sc.sql("SELECT DISTINCT id FROM ids");
    sc.createDataFrame([{ id: 0 }]).createOrReplaceTempView("ids");
    return query;
  },
  "shuffles, a cache and stored partitions": (sc) =>
    sc
      .parallelize(rows(), 1)
      .keyBy((row) => row.id)
      .cache()
      .join(sc.range(0, ROWS, 1).zipWithIndex(), 1),
};

test.each(Object.keys(LINEAGES))("%s outlives garbage collections", async (name) => {
  const dataset = LINEAGES[name](sc());
  expect(await dataset.count()).toBe(ROWS);
  await collectGarbage();
  await engineOf(sc()).scratch.settled();
  expect(await dataset.count()).toBe(ROWS);
});

test("a dataset that nothing holds lasts to the end of its loop, and is then removed", async () => {
  const { scratch } = engineOf(sc());
  const stored = async () => {
    await collectGarbage();
    await scratch.settled();
    const found: string[] = [];
    for await (const { location } of store.list(scratch.folder)) found.push(location);
    return found.filter((location) => /\/(rows|stages)\//.test(location));
  };
  let count = 0;
  for await (const row of sc().createDataFrame(rows()).rdd)
    if (count++ === 0) expect(await stored(), row.text).not.toEqual([]);
  expect(count).toBe(ROWS);
  await vi.waitFor(async () => expect(await stored()).toEqual([]), { timeout: 20_000 });
});

function engineOf(sc: Context) {
  return sc.range(0, 0).dataset.engine;
}
