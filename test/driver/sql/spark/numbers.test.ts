import { col, F } from "flashover";
import { expect, test } from "vitest";
import { failureOf, useContext } from "../../../support/context.js";
import { testSparkCases } from "../../../support/spark-cases.js";

testSparkCases("numbers");

const context = useContext();

test("under F, a string is a column and a number is a constant", async () => {
  const n = col("n");
  const columns = [
    ...[n.bitwiseAND(3), n.bitwiseOR(1), n.bitwiseXOR(col("m")), F.bitwiseNot("n"), F.shiftleft("n", 2)],
    ...[
      F.tryDivide("n", 0),
      F.conv("n", 10, 2),
      F.ceil(n.divide(7), 1),
      F.nvl("none", "m"),
      F.if(n.gt(1), "yes", "no"),
    ],
  ];
  const df = context().createDataFrame([[6, 5, null]], "n int, m int, none int");
  const row = await df.select(...columns.map((column, i) => column.as(`c${i}`))).first();
  expect(Object.values(row)).toEqual([2, 7, 3, -7, 24, null, "110", 0.9, 5, "yes"]);
});

test("each task draws from a stream of its own, and no rows are gathered", async () => {
  const query =
    "SELECT id, rand(5) AS r, monotonically_increasing_id() AS place, spark_partition_id() AS task FROM range(0, 6, 1, 3)";
  const rows = await context().sql(query).collect();
  expect(rows.map(({ task }) => task)).toEqual([0, 0, 1, 1, 2, 2]);
  expect(rows.map(({ place }) => place)).toEqual([0, 1, 2 ** 33, 2 ** 33 + 1, 2 ** 34, 2 ** 34 + 1]);
  // As in Spark, a task's seed is the given one plus its number.
  const third = await context().sql("SELECT rand(7) AS r FROM range(0, 2, 1, 1)").collect();
  expect(rows.slice(4).map(({ r }) => ({ r }))).toEqual(third);
  expect(await context().sql(query).collect()).toEqual(rows);
});

test.each([
  ["int('a')", "The value 'a' cannot be cast to INT: it is not a whole number. Correct it, or use try_cast"],
  ["boolean('it''s')", "The value 'it's' cannot be cast to BOOLEAN."],
  ["tinyint(id + 300)", "The value 300 does not fit TINYINT."],
  ["CAST(id + 1234.5 AS DECIMAL(3, 1))", "The value 1234.5 does not fit DECIMAL(3,1)."],
  ["int(double('nan'))", "The value NaN does not fit INT."],
  ["string(X'FF')", "Bytes that are not UTF-8 cannot be cast to STRING."],
  ["1 / id", "Division by zero. Use try_divide"],
  ["1.5 / id", "Division by zero. Use try_divide"],
  ["1 % id", "Division by zero. Use try_divide or try_mod"],
  ["int(id + 2) * 2147483647", "2 * 2147483647 overflows INT. Cast to a wider type, or use try_multiply"],
  ["99999999999999999999999999999999999999 + (id + 1)", "The result of arithmetic on decimals needs over 38 digits."],
  ["(SELECT id FROM range(2))", "A subquery that is used as a value has more than one row."],
  ["assert_true(id > 0, concat('No row ', id))", "No row 0"],
])("%s fails in the user's words", async (expression, words) => {
  const { message } = await failureOf(context().sql(`SELECT ${expression} FROM range(1)`).collect());
  expect(message).toContain(words);
  expect(message).not.toMatch(/Error:|INT\d|TRY|SET |#\d/);
});
