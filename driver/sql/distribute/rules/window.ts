import { udfsIn } from "../../optimised/expression.js";
import type { Execution } from "../execution.js";
import { labelsOf } from "../../optimised/column.js";
import type { OptimisedOf } from "../../optimised/optimised-plan.js";
import { cluster } from "../stages/exchange.js";
import { extend, type Fragment } from "../stages/fragment.js";
import { selectOver } from "./clauses.js";
import { describeComputed } from "./row-by-row.js";

/** Each window partition is computed whole, in one task. */
export async function distributeWindow(execution: Execution, plan: OptimisedOf<"window">): Promise<Fragment> {
  const { keys, columns, computed } = plan;
  const input = await execution.distribute(plan.input);
  const calls = describeComputed(computed);
  if (keys.length === 0 && input.parts.length > 1) {
    execution.decide("gather", `The window of ${calls} has no PARTITION BY, so all its rows go to one task.`);
  }
  const clustered = await cluster(execution, input, keys);
  return extend(clustered, {
    name: "Window",
    udfs: udfsIn(computed.map(({ expression }) => expression)),
    detail: `${calls} ${keys.length > 0 ? `by ${labelsOf(keys)}` : "(no PARTITION BY, so it runs in one task)"}`,
    select: selectOver(clustered, columns, computed),
    columns,
    divisible: [],
  });
}
