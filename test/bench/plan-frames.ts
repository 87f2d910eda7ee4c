import { deepStrictEqual } from "node:assert";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { col, createContext, type DataFrame, F } from "flashover";
import { LONG_QUERIES } from "../support/long-queries.js";
import { plainDuckDb } from "../support/plain-duckdb.js";
import { inTurns, median, medianOf, round, runMeasured } from "./run-measured.js";
import { type BenchOptions, sparkCommand, sparkVariables } from "./workloads.js";

const OPTIONS = { backend: "local", concurrency: 2, ui: false, progress: false, history: false } as const;
const SAMPLE_EVERY_MS = 10;

const SIZES: Record<keyof typeof LONG_QUERIES, number> = {
  "new columns": 1000,
  "columns that build on each other": 1000,
  "recodings of one column": 1000,
  filters: 1000,
  union: 1000,
  ors: 2000,
  "self-joins": 30,
  describe: 3000,
};

async function msOf(run: () => Promise<unknown>) {
  const start = performance.now();
  await run();
  return performance.now() - start;
}

/** Planning is all that `explain()` needs: building, analysing, optimising and cutting into stages. */
async function measure(build: () => DataFrame) {
  const delays = monitorEventLoopDelay({ resolution: SAMPLE_EVERY_MS });
  delays.enable();
  await sleep(2 * SAMPLE_EVERY_MS); // It measures nothing before its first sample.
  const planMs = await msOf(() => build().explainString());
  const wholeMs = await msOf(() => build().collect());
  delays.disable();
  return { planMs, wholeMs, stallMs: delays.max / 1e6 };
}

/** If planning is linear, ten times the size takes at most ten times as long. */
export async function planFrames(runs: number) {
  await using sc = await createContext(OPTIONS);
  await LONG_QUERIES.filters(sc, 1).collect();
  const rows = {};
  for (const [name, size] of Object.entries(SIZES)) {
    const [small, large] = await inTurns(runs, [size / 10, size], (each) =>
      measure(() => LONG_QUERIES[name](sc, each)),
    );
    rows[name] = {
      size,
      "plan ms": round(medianOf(large, "planMs")),
      "over a tenth of the size": round(medianOf(large, "planMs") / medianOf(small, "planMs")),
      "plan and run ms": round(medianOf(large, "wholeMs")),
      "longest stall ms": round(medianOf(large, "stallMs")),
    };
  }
  return rows;
}

/** Jobs so small that only overhead shows, each beside the peer that does it best. All are warm. */
export async function smallFrames({ runs, data, python }: BenchOptions) {
  await using sc = await createContext(OPTIONS);
  const duckDb = await plainDuckDb({ threads: "2" });
  const path = join(data, "small.parquet");
  mkdirSync(data, { recursive: true });
  await duckDb.rows(`COPY (SELECT i AS id, i % 10 AS k, i / 2 AS v FROM range(10000) t(i)) TO '${path}'`);
  const table = sc.read.parquet(path);
  table.createOrReplaceTempView("t");
  const text = (from: string, i: number) =>
    `SELECT k, sum(v) AS total FROM ${from} WHERE id > ${i} GROUP BY k ORDER BY k`;
  const valuesOf = async (df: DataFrame) => (await df.collect()).map(Object.values);
  const queries = [
    (i: number) => duckDb.rows(text(`'${path}'`, i)),
    (i: number) => valuesOf(table.filter(col("id").gt(i)).groupBy("k").agg(F.sum("v").as("total")).orderBy("k")),
    (i: number) => valuesOf(sc.sql(text("t", i))),
  ];
  for (const query of queries) deepStrictEqual(await query(1), await queries[0](1));
  const hundred = (query) => async () => {
    for (let i = 0; i < 100; i++) await query(i);
  };
  const columns = () => LONG_QUERIES["new columns"](sc, 200).collect();
  const times = await inTurns(1 + runs, [...queries.map(hundred), columns], msOf);
  const [duckDbMs, framesMs, sqlMs, columnsMs] = times.map((each) => median(each.slice(1)));
  const spark = python && (await runMeasured([...sparkCommand(python), "columns", ""], sparkVariables(python)));
  const row = (ms: number, peer: string, peerMs?: number) => ({
    ms: round(ms),
    ...(peerMs && { peer, "peer ms": round(peerMs), "over the peer": round(ms / peerMs) }),
  });
  return {
    "100 small DataFrame queries": row(framesMs, "DuckDB", duckDbMs),
    "100 small SQL queries": row(sqlMs, "DuckDB", duckDbMs),
    "200 withColumn calls": row(columnsMs, "PySpark", spark && spark.answer * 1000),
  };
}
