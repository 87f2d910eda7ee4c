import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compileErrors } from "../../support/compile-errors.js";

const PRELUDE = `
import { col, type Context, F, when, Window } from "flashover";
declare const sc: Context;
const orders = sc.read.csv("orders", { schema: "id int not null, state string, total double" });
const states = sc.createDataFrame([{ state: "new", totl: 1 }]);
`;

test("row types follow a query", () => {
  expect(compileErrors(readFileSync(new URL("row-types.check.ts", import.meta.url), "utf8"))).toEqual([]);
});

test("a misspelt or dropped column does not compile, and a short message names it", () => {
  const slips = [
    ['orders.select("id", "totl")', "totl"],
    ['orders.select(col("totl").plus(1).as("x"))', "totl"],
    ['orders.groupBy("stat").count()', "stat"],
    ['orders.groupBy("state").agg(F.sum("totl").as("revenue"))', "totl"],
    ['orders.agg(F.round(F.avg("totl"), 2))', "totl"],
    ['orders.orderBy("id", F.desc("totl"))', "totl"],
    ['orders.drop("total").orderBy("total")', "total"],
    ['orders.select("id").filter(col("state").eq("new"))', "state"],
    ['orders.withColumn("x", when(col("id").gt(1), col("totl")))', "totl"],
    ['orders.withColumn("x", F.rank().over(Window.partitionBy("stat").orderBy("id")))', "stat"],
    ['orders.withColumnRenamed("total", "sum").select("total")', "total"],
    ['orders.join(states, "totl")', "totl"],
    ['orders.join(states, ["id"])', "id"],
    ['orders.join(states, col("total").eq(col("ttl")))', "ttl"],
    ['orders.dropDuplicates("stat")', "stat"],
  ];
  const errors = compileErrors(PRELUDE + slips.map(([line]) => line).join("\n"));
  expect(errors).toEqual(
    slips.map(([line, name]) => ({ line, message: expect.stringContaining(`"There is no column ${name}"`) })),
  );
  expect(errors.filter(({ message }) => message.length > 250)).toEqual([]);
});

test("a chain of 100 calls compiles, and keeps its types", () => {
  const round = (i: number) => `
    .withColumn("c${i}", col("${i === 0 ? "id" : `c${i - 1}`}").plus(1))
    .filter(col("c${i}").gt(0))
    .withColumnRenamed("c${i}", "d${i}")
    .select("*", F.abs("d${i}").as("c${i}"))
    .join(states.select("state", col("totl").as("t${i}")), "state", "left")`;
  const sum = Array.from({ length: 100 }, () => '.plus(col("id"))').join("");
  const errors = compileErrors(`${PRELUDE}
    const row = await orders${Array.from({ length: 20 }, (_, i) => round(i)).join("")}.withColumn("sum", col("id")${sum}).first();
    export const sure: number[] = [row.c19, row.d0, row.sum];
    export const unsure: number = row.t0;`);
  expect(errors.map(({ message }) => message)).toEqual([expect.stringContaining("'number | null' is not assignable")]);
});
