import type { Execution } from "../execution.js";
import type { Column } from "../../optimised/column.js";
import type { OptimisedOf } from "../../optimised/optimised-plan.js";
import { exchange, hashExchange, partitionCount } from "../stages/exchange.js";
import type { Fragment } from "../stages/fragment.js";
import { gather } from "../stages/store.js";
import { selectOver } from "./clauses.js";

/** A count that the user gave is kept, however small the partitions turn out. */
export async function distributeRepartition(execution: Execution, plan: OptimisedOf<"repartition">): Promise<Fragment> {
  const { keys, columns } = plan;
  const input = await execution.distribute(plan.input);
  // People ask for one partition to get one file, and expect its rows in order.
  if (plan.partitions === 1) return narrowed(await gather(execution, input), columns);
  const partitions = plan.partitions ?? partitionCount(execution, [input]);
  const shuffled =
    keys.length > 0
      ? await hashExchange(execution, input, keys, partitions)
      : await exchange(execution, input, { kind: "roundRobin" }, partitions, `RoundRobinPartitioning(${partitions})`);
  const isPinned = plan.partitions !== undefined;
  return { ...narrowed(shuffled, columns), parts: shuffled.parts.map((part) => ({ ...part, isPinned })) };
}

function narrowed(fragment: Fragment, columns: readonly Column[]): Fragment {
  return { ...fragment, select: selectOver(fragment, columns), columns };
}
