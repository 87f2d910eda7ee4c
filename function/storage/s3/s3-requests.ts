import { setTimeout as sleep } from "node:timers/promises";
import { FlashoverError, messageOf } from "../../protocol/errors.js";
import type { Location, StoreOptions, StoreUsage } from "../object-store.js";
import { throwIfCancelled } from "../store-errors.js";
import { connectToS3, type S3Connection } from "./s3-client.js";
import { lastingError, type Access } from "./s3-error.js";

export interface S3Timings {
  /** Tries in a row that may fail. */
  readonly maxTries: number;
  /** The pause after the first failure, which doubles up to 64 times this. */
  readonly backOffMs: number;
  /** How long S3 may keep silent. */
  readonly silenceMs: number;
  /** No read is duplicated sooner than this. */
  readonly minHedgeMs: number;
}

/** Twelve tries span about 15 s, in which a prefix that answers SlowDown has time to scale. */
export const S3_TIMINGS: S3Timings = { maxTries: 12, backOffMs: 50, silenceMs: 20_000, minHedgeMs: 250 };

/** An upload is silent while it is sent, so it gets the time that a poor, shared uplink would take. */
const MIN_UPLOAD_BYTES_PER_MS = 20;

/** Ten minutes in place of 20 s. */
const SLOW_REQUEST_FACTOR = 30;

export interface S3Request {
  readonly access: Access;
  readonly location: Location;
  /** Deleting is free. */
  readonly billedAs: "gets" | "puts" | "nothing";
  readonly sentBytes?: number;
  /** S3 can take minutes to join the parts of an upload. */
  readonly mayTakeMinutes?: boolean;
  /** Cleaning up goes on after the job has been cancelled. */
  readonly cleansUp?: boolean;
}

export type Send<T> = (s3: S3Connection, options: { abortSignal: AbortSignal }) => Promise<T>;

/** Sends one store's requests: counts them, gives each a deadline, and retries the faults that pass. */
export class S3Requests {
  readonly usage: StoreUsage;
  readonly timings: S3Timings;
  readonly signal: AbortSignal | undefined;
  readonly #options: StoreOptions;

  constructor(options: StoreOptions & { usage: StoreUsage }, timings: S3Timings) {
    this.#options = options;
    this.usage = options.usage;
    this.signal = options.signal;
    this.timings = timings;
  }

  async send<T>(request: S3Request, send: Send<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.sendOnce(request, send);
      } catch (error) {
        await this.backOff(request, error, tries);
      }
    }
  }

  /** Throws the SDK's own errors. */
  async sendOnce<T>(request: S3Request, send: Send<T>, controller = new AbortController()): Promise<T> {
    const signal = this.#signalFor(request);
    this.#options.onS3Use?.();
    const s3 = await connectToS3(this.#options.aws);
    throwIfCancelled(signal);
    if (request.billedAs !== "nothing") this.usage[request.billedAs]++;
    const sentBytes = request.sentBytes ?? 0;
    const reply = await this.watch(
      send(s3, { abortSignal: controller.signal }),
      () => controller.abort(),
      signal,
      this.timings.silenceMs * (request.mayTakeMinutes ? SLOW_REQUEST_FACTOR : 1) + sentBytes / MIN_UPLOAD_BYTES_PER_MS,
    );
    this.usage.writtenBytes += sentBytes;
    return reply;
  }

  /** Waits for S3, but calls `stop` and rejects if it keeps silent for `waitMs` or the signal aborts. */
  watch<T>(pending: Promise<T>, stop: () => void, signal: AbortSignal | undefined, waitMs: number): Promise<T> {
    return new Promise((resolve, reject) => {
      let lastChance: NodeJS.Immediate | undefined;
      const giveUp = (): void => {
        reject(new Error(`no answer in ${Math.round(waitMs / 1000)} s`));
        stop();
      };
      // After a long stretch of user code the timer is due, but the answer may be waiting in the socket.
      const timer = setTimeout(() => (lastChance = setImmediate(giveUp)), waitMs);
      const unsubscribe = onAbort(signal, giveUp);
      void pending.then(resolve, reject).finally(() => {
        clearTimeout(timer);
        clearImmediate(lastChance);
        unsubscribe();
      });
    });
  }

  /** Pauses after the given number of failures in a row, or throws if another try is pointless. */
  async backOff(request: S3Request, error: unknown, tries: number): Promise<void> {
    const { access, location } = request;
    const signal = this.#signalFor(request);
    throwIfCancelled(signal);
    const lasting = lastingError(error, access, location);
    if (lasting) throw lasting;
    if (tries >= this.timings.maxTries) {
      throw new FlashoverError(
        "STORAGE_UNAVAILABLE",
        `Cannot ${access} ${location}: S3 failed ${tries} times in a row, lastly with "${messageOf(error)}". ` +
          `Check the network, or lower \`concurrency\` if S3 is asking to slow down.`,
        { cause: error },
      );
    }
    const pauseMs = this.timings.backOffMs * 2 ** Math.min(6, tries - 1) * (0.5 + Math.random() / 2);
    await sleep(pauseMs, undefined, { signal }).catch(() => throwIfCancelled(signal));
  }

  #signalFor(request: S3Request): AbortSignal | undefined {
    return request.cleansUp ? undefined : this.signal;
  }
}

const abortListeners = new WeakMap<AbortSignal, Set<() => void>>();

/** Many requests share one listener, since Node warns of a leak when a signal has more than ten. */
function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (!signal) return () => undefined;
  const listeners = abortListeners.get(signal) ?? new Set();
  if (!abortListeners.has(signal)) {
    abortListeners.set(signal, listeners);
    signal.addEventListener("abort", () => listeners.forEach((each) => each()));
  }
  listeners.add(listener);
  return () => listeners.delete(listener);
}
