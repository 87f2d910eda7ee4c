import { checkFlag } from "../../check-argument.js";
import { joinSql, sql, type Sql } from "../../../function/protocol/sql-text.js";
import { asDouble, asNumber } from "../expressions/cast.js";
import { type Column, type ColumnOrName, toColumn } from "../expressions/column.js";
import type { Operand } from "../expressions/expression.js";
import { decimalShape, isInteger, MAX_DECIMAL_WIDTH } from "../expressions/sql-types.js";
import { invalidArgument } from "../refusals.js";
import { aggregate, type Binary, sqlOf, type Unary } from "./define.js";

/** Counts rows, or the values that are not null. */
export function count(column: ColumnOrName = "*"): Column {
  const { kind, name } = toColumn(column);
  if (kind === "reference" && name === "*") return aggregate("count", [], (over) => sql`count(*) ${over}`, "count(1)");
  return aggregate("count", [column], (over, x) => sql`count(${x.sql}) ${over}`);
}

/** Leaves out rows in which any of the columns is null. */
export function countDistinct(...columns: readonly [ColumnOrName, ...ColumnOrName[]]): Column {
  const build = (over: Sql, ...args: Operand[]): Sql => {
    const present = joinSql(
      args.map((arg) => sql`${arg.sql} IS NOT NULL`),
      sql` AND `,
    );
    const key = args.length === 1 ? args[0]!.sql : sql`CASE WHEN ${present} THEN row(${sqlOf(args)}) END`;
    return sql`count(DISTINCT ${key}) ${over}`;
  };
  return aggregate("count", columns, build, distinctName("count", columns));
}

/** The count is exact. DuckDB's estimate is far coarser than the 5% that Spark promises. */
export const approxCountDistinct = of("approx_count_distinct", (x, over) => sql`count(DISTINCT ${x.sql}) ${over}`);
export const countIf = of("count_if", (x, over) => sql`count(CASE WHEN ${x.sql} THEN 1 END) ${over}`);

export const sum = of("sum", (x, over) => asTotal(x, sql`sum(${asNumber(x).sql}) ${over}`));

export function sumDistinct(column: ColumnOrName): Column {
  const build = (over: Sql, x: Operand): Sql => asTotal(x, sql`sum(DISTINCT ${asNumber(x).sql}) ${over}`);
  return aggregate("sum", [column], build, distinctName("sum", [column]));
}

/** The mean of decimals has four more places than they do. */
export const avg = of("avg", (x, over) => {
  const average = sql`avg(${asNumber(x).sql}) ${over}`;
  const shape = decimalShape(x.type);
  if (!shape) return average;
  const [width, scale] = [shape.width, shape.scale].map((digits) => Math.min(digits + 4, MAX_DECIMAL_WIDTH));
  return sql`CAST(${average} AS DECIMAL(${width!},${scale!}))`;
});
export const mean = avg;

export const min = of("min", (x, over) => sql`min(${x.sql}) ${over}`);
export const max = of("max", (x, over) => sql`max(${x.sql}) ${over}`);
export const boolAnd = of("bool_and", (x, over) => sql`bool_and(${x.sql}) ${over}`);
export const boolOr = of("bool_or", (x, over) => sql`bool_or(${x.sql}) ${over}`);

/** The first column's value in the row where the second is least. */
export const minBy: Binary = (column, by) =>
  aggregate("min_by", [column, by], (over, x, key) => sql`arg_min_null(${x.sql}, ${key.sql}) ${over}`);
export const maxBy: Binary = (column, by) =>
  aggregate("max_by", [column, by], (over, x, key) => sql`arg_max_null(${x.sql}, ${key.sql}) ${over}`);

export const stddev = statistic("stddev", sql`stddev_samp`);
export const stddevSamp = statistic("stddev_samp", sql`stddev_samp`);
export const stddevPop = statistic("stddev_pop", sql`stddev_pop`);
export const variance = statistic("variance", sql`var_samp`);
export const varSamp = statistic("var_samp", sql`var_samp`);
export const varPop = statistic("var_pop", sql`var_pop`);
export const median = statistic("median", sql`median`);
export const corr = pairStatistic("corr", sql`corr`);
export const covarSamp = pairStatistic("covar_samp", sql`covar_samp`);
export const covarPop = pairStatistic("covar_pop", sql`covar_pop`);

