import { sql } from "../../../function/protocol/sql-text.js";
import type { Catalog } from "../catalog.js";
import { draws } from "../expressions/volatile-calls.js";
import { recoverDropped } from "./project.js";
import { type Relation, sqlNames } from "./relation.js";
import { mark } from "./sources.js";

/**
 * Stores rows that depend on `random()` or `uuid()`, or two filters on one random column would not divide them between
 * them. The columns of `inputs` that this step left out are stored too, for a later filter or sort to name. Those that
 * earlier steps left out are not, or no query that draws could avoid reading and computing every column.
 */
export async function fixDraws(catalog: Catalog, relation: Relation, inputs: readonly Relation[]): Promise<Relation> {
  if (!draws(relation.sql)) return relation;
  const dropped = await recoverDropped(catalog, relation);
  const leftOut = dropped?.tiers.flat().filter(({ from }) => inputs.some(({ columns }) => columns.includes(from!)));
  if (!dropped || !leftOut?.length) return mark(catalog, relation, "cache");

  const columns = [...relation.columns, ...leftOut];
  const wide = { ...relation, sql: sql`SELECT ${sqlNames(columns)} FROM (${dropped.sql})`, columns };
  const stored = mark(catalog, wide, "cache");
  return {
    ...stored,
    sql: sql`SELECT ${sqlNames(relation.columns)} FROM (${stored.sql})`,
    columns: relation.columns,
    withDropped: () => ({ sql: stored.sql, tiers: [leftOut] }),
  };
}
