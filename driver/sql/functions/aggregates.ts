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
import { ITEM } from "./operand.js";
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
  aggregate({ name, takes: [DOUBLE], returns: A_DOUBLE, sql: ([x], { aggregate }) => aggregate(duckDbName, [x]) });

const pairStatistic = (name: Sql): OfTwoColumns<"number", "maybe"> =>
  aggregate({
    name,
    takes: [DOUBLE, DOUBLE],
    returns: A_DOUBLE,
    sql: (args, { aggregate }) => aggregate(name, args),
  });

const extreme = (name: Sql): OfColumn<"first", "maybe"> =>
  aggregate({ name, takes: [ANY], returns: AS_FIRST, sql: ([x], { aggregate }) => aggregate(name, [x]) });

const extremeBy = (name: string, duckDbName: Sql): OfTwoColumns<"first", "maybe"> =>
  aggregate({
    name,
    takes: [ANY, ANY],
    returns: AS_FIRST,
    sql: (args, { aggregate }) => aggregate(duckDbName, args),
  });

const connective = (name: Sql): OfColumn<"boolean", "maybe"> =>
  aggregate({ name, takes: [BOOLEAN], returns: A_BOOLEAN, sql: ([x], { aggregate }) => aggregate(name, [x]) });

const atEnd = (name: Sql): OfColumn<"first", "maybe", [Parameter<"flag", "defaulted">]> =>
  aggregate({
    name,
    takes: [ANY, defaulted(flag("ignoreNulls"), false)],
    returns: AS_FIRST,
    label: ([x]) => `${name}(${x})`,
    sql([x, { constant: ignoresNulls }], { over, aggregate }) {
      if (over) return sql`${name}_value(${x} ${ignoresNulls ? sql`IGNORE NULLS` : sql``}) ${over}`;
      return aggregate(name, [x], { where: ignoresNulls ? sql`${x} IS NOT NULL` : undefined });
    },
  });

const collecting = (name: string, isDistinct: boolean): OfColumn<"listOfFirst", "never"> =>
  aggregate({
    name,
    takes: [ANY],
    returns: result("listOfFirst", ([x]) => arrayOf(x!.type)),
    nulls: "never",
    sql: ([x], { aggregate }) =>
      sql`coalesce(list_filter(${aggregate(sql`list`, [x], { isDistinct })}, lambda ${ITEM}: ${ITEM} IS NOT NULL), [])`,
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
    sql([x, { constant: at }], { aggregate }) {
      const fractions = typeof at === "number" ? sql`${at}` : sql`[${(at as number[]).map((each) => sql`${each}`)}]`;
      return aggregate(duckDbName, [x, fractions]);
    },
  });

const avg = aggregate({
  name: "avg",
  takes: [AMOUNT],
  returns: result("number", ([x]) => meanType(x!.type)),
  sql([x], { aggregate, type }) {
    if (type.kind !== "decimal") return aggregate(sql`avg`, [x]);
    const total = {
      sql: sql`CAST(${aggregate(sql`sum`, [x])} AS ${typeSql(totalType(x.type))})`,
      type: totalType(x.type),
    };
    // No table has 10^15 rows.
    const rows = { sql: sql`CAST(nullif(${aggregate(sql`count`, [x])}, 0) AS DECIMAL(15,0))`, type: decimalOf(15, 0) };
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
    fromSql: (call) => (call.isDistinct ? { ...call, name: "countDistinct", isDistinct: false } : call),
    rewrite: ([x]) => [!x || (x.kind === "column" && x.name === "*") ? literal(1) : x],
    sql: ([x], { aggregate, isDistinct }) => aggregate(sql`count`, [x!.constant == null || isDistinct ? x! : sql`*`]),
  }),

  /** Leaves out rows in which any of the columns is null. */
  countDistinct: aggregate({
    name: "count",
    takes: [ANY, rest(ANY)],
    returns: A_BIGINT,
    nulls: "never",
    label: distinctLabel("count"),
    sql(args, { aggregate }) {
      const present = joinSql(
        args.map((arg) => sql`${arg} IS NOT NULL`),
        sql` AND `,
      );
      const counted = args.length === 1 ? args[0] : sql`CASE WHEN ${present} THEN row(${args}) END`;
      return aggregate(sql`count`, [counted], { isDistinct: true });
    },
  }),

  /** The count is exact. DuckDB's estimate is far coarser than the 5% that Spark promises. */
  approxCountDistinct: aggregate({
    name: "approx_count_distinct",
    takes: [ANY],
    returns: A_BIGINT,
    nulls: "never",
    sql: ([x], { aggregate }) => aggregate(sql`count`, [x], { isDistinct: true }),
  }),

  countIf: aggregate({
    name: "count_if",
    takes: [BOOLEAN],
    returns: A_BIGINT,
    nulls: "never",
    sql: ([x], { aggregate }) => aggregate(sql`count`, [sql`CASE WHEN ${x} THEN 1 END`]),
  }),

  /** A sum of integers is a bigint, and one of decimals has ten more digits than they do. Past that, it fails. */
  sum: aggregate({
    name: "sum",
    takes: [AMOUNT],
    returns: A_TOTAL,
    sql: ([x], { aggregate }) => aggregate(sql`sum`, [x]),
  }),

  sumDistinct: aggregate({
    name: "sum",
    takes: [AMOUNT],
    returns: A_TOTAL,
    label: distinctLabel("sum"),
    sql: ([x], { aggregate }) => aggregate(sql`sum`, [x], { isDistinct: true }),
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
  first: atEnd(sql`first`),
  last: atEnd(sql`last`),

  /** The values that are not null. With none, it is empty rather than null. */
  collectList: collecting("collect_list", false),
  collectSet: collecting("collect_set", true),

  /** In a rollup or a cube, 1 where the row totals over this key, and 0 where it is grouped by it. */
  grouping: aggregate({
    name: "grouping",
    takes: [ANY],
    returns: result("number", types.TINYINT),
    nulls: "never",
    testsKeys: true,
    sql: ([x]) => sql`grouping(${x})`,
  }),

  /** The `grouping` of each key as one bit, the first being the highest. Without arguments, it is of all the keys. */
  groupingId: aggregate({
    name: "grouping_id",
    takes: [rest(ANY)],
    returns: A_BIGINT,
    nulls: "never",
    testsKeys: true,
    sql: (keys) => sql`grouping(${keys})`,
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
