import { createHash } from "node:crypto";
import type { Segment } from "../../../../../function/protocol/segment.js";
import { sql, type Sql } from "../../../../../function/protocol/sql-text.js";
import type { Execution } from "../../execution.js";
import { newRelationName, type Fragment } from "../../stages/fragment.js";
import { concatParts, totalBytes } from "../../stages/part.js";
import { labelled, store } from "../../stages/store.js";

/** Filtering this much again in every task is quicker than a stage that does it once. */
const REFILTER_BYTES = 2 ** 20;

/** Makes a fragment one that `copyToTasks` takes: it reads Parquet blocks, and does little else. */
export async function readyToCopy(execution: Execution, fragment: Fragment): Promise<Fragment> {
  const readsBlocks = fragment.inputs.length === 1 && fragment.inputs[0]!.relation.kind === "blocks";
  const isSmall =
    fragment.origin === "rereadable" &&
    totalBytes(fragment.parts) <= Math.min(REFILTER_BYTES, execution.settings.broadcastThresholdBytes);
  if (readsBlocks && (fragment.origin === "stored" || isSmall)) return fragment;
  return store(execution, { ...fragment, origin: "computed" }, { keepsOrder: false });
}

/**
 * Gives every task all rows of a fragment. A broadcast is fetched once by each container and kept on its disk.
 * Otherwise each task fetches the rows for itself, and they may be of any size that its disk holds.
 */
export function copyToTasks(
  execution: Execution,
  ready: Fragment,
  { isBroadcast }: { isBroadcast: boolean },
): Fragment {
  const { relation, stageIds = [] } = ready.inputs[0]!;
  if (relation.kind !== "blocks") throw new TypeError("Only stored blocks can be copied.");
  const { types } = relation;
  const segments = concatParts(ready.parts).segments?.[relation.name] ?? [];
  const cacheName = isBroadcast ? `broadcast-${digest(segments, types)}` : undefined;
  const outlivesJob = stageIds.length === 0 || ready.inputs[0]!.isCached === true;
  if (cacheName && !outlivesJob) execution.job?.defer(() => execution.services.engine.evict(cacheName));

  const name = newRelationName();
  return {
    ...labelled(ready, isBroadcast ? "BroadcastExchange" : "Exchange", isBroadcast ? "" : "to every task"),
    // The other side of a self-join reads its own part under the same name, so here that name is shadowed.
    select: sql`WITH ${relation.name} AS NOT MATERIALIZED (FROM ${name}) SELECT * FROM (${ready.select})`,
    inputs: [{ relation: { kind: "copied", name, types, segments, cacheName }, stageIds }],
    origin: "computed",
    divisible: [],
  };
}

/** Stored objects are never rewritten, so where the blocks are says what they hold. */
function digest(segments: readonly Segment[], types: readonly Sql[]): string {
  const hash = createHash("sha256").update(types.join());
  for (const segment of segments) hash.update("bytes" in segment ? segment.bytes : JSON.stringify(segment));
  return hash.digest("hex").slice(0, 32);
}
