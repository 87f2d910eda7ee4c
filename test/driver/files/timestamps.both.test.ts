import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { F } from "../../../driver/index.js";
import { failureOf, folderWith, newFolder, newLocalFolder, store, useContext } from "../../support/context.js";
import { failure, pathsIn } from "../../support/places.js";
import { plainDuckDb } from "../../support/plain-duckdb.js";
import { lastTasks, total } from "../sql/plans.js";

const newYork = useContext({ sqlDialect: "duckdb", timeZone: "America/New_York" });
const utc = useContext({ sqlDialect: "duckdb" });
const APPEND = { mode: "append" } as const;

let duckDb;
beforeAll(async () => void (duckDb = await plainDuckDb()));

async function parquetOf(query: string): Promise<Buffer> {
  const path = join(newLocalFolder(), "file.parquet");
  await duckDb.rows(`COPY (${query}) TO '${path}' (ROW_GROUP_SIZE 2048)`);
  return readFileSync(path);
}

/** From pyarrow, with `use_deprecated_int96_timestamps`, or with the logical type cut out of the footer. */
const sample = (name: string): Buffer => readFileSync(new URL(`timestamps/${name}.parquet`, import.meta.url));

const column = async (frame, expression: string): Promise<unknown[]> =>
  (await frame.selectExpr(`${expression} AS v`).collect()).map(({ v }) => v);
const inUtc = (instant: string): string => `timezone('UTC', ${instant})::VARCHAR`;

describe("text", () => {
  const INSTANTS = {
    "2024-07-01 12:00:00.123456": "2024-07-01 16:00:00.123456",
    "2024-01-01T12:00:00Z": "2024-01-01 12:00:00",
    "2024-01-01 12:00:00+05:30": "2024-01-01 06:30:00",
    "2024-02-29": "2024-02-29 05:00:00",
    "1 Jul 2024 12:00": "2024-07-01 16:00:00",
    // Clocks showed this twice, and skipped the next.
    "2024-11-03 01:30:00": "2024-11-03 05:30:00",
    "2024-03-10 02:30:00": "2024-03-10 07:30:00",
    "1800-01-01 00:00:00": "1800-01-01 04:56:02",
    "9999-12-31 23:59:59": "10000-01-01 04:59:59",
  };

  test("without a zone is read in the context's", async () => {
    const texts = Object.keys(INSTANTS);
    const folder = await folderWith({
      "a.csv": `t\n${texts.join("\n")}\n`,
      "a.json": JSON.stringify({ s: { all: texts } }),
    });
    const csv = newYork().read.csv(`${folder}/a.csv`);
    expect(await csv.schemaString()).toBe("t timestamp");
    expect(await column(csv, inUtc("t"))).toEqual(Object.values(INSTANTS));
    const json = newYork().read.json(`${folder}/a.json`, { schema: "s struct<all: array<timestamp>>" });
    expect(await column(json, `[${inUtc("t")} FOR t IN s."all"]`)).toEqual([Object.values(INSTANTS)]);
  });

  test("keeps its clock as timestamp_ntz", async () => {
    const file = "t\n2024-03-10 02:30:00\n2024-01-01T12:00:00Z\n2024-01-01 12:00:00+05:30\n";
    const frame = newYork().read.csv(await folderWith({ "a.csv": file }), { schema: "t timestamp_ntz" });
    expect(await column(frame, "t::VARCHAR")).toEqual([
      "2024-03-10 02:30:00",
      "2024-01-01 12:00:00",
      "2024-01-01 12:00:00",
    ]);
  });

  const ROWS = `SELECT t::TIMESTAMP AS t, n::TIMESTAMP_NTZ AS n FROM (VALUES
    ('2024-11-03 05:30:00.000001Z', '2024-03-10 02:30:00.5'), ('2024-11-03 06:30:00.000001Z', NULL),
    ('10000-01-01 04:59:59Z', '9999-12-31 00:00:00'), ('0000-12-31 23:00:00Z', '0001-01-01 00:00:00')) AS v(t, n)`;

  test.each(["csv", "json"] as const)("as %s reads back in another zone", async (format) => {
    const [rows, out] = [newYork().sql(ROWS), newFolder()];
    await rows.write[format](out);
    const back = utc().read[format](out, { schema: await rows.schemaString() });
    const both = `[${inUtc("t")}, n::VARCHAR]`;
    expect(await column(back, both)).toEqual(await column(rows, both));
  });

  test("in JSON marks instants, and only instants, at any depth", async () => {
    const [t, out] = ["TIMESTAMP '2024-07-01 12:00:00'", newFolder()];
    await newYork()
      .sql(
        `SELECT {l: [${t}, NULL], n: TIMESTAMP_NTZ '2024-07-01 12:00:00'} AS s, MAP {'k': ${t}} AS m, union_value(a := ${t}) AS u,
          NULL::STRUCT(t TIMESTAMPTZ) AS nothing, TIMESTAMPTZ_NS '2024-07-01 16:00:00.000456789Z' AS ns`,
      )
      .write.json(out);
    const instant = "2024-07-01T16:00:00.000000Z";
    expect(JSON.parse((await utc().textFile(out).collect())[0]!)).toEqual({
      s: { l: [instant, null], n: "2024-07-01T12:00:00.000000" },
      m: { k: instant },
      u: { a: instant },
      nothing: null,
      ns: "2024-07-01T16:00:00.000456789Z",
    });
  });
});

