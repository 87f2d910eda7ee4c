import { randomBytes } from "node:crypto";
import { childOf, nameOf } from "../../../function/storage/location.js";
import type { Location, ObjectStore, StagingArea } from "../../../function/storage/object-store.js";
import { STAGING_PREFIX } from "../listing/hidden-names.js";
import { isRunning, thisDriver } from "./driver-process.js";

const BEAT_MS = 60_000;
/** A driver on another machine may only be busy or asleep, and sweeping costs it its whole job. So the wait is long. */
const SWEEP_AFTER_MS = 3_600_000;
const HEARTBEAT = new RegExp(`^${STAGING_PREFIX}([\\da-f]+)-([\\da-f]+-\\d+)$`);

/**
 * What one write has staged. An empty object, the heartbeat, exists for as long as any of it may. Its name tells the
 * write and its driver, so that a later write can sweep up after a driver that died.
 */
export class Staging {
  readonly area: StagingArea;
  readonly #store: ObjectStore;
  readonly #heartbeat: Location;
  #timer: NodeJS.Timeout | undefined;
  #beat: Promise<void> | undefined;

  constructor(store: ObjectStore, folder: Location) {
    this.#store = store;
    this.area = { folder, writeId: randomBytes(8).toString("hex") };
    this.#heartbeat = childOf(folder, `${STAGING_PREFIX}${this.area.writeId}-${thisDriver()}`);
  }

  async open(): Promise<void> {
    const beat = (): Promise<void> => this.#store.touch(this.#heartbeat);
    await beat();
    this.#timer = setInterval(() => void (this.#beat = beat().catch(() => undefined)), BEAT_MS).unref();
  }

  /** Discards what has not been published. No reader sees that, so a failure only leaves it for a later sweep. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#beat;
    await discard(this.#store, this.area, [this.#heartbeat]).catch(() => undefined);
  }
}

async function discard(store: ObjectStore, area: StagingArea, heartbeats: readonly Location[]): Promise<void> {
  await store.discardStaged(area);
  await store.remove(heartbeats);
}

/** Discards what another driver staged, after which that driver can publish nothing more. */
export async function discardWrite(store: ObjectStore, area: StagingArea): Promise<void> {
  const name = `${STAGING_PREFIX}${area.writeId}`;
  const { objects } = await store.entries(area.folder, `${name}-`);
  // A commit of format 1 has its heartbeat in a folder.
  await discard(store, area, [...objects.map(({ location }) => location), childOf(area.folder, `${name}/heartbeat`)]);
}

/** Discards what dead drivers staged for a folder. The caller holds its lock, so none of that is part of a commit. */
export async function sweepStaging(store: ObjectStore, folder: Location): Promise<void> {
  const isLongAgo = (atMs: number): boolean => Date.now() - atMs > SWEEP_AFTER_MS;
  const { objects, folders } = await store.entries(folder, STAGING_PREFIX);
  const withHeartbeat = new Set<string>();
  for (const { location, modifiedAtMs } of objects) {
    const [, writeId, driver] = HEARTBEAT.exec(nameOf(location)) ?? [];
    if (writeId === undefined) continue;
    withHeartbeat.add(writeId);
    if (!(isRunning(driver) ?? !isLongAgo(modifiedAtMs))) await discard(store, { folder, writeId }, [location]);
  }
  // An attempt that outlived its write leaves a folder without a heartbeat.
  for (const staged of folders) {
    const writeId = nameOf(staged).slice(STAGING_PREFIX.length);
    if (withHeartbeat.has(writeId) || !/^[\da-f]{16}$/.test(writeId)) continue;
    const { objects: files } = await store.entries(staged);
    if (files.length === 0) await store.removeIfEmpty(staged);
    else if (files.every(({ modifiedAtMs }) => isLongAgo(modifiedAtMs))) await discardWrite(store, { folder, writeId });
  }
}
