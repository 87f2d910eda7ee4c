import type { Expr, ExprOf, UdfDefinition } from "./expr.js";
import type { Source, Udf } from "./source.js";

/**
 * A query as the user wrote it, with a node for each call. A DataFrame holds one and does nothing but add to it. Nodes
 * are frozen, and one that several calls use is shared, so a loop that reuses its own result grows by a node a call.
 *
 * From here a query goes to the analyser (names, types and casts), the printer, DuckDB's optimiser, and the rules that
 * cut it into stages.
 */
export type Plan = Operation & { readonly inputs: readonly Plan[]; readonly origin: Origin };

export type Operation =
  | { readonly kind: "read"; readonly source: Source }
  /** One SELECT in DuckDB's dialect. `parameters` go by name, or by position from "1". */
  | { readonly kind: "text"; readonly text: string; readonly parameters: ReadonlyMap<string, ExprOf<"literal">> }
  | { readonly kind: "select"; readonly columns: readonly Expr[] }
  | { readonly kind: "withColumns"; readonly columns: readonly Expr[] }
  | { readonly kind: "drop"; readonly columns: readonly Expr[] }
  | { readonly kind: "rename"; readonly from: string; readonly to: string }
  | { readonly kind: "renameAll"; readonly names: readonly string[] }
  | { readonly kind: "alias"; readonly name: string }
  /** Every column as the text that `show()` prints. */
  | { readonly kind: "display" }
  | { readonly kind: "filter"; readonly condition: Expr }
  | { readonly kind: "sort"; readonly keys: readonly Expr[] }
  | { readonly kind: "limit"; readonly rows: number | undefined; readonly offset: number }
  | { readonly kind: "sample"; readonly fraction: number; readonly seed: number }
  /** With no keys, whole rows are compared. */
  | { readonly kind: "distinct"; readonly keys: readonly Expr[] }
  | {
      readonly kind: "aggregate";
      readonly grouping: Grouping;
      /** A function's name stands for that function of every numeric column but the keys. */
      readonly aggregates: readonly Expr[] | string;
    }
  | { readonly kind: "join"; readonly type: JoinType; readonly condition: Expr }
  | { readonly kind: "joinByName"; readonly type: JoinType; readonly names: readonly string[] }
  | { readonly kind: "setOperation"; readonly operator: SetOperator }
  | { readonly kind: "unionByName"; readonly allowsMissingColumns: boolean }
  | { readonly kind: "broadcast" }
  | { readonly kind: "repartition"; readonly partitions: number | undefined; readonly keys: readonly Expr[] }
  /** Keeps the rows that have at least this many values among `subset`. */
  | { readonly kind: "dropMissing"; readonly least: number | "all"; readonly subset: readonly string[] | undefined }
  /** Fills the columns of the value's own kind. */
  | { readonly kind: "fill"; readonly value: ExprOf<"literal">; readonly subset: readonly string[] | undefined }
  | { readonly kind: "fillByName"; readonly values: ReadonlyMap<string, ExprOf<"literal">> }
  | { readonly kind: "describe"; readonly subset: readonly string[] | undefined };

export type PlanOf<Kind extends Operation["kind"]> = Plan & { readonly kind: Kind };

export type JoinType = "inner" | "left" | "right" | "full" | "semi" | "anti";
export type SetOperator = "UNION ALL" | "INTERSECT" | "INTERSECT ALL" | "EXCEPT" | "EXCEPT ALL";

export interface Grouping {
  readonly kind: "groupBy" | "rollup" | "cube";
  readonly keys: readonly Expr[];
  /** Without `values`, a job finds those of the column. */
  readonly pivot?: { readonly column: Expr; readonly values: readonly ExprOf<"literal">[] | undefined };
}

/** The user's call, and what its names meant at that moment. */
export interface Origin {
  /** Such as "select() at jobs/report.ts:12". */
  readonly call: string;
  /** By name, in lower case. */
  readonly views: ReadonlyMap<string, View>;
  /** With the variables that they name bound as they were at the call. */
  readonly udfs: ReadonlyMap<UdfDefinition, Udf>;
}

export interface View {
  readonly name: string;
  readonly plan: Plan;
}

/** The expressions that a node holds. */
export function exprsOf(operation: Operation): readonly Expr[] {
  switch (operation.kind) {
    case "select":
    case "withColumns":
    case "drop":
      return operation.columns;
    case "filter":
    case "join":
      return [operation.condition];
    case "sort":
    case "distinct":
    case "repartition":
      return operation.keys;
    case "aggregate": {
      const { grouping, aggregates } = operation;
      const pivoted = grouping.pivot ? [grouping.pivot.column] : [];
      return [...grouping.keys, ...pivoted, ...(typeof aggregates === "string" ? [] : aggregates)];
    }
    default:
      return [];
  }
}
