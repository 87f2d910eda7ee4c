import type { DuckDBType } from "@duckdb/node-api";
import { type Field, identifier, sql, type Sql, trustedSql } from "../../../function/protocol/sql-text.js";
import { loadDuckDb, type SqlSession } from "../../../function/sql/duckdb.js";

/** By column. */
export type Collations = readonly (Sql | undefined)[];

export function collated(names: readonly Sql[], collations: Collations): Sql[] {
  return names.map((name, i) => (collations[i] ? sql`${name} ${collations[i]} AS ${name}` : name));
}

/**
 * The COLLATE clause that each of `fields` has in `query`, if any. One inside a list, a struct or a map is refused:
 * no type names it, and DuckDB cannot write a plan that puts it back.
 */
export async function columnCollations(
  session: SqlSession,
  query: Sql,
  fields: readonly Field[],
  types: readonly DuckDBType[],
): Promise<Collations> {
  const { DuckDBTypeId: Id } = await loadDuckDb();

  function textsIn(value: Sql, type: DuckDBType): Sql[] {
    switch (type.typeId) {
      case Id.VARCHAR:
        return [value];
      case Id.LIST:
      case Id.ARRAY:
        return textsIn(sql`${value}[1]`, type.valueType);
      case Id.MAP:
        return [
          ...textsIn(sql`map_keys(${value})[1]`, type.keyType),
          ...textsIn(sql`map_values(${value})[1]`, type.valueType),
        ];
      case Id.STRUCT:
        return type.entryTypes.flatMap((part, i) => textsIn(sql`struct_extract_at(${value}, ${i + 1})`, part));
      default:
        return [];
    }
  }

  const names = fields.map(({ name }) => identifier(name));
  const texts = names.map((name, i) => textsIn(name, types[i]!));
  const collations = await collationsOf(session, texts.flat(), sql`(${query}\n) AS t(${names})`);
  return names.map((name, i) => {
    if (texts[i]!.some((text) => text !== name && collations.has(text))) {
      throw new Error(
        `A hint, a cache or a repartition cannot keep the collation inside ${name}. Write COLLATE after it.`,
      );
    }
    return collations.get(name);
  });
}

/** The COLLATE clause of each of `texts` that has one. DuckDB tells of those only in the DDL of a VARCHAR column. */
async function collationsOf(session: SqlSession, texts: readonly Sql[], from: Sql): Promise<Map<Sql, Sql>> {
  const items = texts.map((text, i) => sql`${text} AS c${i}`);
  await session.run(sql`CREATE TEMP TABLE shape AS SELECT ${[sql`true`, ...items]} FROM ${from} LIMIT 0`);
  const [table] = await session.rows(sql`SELECT sql FROM duckdb_tables() WHERE table_name = 'shape'`);
  const clauses = (table![0] as string).matchAll(/ c(\d+) VARCHAR (COLLATE [^,)]+)/g);
  return new Map(Array.from(clauses, ([, i, clause]) => [texts[Number(i)]!, trustedSql(clause!)]));
}
