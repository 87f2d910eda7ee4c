import { frozen } from "./expr.js";
import { invalidAt } from "./place.js";
import type { Statement } from "./parser/statements.js";
import type { Plan, View } from "./plan.js";
import type { QueryEngine } from "./query-engine.js";

/** What running a statement needs of DataFrames. */
export interface Actions<Row> {
  readonly collect: (plan: Plan) => Promise<Row[]>;
  readonly count: (plan: Plan) => Promise<number>;
}

/** Runs one statement of a script. Only a query gives rows. */
export async function execute<Row>(
  queries: QueryEngine,
  statement: Statement,
  { call, hasParameters }: { readonly call: string; readonly hasParameters: boolean },
  actions: Actions<Row>,
): Promise<Row[]> {
  const origin = frozen({ ...queries.origin("execute"), call });
  const planOf = (query: Plan): Plan => frozen({ kind: "parsed", query, hasParameters, inputs: [], origin });
  if (statement.kind === "query") return actions.collect(planOf(statement.plan));

  const { name, at } = statement;
  const view: View | undefined = queries.view(name);
  if (statement.kind === "createView") {
    if (view && !statement.replaces)
      throw invalidAt(at, `There is a view ${JSON.stringify(name)} already. Use CREATE OR REPLACE TEMP VIEW.`);
    if (queries.reaches(statement.reads, name))
      throw invalidAt(at, `The view ${JSON.stringify(name)} cannot read itself.`);
    const plan = planOf(statement.plan);
    await queries.analyser.queryWithDistinctNames(plan);
    queries.defineView(name, plan, statement.reads);
  } else if (!view) {
    if (statement.kind === "cache" || !statement.mayBeMissing)
      throw invalidAt(at, `There is no view ${JSON.stringify(name)}.`);
  } else if (statement.kind === "cache") {
    queries.analyser.cache(view.plan);
    if (!statement.isLazy) await actions.count(view.plan);
  } else if (statement.kind === "uncache") queries.unpersist(view.plan);
  else queries.dropView(name);
  return [];
}
