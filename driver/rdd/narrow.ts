import { SharedResult } from "../shared-result.js";
import type { StoredPartitions } from "../stored-partitions.js";
import { Dataset } from "./dataset.js";
import { evenSlices } from "./even-slices.js";
import {
  concatPartitions,
  mergePipelines,
  partitionOf,
  pipe,
  startPipeline,
  storedPartitions,
  storedSource,
} from "./pipeline.js";
import { storePipeline } from "./run-pipeline.js";

// Datasets that rearrange partitions without a shuffle.

export function union(inputs: readonly [Dataset, ...Dataset[]]): Dataset {
  return new Dataset(inputs[0].engine, {
    name: "union",
    inputs,
    async resolve(job) {
      const pipelines = await Promise.all(inputs.map((input) => input.resolve(job)));
      return mergePipelines(
        "union",
        pipelines,
        pipelines.flatMap(({ partitions }) => partitions),
      );
    },
  });
}

export function coalesce(input: Dataset, count: number): Dataset {
  return new Dataset(input.engine, {
    name: "coalesce",
    inputs: [input],
    async resolve(job) {
      const pipeline = await input.resolve(job);
      const { length } = pipeline.partitions;
      const partitions = evenSlices(length, Math.min(length, count)).map(([start, end]) =>
        concatPartitions(pipeline.partitions.slice(start, end)),
      );
      return { ...mergePipelines("coalesce", [pipeline], partitions), isCountExplicit: true };
    },
  });
}

/** The input is stored first. Counting it and then computing it again could give two different sets of rows. */
export function zipWithIndex(input: Dataset): Dataset {
  const stored = storeOnce(input, "zipWithIndex");
  const id = input.engine.nextSourceId();
  return new Dataset(input.engine, {
    name: "zipWithIndex",
    inputs: [input],
    exchange: "stored and counted",
    async resolve(job) {
      const { partitions, stageIds, isCountExplicit } = await stored.get(job);
      let rows = 0;
      const firstIndexes = partitions.map((partition) => (rows += partition.rows) - partition.rows);
      const pipeline = startPipeline("zipWithIndex", storedPartitions(partitions), {
        parents: stageIds,
        isCountExplicit,
      });
      return pipe(pipeline, { id, operator: { kind: "zipWithIndex", firstIndexes } });
    },
  });
}

/** Both sides are stored first, so each row is computed once however many partitions it meets. */
export function cartesian(left: Dataset, right: Dataset): Dataset {
  const stored = [storeOnce(left, "cartesian"), storeOnce(right, "cartesian")] as const;
  return new Dataset(left.engine, {
    name: "cartesian",
    inputs: [left, right],
    exchange: "stored",
    async resolve(job) {
      const [lefts, rights] = await Promise.all([stored[0].get(job), stored[1].get(job)]);
      const partitions = lefts.partitions.flatMap((a) =>
        rights.partitions.map((b) =>
          partitionOf(
            { kind: "cartesian", left: storedSource(a), right: storedSource(b) },
            a.bytes * b.rows + b.bytes * a.rows,
          ),
        ),
      );
      return startPipeline("cartesian", partitions, { parents: [...lefts.stageIds, ...rights.stageIds] });
    },
  });
}

function storeOnce(
  input: Dataset,
  name: string,
): SharedResult<StoredPartitions & { readonly isCountExplicit: boolean }> {
  return new SharedResult(async (job) => {
    const pipeline = await input.resolve(job);
    return {
      ...(await storePipeline(input.engine, job, pipeline, { name })),
      isCountExplicit: pipeline.isCountExplicit,
    };
  });
}
