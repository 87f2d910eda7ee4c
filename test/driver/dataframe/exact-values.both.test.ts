import { describe, expect, test } from "vitest";
import { col, Decimal, F, lit, Timestamp, udf } from "../../../driver/index.js";
import { newFolder, useContext } from "../../support/context.js";

const sc = useContext({ timeZone: "America/New_York" });

/** In order. The three in the middle are the same double, which prints as the one that ends in .8. */
const AMOUNTS = ["-12345678901234567.01", "0.1", "1234567890123456.78", "1234567890123456.79", "1234567890123456.8"];
const TIMES = [
  "1969-12-31T23:59:59.999999Z",
  "2024-05-01T10:00:00.123Z",
  "2024-05-01T10:00:00.123001Z",
  "2024-05-01T10:00:00.123456Z",
  "2300-01-01T00:00:00.000001Z",
];
const SCHEMA = "v decimal(22,2), at timestamp";
const TEXTS = AMOUNTS.map((amount, i) => [amount, TIMES[i]]);

const ledger = () => sc().createDataFrame(TEXTS, SCHEMA);
const texts = (rows) => rows.map(({ v, at }) => [String(v), at.toISOString()]);

describe("decimals and microseconds", () => {
  test("are collected whole, and ordinary values stay plain", async () => {
    const rows = await ledger().collect();
    expect(texts(rows)).toEqual(TEXTS);
    expect(rows[1]).toStrictEqual({ v: 0.1, at: new Date(TIMES[1]!) });
    expect(rows[2]).toStrictEqual({ v: Decimal.from(AMOUNTS[2]!), at: Timestamp.from(TIMES[2]!) });
    expect(JSON.stringify(rows[2])).toBe(`{"v":"${AMOUNTS[2]}","at":"${TIMES[2]}"}`);
  });

  test("pass through a udf, at any depth", async () => {
    const same = udf((pair) => [pair], `array<struct<${SCHEMA}>>`);
    const rows = await ledger()
      .select(same(F.struct("v", "at")).as("pairs"))
      .collect();
    expect(texts(rows.map(({ pairs }) => pairs![0]))).toEqual(TEXTS);
  });

  test.each([SCHEMA, undefined])("go back into a DataFrame whose schema is %s", async (schema) => {
    const rows = await ledger().collect();
    expect(texts(await sc().createDataFrame(rows, schema).collect())).toEqual(TEXTS);
    expect(texts(await ledger().rdd.toDF(schema).collect())).toEqual(TEXTS);
  });

  test("an inferred decimal has room for the plain numbers before it, and in other partitions", async () => {
    const values = [0.0001234, 1e21, Decimal.from(AMOUNTS[2]!)];
    for (const frame of [sc().createDataFrame(values), sc().parallelize(values, 3).toDF()]) {
      expect(await frame.schemaString()).toBe("value decimal(38,7)");
      expect((await frame.collect()).map(({ value }) => value)).toStrictEqual(values);
    }
    expect(await sc().range(0, 1).toDF().select(lit(values).as("v")).first()).toStrictEqual({ v: values });
    expect(() => sc().createDataFrame([1e-30, ...values])).toThrow(/22 digits before the point and 30 after/);
    expect(() => sc().createDataFrame([NaN, ...values])).toThrow(/NaN is among decimals/);
  });

  test("nanoseconds come and go too", async () => {
    const text = "2024-05-01T10:00:00.123456789Z";
    const frame = sc().sql(`SELECT '${text}'::TIMESTAMP_NS AS at`);
    for (const again of [frame, frame.rdd.toDF(), frame.rdd.toDF("at timestamp_ns")]) {
      expect(JSON.stringify(await again.collect())).toBe(`[{"at":"${text}"}]`);
    }
    const { at } = await frame.first();
    expect(await frame.filter(col("at").eq(at as Date)).count()).toBe(1);
  });

  test("are keys, and sort, by every digit", async () => {
    const rows = await ledger().collect();
    const thrice = sc().parallelize([...rows, ...rows, ...rows].reverse(), 2);
    const [counts, byAmount, byTime] = await Promise.all([
      thrice
        .flatMap(({ v, at }) => [v, at].map((key) => [key, 1] as const))
        .reduceByKey((a, b) => a + b)
        .values()
        .collect(),
      thrice
        .distinct()
        .sortBy(({ v }) => v)
        .collect(),
      thrice.sortBy(({ at }) => at).collect(),
    ]);
    expect(counts).toEqual(Array(10).fill(3));
    expect(texts(byAmount)).toEqual(TEXTS);
    expect(texts(byTime)).toEqual(TEXTS.flatMap((row) => [row, row, row]));
  });

  test("reach tasks in closures and broadcasts, and can be made there", async () => {
    const rows = await ledger().collect();
    const shared = sc().broadcast(rows);
    const seen = await sc()
      .range(0, 1)
      .map(() => ({
        copies: [rows, shared.value, TEXTS.map(([v, at]) => ({ v: Decimal.from(v!), at: Timestamp.from(at!) }))],
        areInstances: Object(rows[2]!.v) instanceof Decimal && shared.value[2]!.at instanceof Timestamp,
      }))
      .first();
    expect(seen).toStrictEqual({ copies: [rows, rows, rows], areInstances: true });
    const change = sc()
      .range(0, 1)
      .map(() => shared.value[2]!.at!.setTime(0));
    await expect(change.first()).rejects.toThrow(/read-only/);
  });

  test("a value that was collected finds its own row, and no other", async () => {
    const frame = ledger();
    frame.createOrReplaceTempView("ledger");
    const [, small, long, , plain] = await frame.collect();
    const found = await Promise.all(
      [
        frame.filter(col("v").eq(long!.v)),
        frame.filter(col("v").eq(plain!.v)),
        frame.filter(col("at").eq(long!.at)),
        frame.filter(col("v").isin(small!.v, long!.v)),
        sc().sql("FROM ledger WHERE v = ?", [plain!.v]),
        sc().sql("FROM ledger WHERE v IN (?, ?)", [small!.v, long!.v]),
        sc().sql("FROM ledger WHERE at = ?", [long!.at]),
      ].map((each) => each.collect()),
    );
    expect(found).toStrictEqual([[long], [plain], [long], [small, long], [plain], [small, long], [long]]);
    expect(await frame.filter(col("v").between(-1e300, 1e-300)).count()).toBe(1);
  });

  test("fill the gaps in a column", async () => {
    const gaps = sc().createDataFrame([[null, null]], "a decimal(22,2), b decimal(22,2)");
    const fillers = { a: Decimal.from(AMOUNTS[2]!), b: Decimal.from(AMOUNTS[4]!) };
    expect(await gaps.fillna(fillers).first()).toStrictEqual(fillers);
  });

  test("a long quotient counts as its nearest number in an RDD's sums, and is saved whole", async () => {
    const quotients = sc()
      .createDataFrame([[10000, 3]], "a decimal(10,2), b decimal(10,2)")
      .select(col("a").divide(col("b")).as("q"))
      .rdd.map(({ q }) => q!);
    const [total, folder] = [sc().accumulator(0), newFolder()];
    await quotients.map((q) => (total.add(q), q)).saveAsTextFile(folder);
    expect(await sc().textFile(folder).collect()).toEqual(["3333.3333333333333"]);
    expect([total.value, await quotients.sum(), (await quotients.stats()).mean]).toEqual(Array(3).fill(10000 / 3));
  });
});

test("text that names no zone is in the context's, where the type is an instant", async () => {
  const text = "2024-11-03 01:30:00.000001";
  const schema = "instant timestamp, clock timestamp_ntz";
  const made = udf(() => [text, text], `struct<${schema}>`);
  const rows = await Promise.all([
    sc()
      .createDataFrame([[text, text]], schema)
      .first(),
    sc()
      .parallelize([[text, text]])
      .toDF(schema)
      .first(),
    sc()
      .sql("SELECT 1 AS one")
      .select(made("one").as("row"))
      .first()
      .then(({ row }) => row),
  ]);
  const [instant, clock] = ["2024-11-03T05:30:00.000001Z", "2024-11-03T01:30:00.000001Z"].map(Timestamp.from);
  expect(rows).toStrictEqual(Array(3).fill({ instant, clock }));
});
