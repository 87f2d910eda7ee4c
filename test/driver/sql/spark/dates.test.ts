import { col, F, lit } from "flashover";
import { describe, expect, expectTypeOf, test } from "vitest";
import { failureOf, useContext } from "../../../support/context.js";
import { testSparkCases } from "../../../support/spark-cases.js";

testSparkCases("dates");

describe("DataFrames", () => {
  const context = useContext({ shufflePartitions: 3, adaptive: false });
  const minute = (minutes: number) => new Date(minutes * 60_000);
  /** User 0 comes at minutes 0, 4, 16, 36 and 64, and user 1 at 1, 9, 25, 49 and 81. */
  const visits = () =>
    context().sql("SELECT id % 2 AS user, timestamp_seconds(id * id * 60) AS at FROM range(10)").repartition(3);

  test("an interval keeps its type and its microseconds through a shuffle and a cache", async () => {
    const wait = F.makeDtInterval(0, col("id").multiply(-25), 0, -0.000001);
    const waits = context()
      .sql("SELECT id FROM range(2)")
      .select(
        wait.as("wait"),
        F.makeYmInterval(1, "id").cast("interval month").as("age"),
        F.makeInterval(0, 1, 0, -1, 48).as("both"),
      )
      .repartition(2, "wait")
      .cache();
    await waits.count();
    expect(await waits.schemaString()).toBe("wait interval day to second, age interval month, both interval");
    const both = { months: 1, days: -1, micros: 48 * 3600e6 };
    expect(await waits.orderBy("wait").collect()).toEqual([
      { wait: { months: 0, days: -1, micros: -3600e6 - 1 }, age: { months: 13, days: 0, micros: 0 }, both },
      { wait: { months: 0, days: 0, micros: -1 }, age: { months: 12, days: 0, micros: 0 }, both },
    ]);
    const { twice } = (await waits.select(F.makeYmInterval(1).multiply(2).as("twice")).first())!;
    expectTypeOf(twice.months).toBeNumber();
    expect(twice.months).toBe(24);
  });

  test("sliding windows count a row once in each", async () => {
    const counts = visits()
      .filter("at < timestamp_seconds(1000)")
      .groupBy(F.window("at", "10 minutes", "5 minutes"))
      .count();
    expect(await counts.orderBy("window.start").collect()).toEqual(
      [
        [-5, 3],
        [0, 4],
        [5, 1],
        [10, 1],
        [15, 1],
      ].map(([start, count]) => ({ window: { start: minute(start), end: minute(start + 10) }, count })),
    );
  });

  test("sessions are merged among the rows of one key", async () => {
    const sessions = visits().groupBy("user", F.sessionWindow("at", "20 minutes")).count();
    const rows = await sessions
      .select("user", "session_window.start", "session_window.end", "count")
      .orderBy("user", "start")
      .collect();
    expect(rows.map(Object.values)).toEqual([
      [0, minute(0), minute(56), 4],
      [0, minute(64), minute(84), 1],
      [1, minute(1), minute(45), 3],
      [1, minute(49), minute(69), 1],
      [1, minute(81), minute(101), 1],
    ]);
  });

  test("a window can be a new column, from F or from text, but no condition", async () => {
    for (const hour of [F.window("at", "1 hour"), F.expr("window(at, '1 hour')")]) {
      const last = visits().withColumn("hour", hour).orderBy(F.desc("at"));
      expect(await last.first()).toEqual({ user: 1, at: minute(81), hour: { start: minute(60), end: minute(120) } });
    }
    const error = await failureOf(visits().filter(F.window("at", "1 hour").isNotNull()).count());
    expect(error.message).toContain("only in a select list, or as a key");
  });

  test("a date that is written out, and is none, is refused at its place", async () => {
    const error = await failureOf(context().sql("SELECT 1,\n  DATE '2023-02-29'").schema());
    expect(error.message).toMatch(/not a valid DATE[^]*line 2, column 3/);
  });

  test("units, fields, zones and days of the week are text under F", async () => {
    const at = lit(minute(90));
    const row = await visits()
      .select(
        F.timestampAdd("month", 1, at),
        F.timestampDiff("MINUTE", lit(minute(0)), at),
        F.extract("hour", at),
        F.convertTimezone("UTC", "+01:00", at),
        F.nextDay(at, "Fri"),
      )
      .first();
    expect(Object.values(row!)).toEqual([minute(31 * 1440 + 90), 90, 1, minute(150), minute(1440)]);
  });
});
