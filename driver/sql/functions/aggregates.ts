import * as types from "../../../function/protocol/data-type.js";
import { arrayOf, type DataType, decimalOf, MAX_PRECISION, typeSql } from "../../../function/protocol/data-type.js";
import { joinSql, sql, type Sql } from "../../../function/protocol/sql-text.js";
import { castStandIn } from "../coercion.js";
import { literal } from "../constant.js";
import type { TypedExpr } from "../typed-expr.js";
import { divideDecimals } from "./decimals.js";
import {
  A_BIGINT,
  A_BOOLEAN,
  A_DOUBLE,
  aggregate,
  AN_INT,
  AS_FIRST,
  ranking,
  result,
  type OfColumn,
  type OfTwoColumns,
  type SqlFunction,
} from "./define.js";
import { ITEM, type Operand } from "./operand.js";
import {
  AMOUNT,
  ANY,
  asValue,
  BOOLEAN,
  defaulted,
  DOUBLE,
  flag,
  FRACTIONS,
  integer,
  NUMBER,
  optional,
  rest,
  type Parameter,
} from "./parameters.js";

// The analyser computes an aggregate's udf or rand() beforehand, so the SQL here may mention an argument twice.

const A_TOTAL = result("number", ([x]) => totalType(x!.type));
const distinctLabel = (name: string) => (args: readonly string[]) => `${name}(DISTINCT ${args.join(", ")})`;

const statistic = (name: string, duckDbName: Sql): OfColumn<"number", "maybe"> =>
  aggregate({ name, takes: [DOUBLE], returns: A_DOUBLE, sql: ([x], { over }) => sql`${duckDbName}(${x}) ${over}` });

const pairStatistic = (name: Sql): OfTwoColumns<"number", "maybe"> =>
  aggregate({
    name,
    takes: [DOUBLE, DOUBLE],
    returns: A_DOUBLE,
    sql: (args, { over }) => sql`${name}(${args}) ${over}`,
  });

const extreme = (name: Sql): OfColumn<"first", "maybe"> =>
  aggregate({ name, takes: [ANY], returns: AS_FIRST, sql: ([x], { over }) => sql`${name}(${x}) ${over}` });

const extremeBy = (name: string, duckDbName: Sql): OfTwoColumns<"first", "maybe"> =>
  aggregate({
    name,
    takes: [ANY, ANY],
    returns: AS_FIRST,
    sql: (args, { over }) => sql`${duckDbName}(${args}) ${over}`,
  });

const connective = (name: Sql): OfColumn<"boolean", "maybe"> =>
  aggregate({ name, takes: [BOOLEAN], returns: A_BOOLEAN, sql: ([x], { over }) => sql`${name}(${x}) ${over}` });

/** `skipping` is the form outside a window that passes over nulls. */
const atEnd = (
  name: Sql,
  skipping: (x: Operand) => Sql,
): OfColumn<"first", "maybe", [Parameter<"flag", "defaulted">]> =>
  aggregate({
    name,
    takes: [ANY, defaulted(flag("ignoreNulls"), false)],
    returns: AS_FIRST,
    label: ([x]) => `${name}(${x})`,
    sql([x, { constant: ignoresNulls }], { over }) {
      if (over) return sql`${name}_value(${x} ${ignoresNulls ? sql`IGNORE NULLS` : sql``}) ${over}`;
      return ignoresNulls ? skipping(x) : sql`${name}(${x})`;
    },
  });

const collecting = (name: string, modifier: Sql): OfColumn<"listOfFirst", "never"> =>
  aggregate({
    name,
    takes: [ANY],
    returns: result("listOfFirst", ([x]) => arrayOf(x!.type)),
    nulls: "never",
    sql: ([x], { over }) =>
      sql`coalesce(list_filter(list(${modifier} ${x}) ${over}, lambda ${ITEM}: ${ITEM} IS NOT NULL), [])`,
  });

