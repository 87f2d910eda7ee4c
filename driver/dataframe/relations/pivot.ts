import { identifier, sql, type Sql } from "../../../function/protocol/sql-text.js";
import type { Catalog } from "../catalog.js";
import { passThrough } from "../expressions/bind-outputs.js";
import { asText, castByName } from "../expressions/cast.js";
import type { Expression } from "../expressions/expression.js";
import { literal, type Value } from "../expressions/literal.js";
import { Scope } from "../expressions/scope.js";
import { invalidQuery } from "../refusals.js";
import { aggregate } from "./aggregate.js";
import { project } from "./project.js";
import { inputsOf, type Relation } from "./relation.js";

export interface Pivot {
  readonly column: Expression;
  /** Without them, a job finds the column's values. */
  readonly values: readonly Value[] | undefined;
}

/** A value of the pivot column, and the name of the column that it becomes. */
interface Heading {
  readonly name: string;
  readonly value: Sql;
}

/** Spark's limit, past which a pivot is most likely on the wrong column. */
const MAX_PIVOT_VALUES = 10_000;

/** Aggregates by the keys and the pivot column, and then lays each group's rows out side by side. */
export async function pivot(
  catalog: Catalog,
  input: Relation,
  keys: readonly Expression[],
  { column, values }: Pivot,
  aggregates: readonly Expression[],
): Promise<Relation> {
  const tall = await aggregate(catalog, input, { kind: "groupBy", keys: [...keys, column] }, aggregates);
  const keyColumns = tall.columns.slice(0, keys.length);
  const [pivoted, ...measures] = tall.columns.slice(keys.length);
  const headings =
    values?.map((value) => toHeading(value, pivoted!.type)) ?? (await findHeadings(catalog, input, column));
  const cells = headings.flatMap(({ name, value }) =>
    measures.map((measure) => ({
      name: measures.length === 1 ? name : `${name}_${measure.name}`,
      sql: sql`any_value(${identifier(measure.sqlName)})
        FILTER (WHERE ${identifier(pivoted!.sqlName)} IS NOT DISTINCT FROM ${value})`,
    })),
  );
  const groups = keyColumns.length === 0 ? sql`()` : keyColumns.map((_, i) => sql`${i + 1}`);
  const outputs = [...keyColumns.map(passThrough), ...cells];
  return project(new Scope(catalog, tall.columns), tall, outputs, sql`GROUP BY ${groups}`);
}

/** As in Spark, a value is cast to the type of the pivot column. */
function toHeading(value: Value, type: Sql): Heading {
  return { name: nameOf(value), value: castByName(literal(value), type) };
}

function nameOf(value: Value): string {
  return value === null ? "null" : literal(value).name;
}

/** The values travel as DuckDB's text, which keeps the digits that JavaScript would lose. */
async function findHeadings(catalog: Catalog, input: Relation, column: Expression): Promise<Heading[]> {
  const distinct = await aggregate(catalog, input, { kind: "groupBy", keys: [column] }, []);
  const { sqlName, type } = distinct.columns[0]!;
  const key = identifier(sqlName);
  const select = sql`SELECT ${asText({ sql: key, type })}, CAST(${key} AS VARCHAR) FROM (${distinct.sql})
    ORDER BY ${key} LIMIT ${MAX_PIVOT_VALUES + 1}`;
  const query = { sql: select, ...inputsOf(distinct) };
  const rows = await catalog.engine.withinJob("pivot", (job) => catalog.runner.collect(query, job));
  if (rows.length > MAX_PIVOT_VALUES) {
    throw invalidQuery(`${column.name} has over ${MAX_PIVOT_VALUES} values. Pass pivot() the ones that you want.`);
  }
  return (rows as (string | null)[][]).map(([name = null, text = null]) => ({
    name: nameOf(name),
    value: sql`CAST(${literal(text).sql} AS ${type})`,
  }));
}
