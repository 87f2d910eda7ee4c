import { identifier, sql, type Sql } from "../../../function/protocol/sql-text.js";
import type { Catalog } from "../catalog.js";
import { bindOutputs, type Output, passThrough } from "../expressions/bind-outputs.js";
import type { Expression } from "../expressions/expression.js";
import { sameName, UnknownColumn } from "../expressions/find-column.js";
import { Scope } from "../expressions/scope.js";
import { invalidQuery } from "../refusals.js";
import { type Attribute, carryOver, type Dropped, nameApart, type Relation, visibleColumns } from "./relation.js";

export async function select(catalog: Catalog, input: Relation, expressions: readonly Expression[]): Promise<Relation> {
  const scope = Scope.ofProjection(catalog, input.columns);
  return project(scope, input, await bindOutputs(scope, expressions));
}

/** A new column takes the place of any that has its name, or else goes last. */
export async function withColumns(catalog: Catalog, input: Relation, added: readonly Expression[]): Promise<Relation> {
  const scope = Scope.ofProjection(catalog, input.columns);
  const outputs = await bindOutputs(scope, added);
  const replacing = (column: Attribute): Output | undefined =>
    outputs.find(({ name }) => !column.isHidden && sameName(name, column.name));
  const kept = input.columns.map((column) => replacing(column) ?? passThrough(column));
  return project(scope, input, [...kept, ...outputs.filter((output) => !kept.includes(output))]);
}

/** As in Spark, a name that no column has is ignored. */
export function rename(catalog: Catalog, input: Relation, from: string, to: string): Promise<Relation> {
  const outputs = input.columns.map((column) =>
    !column.isHidden && sameName(from, column.name)
      ? { name: to, type: column.type, sql: identifier(column.sqlName) }
      : passThrough(column),
  );
  return project(new Scope(catalog, input.columns), input, outputs);
}

export function renameAll(catalog: Catalog, input: Relation, names: readonly string[]): Promise<Relation> {
  const columns = visibleColumns(input);
  if (names.length !== columns.length) throw invalidQuery(`There are ${columns.length} columns. Give each a name.`);
  const outputs = columns.map(({ sqlName, type }, i) => ({ name: names[i]!, type, sql: identifier(sqlName) }));
  return project(new Scope(catalog, input.columns), input, outputs);
}

export function alias(catalog: Catalog, input: Relation, qualifier: string): Promise<Relation> {
  const outputs = visibleColumns(input).map((column) => ({ ...passThrough(column), qualifier }));
  return project(new Scope(catalog, input.columns), input, outputs);
}

/** A name drops every column that has it, and is ignored if none does. */
export async function drop(catalog: Catalog, input: Relation, references: readonly Expression[]): Promise<Relation> {
  const scope = new Scope(catalog, input.columns);
  const dropped = new Set<Attribute>();
  for (const reference of references) {
    if (reference.kind !== "reference") throw invalidQuery(`drop() takes columns, not ${reference.name}.`);
    const named = input.columns.filter(({ name }) => !reference.owner && sameName(reference.name, name));
    for (const column of named) dropped.add(column);
    if (named.length > 0) continue;
    try {
      const { attribute, fields } = await scope.find(reference);
      if (fields.length === 0) dropped.add(attribute);
    } catch (error) {
      if (!(error instanceof UnknownColumn)) throw error;
    }
  }
  return project(scope, input, input.columns.filter((column) => !dropped.has(column)).map(passThrough));
}

/** The rows with the columns that projections left out, if those can be brought back. */
export async function recoverDropped(catalog: Catalog, relation: Relation): Promise<Dropped | undefined> {
  const dropped = relation.withDropped?.();
  if (!dropped) return undefined;
  try {
    // A projection that aggregates has nothing to bring back, and DuckDB says so here.
    await catalog.runner.schema({ ...relation, sql: dropped.sql });
    return dropped;
  } catch {
    return undefined;
  }
}

/** Selects `outputs` from `input`. `clauses` follow the FROM clause. */
export async function project(
  scope: Scope,
  input: Relation,
  outputs: readonly Output[],
  clauses?: Sql,
): Promise<Relation> {
  if (outputs.every((output) => output.isHidden)) throw invalidQuery("A DataFrame needs at least one column.");
  const named = nameApart(outputs);
  const items = named.map((output) => sql`${output.sql} AS ${identifier(output.sqlName)}`);
  const selectFrom = (from: Sql): Sql => sql`SELECT ${items} FROM ${from} ${clauses ?? sql``}`;
  const fields = named.every((output) => output.type) ? undefined : await scope.describe(selectFrom);
  if (fields && fields.length !== named.length) {
    throw invalidQuery('An expression makes several columns. Select the fields of a struct with "name.*".');
  }
  const columns = named.map(({ name, sqlName, type, qualifier, isHidden, from, isJoinInput }, i) => {
    return { name, sqlName, type: type ?? fields![i]!.type, qualifier, isHidden, from, isJoinInput };
  });

  function withDropped(): Dropped {
    const earlier = input.withDropped?.() ?? { sql: input.sql, tiers: [] };
    const taken: Attribute[] = [...columns];
    const extraItems: Sql[] = [];
    const tiers = [input.columns, ...earlier.tiers].map((tier) => {
      const dropped = tier.filter((column) => !outputs.some((output) => output.from === column));
      const renamed = nameApart(dropped.map(carryOver), taken);
      taken.push(...renamed);
      extraItems.push(...renamed.map((to, i) => sql`${identifier(dropped[i]!.sqlName)} AS ${identifier(to.sqlName)}`));
      return renamed;
    });
    const select = sql`SELECT ${[...items, ...extraItems]} FROM (${scope.withWindowKeys(earlier.sql)})`;
    return { sql: scope.query(select).sql, tiers };
  }

  const query = scope.query(selectFrom(sql`(${scope.withWindowKeys(input.sql)})`), input);
  return { ...query, columns, withDropped: clauses === undefined ? withDropped : undefined };
}
