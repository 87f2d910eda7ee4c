import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { afterAll, expect } from "vitest";

// Stored data is removed when the object that owns it is collected, which a short test would never see by itself.

/** The share of a behaviour test's time that goes to forced collections. At 0.5, one follows another. */
const SHARE = Number(process.env.FLASHOVER_TEST_GC_SHARE ?? 0.02);
const FIRST_COLLECTION_MS = 500;

setFlagsFromString("--expose-gc");
const gc = runInNewContext("gc") as () => void;

/** Within the current turn of the event loop. */
export const collectGarbageAtOnce = gc;

/** Runs a full collection, and then the finalizers. */
export async function collectGarbage(): Promise<void> {
  // Finalizers and weak references see nothing that was touched in the current turn of the event loop.
  await setImmediate();
  gc();
  await setImmediate();
  await setImmediate();
}

function collectNowAndThen(): void {
  const startMs = performance.now();
  gc();
  timer = setTimeout(collectNowAndThen, (performance.now() - startMs) * (1 / SHARE - 1)).unref();
}

let timer: NodeJS.Timeout | undefined;
if (expect.getState().testPath?.endsWith(".both.test.ts")) {
  timer = setTimeout(collectNowAndThen, FIRST_COLLECTION_MS).unref();
  afterAll(() => clearTimeout(timer));
}
