import { symlinkSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { failureOf, folderWith, newFolder, newLocalFolder, store, useContext } from "../../support/context.js";
import { failure, pathsIn } from "../../support/places.js";

/** Runs once, when the next task has ended: after a write has looked at its folder, and before it commits. */
let meanwhile: (() => Promise<unknown>) | undefined;
let invocations = 0;
const context = useContext(
  { sqlDialect: "duckdb" },
  {
    async invoke(send) {
      const [interlude, reply] = [meanwhile, send()];
      meanwhile = undefined;
      invocations++;
      await reply;
      await interlude?.();
      return reply;
    },
  },
);

const APPEND = { mode: "append" } as const;
const OVERWRITE = { mode: "overwrite" } as const;
const CONFLICT = failure("WRITE_CONFLICT");
const select = (columns: string) => context().sql(`SELECT ${columns}`);
const lines = (path: string) => context().textFile(path).collect();

describe("a write that read its own folder", () => {
  const csv = (path: string) => context().read.csv(path, { schema: "n int" });
  const arrive = (folder: string) => store.write(`${folder}/part-00001.csv`, Buffer.from("n\n2\n"));

  const WAYS = {
    "a view": (out) => (csv(out).createOrReplaceTempView("t"), context().sql("SELECT * FROM t")),
    "a cache": (out) => csv(out).cache(),
    "a join": (out) => select("1 AS n").join(csv(out), "n"),
    "a glob in a union": (out) => select("0 AS n").union(csv(`${out}/*.csv`)),
    "its parent": (out) => csv(out.slice(0, -4)),
    "df.rdd and toDF": (out) => csv(out).rdd.toDF(),
    "a shuffled RDD": (out) => context().textFile(out).repartition(1),
  };

  test.each(Object.keys(WAYS))("through %s fails if the folder has changed since", async (way) => {
    const out = `${await folderWith({ "out/part-00000.csv": "n\n1\n" })}/out`;
    const rows = WAYS[way](out);
    await rows.count();
    await arrive(out);
    const writing = "write" in rows ? rows.write.csv(out, OVERWRITE) : rows.saveAsTextFile(out, OVERWRITE);
    expect(await failureOf(writing)).toMatchObject(failure("WRITE_CONFLICT", /part-00001\.csv was added/));
    expect(await pathsIn(store, out)).toEqual(["part-00000.csv", "part-00001.csv"]);
  });

  test("on disk, by a link, appends once and then conflicts with itself", async () => {
    const [out, link] = [newLocalFolder(), `${newLocalFolder()}/link`];
    await arrive(out);
    symlinkSync(out, link);
    const rows = context().textFile(link);
    await rows.saveAsTextFile(out, APPEND);
    expect(await failureOf(rows.saveAsTextFile(out, APPEND))).toMatchObject(CONFLICT);
    expect((await lines(out)).sort()).toEqual(["2", "2", "n", "n"]);
  });

  test("fails if a file that it listed is gone, or if it would remove one that came while it ran", async () => {
    const out = await folderWith({ "part-00000.csv": "n\n1\n" });
    const rows = csv(`${out}/part-00000.csv`);
    meanwhile = () => arrive(out);
    expect(await failureOf(rows.write.csv(out, OVERWRITE))).toMatchObject(CONFLICT);
    await store.remove([`${out}/part-00000.csv`]);
    expect(await failureOf(rows.write.csv(out, OVERWRITE))).toMatchObject(CONFLICT);
  });

  test("conflicts only over the partitions that it reads or replaces", async () => {
    const out = await folderWith({ "k=1/part-00000.csv": "n\n1\n", "k=2/part-00000.csv": "n\n1\n" });
    const table = csv(out);
    await table.schema();
    await arrive(`${out}/k=2`);
    const options = { mode: "overwritePartitions", partitionBy: "k" } as const;
    expect(await failureOf(table.filter("k = 2").selectExpr("n", "1 AS k").write.csv(out, options))).toMatchObject(
      CONFLICT,
    );
    expect(await failureOf(table.filter("k = 1").selectExpr("n", "2 AS k").write.csv(out, options))).toMatchObject(
      CONFLICT,
    );
    await table.filter("k = 1").selectExpr("n + 10 AS n", "k").write.csv(out, options);
    expect((await csv(out).orderBy("n").collect()).map(({ n }) => n)).toEqual([1, 2, 11]);
  });

  test("is not one that read a neighbour, or nothing", async () => {
    const parent = await folderWith({ "out/part-00000.csv": "n\n1\n", "out-2/part-00000.csv": "n\n3\n" });
    meanwhile = () => Promise.all([arrive(`${parent}/out`), arrive(`${parent}/out-2`)]);
    await csv(`${parent}/out-2`).write.csv(`${parent}/out`, OVERWRITE);
    expect(await lines(`${parent}/out`)).toEqual(["n", "3"]);
  });
});

describe("an append", () => {
  async function folderOf(format: string, columns: string, options = {}) {
    const out = newFolder();
    await select(columns).write[format](out, options);
    return out;
  }

  async function expectRefusedAtOnce(writing: () => Promise<unknown>, message: RegExp) {
    const before = invocations;
    expect(await failureOf(writing())).toMatchObject(failure("INVALID_ARGUMENT", message));
    expect(invocations).toBe(before);
  }

  test("to Parquet casts what it can without loss, at any depth, and refuses the rest", async () => {
    const out = await folderOf(
      "parquet",
      "1 AS i, 0.5::DOUBLE AS x, DATE '2024-01-01' AS d, [{a: 0.5::DOUBLE}] AS s, MAP {'k': 1} AS m, 'a'::ENUM('a') AS e, 'x' AS t",
    );
    const append = (columns: string) => select(columns).write.parquet(out, APPEND);
    await append(
      "2::BIGINT AS I, 3::BIGINT AS x, TIMESTAMP '2024-01-02' AS d, [{b: 'new', a: 4}] AS s, MAP {'k': 2::BIGINT} AS m, 'b'::ENUM('b') AS e, NULL AS t, true AS added",
    );
    for (const [columns, message] of Object.entries({
      "2.5::DOUBLE AS i": /"i" is INTEGER .* but DOUBLE/,
      "'3' AS x": /"x" is DOUBLE .* but VARCHAR/,
      "3 AS t": /"t" is VARCHAR .* but INTEGER/,
      "[{a: 'text'}] AS s": /"s\[\]\.a" is DOUBLE/,
      "[1] AS i": /"i" is INTEGER/,
      "1 AS added": /"added" is BOOLEAN/,
    })) {
      await expectRefusedAtOnce(() => append(columns), message);
    }
    for (const columns of [
      "9007199254740993 AS x",
      "[{a: 9007199254740993}] AS s",
      "TIMESTAMP '2024-01-02 03:00' AS d",
    ]) {
      expect(await failureOf(append(columns))).toMatchObject(failure("QUERY_FAILED", /which cannot hold/));
    }
    await expectRefusedAtOnce(() => context().range(0, 1).saveAsTextFile(out, APPEND), /holds parquet files/);
    const table = context()
      .read.parquet(out)
      .selectExpr("i", "typeof(i) AS type", "x", "d::VARCHAR AS d", "s", "e", "t", "added");
    expect(await table.orderBy("i").collect()).toEqual([
      { i: 1, type: "INTEGER", x: 0.5, d: "2024-01-01", s: [{ a: 0.5, b: null }], e: "a", t: "x", added: null },
      { i: 2, type: "INTEGER", x: 3, d: "2024-01-02", s: [{ a: 4, b: "new" }], e: "b", t: null, added: true },
    ]);
  });

  test("opens older files only for a column that the latest writes lack", async () => {
    const [old, recent] = [await folderOf("parquet", "1 AS n, 1 AS rare"), await folderOf("parquet", "2 AS n")];
    const bytesIn = async (folder: string) => store.read(`${folder}/${(await pathsIn(store, folder))[1]}`);
    const [oldBytes, recentBytes] = [await bytesIn(old), await bytesIn(recent)];
    const out = newLocalFolder();
    for (const [at, bytes] of [oldBytes, Buffer.from("damaged"), ...Array(8).fill(recentBytes)].entries()) {
      await store.write(`${out}/${at}.parquet`, bytes);
      utimesSync(`${out}/${at}.parquet`, at, at);
    }
    await select("3::BIGINT AS n").write.parquet(out, APPEND);
    await expect(select("'a' AS rare").write.parquet(out, APPEND)).rejects.toThrow(/1\.parquet as Parquet/);
    await store.remove([`${out}/1.parquet`]);
    await expectRefusedAtOnce(() => select("'a' AS rare").write.parquet(out, APPEND), /"rare" is INTEGER/);
  });

  test("is held to the files in subfolders, which a read takes too", async () => {
    const out = await folderWith({ _SUCCESS: "" });
    await select("1 AS n").write.parquet(`${out}/2024`);
    const append = { mode: "append" } as const;
    await expect(select("'x' AS n").write.parquet(out, append)).rejects.toMatchObject(failure("INVALID_ARGUMENT"));
    await expect(select("2 AS n").write.csv(out, append)).rejects.toThrow(/holds parquet files/);
    await expect(select("2 AS n, 1 AS k").write.parquet(out, { ...append, partitionBy: ["k"] })).rejects.toThrow(
      /holds 2024\/part-.* no partition/,
    );
    await select("2 AS n").write.parquet(out, append);
    expect(await context().read.parquet(out).collect()).toEqual([{ n: 1 }, { n: 2 }]);
  });

  test("is held to the partitions of files that Hive named", async () => {
    const out = await folderWith({ "month=01/000000_0": "n\n1\n" });
    const append = (columns: string, partitionBy: string[]) =>
      select(columns).write.csv(out, { mode: "append", partitionBy });
    await expect(append("2 AS n", [])).rejects.toThrow(/partitioned by \["month"\]/);
    await expect(append("2 AS n, 1 AS month", ["month"])).rejects.toThrow(/month=01, which this write spells month=1/);
    await append("2 AS n, '01' AS month", ["month"]);
    expect(await context().read.csv(out).count()).toBe(2);
  });

  test("keeps the order of its rows when it casts them", async () => {
    const out = await folderOf("parquet", "-1::DOUBLE AS n");
    await context().sql("FROM range(3000) AS r(n) ORDER BY n DESC").write.parquet(out, APPEND);
    const numbers = (await context().read.parquet(out).filter("n >= 0").collect()).map(({ n }) => n);
    expect(numbers).toEqual(Array.from({ length: 3000 }, (_, at) => 2999 - at));
  });

  test("to JSON keeps each key's kind of value and spelling", async () => {
    const out = await folderOf("json", "1 AS id, {tags: ['a']} AS s", { compression: "gzip" });
    await expectRefusedAtOnce(() => select("'2' AS id").write.json(out, APPEND), /"id" is a number .* a string/);
    await expectRefusedAtOnce(() => select("{tags: [1]} AS s").write.json(out, APPEND), /"s\.tags\[\]" is a string/);
    await select("2.5 AS ID").write.json(out, APPEND);
    expect(await context().read.json(out).select("id").orderBy("id").collect()).toEqual([{ id: 1 }, { id: 2.5 }]);
  });

  test("to CSV keeps the layout, and turns no column into text", async () => {
    const out = await folderOf("csv", "1 AS id, DATE '2024-01-01' AS day, NULL AS note");
    const append = (columns: string, options = {}) => select(columns).write.csv(out, { ...APPEND, ...options });
    await expectRefusedAtOnce(() => append("2 AS id", { header: false }), /has a header/);
    await expectRefusedAtOnce(() => append("2 AS id", { delimiter: ";" }), /`delimiter`/);
    await expectRefusedAtOnce(() => append("2 AS id", { nullValue: "NA" }), /`nullValue`/);
    expect(await failureOf(append("true AS id"))).toMatchObject(failure("INVALID_ARGUMENT", /"id" is BIGINT/));
    expect(await failureOf(append("'n/a' AS id"))).toMatchObject(failure("QUERY_FAILED", /cannot hold n\/a/));
    await append("TIMESTAMP '2024-01-02' AS day, '2' AS id");
    expect(await context().read.csv(out).selectExpr("id", "day::VARCHAR AS day").orderBy("id").collect()).toEqual([
      { id: 1, day: "2024-01-01" },
      { id: 2, day: "2024-01-02" },
    ]);
    const bare = await folderWith({ "a.csv": "1,2\n" });
    await expectRefusedAtOnce(() => select("3 AS a").write.csv(bare, { ...APPEND, header: false }), /2 column/);
    await expectRefusedAtOnce(() => select("3 AS a").write.csv(bare, APPEND), /no header/);
  });

  test("to CSV takes text in a column that is text only far down", async () => {
    const out = await folderWith({ "part-00000.csv": `code\n${"12345\n".repeat(20_000)}AB1\n` });
    expect(await select("'AB2' AS code").write.csv(out, APPEND)).toMatchObject({ rows: 1 });
  });

  test("gives a partition one spelling, and its column one type", async () => {
    const out = await folderWith({ "d=2024-01-01/v=1.5/s=a%20b/part-00000.csv": "n\n1\n" });
    const append = (columns: string) =>
      select(`2 AS n, ${columns}`).write.csv(out, { ...APPEND, partitionBy: ["d", "v", "s"] });
    await append("TIMESTAMP '2024-01-01' AS D, 1.50 AS v, 'a b' AS s");
    await append("DATE '2024-01-02' AS d, 1 AS v, 7 AS s");
    await expectRefusedAtOnce(() => append("5 AS d, 1 AS v, 7 AS s"), /"d" is DATE/);
    await expect(append("'2024-01-02' AS d, '01' AS v, 7 AS s")).rejects.toThrow(
      /v=1\.0, which this write spells v=01/,
    );
    await expect(append("'soon' AS d, 1 AS v, 7 AS s")).rejects.toThrow(/"d" is DATE .* "soon"/);
    const folders = (await pathsIn(store, out)).map((path) => path.replace(/\/part-.*/, ""));
    expect([...new Set(folders)]).toEqual(["_SUCCESS", "d=2024-01-01/v=1.5/s=a%20b", "d=2024-01-02/v=1.0/s=7"]);
  });

  test.each(["parquet", "json", "csv"])("to %s fails if one of other types lands first", async (format) => {
    const out = newFolder();
    meanwhile = () => select("1 AS n").write[format](out, APPEND);
    expect(await failureOf(select("'one' AS n").write[format](out, APPEND))).toMatchObject(CONFLICT);
    meanwhile = () => select("2 AS n").write[format](out, APPEND);
    await select("3 AS n").write[format](out, APPEND);
    expect(await context().read[format](out).orderBy("n").collect()).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }]);
  });
});
