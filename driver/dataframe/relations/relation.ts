import { identifier, sql, type Sql } from "../../../function/protocol/sql-text.js";
import type { Query } from "../../planner/query.js";

/** A column of a relation. */
export interface Attribute {
  /** What the user calls it. After a join, two columns may share a name. */
  readonly name: string;
  /** What the SQL calls it: the same, with a suffix if that is needed to tell it from the others. */
  readonly sqlName: string;
  readonly type: Sql;
  /** The alias of the DataFrame that it came from. */
  readonly qualifier?: string;
  /** A key that a join by name merged into another. Only `df.col(name)` or `alias.name` reaches it. */
  readonly isHidden?: boolean;
  /** The same column one step earlier. Following this is how `df.col(name)` finds its column in a later DataFrame. */
  readonly from?: Attribute;
  /** `from` belongs to one side of a join. */
  readonly isJoinInput?: boolean;
}

/** What a DataFrame stands for once its inputs' columns are known: a query that selects `columns`, in order. */
export interface Relation extends Query {
  readonly columns: readonly Attribute[];
  /** As in Spark, `select("name").orderBy("age")` works, so a projection can bring back what it dropped. */
  readonly withDropped?: () => Dropped;
}

/** The same rows, with `tiers` of columns added after the relation's own. The most recently dropped come first. */
export interface Dropped {
  readonly sql: Sql;
  readonly tiers: readonly (readonly Attribute[])[];
}

/** The same column one step later. A plain copy would break the trail that `df.col(name)` follows. */
export function carryOver(column: Attribute): Attribute {
  return { ...column, from: column, isJoinInput: false };
}

export function visibleColumns({ columns }: Pick<Relation, "columns">): Attribute[] {
  return columns.filter((column) => !column.isHidden);
}

export function operandOf({ sqlName, type }: Attribute): { readonly sql: Sql; readonly type: Sql } {
  return { sql: identifier(sqlName), type };
}

export function sqlNames(columns: readonly Attribute[]): Sql[] {
  return columns.map((column) => identifier(column.sqlName));
}

/** Gives each column a `sqlName` that none of the others has, nor any of `taken`: id, id_1, id_2. */
export function nameApart<T extends { readonly name: string }>(
  columns: readonly T[],
  taken: readonly Attribute[] = [],
): (T & { readonly sqlName: string })[] {
  const used = new Set(taken.map((column) => column.sqlName.toLowerCase()));
  const reserved = new Set(columns.map((column) => column.name.toLowerCase()));
  return columns.map((column) => {
    let sqlName = column.name;
    for (let n = 1; used.has(sqlName.toLowerCase()) || (n > 1 && reserved.has(sqlName.toLowerCase())); n++) {
      sqlName = `${column.name}_${n}`;
    }
    used.add(sqlName.toLowerCase());
    return { ...column, sqlName };
  });
}

/** The sources and udfs of them all. */
export function inputsOf(...queries: readonly Omit<Query, "sql">[]): Omit<Query, "sql"> {
  return {
    sources: [...new Set(queries.flatMap((query) => query.sources))],
    udfs: [...new Set(queries.flatMap((query) => query.udfs))],
    hasParameters: queries.some((query) => query.hasParameters),
  };
}

/** The query for the columns that the user sees. */
export function toQuery(relation: Relation): Query {
  const columns = nameApart(visibleColumns(relation).map(({ name, sqlName }) => ({ name, inner: sqlName })));
  const items = columns.map(({ inner, sqlName }) => sql`${identifier(inner)} AS ${identifier(sqlName)}`);
  return { sql: sql`SELECT ${items} FROM (${relation.sql})`, ...inputsOf(relation) };
}
