import { deepStrictEqual } from "node:assert";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { dataFile, type DataFile } from "./data.js";
import { median, megabytes, round, runMeasured } from "./run-measured.js";

export interface BenchOptions {
  readonly data: string;
  readonly runs: number;
  /** A Python that has PySpark. Without it, Spark is left out. */
  readonly python?: string;
  /** A folder with `q01.sql` to `q22.sql`. */
  readonly tpchQueries?: string;
  /** Folders with a Parquet file for each table. */
  readonly tpchData?: string;
  readonly tpchLargeData?: string;
}

/** The two whole programs are timed from start to exit. The others exclude start-up. */
export const WORKLOADS: Record<string, { inputs: DataFile[]; isWholeProgram?: boolean }> = {
  first: { inputs: [], isWholeProgram: true },
  second: { inputs: [], isWholeProgram: true },
  words: { inputs: ["words-200mb.txt"] },
  enrich: { inputs: ["events.jsonl"] },
  sort: { inputs: ["pairs.tsv"] },
  skew: { inputs: ["skewed.parquet", "dimension.parquet"] },
};

export const FLASHOVER = [process.execPath, join(import.meta.dirname, "workloads/flashover.mjs")];
const ONE_PROCESS = [process.execPath, join(import.meta.dirname, "workloads/one-process.mjs")];
export const sparkCommand = (python: string) => [python, join(import.meta.dirname, "workloads/spark.py")];

export const sparkVariables = (python?: string) => ({ PYSPARK_PYTHON: python, SPARK_LOCAL_IP: "127.0.0.1" });

/** Equal keys may come in any order, so this covers the keys in order and the lines as a set. */
function digestOfSorted(folder: string) {
  const text = readdirSync(folder)
    .filter((name) => name.startsWith("part"))
    .sort()
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("");
  const lines = text.split("\n");
  const hash = (parts: string[]) => createHash("sha256").update(parts.join("\n")).digest("hex");
  return [hash(lines.map((line) => line.split("\t", 1)[0])), hash(lines.sort())];
}

/** Runs a contender in a fresh process each time, and gives its answer and medians. */
export async function measure(
  command: string[],
  name: string,
  inputs: DataFile[],
  { data, runs, python }: BenchOptions,
) {
  const paths = [];
  for (const input of inputs) paths.push(await dataFile(data, input));
  const output = join(data, "output");
  const results = [];
  for (let run = 0; run < runs; run++) {
    rmSync(output, { recursive: true, force: true });
    results.push(
      await runMeasured([...command, name, output, ...paths], {
        FLASHOVER_FUNCTION: "",
        ...sparkVariables(python),
      }),
    );
  }
  const answer = existsSync(output) ? digestOfSorted(output) : results[0].answer;
  rmSync(output, { recursive: true, force: true });
  const middle = (field) => median(results.map((result) => result[field]));
  const most = (field) => Math.max(...results.map((result) => result[field]));
  const seconds = middle(WORKLOADS[name]?.isWholeProgram ? "wholeSeconds" : "seconds");
  return {
    answer,
    seconds,
    peakBytes: middle("peakBytes"),
    workerPeakBytes: most("workerPeakBytes"),
    retries: most("retries"),
  };
}

/** One workload on Flashover, Spark and a single process, which must all give the same answer. */
export async function compare(name: string, options: BenchOptions) {
  const { inputs, isWholeProgram } = WORKLOADS[name];
  const contenders = {
    Flashover: FLASHOVER,
    PySpark: options.python && sparkCommand(options.python),
    "One process": !isWholeProgram && ONE_PROCESS,
  };
  const rows = {};
  let ours;
  for (const [contender, command] of Object.entries(contenders)) {
    if (!command) continue;
    const result = await measure(command, name, inputs, options);
    ours ??= result;
    deepStrictEqual(result.answer, ours.answer, `${contender} and Flashover disagree on ${name}.`);
    rows[contender] = {
      seconds: round(result.seconds),
      "x Flashover's time": round(result.seconds / ours.seconds),
      "peak MB": megabytes(result.peakBytes),
    };
  }
  return rows;
}

/** Flashover on one input and on ten times as much. */
export async function scaleUp(name: string, inputs: [DataFile, DataFile], options: BenchOptions) {
  const rows = {};
  let small;
  for (const input of inputs) {
    const result = await measure(FLASHOVER, name, [input], options);
    small ??= result;
    rows[input] = {
      seconds: round(result.seconds),
      "x time": round(result.seconds / small.seconds),
      "peak MB": megabytes(result.peakBytes),
      "x memory": round(result.peakBytes / small.peakBytes),
      "largest worker MB": megabytes(result.workerPeakBytes),
      "retried tasks": result.retries,
    };
  }
  return rows;
}
