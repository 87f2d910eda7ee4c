import { BOOLEAN, isNumeric, STRING } from "../../../function/protocol/data-type.js";
import { castStandIn } from "../coercion.js";
import { literal } from "../constant.js";
import { ASCENDING, type ExprOf } from "../expr.js";
import { call, functionNamed, typedCall } from "../functions/registry.js";
import { exprsOf, type PlanOf } from "../plan.js";
import { invalidQuery } from "../refusals.js";
import { castTo, constant, readSlot } from "../typed-expr.js";
import { planNode } from "../typed-plan.js";
import { aggregate, project } from "./compute.js";
import { sameName } from "./find-column.js";
import { type Relation, visibleColumns } from "./relation.js";
import { type Output, passThrough, Scope } from "./scope.js";
import type { Step } from "./step.js";

/** Spark's limit, past which a pivot is most likely on the wrong column. */
const MAX_PIVOT_VALUES = 10_000;

/** A value of the pivot column, and the name of the column that it becomes. */
interface Heading {
  readonly name: string;
  readonly value: ExprOf<"literal">;
}

export async function group(step: Step, input: Relation, plan: PlanOf<"aggregate">): Promise<Relation> {
  const { grouping, aggregates } = plan;
  const scope = await Scope.open(step, input.columns, exprsOf(plan));
  const keys = scope.outputs(grouping.keys);
  const pivoted = grouping.pivot ? scope.outputs([grouping.pivot.column]) : [];
  const values =
    typeof aggregates === "string" ? ofEachNumber(aggregates, input, [...keys, ...pivoted]) : scope.outputs(aggregates);
  const grouped = aggregate(input, grouping.kind, [...keys, ...pivoted], values);
  if (!grouping.pivot) return grouped;
  const headings = grouping.pivot.values?.map((value) => ({
    name: value.value === null ? "null" : value.label,
    value,
  }));
  return pivot(grouped, keys.length, headings ?? (await findHeadings(step, input, pivoted[0]!)));
}

function ofEachNumber(name: string, input: Relation, keys: readonly Output[]): Output[] {
  const fn = functionNamed(name);
  return visibleColumns(input)
    .filter((column) => isNumeric(column.slot.type) && !keys.some((key) => sameName(column.name, key.name)))
    .map((column) => ({ name: `${fn.name}(${column.name})`, expr: typedCall(fn, [readSlot(column.slot)]) }));
}

/** `tall` has a row for each group and each value of the pivot column. This lays a group's rows out side by side. */
function pivot(tall: Relation, keyCount: number, headings: readonly Heading[]): Relation {
  const [pivoted, ...measures] = tall.columns.slice(keyCount);
  const cells = headings.flatMap(({ name, value }) => {
    // As in Spark, a value is cast to the type of the pivot column.
    const matches = call(
      "<=>",
      readSlot(pivoted!.slot),
      castStandIn(constant(value.value, value.type), pivoted!.slot.type),
    );
    return measures.map((measure) => ({
      name: measures.length === 1 ? name : `${name}_${measure.name}`,
      expr: call("first", call("case", matches, readSlot(measure.slot)), constant(true, BOOLEAN)),
    }));
  });
  return aggregate(tall, "groupBy", tall.columns.slice(0, keyCount).map(passThrough), cells);
}

async function findHeadings(step: Step, input: Relation, key: Output): Promise<Heading[]> {
  const { plan, columns } = aggregate(input, "groupBy", [key], []);
  const { slot } = columns[0]!;
  const sorted = planNode({ kind: "sort", input: plan, keys: [{ slot, direction: ASCENDING }] });
  const first = planNode({ kind: "limit", input: sorted, rows: MAX_PIVOT_VALUES + 1, offset: 0 });
  const outputs = [{ name: "name", expr: castTo(readSlot(slot), STRING) }, passThrough(columns[0]!)];
  const rows = await step.collect(project({ plan: first, columns }, outputs));
  if (rows.length > MAX_PIVOT_VALUES) {
    throw invalidQuery(`${key.name} has over ${MAX_PIVOT_VALUES} values. Pass pivot() the ones that you want.`);
  }
  return rows.map(([name, value]) => ({ name: name === null ? "null" : literal(name).label, value: literal(value) }));
}
