import { BOOLEAN } from "../../../function/protocol/data-type.js";
import { unifyForComparison } from "../coercion.js";
import type { ExprOf } from "../expr.js";
import { invalidQuery } from "../refusals.js";
import { newSlot, readSlot, typed, type TypedExpr } from "../typed-expr.js";
import type { Computed } from "../typed-plan.js";
import { computeSlots } from "./compute.js";
import { type Relation, visibleColumns } from "./relation.js";

export interface Subquery {
  readonly relation: Relation;
  readonly parameters: readonly Computed[];
}

/** `sought` is what stands before IN. */
export function typedSubquery(
  { form, source }: ExprOf<"subquery">,
  { relation, parameters }: Subquery,
  sought: readonly TypedExpr[],
): TypedExpr {
  const columns = form === "exists" ? [] : visibleColumns(relation).map(({ slot }) => readSlot(slot));
  const wanted = { scalar: 1, exists: 0, in: sought.length }[form];
  if (columns.length !== wanted)
    throw invalidQuery(
      `This subquery must give ${wanted} ${wanted === 1 ? "column" : "columns"}, not ${columns.length}.`,
    );
  const pairs = sought.map((value, i) => unifyForComparison([value, columns[i]!], "IN"));
  const table = computeSlots(relation.plan, form === "in" ? pairs.map(([, column]) => column!) : columns);
  const read = {
    ...table,
    name: newSlot("subquery", BOOLEAN).key,
    times: 1,
    parameters: parameters.map(({ slot }) => slot),
  };
  return typed({
    kind: "subquery",
    form,
    source,
    views: [read],
    type: form === "scalar" ? columns[0]!.type : BOOLEAN,
    args: [...parameters.map(({ expr }) => expr), ...pairs.map(([value]) => value!)],
  });
}
