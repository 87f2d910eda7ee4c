import pLimit from "p-limit";

/**
 * Maps up to `concurrency` items at once. After a failure no more start, and those under way end before it is thrown,
 * so nothing of a failed attempt goes on into the container's next one. The earliest item's failure is the one thrown.
 */
export async function mapSideBySide<T, R>(
  items: readonly T[],
  concurrency: number,
  map: (item: T) => Promise<R>,
): Promise<R[]> {
  const limit = pLimit(concurrency);
  const failed = new AbortController();
  const results = items.map((item) =>
    limit(async () => {
      failed.signal.throwIfAborted();
      return map(item).catch((error: unknown) => {
        failed.abort(error);
        throw error;
      });
    }),
  );
  await Promise.allSettled(results);
  return Promise.all(results);
}
