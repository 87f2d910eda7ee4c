import type { Realm } from "../closures/realm.js";
import { namesOfKind } from "../protocol/codec/graph.js";
import { unpackAsViews } from "../protocol/codec/message-pack.js";
import { makeReadOnly } from "../protocol/codec/read-only.js";
import { reviveRows } from "../protocol/codec/rows.js";
import type { BroadcastData } from "../protocol/codec/shipment.js";
import { FlashoverError } from "../protocol/errors.js";
import { type Refusal, SEND_AS } from "../protocol/parcel.js";
import type { Location } from "../storage/object-store.js";
import type { TaskResources } from "../task.js";

/** Lookup tables only make a broadcast faster, so it gets them while it stays within this share of memory. */
const SHARE_WITH_TABLES = 1 / 8;

/** A broadcast as a task sees it. `value` is a plain property, so that reading it in a loop costs nothing. */
export class TaskBroadcast {
  readonly value: unknown;
  readonly sizeInBytes: number;

  constructor(value: unknown, sizeInBytes: number) {
    this.value = value;
    this.sizeInBytes = sizeInBytes;
    Object.freeze(this);
  }

  unpersist(): never {
    throw new FlashoverError("WRONG_SIDE", "Only the driver can unpersist a broadcast.");
  }

  destroy(): never {
    throw new FlashoverError("WRONG_SIDE", "Only the driver can destroy a broadcast.");
  }

  [SEND_AS](): Refusal {
    return { kind: "refusal", what: "a broadcast, which is not data", fix: "Use its `value`." };
  }
}

export interface LoadedBroadcast {
  readonly broadcast: TaskBroadcast;
  /** The classes of the instances in its value. */
  readonly classIds: readonly string[];
}

/** Fetches and decodes a broadcast, unless the container has it. */
export async function loadBroadcast(
  location: Location,
  { cache, store, metrics, limits }: TaskResources,
  realm: Realm,
  prepareClasses: (ids: readonly string[]) => Promise<void>,
): Promise<LoadedBroadcast> {
  let fetched = false;
  const loaded = await cache.get(location, async () => {
    fetched = true;
    const bytes = await store.read(location).catch(explainMissing);
    // Reading the graph copies its buffers. With a third copy, a large typed array would not fit.
    const { graph, heapBytes } = unpackAsViews<BroadcastData>(bytes);
    const classIds = namesOfKind(graph, "classId");
    await prepareClasses(classIds);
    if (classIds.length > 0 || graph.names.includes("symbolId")) realm.broadcasts.add(location);
    let sizeBytes = heapBytes;
    const value = makeReadOnly(reviveRows({ graph }, realm)[0], (tableBytes) => {
      const fits = sizeBytes + tableBytes <= limits.memoryBytes * SHARE_WITH_TABLES;
      if (fits) sizeBytes += tableBytes;
      return fits;
    });
    return { value: { broadcast: new TaskBroadcast(value, bytes.length), classIds }, sizeBytes };
  });
  metrics.broadcasts.push({ location, fetched });
  return loaded;
}

function explainMissing(error: unknown): never {
  if (!(error instanceof FlashoverError) || error.code !== "PATH_NOT_FOUND") throw error;
  throw new FlashoverError(
    "BROADCAST_DESTROYED",
    "A task needs a broadcast that has been destroyed.\nCall destroy() only after the last action that uses it.",
  );
}