describe("folders", () => {
  const at = (...instants: string[]) =>
    newYork().createDataFrame(instants.map((text, n) => ({ n, t: new Date(text) })));

  test.each(["csv", "parquet"] as const)("of %s are named by the zone's clocks, and pruned by them", async (format) => {
    const out = newFolder();
    const rows = at("2024-11-03T03:30Z", "2024-11-03T05:30Z", "2024-11-03T06:30Z", "2024-11-03T11:30Z");
    const { partitions } = await rows.write[format](out, { partitionBy: "t" });
    expect(partitions.map(decodeURIComponent)).toEqual([
      "t=2024-11-02 23:30:00",
      "t=2024-11-03 01:30:00",
      "t=2024-11-03 06:30:00",
      "t=2024-11-03 06:30:00+00",
    ]);
    await rows.write[format](out, { partitionBy: "t", mode: "overwritePartitions" });
    const back = newYork().read[format](out);
    expect(await back.orderBy("n").collect()).toEqual(await rows.collect());
    for (const filter of ["t::DATE = DATE '2024-11-02'", "hour(t) = 23", F.hour("t").eq(23)]) {
      expect(await column(back.filter(filter), "n")).toEqual([0]);
      expect(total(lastTasks(newYork()), "rowsIn")).toBe(1);
    }
  });

  test("that are all named in UTC stay so", async () => {
    const out = await folderWith({ "t=2024-01-01 10%3A00%3A00+00/part-00000.csv": "n\n7\n" });
    await at("2024-01-01T10:00Z").write.csv(out, { partitionBy: "t", mode: "overwritePartitions" });
    expect(await newYork().read.csv(out).collect()).toEqual([{ n: 0, t: new Date("2024-01-01T10:00Z") }]);
  });

  test("keep a timestamp_ntz that the zone's clocks skipped", async () => {
    const out = newFolder();
    for (const clock of ["03:30", "02:30"]) {
      const rows = newYork().sql(`SELECT 1 AS n, TIMESTAMP_NTZ '2024-03-10 ${clock}:00' AS t`);
      await rows.write.csv(out, { ...APPEND, partitionBy: "t" });
    }
    const back = newYork().read.csv(out, { schema: "n int, t timestamp_ntz" });
    expect(await column(back, "t::VARCHAR")).toEqual(["2024-03-10 02:30:00", "2024-03-10 03:30:00"]);
  });
});

