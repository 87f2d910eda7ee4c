import type { Capture } from "../closures/shipper.js";
import type { Engine, Job } from "../engine.js";
import { SharedResult } from "../shared-result.js";
import { pipeAll, startPipeline, storedPartitions, type Pipeline, type Step } from "./pipeline.js";
import { storePipeline } from "./run-pipeline.js";

export interface Lineage {
  /** The user's call. Steps that only serve another call have none. */
  readonly name: string | undefined;
  readonly inputs: readonly Dataset[];
  /** What `explain()` calls the movement of rows beneath it. */
  readonly exchange?: string;
  readonly captures?: readonly Capture[];
  /** Given when the dataset is its one input with one more operator. */
  readonly step?: Step;
  /** Runs whatever stages must come first, or finds that they have run. */
  readonly resolve: (job: Job) => Promise<Pipeline>;
}

/** A node of an RDD's lineage. Whatever it has stored lives as long as it does. */
export class Dataset {
  readonly engine: Engine;
  readonly lineage: Lineage;
  #cache: SharedResult<Pipeline> | undefined;
  #isSealed = false;

  constructor(engine: Engine, lineage: Lineage) {
    this.engine = engine;
    this.lineage = lineage;
  }

  get isCached(): boolean {
    return this.#cache !== undefined;
  }

  cache(): void {
    this.#cache ??= new SharedResult(async (job) => {
      const pipeline = await this.lineage.resolve(job);
      const { partitions, stageIds } = await storePipeline(this.engine, job, pipeline, { name: "cache" });
      const { isHashed, isCountExplicit } = pipeline;
      return startPipeline("cached", storedPartitions(partitions), { parents: stageIds, isHashed, isCountExplicit });
    });
  }

  unpersist(): void {
    this.#cache?.drop();
    this.#cache = undefined;
  }

  /** This dataset with one more operator. */
  extend(given: Omit<Step, "id">): Dataset {
    const { operator, name } = given;
    const step = { ...given, id: this.engine.nextSourceId() };
    return new Dataset(this.engine, {
      name,
      inputs: [this],
      captures: "fn" in operator ? [operator.fn] : [],
      step,
      resolve: (job) => Dataset.#resolveRun(this, step, job),
    });
  }

  async resolve(job: Job): Promise<Pipeline> {
    await Promise.resolve(); // A lineage can be deeper than the stack.
    return this.#cache ? this.#cache.get(job) : this.lineage.resolve(job);
  }

  /**
   * Where an action starts. It copies what every function of the lineage captures, at once, so that one which cannot be
   * sent fails the action before any task runs.
   */
  async prepare(job: Job): Promise<Pipeline> {
    const unsealed = new Set<Dataset>([this]);
    for (const dataset of unsealed)
      for (const input of dataset.lineage.inputs) if (!input.#isSealed) unsealed.add(input);
    await Promise.all(
      [...unsealed].flatMap(({ lineage }) => lineage.captures ?? []).map((capture) => capture.parcel()),
    );
    for (const dataset of unsealed) dataset.#isSealed = true;
    return this.resolve(job);
  }

  /** Adds a whole run of steps at once. One at a time, the copying would grow with the square of its length. */
  static async #resolveRun(input: Dataset, last: Step, job: Job): Promise<Pipeline> {
    const steps = [last];
    let start = input;
    for (; start.lineage.step && !start.isCached; start = start.lineage.inputs[0]!) steps.push(start.lineage.step);
    return pipeAll(await start.resolve(job), steps.reverse());
  }
}