const quantile = (
  name: string,
  of: typeof NUMBER,
  duckDbName: Sql,
): OfColumn<"numberOrList", "maybe", [typeof FRACTIONS]> =>
  aggregate({
    name,
    takes: [of, FRACTIONS],
    returns: result("numberOrList", ([x, at]) => (at!.type.kind === "array" ? arrayOf(x!.type) : x!.type)),
    sql([x, { constant: at }], { over }) {
      const fractions = typeof at === "number" ? sql`${at}` : sql`[${(at as number[]).map((each) => sql`${each}`)}]`;
      return sql`${duckDbName}(${x}, ${fractions}) ${over}`;
    },
  });

const avg = aggregate({
  name: "avg",
  takes: [AMOUNT],
  returns: result("number", ([x]) => meanType(x!.type)),
  sql([x], { over, type }) {
    if (type.kind !== "decimal") return sql`avg(${x}) ${over}`;
    const total = { sql: sql`CAST(sum(${x}) ${over} AS ${typeSql(totalType(x.type))})`, type: totalType(x.type) };
    // No table has 10^15 rows.
    const rows = { sql: sql`CAST(nullif(count(${x}) ${over}, 0) AS DECIMAL(15,0))`, type: decimalOf(15, 0) };
    return divideDecimals(total, rows, type);
  },
});

export const AGGREGATES = {
  /** Counts rows, or the values that are not null. */
  count: aggregate({
    name: "count",
    takes: [optional(ANY)],
    returns: A_BIGINT,
    nulls: "never",
    rewrite: ([x]) => [!x || (x.kind === "column" && x.name === "*") ? literal(1) : x],
    sql: ([x], { over }) => sql`count(${x!.constant == null ? x! : sql`*`}) ${over}`,
  }),

  /** Leaves out rows in which any of the columns is null. */
  countDistinct: aggregate({
    name: "count",
    takes: [ANY, rest(ANY)],
    returns: A_BIGINT,
    nulls: "never",
    label: distinctLabel("count"),
    sql(args, { over }) {
      const present = joinSql(
        args.map((arg) => sql`${arg} IS NOT NULL`),
        sql` AND `,
      );
      return sql`count(DISTINCT ${args.length === 1 ? args[0] : sql`CASE WHEN ${present} THEN row(${args}) END`}) ${over}`;
    },
  }),

  /** The count is exact. DuckDB's estimate is far coarser than the 5% that Spark promises. */
  approxCountDistinct: aggregate({
    name: "approx_count_distinct",
    takes: [ANY],
    returns: A_BIGINT,
    nulls: "never",
    sql: ([x], { over }) => sql`count(DISTINCT ${x}) ${over}`,
  }),

  countIf: aggregate({
    name: "count_if",
    takes: [BOOLEAN],
    returns: A_BIGINT,
    nulls: "never",
    sql: ([x], { over }) => sql`count(CASE WHEN ${x} THEN 1 END) ${over}`,
  }),

  /** A sum of integers is a bigint, and one of decimals has ten more digits than they do. Past that, it fails. */
  sum: aggregate({ name: "sum", takes: [AMOUNT], returns: A_TOTAL, sql: ([x], { over }) => sql`sum(${x}) ${over}` }),

  sumDistinct: aggregate({
    name: "sum",
    takes: [AMOUNT],
    returns: A_TOTAL,
    label: distinctLabel("sum"),
    sql: ([x], { over }) => sql`sum(DISTINCT ${x}) ${over}`,
  }),

  /** The mean of decimals is exact to four more places than they have. */
  avg,
  mean: avg,
  min: extreme(sql`min`),
  max: extreme(sql`max`),
  boolAnd: connective(sql`bool_and`),
  boolOr: connective(sql`bool_or`),
  /** The first column's value in the row where the second is least. */
  minBy: extremeBy("min_by", sql`arg_min_null`),
  maxBy: extremeBy("max_by", sql`arg_max_null`),

  stddev: statistic("stddev", sql`stddev_samp`),
  stddevSamp: statistic("stddev_samp", sql`stddev_samp`),
  stddevPop: statistic("stddev_pop", sql`stddev_pop`),
  variance: statistic("variance", sql`var_samp`),
  varSamp: statistic("var_samp", sql`var_samp`),
  varPop: statistic("var_pop", sql`var_pop`),
  median: statistic("median", sql`median`),
  corr: pairStatistic(sql`corr`),
  covarSamp: pairStatistic(sql`covar_samp`),
  covarPop: pairStatistic(sql`covar_pop`),

  /** Takes a fraction, or a list of them, and interpolates between the two nearest values. */
  percentile: quantile("percentile", DOUBLE, sql`quantile_cont`),
  /** The least value that has this fraction of them at or below it. It is exact. */
  percentileApprox: quantile("percentile_approx", NUMBER, sql`quantile_disc`),

  /** With `true`, it skips nulls. In a group, which row is first is a matter of chance. Over an ordered window it is not. */
  first: atEnd(sql`first`, (x) => sql`any_value(${x})`),
  last: atEnd(sql`last`, (x) => sql`last(${x}) FILTER (WHERE ${x} IS NOT NULL)`),

  /** The values that are not null. With none, it is empty rather than null. */
  collectList: collecting("collect_list", sql``),
  collectSet: collecting("collect_set", sql`DISTINCT`),

  /** In a rollup or a cube, 1 where the row totals over this key, and 0 where it is grouped by it. */
  grouping: aggregate({
    name: "grouping",
    takes: [ANY],
    returns: result("number", types.TINYINT),
    nulls: "never",
    sql: ([x]) => sql`grouping(${x})`,
  }),
};

