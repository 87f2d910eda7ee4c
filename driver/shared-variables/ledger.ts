import { inspect } from "node:util";
import type { AccumulatorDelta } from "../../function/protocol/messages.js";
import type { Shipper } from "../closures/shipper.js";
import type { Emit, RunEvent } from "../reports/events.js";
import type { Account } from "./account.js";

const MAX_DISPLAYED_CHARS = 500;

type Part = Extract<RunEvent, { type: "accumulatorChanged" }>["parts"][number];

interface FinishedStage {
  readonly stageId: number;
  readonly tasks: readonly { readonly taskId: number; readonly deltas: readonly AccumulatorDelta[] }[];
}

/** One operator's pass over one partition, gathered from the tasks that each did a piece of it. */
interface Pass {
  readonly partition: number;
  rows: number;
  drained: boolean;
  readonly added: { readonly accountId: string; readonly taskId: number; readonly total: unknown }[];
}

/**
 * Counts each partition of each dataset once. Only the winning attempts of stages that succeeded reach it, and it keys
 * their deltas by logical task: the dataset whose function added them, and the partition.
 */
export class Ledger {
  readonly #shipper: Pick<Shipper, "decode">;
  readonly #emit: Emit;
  readonly #accounts = new Map<string, Account>();

  constructor(shipper: Pick<Shipper, "decode">, emit: Emit) {
    this.#shipper = shipper;
    this.#emit = emit;
  }

  open(accountId: string, account: Account): void {
    this.#accounts.set(accountId, account);
    this.announce(accountId, [], false);
  }

  record(stage: FinishedStage): void {
    if (this.#accounts.size === 0) return;
    const parts = new Map<string, Part[]>();
    for (const [source, passes] of this.#passesBySource(stage)) {
      const mentioned = new Set(passes.flatMap(({ added }) => added.map(({ accountId }) => accountId)));
      for (const [accountId, account] of this.#accounts) {
        if (!mentioned.has(accountId) && !account.hasTally(source)) continue;
        const tally = account.openTally(source);
        if (!parts.has(accountId)) parts.set(accountId, []);
        for (const { added, ...pass } of passes) {
          const own = added.filter((entry) => entry.accountId === accountId);
          if (!tally.record({ ...pass, totals: own.map(({ total }) => total) }) || !account.name) continue;
          for (const { taskId, total } of own)
            parts.get(accountId)!.push({ stageId: stage.stageId, taskId, value: display(total) });
        }
        tally.compact();
      }
    }
    for (const [accountId, added] of parts) if (added.length > 0) this.announce(accountId, added, false);
  }

  /** Named accumulators appear in the event log. */
  announce(accumulatorId: string, parts: readonly Part[], reset: boolean): void {
    const account = this.#accounts.get(accumulatorId)!;
    if (!account.name) return;
    this.#emit({
      type: "accumulatorChanged",
      accumulatorId,
      name: account.name,
      value: display(account.value),
      parts,
      reset,
    });
  }

  #passesBySource({ tasks }: FinishedStage): [source: number, passes: Pass[]][] {
    const sources = new Map<number, Map<string, Pass>>();
    for (const { taskId, deltas } of tasks) {
      for (const { source, partition, pass: passId, rows, drained, totals } of deltas) {
        if (!sources.has(source)) sources.set(source, new Map());
        const passes = sources.get(source)!;
        const key = `${partition}/${passId}`;
        if (!passes.has(key)) passes.set(key, { partition, rows: 0, drained: true, added: [] });
        const pass = passes.get(key)!;
        pass.rows += rows;
        pass.drained &&= drained;
        const flat = totals.length === 0 ? [] : this.#shipper.decode(totals);
        for (let i = 0; i < flat.length; i += 2)
          pass.added.push({ accountId: flat[i] as string, taskId, total: flat[i + 1] });
      }
    }
    return [...sources].map(([source, passes]) => [source, [...passes.values()]]);
  }
}

function display(value: unknown): string {
  const text = inspect(value, { maxArrayLength: 20, maxStringLength: 200, breakLength: Infinity, compact: true });
  return text.slice(0, MAX_DISPLAYED_CHARS);
}