describe("Parquet", () => {
  const read = async (files, schema?: string) => newYork().read.parquet(await folderWith(files), { schema });

  test("INT96 is an instant, at any depth and in any year", async () => {
    const frame = await read({ "a.parquet": sample("int96") });
    expect(await frame.schemaString()).toBe("id bigint, at timestamp, s struct<n: int, all: array<timestamp>>");
    expect(await column(frame, `[${inUtc('"at"')}, ${inUtc('s."all"[1]')}, (s IS NULL)::VARCHAR]`)).toEqual([
      ["2024-05-01 10:00:00.123456", "2024-05-01 10:00:00.123456", "false"],
      ["9999-12-31 23:59:59.999999", null, "true"],
      [null, null, "false"],
    ]);
  });

  test("the nanoseconds of INT96 are kept or refused", async () => {
    const files = { "a.parquet": sample("int96-nanoseconds") };
    expect(await failureOf((await read(files)).collect())).toMatchObject(
      failure("BAD_DATA", /a\.parquet: The column "at" has nanoseconds.*timestamptz_ns/),
    );
    expect(await column(await read(files, "at timestamptz_ns"), inUtc('"at"'))).toEqual([
      "2024-05-01 10:00:00.123456789",
    ]);
  });

  test("a legacy timestamp is an instant, and one without a zone is not", async () => {
    const legacy = await read({ "a.parquet": sample("legacy") });
    expect(await legacy.schemaString()).toBe("at timestamp");
    expect(await column(legacy, inUtc('"at"'))).toEqual(["2024-05-01 10:00:00.123"]);
    const clock = await read({ "a.parquet": parquetOf("SELECT TIMESTAMP '2024-05-01 10:00:00' AS t") });
    expect(await clock.schemaString()).toBe("t timestamp_ntz");
  });

  test("files of several kinds are instants, in the finest unit", async () => {
    const files = {
      "a.parquet": sample("legacy"),
      "b.parquet": parquetOf(`SELECT TIMESTAMP '2024-05-01 11:00:00' AS "at"`),
      "c.parquet": parquetOf(`SELECT TIMESTAMPTZ '2024-05-01 12:00:00Z' AS "at"`),
      "d.parquet": parquetOf(`SELECT DATE '2024-05-02' AS "at"`),
    };
    const expected = ["2024-05-01 10:00:00.123", "2024-05-01 11:00:00", "2024-05-01 12:00:00", "2024-05-02 04:00:00"];
    expect(await column(await read(files), inUtc('"at"'))).toEqual(expected);
    const finer = { ...files, "e.parquet": parquetOf(`SELECT TIMESTAMP_NS '2024-05-03 00:00:00.000000001' AS "at"`) };
    expect(await column(await read(finer), inUtc('"at"'))).toEqual([...expected, "2024-05-03 00:00:00.000000001"]);
  });

  test.each(["TIMESTAMPTZ", "TIMESTAMP"])("statistics of a %s are compared as instants", async (type) => {
    const hours = `SELECT i, (TIMESTAMP '2024-01-01' + to_hours(i))::${type} AS t FROM range(4096) r(i)`;
    const frame = await read({ "a.parquet": parquetOf(hours) }, "i bigint, t timestamp");
    // The second row group starts at 08:00 UTC.
    expect(await column(frame.filter("t = '2024-03-26 04:00:00'"), "i")).toEqual([2048]);
    expect(total(lastTasks(newYork()), "rowsIn")).toBe(2048);
  });

  test("instants go into a column without a zone as UTC, and read back with a schema", async () => {
    const out = await folderWith({ "part-00000.parquet": parquetOf("SELECT TIMESTAMP '2024-11-03 05:30:00' AS t") });
    const second = new Date("2024-11-03T06:30Z");
    const rows = newYork().createDataFrame([{ t: second }]);
    await rows.write.parquet(out, APPEND);
    expect(await newYork().read.parquet(out).schemaString()).toBe("t timestamp_ntz");
    const back = newYork().read.parquet(out, { schema: "t timestamp" }).orderBy("t");
    expect(await back.collect()).toEqual([{ t: new Date("2024-11-03T05:30Z") }, { t: second }]);
  });

  test("is written in types that Spark reads, and those can be appended to", async () => {
    const out = newFolder();
    const rows = newYork().sql(`SELECT '00000000-0000-0000-0000-000000000001'::UUID AS u, [TIME '10:00:00'] AS t,
      TIMESTAMP_NS '2024-05-01 10:00:00.123456' AS ns, TIMESTAMPTZ_NS '2024-05-01 10:00:00Z' AS z, TIMESTAMP_S '2024-05-01' AS s,
      'a'::ENUM('a') AS e, [1, 2]::INT[2] AS a, (1, 2::HUGEINT) AS p, union_value(k := 1)::UNION(k INT, l TEXT) AS o, '101'::BIT AS b`);
    for (let round = 0; round < 2; round++) await rows.write.parquet(out, APPEND);
    const back = utc().read.parquet(out);
    expect(await back.schemaString()).toBe(
      "u string, t array<string>, ns timestamp_ntz, z timestamp, s timestamp_ntz, e string, a array<int>, " +
        "p struct<element1: int, element2: decimal(38,0)>, o struct<k: int, l: string>, b string",
    );
    const text =
      "00000000-0000-0000-0000-000000000001|10:00:00|2024-05-01 10:00:00.123456|2024-05-01 10:00:00+00|2|1|101";
    expect(await column(back, "concat_ws('|', u, t[1], ns, z, p.element2, o.k, b)")).toEqual([text, text]);
  });

  test("nanoseconds fail a write, unless the folder holds them already", async () => {
    const query = "SELECT TIMESTAMP_NS '2024-05-01 10:00:00.000000001' AS t, uuid() AS u";
    const [empty, out] = [newFolder(), await folderWith({ "part-00000.parquet": parquetOf(query) })];
    expect(await failureOf(utc().sql(query).write.parquet(empty))).toMatchObject(
      failure("QUERY_FAILED", /"t".*cannot hold 2024-05-01 10:00:00.000000001.*Cast the column to timestamp_ntz/),
    );
    expect(await pathsIn(store, empty)).toEqual([]);
    await utc().sql(query).write.parquet(out, APPEND);
    expect(await utc().read.parquet(out).schemaString()).toBe("t timestamp_ns, u uuid");
    expect(await column(utc().read.parquet(out), "nanosecond(t)")).toEqual([1, 1]);
  });
});