const place = (name: Sql, returns: typeof AN_INT): SqlFunction<readonly [], "number", "never"> =>
  ranking({ name, takes: [], returns, sql: (_, { over }) => sql`${name}() ${over}` });

const neighbour = (
  name: Sql,
): OfColumn<"first", "maybe", [Parameter<"integer", "defaulted">, Parameter<"value", "defaulted">]> =>
  ranking({
    name,
    takes: [ANY, defaulted(integer(), 1), defaulted(asValue(ANY), null)],
    returns: AS_FIRST,
    nulls: "maybe",
    unify: ([x, offset, fallback]): TypedExpr[] => [x!, offset!, castStandIn(fallback!, x!.type)],
    sql: (args, { over }) => sql`${name}(${args}) ${over}`,
  });

/** Functions of a row's place in its window. */
export const RANKINGS = {
  rowNumber: place(sql`row_number`, AN_INT),
  rank: place(sql`rank`, AN_INT),
  denseRank: place(sql`dense_rank`, AN_INT),
  percentRank: place(sql`percent_rank`, A_DOUBLE),
  cumeDist: place(sql`cume_dist`, A_DOUBLE),
  ntile: ranking({
    name: "ntile",
    takes: [integer(1)],
    returns: AN_INT,
    sql: ([buckets], { over }) => sql`ntile(${buckets}) ${over}`,
  }),

  /** The value some rows earlier, by default one, or the third argument where there is no such row. */
  lag: neighbour(sql`lag`),
  lead: neighbour(sql`lead`),

  /** Counts from 1, within the frame. */
  nthValue: ranking({
    name: "nth_value",
    takes: [ANY, integer(1)],
    returns: AS_FIRST,
    nulls: "maybe",
    sql: (args, { over }) => sql`nth_value(${args}) ${over}`,
  }),
};

function totalType(type: DataType): DataType {
  if (type.kind === "decimal") return decimalOf(Math.min(MAX_PRECISION, type.precision + 10), type.scale);
  if (type.kind === "float") return types.DOUBLE;
  if (type.kind !== "integer") return type;
  return type.bits === 128 || (type.bits === 64 && type.isUnsigned) ? types.HUGEINT : types.BIGINT;
}

function meanType(type: DataType): DataType {
  if (type.kind !== "decimal") return type.kind === "interval" ? type : types.DOUBLE;
  return decimalOf(Math.min(MAX_PRECISION, type.precision + 4), Math.min(MAX_PRECISION, type.scale + 4));
}
