import { heapBudgetBytes } from "../memory-shares.js";
import { asPair, keysOf, type Pair } from "../protocol/keys/as-pair.js";
import { KeyIndex } from "../protocol/keys/key-index.js";
import type { OperatorPass, Task } from "../task.js";
import { inBatches } from "./batches.js";
import type { Combiner } from "./combiners.js";
import { estimateItems, estimateSize } from "./estimate-size.js";

/** What an entry costs beside its key and value. */
const ENTRY_BYTES = 48;
const MEASUREMENTS_PER_BUDGET = 16;

export interface Combining {
  readonly combiner: Combiner;
  readonly phase: "partial" | "final" | "whole";
  readonly pass: OperatorPass;
  readonly task: Task;
}

/** One combined value for each key, and an estimate of the memory that they take. */
export class CombineTable {
  /** Measured now and then, as rows come in. */
  sizeBytes = 0;
  lastKey: unknown;
  readonly #index = new KeyIndex();
  readonly #values: unknown[] = [];
  readonly #combining: Combining;
  #unmeasuredBytes = 0;

  constructor(combining: Combining) {
    this.#combining = combining;
  }

  get keys(): readonly unknown[] {
    return this.#index.keys;
  }

  async add(batch: readonly unknown[]): Promise<void> {
    const { combiner, phase, pass, task } = this.#combining;
    if (phase !== "final") await combiner.prepare?.(batch.length);
    const [create, add] =
      phase === "final" ? [(value: unknown) => value, combiner.merge] : [combiner.create, combiner.add];
    pass.run(batch.length, () => this.#addAll(batch, create, add));
    this.lastKey = asPair(batch.at(-1))[0];
    this.#unmeasuredBytes += estimateItems(batch, 0, 2);
    if (this.#unmeasuredBytes > heapBudgetBytes(task) / MEASUREMENTS_PER_BUDGET) this.#measure();
  }

  entries(): Iterable<unknown[]> {
    return inBatches(this.#values.length, (index) => [this.keys[index], this.#values[index]]);
  }

  #addAll(batch: readonly unknown[], create: Combiner["create"], add: Combiner["add"]): void {
    const indexes = this.#index.add(keysOf(batch));
    const values = this.#values;
    for (let i = 0; i < batch.length; i++) {
      const index = indexes[i]!;
      const value = (batch[i] as Pair)[1];
      if (index === values.length) values.push(create(value));
      else values[index] = add(values[index], value);
    }
  }

  /** An even sample would miss a hot key's value, but the latest key is likely to be that one. */
  #measure(): void {
    if (this.#combining.combiner.keepsValues) {
      this.sizeBytes += this.#unmeasuredBytes;
    } else {
      const sampled =
        estimateItems(this.keys, 0, 32) + estimateItems(this.#values, 0, 32) + this.keys.length * ENTRY_BYTES;
      this.sizeBytes = Math.max(sampled, estimateSize(this.#values[this.#index.find([this.lastKey])[0]!]));
    }
    this.#unmeasuredBytes = 0;
  }
}
