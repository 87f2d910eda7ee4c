import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { createContext, type ContextOptions } from "flashover";
import { stringLiteral } from "../../function/protocol/sql-text.js";
import { readRows } from "../support/plain-duckdb.js";
import { differenceBetween } from "../support/same-rows.js";
import { inTurns, median, medianOf, megabytes, round, runMeasured } from "./run-measured.js";
import { sparkCommand, sparkVariables, type BenchOptions } from "./workloads.js";
import { TPCH_TABLES } from "./workloads/common.mjs";

const FORCED = { maxPartitionBytes: 32 * 2 ** 20, shufflePartitions: 4 };
/** Spark rounds the average of a decimal to six places. */
const SPARK_TOLERANCE = 1e-5;

type Rows = unknown[][];

interface Contender {
  run(query: string): Promise<Rows>;
  /** Gives the peak memory of its largest worker. */
  stop?(): Promise<number>;
}

/** With DuckDB's own settings, not Flashover's. */
async function oneDuckDb(data: string): Promise<Contender> {
  const connection = await (await DuckDBInstance.create()).connect();
  for (const table of TPCH_TABLES) {
    await connection.run(`CREATE VIEW ${table} AS FROM read_parquet(${stringLiteral(join(data, `${table}.parquet`))})`);
  }
  return { run: (query) => readRows(connection, query) };
}

async function flashover(data: string, options?: ContextOptions): Promise<Contender> {
  const sc = await createContext({ backend: "local", concurrency: 2, ui: false, progress: false, ...options });
  for (const table of TPCH_TABLES) sc.read.parquet(join(data, `${table}.parquet`)).createOrReplaceTempView(table);
  // Starts the workers, as the baseline's database was started before it was timed.
  await sc.sql("SELECT count(*) FROM nation").repartition(4).collect();
  return {
    run: async (query) => (await sc.sql(query).collect()).map(Object.values),
    async stop() {
      await sc.stop();
      const tasks = sc.jobs().flatMap(({ stages }) => stages.flatMap((stage) => stage.tasks));
      return Math.max(...tasks.map((task) => task.peakRssBytes));
    },
  };
}

function requireSame(who: string, query: string, rows: Rows, expected: Rows, tolerance?: number) {
  // Rows that tie in an ORDER BY may come in either order.
  const difference = differenceBetween(rows, expected, false, tolerance);
  if (difference) throw new Error(`${who} and DuckDB disagree on ${query}: ${difference}`);
}

/** Runs Spark in a fresh process each time. Its answers come as JSON, so DuckDB's are compared in that form. */
async function spark(expected: Map<string, Rows>, { python, runs, tpchQueries, tpchData }: BenchOptions) {
  const command = [...sparkCommand(python), "tpch", "", tpchQueries, tpchData];
  const [results] = await inTurns(runs, [command], () => runMeasured(command, sparkVariables(python)));
  [...expected].forEach(([query, rows], i) => {
    requireSame("PySpark", query, results[0].answer[i], JSON.parse(JSON.stringify(rows)), SPARK_TOLERANCE);
  });
  return { seconds: medianOf(results, "seconds"), peakBytes: medianOf(results, "peakBytes") };
}

/**
 * Prints each query's median time, and gives the totals. Contenders take turns on every query, so that a change in the
 * machine's load falls on all of them.
 */
export async function compareTpch(options: BenchOptions) {
  const { runs, tpchQueries, tpchData, tpchLargeData } = options;
  if (!tpchQueries || !tpchData) return "Left out. To include it, pass --tpch-queries and --tpch-data.";
  const queries = readdirSync(tpchQueries)
    .filter((file) => /^q\d+\.sql$/.test(file))
    .sort();

  // Each scale's first contender gives the answers for the others.
  const scales: Record<string, Contender>[] = [
    {
      DuckDB: await oneDuckDb(tpchData),
      default: await flashover(tpchData),
      forced: await flashover(tpchData, FORCED),
    },
  ];
  if (tpchLargeData) {
    scales.push({
      "DuckDB, large": await oneDuckDb(tpchLargeData),
      "forced, large": await flashover(tpchLargeData, FORCED),
    });
  }

  const expected = new Map<string, Rows>();
  const medianMs: Record<string, Record<string, number>> = {};
  for (const query of queries) {
    const text = readFileSync(join(tpchQueries, query), "utf8");
    const timesMs: Record<string, number[]> = {};
    for (const contenders of Array.from({ length: runs }, () => scales).flat()) {
      let answer: Rows | undefined;
      for (const [name, contender] of Object.entries(contenders)) {
        const start = performance.now();
        const rows = await contender.run(text);
        (timesMs[name] ??= []).push(performance.now() - start);
        requireSame(name, query, rows, (answer ??= rows));
      }
      if (!expected.has(query)) expected.set(query, answer);
    }
    medianMs[query] = Object.fromEntries(Object.entries(timesMs).map(([name, ms]) => [name, Math.round(median(ms))]));
  }
  console.table(medianMs);

  const secondsOf = (name: string) => Object.values(medianMs).reduce((total, ms) => total + ms[name] / 1000, 0);
  const times = (seconds: number) => ({
    seconds: round(seconds),
    "x DuckDB's time": round(seconds / secondsOf("DuckDB")),
    "x forced time": round(seconds / secondsOf("forced")),
  });
  const rows = {};
  for (const [name, contender] of scales.flatMap(Object.entries)) {
    rows[name] = times(secondsOf(name));
    if (contender.stop) rows[name]["largest worker MB"] = megabytes(await contender.stop());
  }
  if (!options.python) return rows;
  const { seconds, peakBytes } = await spark(expected, options);
  return { ...rows, PySpark: { ...times(seconds), "peak MB": megabytes(peakBytes) } };
}
