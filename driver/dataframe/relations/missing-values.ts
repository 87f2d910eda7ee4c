import { identifier, joinSql, sql, type Sql } from "../../../function/protocol/sql-text.js";
import type { Catalog } from "../catalog.js";
import { passThrough } from "../expressions/bind-outputs.js";
import { castByName } from "../expressions/cast.js";
import type { Operand } from "../expressions/expression.js";
import { findColumn, toPath } from "../expressions/find-column.js";
import { Scope } from "../expressions/scope.js";
import { isFloat, isNumeric } from "../expressions/sql-types.js";
import { invalidQuery } from "../refusals.js";
import { project } from "./project.js";
import { type Attribute, type Relation, visibleColumns } from "./relation.js";
import { withClause } from "./rows.js";

export interface DropnaOptions {
  /** Drops a row if `"any"` (the default) or `"all"` of its values are missing. */
  readonly how?: "any" | "all";
  /** Instead, keeps the rows that have at least this many values. */
  readonly thresh?: number;
  /** The columns to look at. The default is all of them. */
  readonly subset?: readonly string[];
}

export function dropMissing(input: Relation, { how, thresh, subset }: DropnaOptions): Relation {
  const columns = columnsNamed(input, subset);
  const counts = columns.map((column) => sql`CAST(${unlessNaN(column)} IS NOT NULL AS INTEGER)`);
  const needed = thresh ?? (how === "all" ? 1 : columns.length);
  return withClause(input, sql`WHERE ${joinSql([sql`0`, ...counts], sql` + `)} >= ${needed}`);
}

/** Fills the columns of the value's own kind: a number goes to numeric columns, and a string to text. */
export function fillAlike(
  catalog: Catalog,
  input: Relation,
  value: Operand,
  subset?: readonly string[],
): Promise<Relation> {
  const isAlike = ({ type }: Attribute): boolean => type === value.type || (isNumeric(type) && isNumeric(value.type));
  const columns = columnsNamed(input, subset).filter(isAlike);
  return fill(catalog, input, new Map(columns.map((column) => [column, value])));
}

export function fillByName(catalog: Catalog, input: Relation, values: ReadonlyMap<string, Operand>): Promise<Relation> {
  return fill(catalog, input, new Map([...values].map(([name, value]) => [columnNamed(input, name), value])));
}

function fill(catalog: Catalog, input: Relation, values: ReadonlyMap<Attribute, Operand>): Promise<Relation> {
  const outputs = input.columns.map((column) => {
    const value = values.get(column);
    if (!value) return passThrough(column);
    return { name: column.name, sql: sql`coalesce(${unlessNaN(column)}, ${castByName(value, column.type)})` };
  });
  return project(new Scope(catalog, input.columns), input, outputs);
}

/** To Spark, NaN is missing too. */
function unlessNaN({ sqlName, type }: Attribute): Sql {
  const value = identifier(sqlName);
  return isFloat(type) ? sql`(CASE WHEN NOT isnan(${value}) THEN ${value} END)` : value;
}

export function columnsNamed(input: Relation, names: readonly string[] | undefined): Attribute[] {
  return names?.map((name) => columnNamed(input, name)) ?? visibleColumns(input);
}

function columnNamed({ columns }: Relation, name: string): Attribute {
  const { attribute, fields } = findColumn(toPath(name, columns), [columns]);
  if (fields.length > 0) throw invalidQuery(`"${name}" is a field inside a column. Select it as a column first.`);
  return attribute;
}
