import * as types from "../../../function/protocol/data-type.js";
import { arrayOf, structOf } from "../../../function/protocol/data-type.js";
import { sql, type Sql } from "../../../function/protocol/sql-text.js";
import { isMoment } from "../coercion.js";
import { literal } from "../constant.js";
import { invalidQuery } from "../refusals.js";
import { A_DOUBLE, aggregate, type OfColumn, result } from "./define.js";
import { ITEM, kernel, type Operand } from "./operand.js";
import { accepting, BIGINT, defaulted, DOUBLE, flag, FRACTIONS, integer, NUMBER } from "./parameters.js";
import { optional, orNumber, type Parameter } from "./parameters.js";

const MEASURE = accepting(
  "a number, a date or a timestamp",
  (type) => types.isNumeric(type) || isMoment(type),
  types.DOUBLE,
);
const ONE_FOR_EACH_FRACTION = result("numberOrList", ([x, at]) =>
  at!.type.kind === "array" ? arrayOf(x!.type) : x!.type,
);

/** SQL writes these as `percentile_cont(0.5) WITHIN GROUP (ORDER BY x DESC)`. */
const withinGroup = (
  name: string,
  duckDbName: Sql,
): OfColumn<"numberOrList", "maybe", [typeof FRACTIONS, Parameter<"flag", "defaulted">]> =>
  aggregate({
    name,
    takes: [DOUBLE, FRACTIONS, defaulted(flag("descending"), false)],
    returns: ONE_FOR_EACH_FRACTION,
    fromSql({ orderBy = [], ...call }) {
      if (orderBy.length !== 1 || call.args.length !== 1 || call.isDistinct)
        throw invalidQuery(`Write ${name}(fraction) WITHIN GROUP (ORDER BY x).`);
      const key = orderBy[0]!;
      const [x, isDescending] = key.kind === "sort" ? [key.of, key.direction.isDescending] : [key, false];
      return { ...call, args: [x, call.args[0]!, literal(isDescending)] };
    },
    label: ([x, at, isDescending]) =>
      `${name}(${at}) WITHIN GROUP (ORDER BY ${x}${isDescending === "true" ? " DESC" : ""})`,
    sql([x, at, isDescending], { aggregate }) {
      if (!isDescending.constant) return aggregate(duckDbName, [x, fractions(at)]);
      const negated = aggregate(duckDbName, [sql`-${x}`, fractions(at)]);
      return at.type.kind === "array"
        ? sql`list_transform(${negated}, lambda ${ITEM}: 0 - ${ITEM})`
        : sql`(0 - ${negated})`;
    },
  });

const approximate = (
  name: string,
): OfColumn<"numberOrList", "maybe", [typeof FRACTIONS, Parameter<"integer", "optional">]> =>
  aggregate({
    name,
    takes: [MEASURE, FRACTIONS, optional(integer(1))],
    returns: ONE_FOR_EACH_FRACTION,
    sql: ([x, at], { aggregate }) => aggregate(sql`quantile_disc`, [x, fractions(at)]),
  });

/** The aggregates that describe how values are distributed. */
export const PERCENTILES = {
  /** The middle value, or the mean of the two in the middle. */
  median: aggregate({
    name: "median",
    takes: [DOUBLE],
    returns: A_DOUBLE,
    sql: ([x], { aggregate }) => aggregate(sql`median`, [x]),
  }),

  /**
   * Takes a column, a fraction or a list of them, and optionally how many times each row counts. It interpolates between
   * the two nearest values.
   */
  percentile: aggregate({
    name: "percentile",
    takes: [DOUBLE, FRACTIONS, optional(orNumber(BIGINT))],
    returns: ONE_FOR_EACH_FRACTION,
    sql([x, at, frequency], { aggregate }) {
      if (!frequency) return aggregate(sql`quantile_cont`, [x, fractions(at)]);
      const rows = aggregate(sql`list`, [sql`{'value': ${x}, 'frequency': ${frequency}}`], {
        where: sql`${x} IS NOT NULL AND ${frequency} <> 0`,
      });
      if (at.type.kind === "array") return kernel("weightedPercentiles", sql`list_sort(${rows})`, at);
      return sql`${kernel("weightedPercentiles", sql`list_sort(${rows})`, sql`[${at}]`)}[1]`;
    },
  }),

  /** Like `percentile`. With `true` after the fractions, they count from the greatest value. */
  percentileCont: withinGroup("percentile_cont", sql`quantile_cont`),
  /** Like `percentileCont`, but it gives the first value that has this fraction of them at or before it. */
  percentileDisc: withinGroup("percentile_disc", sql`quantile_disc`),

  /**
   * Takes a column and a fraction, or a list of them, and gives the least value that has this fraction of them at or below
   * it. It is exact, so the accuracy, which comes third, has no effect.
   */
  percentileApprox: approximate("percentile_approx"),
  approxPercentile: approximate("approx_percentile"),

  /** Takes a column and a number of bins, and gives each bin's centre `x` and height `y`. They depend on the order of the rows. */
  histogramNumeric: aggregate({
    name: "histogram_numeric",
    takes: [NUMBER, integer(2)],
    returns: result("unknown", ([x]) =>
      arrayOf(
        structOf([
          { name: "x", type: x!.type },
          { name: "y", type: types.DOUBLE },
        ]),
      ),
    ),
    sql([x, count], { aggregate, cast }) {
      const values = aggregate(sql`list`, [cast(x, types.DOUBLE)], { where: sql`${x} IS NOT NULL` });
      const centre = cast({ sql: sql`${ITEM}[1]`, type: types.DOUBLE }, x.type);
      return sql`list_transform(${kernel("histogramBins", values, count)}, lambda ${ITEM}: row(${centre}, ${ITEM}[2]))`;
    },
  }),
};

/** As decimals, so that 7% of 100 rows is 7 of them and not a little more. */
function fractions({ constant: at }: Operand): Sql {
  return typeof at === "number" ? sql`${at}` : sql`[${(at as number[]).map((each) => sql`${each}`)}]`;
}
