import { compareKeys } from "../../function/protocol/keys/compare-keys.js";
import type { KeySample, RangeBound } from "../../function/protocol/rdd-work.js";
import { Dataset } from "./dataset.js";
import { defaultPartitions, readShuffle, runExchange } from "./exchange.js";
import { pipe } from "./pipeline.js";
import { fetchRows } from "./run-pipeline.js";

/** With 200 samples to a partition, its size is within about 7% of even. */
const SAMPLES_PER_PARTITION = 200;
const MIN_SAMPLES = 4000;
/** The driver holds and sorts them all. */
const MAX_SAMPLES = 500_000;
const MIN_SAMPLES_PER_INPUT = 8;

/** Samples the keys, shuffles rows into ranges of about equal size, and sorts each range. */
export function sortByKey(input: Dataset, name: string, ascending: boolean, requested: number | undefined): Dataset {
  const { engine } = input;
  const shuffle = input.computeOnce(async (job, pipeline) => {
    const partitions = requested ?? defaultPartitions(engine.settings, [pipeline]);
    const wanted = Math.min(MAX_SAMPLES, Math.max(MIN_SAMPLES, SAMPLES_PER_PARTITION * partitions));
    const size = Math.max(MIN_SAMPLES_PER_INPUT, Math.ceil(wanted / pipeline.partitions.length));
    const sampling = pipe(pipeline, { id: engine.nextSourceId(), operator: { kind: "sampleKeys", size } });
    const samples =
      partitions === 1 ? [] : await fetchRows<KeySample>(engine, job, sampling, { name: "sample keys", to: "stream" });
    const bounds = engine.shipper.encode(chooseBounds(samples, partitions, ascending));
    return runExchange(engine, job, pipeline, { name, partitions, partitioner: { kind: "range", bounds, ascending } });
  });
  const id = engine.nextSourceId();
  return new Dataset(engine, {
    name,
    inputs: [input],
    exchange: "by range of key, after sampling",
    async resolve(job) {
      const ranges = readShuffle(name, await shuffle(job), {
        isHashed: false,
        isCountExplicit: requested !== undefined,
      });
      return pipe(ranges, { id, operator: { kind: "sort", ascending } });
    },
  });
}

/** Each sampled key stands for its share of its partition's rows. A bound falls wherever those add up to an even part. */
function chooseBounds(samples: readonly KeySample[], partitions: number, ascending: boolean): RangeBound[] {
  const direction = ascending ? 1 : -1;
  const candidates = samples
    .flatMap(({ rows, keys }, from) =>
      keys.map(([key, position]) => ({ bound: [key, from, position] as const, rows: rows / keys.length })),
    )
    .sort((a, b) => direction * compareKeys(a.bound[0], b.bound[0]));
  const rowsPerPartition = candidates.reduce((total, { rows }) => total + rows, 0) / partitions;
  const bounds: RangeBound[] = [];
  let rowsBefore = 0;
  for (const { bound, rows } of candidates) {
    if (bounds.length < partitions - 1 && rowsBefore >= (bounds.length + 1) * rowsPerPartition) bounds.push(bound);
    rowsBefore += rows;
  }
  return bounds;
}
