import type { Location, ObjectStore } from "./storage/object-store.js";

const POLL_MS = 1500;

/** Calls `onGone` if a stage's lease is removed, until the returned function is called. A short task never asks. */
export function watchLease(store: ObjectStore, lease: Location, onGone: () => void): () => void {
  // While S3 is slow to answer, more polls would only add to its load.
  let isPolling = false;
  const timer = setInterval(() => {
    if (isPolling) return;
    isPolling = true;
    void store
      .stat(lease)
      .then(
        (found) => found ?? onGone(),
        () => undefined, // A store that does not answer has not cancelled anything.
      )
      .finally(() => (isPolling = false));
  }, POLL_MS);
  return () => clearInterval(timer);
}
