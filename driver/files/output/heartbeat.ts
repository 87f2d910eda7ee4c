import type { OutputTarget } from "../../../function/protocol/files.js";
import { childOf } from "../../../function/storage/location.js";
import type { Location, ObjectStore } from "../../../function/storage/object-store.js";

const BEAT_MS = 1000;

/** It is not the marker itself, which a late rewrite could bring back after its commit had ended. */
export function heartbeatOf({ folder, writeId }: OutputTarget): Location {
  return childOf(folder, `_temporary-${writeId}/heartbeat`);
}

/** Rewrites an object while `work` runs, so that other drivers can tell a slow commit from an abandoned one. */
export async function withHeartbeat<T>(store: ObjectStore, target: OutputTarget, work: () => Promise<T>): Promise<T> {
  const heartbeat = heartbeatOf(target);
  let beats: Promise<void> | undefined;
  // A beat that fails only lets another driver join in the commit.
  const beat = (): Promise<void> => store.write(heartbeat, Buffer.from(String(Date.now()))).catch(() => undefined);
  const timer = setInterval(() => void (beats = beats?.then(beat) ?? beat()), BEAT_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(timer);
    await beats?.then(() => store.remove([heartbeat])).catch(() => undefined);
  }
}
