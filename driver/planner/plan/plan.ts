import type { Field, Sql } from "../../../function/protocol/sql-text.js";
import type { FileTable, ScanFilter } from "../file-table.js";
import type { Collations } from "../optimiser/column-collations.js";
import type { Source } from "../query.js";
import type { Column } from "./column.js";
import type { Computed, Expression } from "./expression.js";

/** What a query computes, with nothing yet said about where. `columns` are what a node hands on, each once. */
export type Plan = { readonly columns: readonly Column[] } & (
  | {
      readonly kind: "scan";
      readonly source: ScannedSource;
      /** One for each of the source's fields. */
      readonly outputs: readonly Column[];
      /** Only a way to read less: a filter above applies them. */
      readonly filters: readonly ScanFilter[];
    }
  | { readonly kind: "filter"; readonly input: Plan; readonly conditions: readonly Expression[] }
  | { readonly kind: "project"; readonly input: Plan; readonly computed: readonly Computed[] }
  /** A projection with `unnest`, which changes the number of rows. */
  | { readonly kind: "explode"; readonly input: Plan; readonly computed: readonly Computed[] }
  | {
      readonly kind: "window";
      readonly input: Plan;
      /** Every one of `computed` is partitioned by at least these. */
      readonly keys: readonly Column[];
      readonly computed: readonly Computed[];
    }
  | {
      readonly kind: "aggregate";
      readonly input: Plan;
      readonly keys: readonly Column[];
      /** For a rollup, a cube or other grouping sets. */
      readonly sets: readonly (readonly Column[])[] | undefined;
      readonly calls: readonly AggregateCall[];
      /** Calls of `GROUPING`. */
      readonly groupings: readonly Computed[];
    }
  /** The first row, by `order`, of each key. */
  | { readonly kind: "distinct"; readonly input: Plan; readonly keys: readonly Column[]; readonly order: Order }
  | {
      readonly kind: "join";
      readonly type: JoinType;
      readonly left: Plan;
      readonly right: Plan;
      readonly keys: readonly JoinKey[];
      readonly otherConditions: readonly Expression[];
      /** The result of a `mark` join. */
      readonly mark: Column | undefined;
    }
  | { readonly kind: "union"; readonly inputs: readonly Table[] }
  | {
      readonly kind: "setOperation";
      /** INTERSECT or EXCEPT, perhaps with ALL. */
      readonly operator: Sql;
      readonly inputs: readonly Table[];
      readonly outputs: readonly Column[];
    }
  | { readonly kind: "sort"; readonly input: Plan; readonly order: Order }
  | {
      readonly kind: "limit";
      readonly input: Plan;
      readonly order: Order;
      readonly rows: number | undefined;
      readonly offset: number;
    }
  | { readonly kind: "sample"; readonly input: Plan; readonly share: number; readonly seed: number | undefined }
  | { readonly kind: "broadcastHint"; readonly input: Plan }
  | {
      readonly kind: "repartition";
      readonly input: Plan;
      readonly partitions: number | undefined;
      readonly keys: readonly Column[];
    }
  /** One reading of a CTE. All readings of it hold the same `table` object. */
  | { readonly kind: "cte"; readonly table: Table; readonly outputs: readonly Column[] }
  | {
      /** SQL that no rule covers. It reads each input under its name. */
      readonly kind: "opaque";
      readonly label: string;
      readonly select: { readonly sql: Sql };
      readonly inputs: readonly OpaqueInput[];
      readonly outputs: readonly Column[];
      readonly estimatedRows: number;
    }
);

export type PlanOf<K extends Plan["kind"]> = Extract<Plan, { kind: K }>;

/** A plan's columns by position, as SQL sees them. One column may be in several places. */
export interface Table {
  readonly plan: Plan;
  readonly outputs: readonly Column[];
}

export interface OpaqueInput extends Table {
  readonly name: Sql;
  readonly columnNames: readonly string[];
  /** Stored columns have none. An optimised query spells them out itself, but one that runs as written needs them back. */
  readonly collations: Collations;
}

export type ScannedSource = { readonly fields: readonly Field[]; readonly widthsBytes: readonly number[] } & (
  { readonly kind: "files"; readonly files: FileTable } | { readonly kind: "stored"; readonly source: StoredSource }
);

/** A source whose rows reach tasks through the store. */
export type StoredSource = Extract<Source, { kind: "rows" | "partitions" | "cache" }>;

export interface AggregateCall extends Computed {
  readonly name: string;
  readonly arguments: readonly Expression[];
  readonly filter: Expression | undefined;
  readonly isDistinct: boolean;
  readonly isOrdered: boolean;
}

export type Order = readonly {
  readonly column: Column;
  /** Such as `DESC NULLS LAST`. */
  readonly direction: Sql;
  /** Text whose collation has been applied already. */
  readonly isBinary: boolean;
}[];

/**
 * `mark` adds to each left row whether it is IN the right side. `single` is a left join that fails on a second match,
 * for a scalar subquery.
 */
export type JoinType =
  "inner" | "left" | "right" | "full" | "semi" | "anti" | "mark" | "single" | "asof inner" | "asof left";

/** Both columns have one type, because the optimiser's casts are part of them. Hashes of different types differ. */
export interface JoinKey {
  readonly left: Column;
  readonly right: Column;
  readonly matchesNulls: boolean;
}

function childrenOf(plan: Plan): readonly Plan[] {
  switch (plan.kind) {
    case "scan":
      return [];
    case "join":
      return [plan.left, plan.right];
    case "cte":
      return [plan.table.plan];
    case "union":
    case "setOperation":
    case "opaque":
      return plan.inputs.map((input) => input.plan);
    default:
      return [plan.input];
  }
}

/** Every node, once. */
export function nodesOf(plan: Plan): Plan[] {
  const nodes = new Set([plan]);
  for (const node of nodes) for (const child of childrenOf(node)) nodes.add(child);
  return [...nodes];
}
