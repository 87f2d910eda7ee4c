import { seededRandom } from "../../../function/rdd/seeded-random.js";
import { PrefixModel } from "./prefix-model.js";
import type { VirtualClock } from "./virtual-clock.js";

/** Quotas and limits are AWS's published ones. The latencies and the speed of work are assumptions. */
export const MODEL = {
  quota: 1000,
  newContainersPerSecond: 100,
  coldStartMs: 500,
  invokeMs: 20,
  networkBytesPerMs: 625e6 / 8 / 1000,
  /** How fast a task parses, sorts or packs rows. */
  workBytesPerMs: 25e6 / 1000,
  /** One in this many containers is slow, by this factor, for one task. */
  straggler: { oneIn: 500, factor: 5 },
  parallelReads: 16,
};

export interface Work {
  readonly gets: number;
  readonly puts: number;
  readonly readBytes: number;
  readonly writtenBytes: number;
  readonly processedBytes: number;
}

/** Lambda and S3, reduced to how long they take and when they refuse. */
export class CloudModel {
  readonly totals = { invocations: 0, throttles: 0, coldStarts: 0 };
  /** All data is taken to share one prefix of one bucket, which is the worst case. */
  readonly prefix: PrefixModel;
  readonly #clock: VirtualClock;
  readonly #random = seededRandom(1);
  readonly #warm: string[] = [];
  #running = 0;

  constructor(clock: VirtualClock) {
    this.prefix = new PrefixModel(clock);
    this.#clock = clock;
  }

  /** Undefined if Lambda turns the invocation away. */
  async invoke(work: Work, signal: AbortSignal) {
    await this.#clock.sleep(MODEL.invokeMs);
    // A tenth of the quota can start at once, and the rest at the scaling rate.
    const mayStart = this.totals.coldStarts < MODEL.newContainersPerSecond * (1 + this.#clock.nowMs / 1000);
    if (this.#running === MODEL.quota || (this.#warm.length === 0 && !mayStart)) return void this.totals.throttles++;
    const coldStartMs = this.#warm.length === 0 ? MODEL.coldStartMs : undefined;
    const containerId = this.#warm.pop() ?? `c${this.totals.coldStarts++}`;
    this.#running++;
    this.totals.invocations++;

    const slowdown = this.#random() * MODEL.straggler.oneIn < 1 ? MODEL.straggler.factor : 1;
    await this.#clock.sleep(coldStartMs ?? 0, signal);
    const startedAtMs = this.#clock.nowMs;
    const reads = await this.#transfer("gets", work.gets, MODEL.parallelReads, work.readBytes, signal);
    let writes = { requests: 0, slowDowns: 0, gaveUp: false };
    if (!reads.gaveUp) {
      await this.#clock.sleep((slowdown * work.processedBytes) / MODEL.workBytesPerMs, signal);
      writes = await this.#transfer("puts", work.puts, 1, work.writtenBytes, signal);
    }
    this.#running--;
    this.#warm.push(containerId);
    return {
      report: { containerId, coldStartMs, durationMs: this.#clock.nowMs - startedAtMs },
      usage: { ...work, gets: reads.requests, puts: writes.requests, slowDowns: reads.slowDowns + writes.slowDowns },
      gaveUp: reads.gaveUp || writes.gaveUp,
    };
  }

  /** Takes the longer of the requests' time and the network's. */
  async #transfer(kind: "gets" | "puts", count: number, atOnce: number, bytes: number, signal: AbortSignal) {
    const [served] = await Promise.all([
      this.prefix.serve(kind, count, atOnce, signal),
      this.#clock.sleep(bytes / MODEL.networkBytesPerMs, signal),
    ]);
    return served;
  }
}
