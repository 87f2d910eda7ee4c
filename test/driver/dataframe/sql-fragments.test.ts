import { expr, Window } from "flashover";
import { expect, test } from "vitest";
import { startContext, useContext } from "../../support/context.js";

const context = useContext({ sqlDialect: "duckdb", timeZone: "Asia/Tokyo" });
const people = () =>
  context().createDataFrame(
    [
      [1, "Ada", { city: "Oslo" }, "[10, 20]", "2024-01-01T01:30:00Z"],
      [2, "Bo", { city: "Lima" }, "[5]", "2024-01-01T20:00:00Z"],
    ],
    "id int, name string, home struct<city: string>, value string, seen timestamp",
  );

test.each([
  [
    "struct_pack(id, home.city, who := name)",
    [
      { id: 1, city: "Oslo", who: "Ada" },
      { id: 2, city: "Lima", who: "Bo" },
    ],
  ],
  ["name.upper().concat(home.city.lower())", ["ADAoslo", "BOlima"]],
  ["list_transform([name], lambda name: name.lower())", [["ada"], ["bo"]]],
  ["main.upper(name)", ["ADA", "BO"]],
  ["(SELECT t.name FROM (SELECT name) t)", ["Ada", "Bo"]],
  ["(SELECT n * 10 AS id FROM range(4) t(n) ORDER BY id DESC LIMIT 1)", [30, 30]],
  ["(SELECT id + 1 AS id)", [2, 3]],
  [
    "(SELECT max(id) FROM json_each('[7, 8, 9]') WHERE value::int = 7) = (SELECT min(j.id) FROM json_each('[7, 8, 9]') j)",
    [true, true],
  ],
  ["(SELECT sum(value::int) FROM json_each(value))", [30, 5]],
  ["(SELECT 7 AS id UNION SELECT 8 ORDER BY id DESC LIMIT 1)", [8, 8]],
  ["(SELECT a FROM (PIVOT (SELECT 'a' AS name, 5 AS id) ON name IN ('a') USING sum(id)))", [5, 5]],
  ["seen::time", ["10:30:00", "05:00:00"]],
])("%s reads the columns that it would in SQL", async (text, expected) => {
  const rows = await people().orderBy("id").select(expr(text).as("answer")).collect();
  expect(rows.map(({ answer }) => answer)).toEqual(expected);
});

test("text over a window may hold an aggregate of each group", async () => {
  const total = expr("sum(sum(id))").over(Window.orderBy("name")).as("total");
  expect(await people().groupBy("name").agg(total).orderBy("name").collect()).toEqual([
    { name: "Ada", total: 1 },
    { name: "Bo", total: 3 },
  ]);
});

test("a Date that came from a date is that date again in any zone, as a parameter or inside a pivot's value", async () => {
  const days = context().createDataFrame([["2024-02-01"]], "day date");
  days.createOrReplaceTempView("days");
  const { day } = await days.first();
  expect(await context().sql("SELECT * FROM days WHERE day = ?", [day]).count()).toBe(1);
  const western = await startContext({ sqlDialect: "duckdb", timeZone: "America/Lima" });
  const nested = western.createDataFrame([[[{ day }]]], "days array<struct<day: date>>");
  expect(Object.values(await nested.groupBy().pivot("days").count().first())).toEqual([1]);
});
