import { F, Window } from "flashover";
import { expect, test } from "vitest";
import { useContext } from "../../../support/context.js";
import { testSparkCases } from "../../../support/spark-cases.js";

// The views are in three partitions, so most aggregates are merged from partial ones.
testSparkCases("aggregates", { concurrency: 1, shufflePartitions: 3, maxPartitionBytes: 64, adaptive: false });

const context = useContext({ concurrency: 1 });
const ROWS = "VALUES (1, NULL, 1), (2, 10, 3), (3, NULL, 1), (4, 30, 1) AS t(id, n, weight)";

test("F passes as arguments what SQL writes as clauses", async () => {
  const table = context().sql(`SELECT * FROM ${ROWS}`);
  const totals = table.select(
    F.percentileDisc("n", 0.25, true).as("fromTop"),
    F.percentile("n", [0.5], "weight").as("weighted"),
    F.mode("n", true).as("mode"),
    F.listagg(F.lit("a"), "-").as("joined"),
  );
  expect(await totals.collect()).toEqual([{ fromTop: 30, weighted: [10], mode: 10, joined: "a-a-a-a" }]);
  const earlier = F.lag("n", 1, -1, true).over(Window.orderBy("id")).as("earlier");
  expect((await table.orderBy("id").select(earlier).collect()).map((row) => row.earlier)).toEqual([-1, -1, 10, 10]);
});

test("an aggregate over a window keeps its FILTER, which Spark refuses", async () => {
  const query = `SELECT first(id) FILTER (WHERE n > 0) OVER w, sum(id) FILTER (WHERE n > 0) OVER w
    FROM ${ROWS} WINDOW w AS (ORDER BY id) ORDER BY id`;
  expect((await context().sql(query).collect()).map(Object.values)).toEqual([
    [null, null],
    [2, 2],
    [2, 2],
    [2, 6],
  ]);
});
