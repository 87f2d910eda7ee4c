/** Rows on their way through a task, a batch at a time. Whoever receives a batch may keep it or change it. */
export type Batches = AsyncIterable<unknown[]>;

/** Long enough that the cost of a batch is lost among its rows, and short enough that they die young. */
export const BATCH_ROWS = 1024;

/** Makes `count` rows, a batch at a time. */
export function* inBatches(count: number, rowAt: (index: number) => unknown): Iterable<unknown[]> {
  for (let start = 0; start < count; start += BATCH_ROWS) {
    const batch = new Array<unknown>(Math.min(BATCH_ROWS, count - start));
    for (let i = 0; i < batch.length; i++) batch[i] = rowAt(start + i);
    yield batch;
  }
}

export async function* mapBatches(input: Batches, transform: (batch: unknown[]) => unknown[]): Batches {
  for await (const batch of input) {
    const output = transform(batch);
    if (output.length > 0) yield output;
  }
}
