import type { ScheduledTask, Submission } from "./protocol.js";
import { StoreWindow } from "./store-window.js";

/** Stragglers are looked for once this share of a stage is done, and take this many times its median. */
const DONE_SHARE_TO_SPECULATE = 0.5;
const STRAGGLER_FACTOR = 3;

export interface TaskState extends ScheduledTask {
  /** Attempts started, those of the task that it was cut from included. */
  attempts: number;
  failures: number;
  /** Those of its failures in which Lambda gave no answer. */
  unanswered: number;
  /** It ran out of something once, and could not be cut. */
  wasExhausted: boolean;
  wasCopied: boolean;
  readonly running: Set<number>;
}

/** A stage's tasks that have no winner yet. Each is ready, delayed or running. */
export class StageState {
  readonly submission: Submission;
  readonly storeWindow = new StoreWindow();
  maySpeculate: boolean;
  running = 0;
  /** The next to launch is last. */
  readonly #ready: TaskState[];
  #delayed: { readonly task: TaskState; readonly untilMs: number }[] = [];
  readonly #wonInMs: number[] = [];
  #unfinished: number;
  #nextTaskId: number;

  constructor(submission: Submission) {
    this.submission = submission;
    this.maySpeculate = submission.maySpeculate;
    this.#ready = submission.inputs.map((input, id) => newTask(id, [id], input)).reverse();
    this.#unfinished = this.#nextTaskId = submission.inputs.length;
  }

  get isFinished(): boolean {
    return this.#unfinished === 0;
  }

  get hasRoom(): boolean {
    return this.running < Math.min(this.submission.maxTasks, this.storeWindow.size);
  }

  get canLaunch(): boolean {
    return this.#ready.length > 0 && this.hasRoom;
  }

  takeReady(): TaskState {
    return this.#ready.pop()!;
  }

  /** A task that comes back goes first, so that a failure which will recur ends the stage early. */
  requeue(task: TaskState, untilMs?: number): void {
    if (untilMs === undefined) this.#ready.push(task);
    else this.#delayed.push({ task, untilMs });
  }

  releaseDelayed(nowMs: number): void {
    for (const { task, untilMs } of this.#delayed) if (untilMs <= nowMs) this.#ready.push(task);
    this.#delayed = this.#delayed.filter(({ untilMs }) => untilMs > nowMs);
  }

  won(durationMs: number): void {
    this.#unfinished--;
    this.#wonInMs.push(durationMs);
  }

  /** Replaces a task with its pieces, which inherit its failures so that splitting ends. Returns their IDs. */
  split(task: TaskState): number[] {
    const inputs = this.submission.split(task.input);
    if (inputs.length < 2) return [];
    const { attempts, failures, unanswered } = task;
    const pieces = inputs.map((input, index) => ({
      ...newTask(this.#nextTaskId++, [...task.path, index], input),
      attempts,
      failures,
      unanswered,
    }));
    this.#ready.push(...pieces.toReversed());
    this.#unfinished += pieces.length - 1;
    return pieces.map((piece) => piece.id);
  }

  /** How long an attempt must have run to deserve a copy. */
  stragglerMs(): number {
    const done = this.#wonInMs.length;
    if (!this.maySpeculate || this.#ready.length > 0 || done < (done + this.#unfinished) * DONE_SHARE_TO_SPECULATE)
      return Infinity;
    return STRAGGLER_FACTOR * this.#wonInMs.sort((a, b) => a - b)[Math.floor(done / 2)]!;
  }
}

function newTask(id: number, path: readonly number[], input: unknown): TaskState {
  return {
    id,
    path,
    input,
    attempts: 0,
    failures: 0,
    unanswered: 0,
    wasExhausted: false,
    wasCopied: false,
    running: new Set(),
  };
}
