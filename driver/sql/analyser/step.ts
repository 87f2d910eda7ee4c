import type { TextContext } from "../duckdb/read-text.js";
import type { Origin, Plan } from "../plan.js";
import type { Relation } from "./relation.js";

/** The analysis of one node of a Plan: what it may ask for, and what it has `found` so far. */
export interface Step extends TextContext {
  readonly origin: Origin;
  /** Another DataFrame, as it is without its cache. Its columns are then the same before and after `cache()`. */
  readonly relationOf: (plan: Plan) => Promise<Relation>;
  /** Runs a job, as a pivot does to find its columns. */
  readonly collect: (relation: Relation) => Promise<unknown[][]>;
}