describe("read.parquet with a schema", () => {
  let folder: string;
  beforeAll(async () => {
    folder = await folderWith({
      "month=01/a.parquet": parquetOf("SELECT 1 AS id, 2.0::DOUBLE AS x, [{a: 1, b: 'b'}] AS items, 1 AS odd"),
      "month=02/a.parquet": parquetOf("SELECT 300::BIGINT AS ID, 2.5::DOUBLE AS x, 'new' AS note, 'one' AS odd"),
      "month=02/rate=2.7/a.parquet": parquetOf("SELECT 3 AS id, TIMESTAMP_NS '2024-01-01 00:00:00.000000001' AS t"),
    });
  });
  const read = (schema: string) => utc().read.parquet(folder, { schema });

  test("picks columns by name, and types those of folders", async () => {
    const schema = "month int, note string, Id smallint, x decimal(3,1), items array<struct<A: double>>, rate double";
    expect(await read(schema).schemaString()).toBe(schema);
    expect(await read(schema).collect()).toEqual([
      { month: 1, note: null, Id: 1, x: 2, items: [{ A: 1 }], rate: null },
      { month: 2, note: "new", Id: 300, x: 2.5, items: null, rate: null },
      { month: 2, note: null, Id: 3, x: null, items: null, rate: 2.7 },
    ]);
  });

  test.each([
    ["id tinyint", /month=02\/a\.parquet: The column "ID" is read as TINYINT, which cannot hold 300/],
    ["x bigint", /cannot hold 2\.5/],
    ["t timestamp_ntz", /cannot hold 2024-01-01 00:00:00\.000000001/],
    ["items array<struct<b: int>>", /"items\[\]\.b" is VARCHAR in .*a\.parquet, and cannot be read as INTEGER/],
    ["items int", /"items" is STRUCT.* cannot be read as INTEGER/],
    ["nite string", /No file .* has the column "nite".*"note"/],
    ["id int, rate int", /its folder has "2\.7" for "rate"/],
  ])("refuses %s", async (schema, message) => {
    expect(await failureOf(read(schema).collect())).toMatchObject(failure("BAD_DATA", message));
  });
});
