import { BOOLEAN, type DataType, STRING } from "../../../function/protocol/data-type.js";
import type { Constant } from "../constant.js";
import { FUNCTIONS } from "../functions/registry.js";
import { sqlNameOf } from "../functions/sql-names.js";
import { sparkSpelling } from "../parse-type.js";
import type { PlanOf } from "../plan.js";
import { constant } from "../typed-expr.js";
import { planNode } from "../typed-plan.js";
import { type Relation, visibleColumns } from "./relation.js";
import type { Step } from "./step.js";
import { tableOfRows } from "./tables.js";

/** DESCRIBE and SHOW, with the columns that they have in Spark. */
export function show({ origin }: Step, input: Relation, { what, pattern = "*" }: PlanOf<"show">): Relation {
  const matching = (names: readonly string[]): string[] => names.filter((name) => matches(name, pattern)).sort();
  switch (what) {
    case "types": {
      const rows = visibleColumns(input).map(({ name, slot }) => [name, sparkSpelling(slot.type), null]);
      return table({ col_name: STRING, data_type: STRING, comment: STRING }, rows);
    }
    case "columns":
      return table(
        { col_name: STRING },
        visibleColumns(input).map(({ name }) => [name]),
      );
    case "functions": {
      const own = [...origin.functions.values()].map(({ definition }) => definition.name);
      return table(
        { function: STRING },
        matching([...Object.keys(FUNCTIONS).map(sqlNameOf), ...own]).map((name) => [name]),
      );
    }
    case "tables":
    case "views": {
      const rows = matching([...origin.views.values()].map(({ name }) => name)).map((name) => ["", name, true]);
      return table(
        { namespace: STRING, [what === "views" ? "viewName" : "tableName"]: STRING, isTemporary: BOOLEAN },
        rows,
      );
    }
  }
}

export async function explain(step: Step, input: Relation): Promise<Relation> {
  return table({ plan: STRING }, [[await step.explain(input)]]);
}

function table(columns: Readonly<Record<string, DataType>>, rows: readonly (readonly Constant[])[]): Relation {
  const types = Object.values(columns);
  const spelled = (rows.length > 0 ? rows : [[]]).map((row) => types.map((type, i) => constant(row[i] ?? null, type)));
  const relation = tableOfRows(Object.keys(columns), spelled);
  return { ...relation, plan: planNode({ kind: "limit", input: relation.plan, rows: rows.length, offset: 0 }) };
}

/** In a pattern, `*` is any text and `|` parts alternatives. */
function matches(name: string, pattern: string): boolean {
  const source = pattern
    .trim()
    .replace(/\*+|[^\w|]/gu, (mark) => (mark[0] === "*" ? ".*" : `\\u{${mark.codePointAt(0)!.toString(16)}}`));
  return new RegExp(`^(?:${source})$`, "iu").test(name);
}
