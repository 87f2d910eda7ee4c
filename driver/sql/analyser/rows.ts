import { type Expr, directionOf, withoutDirection } from "../expr.js";
import { asCondition } from "../functions/operators.js";
import { labelOf } from "../label.js";
import { parseExpression } from "../parser/statements.js";
import type { PlanOf } from "../plan.js";
import { invalidQuery } from "../refusals.js";
import type { Slot } from "../typed-expr.js";
import { planNode, type TypedPlan } from "../typed-plan.js";
import { checkPerRow, computeSlots, filterRows } from "./compute.js";
import { sameName } from "./find-column.js";
import { type Relation, slotsOf, visibleColumns } from "./relation.js";
import { Scope } from "./scope.js";
import type { Step } from "./step.js";

// The steps that choose, order or move rows, and leave the columns as they are.

export function withNode(input: Relation, node: TypedPlan): Relation {
  return { ...input, plan: planNode(node) };
}

export async function filter(step: Step, input: Relation, { condition }: PlanOf<"filter">): Promise<Relation> {
  const scope = await Scope.open(step, input.columns, [condition], input);
  const what = `The condition ${labelOf(condition)}`;
  return { ...input, plan: filterRows(input.plan, checkPerRow(asCondition(scope.resolve(condition), what), what)) };
}

export async function sort(step: Step, input: Relation, { keys, isPerPartition }: PlanOf<"sort">): Promise<Relation> {
  if (step.dialect === "spark") for (const key of keys) refuseWrittenDirection(step, key);
  const { plan, slots } = await computeKeys(step, input, keys.map(withoutDirection), input.earlier);
  const order = keys.map((key, i) => ({ slot: slots[i]!, direction: directionOf(key) }));
  return withNode(input, { kind: "sort", input: plan, keys: order, isPerPartition });
}

/** In `expr("id DESC")` the last word is an alias, so Spark sorts upwards in silence. */
function refuseWrittenDirection({ origin }: Step, key: Expr): void {
  const written = key.kind === "text" ? parseExpression(key.text, origin) : undefined;
  if (written?.kind === "alias" && sameName("desc", written.names[0]))
    throw invalidQuery("An expression has no direction: its DESC would be an alias. Write expr(...).desc().");
}

export async function distinct(step: Step, input: Relation, { keys }: PlanOf<"distinct">): Promise<Relation> {
  if (keys.length > 0) {
    const { plan, slots } = await computeKeys(step, input, keys);
    return { plan: planNode({ kind: "distinct", input: plan, keys: slots }), columns: input.columns };
  }
  const columns = visibleColumns(input);
  return { plan: planNode({ kind: "distinct", input: input.plan, keys: slotsOf(columns) }), columns };
}

export async function repartition(
  step: Step,
  input: Relation,
  { keys, partitions, onlyMerges }: PlanOf<"repartition">,
): Promise<Relation> {
  const outputs = (await Scope.open(step, input.columns, keys)).outputs(keys);
  const { plan, slots } = computeSlots(
    input.plan,
    outputs.map(({ name, expr }) => checkPerRow(expr, `The key ${name}`, ["hasWindow"])),
  );
  return withNode(input, { kind: "repartition", input: plan, partitions, onlyMerges, keys: slots });
}

async function computeKeys(
  step: Step,
  input: Relation,
  keys: readonly Expr[],
  earlier?: Relation,
): Promise<{ plan: TypedPlan; slots: Slot[] }> {
  const scope = await Scope.open(step, input.columns, keys, { earlier });
  return computeSlots(
    input.plan,
    keys.map((key) => checkPerRow(scope.resolve(key), `The key ${labelOf(key)}`, ["hasWindow"])),
  );
}
