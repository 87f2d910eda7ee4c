import { sql, type Sql } from "../../../function/protocol/sql-text.js";
import type { Catalog } from "../catalog.js";
import { bindCondition, bindOperands, bindOrder } from "../expressions/bind.js";
import { passThrough } from "../expressions/bind-outputs.js";
import type { Expression } from "../expressions/expression.js";
import { UnknownColumn } from "../expressions/find-column.js";
import { Scope } from "../expressions/scope.js";
import { project, recoverDropped } from "./project.js";
import { type Dropped, inputsOf, type Relation, sqlNames, visibleColumns } from "./relation.js";

// Steps that choose or order rows, and leave the columns as they are.

export function filter(catalog: Catalog, input: Relation, condition: Expression): Promise<Relation> {
  return addClause(catalog, input, async (scope) => sql`WHERE ${await bindCondition(scope, condition)}`);
}

export function orderBy(catalog: Catalog, input: Relation, keys: readonly Expression[]): Promise<Relation> {
  return addClause(catalog, input, (scope) => bindOrder(scope, keys));
}

/** For a clause that names no column, such as LIMIT. */
export function withClause(input: Relation, clause: Sql): Relation {
  return { sql: sql`SELECT * FROM (${input.sql}) ${clause}`, columns: input.columns, ...inputsOf(input) };
}

/** Keeps one row for each value of `keys`, or of all the columns. */
export async function distinct(catalog: Catalog, input: Relation, keys: readonly Expression[]): Promise<Relation> {
  const scope = new Scope(catalog, input.columns);
  const on = (await bindOperands(scope, keys)).map((key) => key.sql);
  if (on.length > 0) {
    return { ...scope.query(sql`SELECT DISTINCT ON (${on}) * FROM (${input.sql})`, input), columns: input.columns };
  }
  const visible = await project(scope, input, visibleColumns(input).map(passThrough));
  return { sql: sql`SELECT DISTINCT * FROM (${visible.sql})`, columns: visible.columns, ...inputsOf(visible) };
}

async function addClause(catalog: Catalog, input: Relation, build: (scope: Scope) => Promise<Sql>): Promise<Relation> {
  async function apply(scope: Scope, from: Sql): Promise<Relation> {
    const clause = await build(scope);
    await scope.describe((nulls) => sql`SELECT * FROM ${nulls} ${clause}`);
    const withDropped = (): Dropped => {
      const dropped = input.withDropped!();
      return { ...dropped, sql: scope.query(sql`SELECT * FROM (${dropped.sql}) ${clause}`).sql };
    };
    const query = scope.query(sql`SELECT ${sqlNames(input.columns)} FROM (${from}) ${clause}`, input);
    return { ...query, columns: input.columns, withDropped: input.withDropped && withDropped };
  }

  try {
    return await apply(new Scope(catalog, input.columns), input.sql);
  } catch (error) {
    const dropped = error instanceof UnknownColumn && (await recoverDropped(catalog, input));
    if (!dropped) throw error;
    return apply(new Scope(catalog, input.columns, ...dropped.tiers), dropped.sql);
  }
}
