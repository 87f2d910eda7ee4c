/** What is left of the window after a round in which S3 refused requests. */
const KEPT_SHARE = 0.75;
/** How much wider it gets in a round without refusals. */
const GROWTH = 0.25;
/** A few tasks cannot overload a prefix, so their refusals have another cause. */
const MIN_SIZE = 16;
/** Refusals are free, and it is sustained load that makes S3 scale a prefix. A lower share leaves S3 idle. */
const BEARABLE_REFUSED_SHARE = 0.5;

/**
 * How many of a stage's attempts S3 can serve at once. Tasks wait out SlowDown themselves, but are billed while they
 * wait, so more of them only cost more. The window narrows once for each round of attempts that were refused: the
 * first of 1,000 to report it leaves 750, and the other 999, which were launched before that, change nothing.
 */
export class StoreWindow {
  #size = Infinity;
  #narrowedAtMs = -Infinity;

  get size(): number {
    return this.#size;
  }

  /** `running` includes the attempt that has ended, and `refusedShare` is the share of its requests that S3 refused. */
  attemptEnded(refusedShare: number, running: number, startedAtMs: number, nowMs: number): void {
    if (refusedShare <= BEARABLE_REFUSED_SHARE) {
      this.#size += GROWTH;
    } else if (startedAtMs >= this.#narrowedAtMs) {
      this.#size = Math.max(MIN_SIZE, Math.min(this.#size, running) * KEPT_SHARE);
      this.#narrowedAtMs = nowMs;
    }
  }
}
