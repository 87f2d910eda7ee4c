import { F, lit } from "flashover";
import { expect, test } from "vitest";
import { useContext } from "../../../support/context.js";
import { testSparkCases } from "../../../support/spark-cases.js";

testSparkCases("collections");

const context = useContext({ concurrency: 1 });

test("F takes JavaScript functions as lambdas, and strings as PySpark does", async () => {
  const table = context().sql("SELECT array(3, 1, 2) AS xs, map('a', 1, 'k', 2) AS m, 'a' AS k, 2 AS n");
  const made = table.select(
    F.transform("xs", (x, i) => x.multiply(i)).as("scaled"),
    F.aggregate(
      "xs",
      0,
      (sum, x) => sum.plus(x),
      (sum) => sum.multiply(10),
    ).as("total"),
    F.arraySort("xs", (a, b) => b.minus(a)).as("sorted"),
    F.mapZipWith("m", F.createMap("k", "n"), (_key, a, b) => a.plus(b)).as("merged"),
    F.array(F.elementAt("m", "k"), F.tryElementAt("m", "k")).as("values"),
    F.slice("xs", "n", 1).as("slice"),
    F.namedStruct(lit("key"), "k").as("record"),
  );
  expect(await made.first()).toEqual({
    scaled: [0, 1, 4],
    total: 60,
    sorted: [3, 2, 1],
    merged: new Map([
      ["a", 3],
      ["k", null],
    ]),
    values: [2, 1],
    slice: [1],
    record: { key: "a" },
  });
});

test("shuffle orders each row's items anew", async () => {
  const orders = context().sql("SELECT DISTINCT shuffle(array(1, 2, 3)) FROM range(500)");
  expect(await orders.count()).toBe(6);
});

test("a lambda cannot take an index that its function does not pass", async () => {
  const lists = context().sql("SELECT array(1) AS xs");
  await expect(lists.select(F.exists("xs", (x, i) => x.gt(i))).collect()).rejects.toThrow("must take 1 of the values");
});
