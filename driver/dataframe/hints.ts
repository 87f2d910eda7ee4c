import type { Operation } from "../sql/plan.js";
import { checkInteger, invalidArgument } from "../sql/refusals.js";
import { type ColumnOrName, toColumn } from "./column.js";

const BROADCASTS = ["broadcast", "broadcastjoin", "mapjoin"] as const;
/** A join's strategy is chosen on the real sizes of its sides, so these change nothing. */
const OTHER_JOINS = ["merge", "shuffle_merge", "mergejoin", "shuffle_hash", "shuffle_replicate_nl"] as const;

type Hint = (typeof BROADCASTS | typeof OTHER_JOINS)[number] | "repartition" | "rebalance" | "coalesce";
export type HintName = Hint | Uppercase<Hint>;

/** The step that a hint asks for, if any. */
export function hinted(given: HintName, parameters: readonly unknown[]): Operation | undefined {
  const name = String(given).toLowerCase();
  if (name === "repartition" || name === "rebalance") return repartitioning("hint", parameters);
  if (name === "coalesce") {
    if (parameters.length !== 1) throw invalidArgument("hint", 'one number after "coalesce"', parameters);
    return coalescing("hint", parameters[0] as number);
  }
  const isAmong = (names: readonly string[]): boolean => names.includes(name);
  if (!isAmong(BROADCASTS) && !isAmong(OTHER_JOINS))
    throw invalidArgument(
      "hint",
      '"broadcast", "repartition", "rebalance", "coalesce" or a join hint of Spark\'s',
      given,
    );
  if (parameters.length > 0) throw invalidArgument("hint", `nothing after "${name}"`, parameters);
  return isAmong(BROADCASTS) ? { kind: "broadcast" } : undefined;
}

/** `parameters` are a number of partitions, some keys, or both. */
export function repartitioning(call: string, parameters: readonly unknown[]): Operation {
  const [first] = parameters;
  const partitions = typeof first === "number" ? checkInteger(call, first, 1) : undefined;
  const keys = parameters.slice(partitions === undefined ? 0 : 1).map((key) => toColumn(key as ColumnOrName));
  return { kind: "repartition", partitions, keys };
}

export function coalescing(call: string, partitions: number): Operation {
  return { kind: "repartition", partitions: checkInteger(call, partitions, 1), keys: [], onlyMerges: true };
}
