import { readdirSync, readFileSync } from "node:fs";
import { col, type DataFrame, F } from "flashover";
import { describe, expect, test } from "vitest";
import { failureOf, newLocalFolder, useContext } from "../../support/context.js";

const context = useContext({ shufflePartitions: 5 });
const ROWS = Array.from({ length: 200 }, (_, id) => ({ id, key: id % 11, x: (id * 37) % 101 }));
const table = () => context().createDataFrame(ROWS);
const ascending = (values: number[]) => values.toSorted((a, b) => a - b);
const idsOf = async (df: DataFrame<{ id: number }>) => ascending((await df.collect()).map(({ id }) => id));

/** The rows of each file that a write makes. */
async function filesOf(df: DataFrame<object>): Promise<(typeof ROWS)[]> {
  const folder = `${newLocalFolder()}/out`;
  await df.write.json(folder);
  const names = readdirSync(folder).filter((name) => name.endsWith(".json"));
  const lines = names.sort().map((name) => readFileSync(`${folder}/${name}`, "utf8").split("\n").filter(Boolean));
  return lines.map((file) => file.map((line) => JSON.parse(line)));
}

describe("a sort within partitions", () => {
  const inSql = (text: string) => (table().createOrReplaceTempView("t"), context().sql(text));

  test.each([
    ["sortWithinPartitions", () => table().repartition(4, "key").sortWithinPartitions("x")],
    ["a hint", () => table().hint("REPARTITION", 4, "key").sortWithinPartitions(col("x").plus(1)).filter("id >= 0")],
    ["SORT BY", () => inSql("SELECT /*+ REPARTITION(4, key) */ * FROM t SORT BY x")],
  ])("by %s sorts each file, and moves no row", async (_, make) => {
    const files = await filesOf(make());
    expect(files.length).toBeGreaterThan(1);
    expect(files.length).toBeLessThanOrEqual(4);
    expect(files.flat()).toHaveLength(ROWS.length);
    for (const file of files) expect(file.map(({ x }) => x)).toEqual(ascending(file.map(({ x }) => x)));
    expect(files.flatMap((file) => [...new Set(file.map(({ key }) => key))])).toHaveLength(11);
  });

  test("by CLUSTER BY shuffles once", async () => {
    const plan = await inSql("SELECT * FROM t CLUSTER BY key").explainString();
    expect(plan.match(/\w+partitioning/g)).toEqual(["hashpartitioning"]);
  });

  test("may be by a column that is then left out", async () => {
    const rows = await table().coalesce(1).sortWithinPartitions(F.desc("id")).select("x").collect();
    expect(rows).toEqual(ROWS.map(({ x }) => ({ x })).reverse());
  });
});

describe("coalesce", () => {
  test("makes fewer files, never more, and keeps the order", async () => {
    const files = await filesOf(table().coalesce(2));
    expect(files).toHaveLength(2);
    expect(files.flat()).toEqual(ROWS);
    expect(await filesOf(table().repartition(3).coalesce(8))).toHaveLength(3);
  });

  test("merges the parts of a union and of a join", async () => {
    const joined = table().join(table().select("id"), "id");
    const files = await filesOf(table().union(joined).hint("coalesce", 3));
    expect(files.length).toBeLessThanOrEqual(3);
    expect(ascending(files.flat().map(({ id }) => id))).toEqual(ROWS.flatMap(({ id }) => [id, id]));
  });

  test("leaves each key whole for a later aggregate", async () => {
    expect(await table().repartition(5, "key").coalesce(2).groupBy("key").count().count()).toBe(11);
  });

  test("is what SQL's hint does", async () => {
    table().createOrReplaceTempView("t");
    expect((await filesOf(context().sql("SELECT /*+ COALESCE(2) */ * FROM t"))).flat()).toEqual(ROWS);
  });
});

describe("randomSplit", () => {
  test("puts every row in one part, on every action", async () => {
    const parts = table().repartition(3).randomSplit([3, 0, 1]);
    const [large, none, small] = await Promise.all(parts.map(idsOf));
    expect(ascending([...large, ...small])).toEqual(ROWS.map(({ id }) => id));
    expect(none).toEqual([]);
    expect(large.length).toBeGreaterThan(small.length);
    expect(await idsOf(parts[2].select("id"))).toEqual(small);
    expect(await parts[0].columns()).toEqual(["id", "key", "x"]);
  });

  test("with a seed is the same however a partition's rows are ordered", async () => {
    const split = (rows: typeof ROWS, seed: number) =>
      idsOf(context().createDataFrame(rows).repartition(3, "key").randomSplit([1, 1], seed)[0]);
    const first = await split(ROWS, 5);
    expect(await split(ROWS.toReversed(), 5)).toEqual(first);
    expect(await split(ROWS, 6)).not.toEqual(first);
  });
});

test("sampleBy takes null as a stratum, and drops those that it is not given", async () => {
  const strata = table().withColumn("key", F.nullif("key", F.lit(0)));
  const kept = await idsOf(
    strata.sampleBy(
      "key",
      new Map([
        [null, 1],
        [3, 1],
        [4, 0],
      ]),
    ),
  );
  expect(kept).toEqual(ROWS.filter(({ key }) => key === 0 || key === 3).map(({ id }) => id));
});

test("approxQuantile skips nulls and NaNs", async () => {
  const df = context().createDataFrame(
    [
      [4, null],
      [1, null],
      [NaN, null],
      [null, null],
      [3, null],
      [2, null],
    ],
    "x double, y int",
  );
  expect(await df.approxQuantile("x", [0, 0.5, 0.51, 1], 0.01)).toEqual([1, 2, 3, 4]);
  expect(await df.approxQuantile(["y", "x"], [0.25], 0)).toEqual([[], [1]]);
  expect(await df.approxQuantile("x", [], 0)).toEqual([]);
  expect((await failureOf(df.approxQuantile("x", [2], 0))).code).toBe("INVALID_ARGUMENT");
});

test("several generators in one select give every combination", async () => {
  const df = context().createDataFrame([{ xs: [1, 2], ys: ["a", "b"], j: '{"k":true}' }]);
  const rows = await df
    .select(F.explode("xs").as("x"), F.posexplode("ys").as("at", "y"), F.jsonTuple("j", "k"))
    .orderBy("x", "at")
    .collect();
  expect(rows.map((row) => Object.values(row).join())).toEqual([
    "1,0,a,true",
    "1,1,b,true",
    "2,0,a,true",
    "2,1,b,true",
  ]);
});

test.each<[string, (df: DataFrame) => unknown]>([
  ["coalesce", (df) => df.coalesce(0)],
  ["hint", (df) => df.hint("brodcast" as never)],
  ["hint", (df) => df.hint("coalesce", "id")],
  ["hint", (df) => df.hint("broadcast", 1)],
  ["randomSplit", (df) => df.randomSplit([0, 0])],
  ["randomSplit", (df) => df.randomSplit([1, -1, 1])],
  ["sampleBy", (df) => df.sampleBy("key", { 1: 1.5 })],
  ["summary", (df) => df.summary("101%")],
  ["replace", (df) => df.replace(1, "one")],
  ["replace", (df) => df.replace([1, 2], [3])],
  ["replace", (df) => df.replace(1, undefined as never)],
  ["transform", (df) => df.transform((() => 1) as never)],
  ["sortWithinPartitions", (df) => df.sortWithinPartitions()],
])("%s refuses a bad argument at once (%#)", (name, call) => {
  expect(() => call(table())).toThrow(`${name}() takes`);
});
