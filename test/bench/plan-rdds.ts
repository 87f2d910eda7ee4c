import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { createContext, type Context } from "flashover";
import { inTurns, medianOf, round } from "./run-measured.js";

const GROWTH = 10;
const SAMPLE_EVERY_MS = 10;

const add = (a: number, b: number) => a + b;
const pairs = (sc: Context) => sc.range(0, 20, 2).map((key) => [key, 1]);

function repeat(rounds: number, rdd, next) {
  for (let i = 0; i < rounds; i++) rdd = next(rdd, i);
  return rdd;
}

const roundsOf = (next) => (sc: Context, size: number) => repeat(size, pairs(sc), next);

function pageRank(links, rounds: number) {
  return repeat(
    rounds,
    links.mapValues(() => 1),
    (ranks) =>
      links
        .join(ranks)
        .flatMap(([, [targets, rank]]) => targets.map((target) => [target, rank / targets.length]))
        .reduceByKey(add),
  );
}

/** Each shape's larger size, and how to build it. */
const SHAPES: Record<string, [size: number, build: (sc: Context, size: number) => ReturnType<typeof pairs>]> = {
  "map and filter": [10_000, roundsOf((rdd, i) => (i % 2 ? rdd.map((row) => row) : rdd.filter(() => true)))],
  "union, each with a map": [
    1000,
    (sc, size) =>
      Array.from({ length: size }, (_, i) => sc.parallelize([i]).map((key) => [key, 1])).reduce((a, b) => a.union(b)),
  ],
  "self-join": [100, roundsOf((rdd) => rdd.join(rdd).mapValues(([value]) => value))],
  "self-join, shuffled": [100, roundsOf((rdd) => rdd.join(rdd).map(([key, [value]]) => [key, value]))],
  "self-cogroup": [100, roundsOf((rdd) => rdd.cogroup(rdd).mapValues(([[value]]) => value))],
  PageRank: [100, (sc, size) => pageRank(pairs(sc).groupByKey(), size)],
  "PageRank, cached": [100, (sc, size) => pageRank(pairs(sc).groupByKey().cache(), size)],
  "union and reduceByKey": [100, roundsOf((rdd) => rdd.union(rdd.filter(([key]) => key % 2)).reduceByKey(add))],
  reduceByKey: [1000, roundsOf((rdd) => rdd.reduceByKey(add))],
  coalesce: [1000, roundsOf((rdd) => rdd.coalesce(2))],
  zipWithIndex: [100, roundsOf((rdd) => rdd.zipWithIndex().keys())],
  cartesian: [100, (sc, size) => repeat(size, pairs(sc), (rdd) => rdd.cartesian(sc.range(0, 1, 2)).keys())],
};

/** Tasks run in other processes, so this one's processor time is that of building, planning and scheduling. */
async function measure(build: () => ReturnType<typeof pairs>) {
  const before = process.cpuUsage();
  const rdd = build();
  const delays = monitorEventLoopDelay({ resolution: SAMPLE_EVERY_MS });
  delays.enable();
  await sleep(2 * SAMPLE_EVERY_MS); // It measures nothing before its first sample.
  await rdd.count();
  delays.disable();
  const { user, system } = process.cpuUsage(before);
  return { cpuMs: (user + system) / 1000, stallMs: delays.max / 1e6 };
}

/** Long lineages over a few rows. If planning is linear, ten times the size takes the driver at most ten times as long. */
export async function planRdds(runs: number) {
  await using sc = await createContext({
    backend: "local",
    concurrency: 2,
    ui: false,
    progress: false,
    history: false,
  });
  await pairs(sc).count();
  const rows = {};
  for (const [name, [size, build]] of Object.entries(SHAPES)) {
    const [small, large] = await inTurns(runs, [size / GROWTH, size], (each) => measure(() => build(sc, each)));
    rows[name] = {
      size,
      stages: sc.jobs().at(-1)!.stages.length,
      "driver CPU ms": round(medianOf(large, "cpuMs")),
      "over a tenth of the size": round(medianOf(large, "cpuMs") / medianOf(small, "cpuMs")),
      "longest stall ms": round(medianOf(large, "stallMs")),
    };
  }
  return rows;
}