/** Interpolates between the two nearest values. */
export function percentile(column: ColumnOrName, fractions: number | readonly number[]): Column {
  const at = quantiles("percentile", fractions);
  const build = (over: Sql, x: Operand): Sql => sql`quantile_cont(${asDouble(x)}, ${at}) ${over}`;
  return aggregate("percentile", [column], build, `percentile(${toColumn(column).name}, ${at})`);
}

/** The least value that has this fraction of them at or below it. It is exact. */
export function percentileApprox(column: ColumnOrName, fractions: number | readonly number[]): Column {
  const at = quantiles("percentileApprox", fractions);
  const build = (over: Sql, x: Operand): Sql => sql`quantile_disc(${asNumber(x).sql}, ${at}) ${over}`;
  return aggregate("percentile_approx", [column], build, `percentile_approx(${toColumn(column).name}, ${at})`);
}

/** In a group, which row is first is a matter of chance. Over an ordered window it is not. */
export function first(column: ColumnOrName, ignoreNulls = false): Column {
  checkFlag("ignoreNulls", ignoreNulls);
  return aggregate("first", [column], (over, x) => {
    if (over) return sql`first_value(${x.sql} ${ignoreNulls ? sql`IGNORE NULLS` : sql``}) ${over}`;
    return ignoreNulls ? sql`any_value(${x.sql})` : sql`first(${x.sql})`;
  });
}

export function last(column: ColumnOrName, ignoreNulls = false): Column {
  checkFlag("ignoreNulls", ignoreNulls);
  return aggregate("last", [column], (over, x) => {
    if (over) return sql`last_value(${x.sql} ${ignoreNulls ? sql`IGNORE NULLS` : sql``}) ${over}`;
    return ignoreNulls ? sql`last(${x.sql}) FILTER (WHERE ${x.sql} IS NOT NULL)` : sql`last(${x.sql})`;
  });
}

/** The values that are not null. With none, it is empty rather than null. */
export const collectList = of("collect_list", (x, over) => withoutNulls(sql`list(${x.sql}) ${over}`));
export const collectSet = of("collect_set", (x, over) => withoutNulls(sql`list(DISTINCT ${x.sql}) ${over}`));

/** In a rollup or a cube, 1 where the row totals over this key, and 0 where it is grouped by it. */
export const grouping = of("grouping", (x) => sql`CAST(grouping(${x.sql}) AS TINYINT)`);

function of(name: string, build: (x: Operand, over: Sql) => Sql): Unary {
  return (column) => aggregate(name, [column], (over, x) => build(x, over));
}

function statistic(name: string, duckDbName: Sql): Unary {
  return of(name, (x, over) => sql`${duckDbName}(${asDouble(x)}) ${over}`);
}

function pairStatistic(name: string, duckDbName: Sql): Binary {
  return (a, b) => aggregate(name, [a, b], (over, x, y) => sql`${duckDbName}(${asDouble(x)}, ${asDouble(y)}) ${over}`);
}

/** A sum of integers is a bigint, and fails beyond that. DuckDB's has 128 bits. */
function asTotal({ type }: Operand, total: Sql): Sql {
  return isInteger(type) && !/HUGEINT|UBIGINT/.test(type) ? sql`CAST(${total} AS BIGINT)` : total;
}

function withoutNulls(list: Sql): Sql {
  return sql`coalesce(list_filter(${list}, lambda "#item": "#item" IS NOT NULL), [])`;
}

function distinctName(name: string, columns: readonly ColumnOrName[]): string {
  return `${name}(DISTINCT ${columns.map((column) => toColumn(column).name).join(", ")})`;
}

function quantiles(call: string, fractions: number | readonly number[]): Sql {
  const list = [fractions].flat();
  if (list.length === 0 || !list.every((each) => typeof each === "number" && each >= 0 && each <= 1)) {
    throw invalidArgument(call, "fractions from 0 to 1", fractions);
  }
  return typeof fractions === "number" ? sql`${fractions}` : sql`[${list.map((each) => sql`${each}`)}]`;
}
