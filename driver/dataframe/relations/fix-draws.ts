import type { Catalog } from "../catalog.js";
import { draws } from "../expressions/volatile-calls.js";
import type { Relation } from "./relation.js";
import { mark } from "./sources.js";

/**
 * Stores rows that depend on `random()` or `uuid()`, or two filters on one random column would not divide them between
 * them. Columns that were left out are not stored, or no query that draws could avoid reading and computing them all.
 */
export function fixDraws(catalog: Catalog, relation: Relation): Relation {
  return draws(relation.sql) ? mark(catalog, relation, "cache") : relation;
}
