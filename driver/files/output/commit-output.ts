import { setTimeout as sleep } from "node:timers/promises";
import { FlashoverError, messageOf } from "../../../function/protocol/errors.js";
import type { OutputTarget } from "../../../function/protocol/files.js";
import { pathBelow } from "../../../function/storage/location.js";
import type { Location, ObjectInfo, ObjectStore, StagedObject } from "../../../function/storage/object-store.js";
import { throwIfCancelled } from "../../../function/storage/store-errors.js";
import { SUCCESS_MARKER } from "../listing/hidden-names.js";
import { createMarker, markerOf, readMarker, type Commit } from "./commit-marker.js";
import { existingFiles, filesIn, partitionOf } from "./existing-files.js";
import { finishCommit } from "./finish-commit.js";
import { heartbeatOf, withHeartbeat } from "./heartbeat.js";
import { checkMode, replacedBy, type CommitOptions } from "./write-mode.js";

/** A driver that is silent for this long is taken for dead. If it has only stalled, two drivers do the same steps. */
const ABANDONED_AFTER_MS = 5000;
const POLL_MS = 100;

/** A commit that has its marker can only go forward, so its staged files must be kept. */
export class UnfinishedCommit extends FlashoverError {
  constructor(folder: Location, cause: unknown) {
    super(
      "COMMIT_IN_PROGRESS",
      `The commit to ${folder} was interrupted. Nothing is lost: the next write to the folder finishes it first. ` +
        `The cause: ${messageOf(cause)}`,
      { cause },
    );
  }
}

/** Waits until a folder has no marker, finishing the commit of a driver that seems to have died. */
export async function settleFolder(store: ObjectStore, folder: Location, signal: AbortSignal): Promise<void> {
  // S3's clock may be ahead of ours, so a sign of life is at least as old as our wait since we first saw it.
  const seenAtMs = new Map<string, number>();
  const isRecent = ({ location, version, modifiedAtMs }: ObjectInfo): boolean => {
    const sinceMs = seenAtMs.get(location + version) ?? Math.min(Date.now(), modifiedAtMs);
    seenAtMs.set(location + version, sinceMs);
    return Date.now() - sinceMs < ABANDONED_AFTER_MS;
  };
  for (let marker; (marker = await store.stat(markerOf(folder))); await sleep(POLL_MS)) {
    throwIfCancelled(signal);
    const commit = isRecent(marker) ? undefined : await readMarker(store, folder);
    if (!commit) continue;
    const target = { folder, writeId: commit.writeId };
    const heartbeat = await store.stat(heartbeatOf(target));
    if (heartbeat && isRecent(heartbeat)) continue;
    const outcome = await withHeartbeat(store, target, () => finishCommit(store, folder, commit));
    await store.remove([heartbeatOf(target)]);
    if (outcome === "finished" || outcome === "lost") await store.discardStaged(target);
  }
}

export function partitionsOf(folder: Location, additions: readonly StagedObject[]): string[] {
  return [...new Set(additions.map(({ location }) => partitionOf(pathBelow(folder, location))))].sort();
}

/** Makes staged files the folder's content, as the mode says. Commits to one folder take turns. */
export async function commitOutput(
  store: ObjectStore,
  { folder, writeId }: OutputTarget,
  additions: readonly StagedObject[],
  options: CommitOptions,
  signal: AbortSignal,
): Promise<void> {
  const written = partitionsOf(folder, additions);
  const replaced = replacedBy(options, written);
  const own = new Set(additions.map(({ location }) => pathBelow(folder, location)));
  for (;;) {
    await settleFolder(store, folder, signal);
    // If the reply to an earlier marker was lost, another driver may have published these files already.
    const existing = (await existingFiles(store, folder)).filter((path) => !own.has(path));
    checkMode(folder, options, existing, written);
    const removals = filesIn(existing, replaced);
    const commit: Commit = {
      writeId,
      additions,
      removals,
      replaced,
      hadSuccessMarker: existing.includes(SUCCESS_MARKER),
    };
    throwIfCancelled(signal);
    if (!(await createMarker(store, folder, commit))) continue;

    const finishing = withHeartbeat(store, { folder, writeId }, () => finishCommit(store, folder, commit));
    const outcome = await finishing.catch((cause: unknown) => {
      throw new UnfinishedCommit(folder, cause);
    });
    if (outcome === "finished") return;
    if (outcome === "taken" && (!additions[0] || (await store.stat(additions[0].location)))) return;
    if (outcome !== "outdated") {
      throw new FlashoverError(
        "SCRATCH_DATA_LOST",
        `The files written for ${folder} were removed, or replaced by another write, before they were committed. ` +
          `Run the job again.`,
      );
    }
  }
}
