import * as types from "../../../function/protocol/data-type.js";
import { sql, type Sql, stringLiteral } from "../../../function/protocol/sql-text.js";
import { sparkType } from "../coercion.js";
import { literal } from "../constant.js";
import { frozen } from "../expr.js";
import { invalidArgument } from "../refusals.js";
import { castSql } from "./cast.js";
import { formatTime, parsePattern, readTime } from "./date-pattern.js";
import {
  A_BIGINT,
  A_DATE,
  A_DOUBLE,
  A_STRING,
  A_TIMESTAMP,
  AN_INT,
  type Call,
  scalar,
  type OfColumn,
} from "./define.js";
import type { Operand } from "./operand.js";
import * as take from "./parameters.js";
import { ANY, asValue, CLOCK, DATE, defaulted, INT, optional, orNumber, TIMESTAMP } from "./parameters.js";
import { clockAt, instantAt, utcClock, utcInstant } from "./time-zones.js";

const DEFAULT_PATTERN = "yyyy-MM-dd HH:mm:ss";
const PATTERN = take.text(parsePattern);
const DAYS = orNumber(INT);

const DATE_UNITS = {
  year: "year",
  yyyy: "year",
  yy: "year",
  quarter: "quarter",
  month: "month",
  mon: "month",
  mm: "month",
  week: "week",
};
const DAY_UNITS = { ...DATE_UNITS, day: "day", dd: "day" };
const TIME_UNITS = { ...DAY_UNITS, hour: "hour", minute: "minute", second: "second", millisecond: "millisecond" };

const part = (name: string, of: typeof DATE, duckDbName: Sql): OfColumn<"number"> =>
  scalar({ name, takes: [of], returns: AN_INT, sql: ([x]) => sql`(${duckDbName}(${x}))` });

const dayOfMonth = part("dayofmonth", DATE, sql`day`);
const dayOfYear = part("dayofyear", DATE, sql`dayofyear`);
const weekOfYear = part("weekofyear", DATE, sql`weekofyear`);
const dayOfWeek = part("dayofweek", DATE, sql`1 + dayofweek`);
const dateDiff = scalar({
  name: "datediff",
  takes: [DATE, DATE],
  returns: AN_INT,
  sql: ([end, start]) => sql`(${end} - ${start})`,
});

/** Days and hours are those of the context's `timeZone`. Patterns are Java's, as in Spark: "yyyy-MM-dd HH:mm:ss". */
export const DATES = {
  currentDate: scalar({
    name: "current_date",
    takes: [],
    returns: A_DATE,
    sql: (_, { timeZone }) => clockAt(sql`now()`, timeZone),
  }),
  currentTimestamp: scalar({ name: "current_timestamp", takes: [], returns: A_TIMESTAMP, sql: () => sql`now()` }),

  year: part("year", DATE, sql`year`),
  quarter: part("quarter", DATE, sql`quarter`),
  month: part("month", DATE, sql`month`),
  dayOfMonth,
  dayOfYear,
  /** The ISO week. */
  weekOfYear,
  /** Sunday is 1. */
  dayOfWeek,
  /** Monday is 0. */
  weekday: part("weekday", DATE, sql`-1 + isodow`),
  hour: part("hour", CLOCK, sql`hour`),
  minute: part("minute", CLOCK, sql`minute`),
  second: part("second", CLOCK, sql`second`),
  /** The days from the second date to the first. */
  dateDiff,

  // Spark writes these as one word.
  datediff: dateDiff,
  dayofmonth: dayOfMonth,
  dayofweek: dayOfWeek,
  dayofyear: dayOfYear,
  weekofyear: weekOfYear,

  lastDay: scalar({ name: "last_day", takes: [DATE], returns: A_DATE, sql: ([x]) => sql`last_day(${x})` }),
  timestampSeconds: scalar({
    name: "timestamp_seconds",
    takes: [TIMESTAMP],
    returns: A_TIMESTAMP,
    sql: ([x]) => x.sql,
  }),
  timestampMillis: scalar({
    name: "timestamp_millis",
    takes: [take.BIGINT],
    returns: A_TIMESTAMP,
    sql: ([x]) => sql`make_timestamptz(${x} * 1000)`,
  }),

  /** Fails on text that does not match the pattern. */
  toDate: scalar({
    name: "to_date",
    takes: [ANY, optional(PATTERN)],
    returns: A_DATE,
    repeats: true,
    sql: ([x, pattern], call) => parsed(x, pattern, call),
  }),

  toTimestamp: scalar({
    name: "to_timestamp",
    takes: [ANY, optional(PATTERN)],
    returns: A_TIMESTAMP,
    repeats: true,
    sql: ([x, pattern], call) => parsed(x, pattern, call),
  }),

  /** Like `toTimestamp`, with null for text that does not match. */
  tryToTimestamp: scalar({
    name: "try_to_timestamp",
    takes: [ANY, optional(PATTERN)],
    returns: A_TIMESTAMP,
    nulls: "maybe",
    repeats: true,
    sql: ([x, pattern], call) => parsed(x, pattern, call, true),
  }),

  dateFormat: scalar({
    name: "date_format",
    takes: [ANY, PATTERN],
    returns: A_STRING,
    repeats: true,
    unify: ([x, pattern]) => [sparkType(x!.type).kind === "timestamp_ntz" ? x! : TIMESTAMP.coerce(x!)!, pattern!],
    sql: ([x, pattern], call) => formatted(x, pattern, call),
  }),

  /** Whole seconds since 1970. With no column, those of now. */
  unixTimestamp: scalar({
    name: "unix_timestamp",
    takes: [optional(ANY), optional(PATTERN)],
    returns: A_BIGINT,
    repeats: true,
    rewrite: ([
      x = frozen({ kind: "call", name: "currentTimestamp", args: [] }),
      pattern = literal(DEFAULT_PATTERN),
    ]) => [x, pattern],
    sql([x, pattern], call) {
      // As in Spark, a clock time without a zone counts from the start of 1970 on the same clock.
      const type = sparkType(x!.type).kind === "timestamp_ntz" ? types.TIMESTAMP_NTZ : types.TIMESTAMP;
      return sql`trunc(epoch(${parsed(x!, pattern, { ...call, type })}))`;
    },
  }),

  fromUnixtime: scalar({
    name: "from_unixtime",
    takes: [take.BIGINT, defaulted(PATTERN, DEFAULT_PATTERN)],
    returns: A_STRING,
    repeats: true,
    sql: ([x, pattern], call) => formatted(call.cast(x, types.TIMESTAMP), pattern, call),
  }),

  makeDate: scalar({
    name: "make_date",
    takes: [DAYS, DAYS, DAYS],
    returns: A_DATE,
    sql: (args) => sql`make_date(${args})`,
  }),
  dateAdd: scalar({
    name: "date_add",
    takes: [DATE, DAYS],
    returns: A_DATE,
    sql: ([x, days]) => sql`(${x} + ${days})`,
  }),
  dateSub: scalar({
    name: "date_sub",
    takes: [DATE, DAYS],
    returns: A_DATE,
    sql: ([x, days]) => sql`(${x} - ${days})`,
  }),

  /** A day that the month lacks becomes its last. */
  addMonths: scalar({
    name: "add_months",
    takes: [DATE, orNumber(INT)],
    returns: A_DATE,
    sql: ([x, months]) => sql`(${x} + to_months(${months}))`,
  }),

  /** Whole if both fall on the same day of the month, or both on its last. Otherwise a month has 31 days. */
  monthsBetween: scalar({
    name: "months_between",
    takes: [take.TIMESTAMP, take.TIMESTAMP],
    returns: A_DOUBLE,
    repeats: true,
    label: (args) => `months_between(${args.join(", ")}, true)`,
    sql([end, start], { cast }) {
      const [a, b] = [cast(end, types.DATE), cast(start, types.DATE)];
      const seconds = (at: Operand, date: Operand): Sql =>
        sql`(day(${date}) * 86400 + floor(epoch(${at})) - epoch(${cast(date, types.TIMESTAMP)}))`;
      const isLast = (at: Operand): Sql => sql`day(${at}) = day(last_day(${at}))`;
      const fraction = sql`CASE WHEN day(${a}) = day(${b}) OR (${isLast(a)} AND ${isLast(b)}) THEN 0
        ELSE (${seconds(end, a)} - ${seconds(start, b)}) / ${31 * 86400} END`;
      return sql`round((year(${a}) - year(${b})) * 12 + month(${a}) - month(${b}) + ${fraction}, 8)`;
    },
  }),

  /** The first date of the year, quarter, month or week. */
  trunc: scalar({
    name: "trunc",
    takes: [DATE, unitIn(DATE_UNITS)],
    returns: A_DATE,
    sql: ([x, unit]) => truncated(unit, x),
  }),

  /** The first instant of the unit, from a year down to a millisecond. */
  dateTrunc: scalar({
    name: "date_trunc",
    takes: [unitIn(TIME_UNITS), TIMESTAMP],
    returns: A_TIMESTAMP,
    repeats: true,
    sql([unit, x], { cast }) {
      const clock = cast(x, types.TIMESTAMP_NTZ);
      const start = { sql: sql`CAST(${truncated(unit, clock)} AS TIMESTAMP)`, type: types.TIMESTAMP_NTZ };
      if (Object.hasOwn(DAY_UNITS, unitKey(unit.constant))) return cast(start, types.TIMESTAMP).sql;
      // An hour that the clock shows twice stays two hours.
      return sql`make_timestamptz(epoch_us(${x}) - epoch_us(${clock}) + epoch_us(${start}))`;
    },
  }),

  /** The instant at which clocks in UTC show what those in a zone such as "Europe/Paris" showed at this one. */
  fromUtcTimestamp: scalar({
    name: "from_utc_timestamp",
    takes: [TIMESTAMP, asValue(take.TEXT)],
    returns: A_TIMESTAMP,
    repeats: true,
    sql([x, zone]) {
      const offset = fixedOffset(zone);
      return utcInstant(offset ? sql`(${utcClock(x.sql)} + ${offset})` : clockAt(x.sql, zone));
    },
  }),

  toUtcTimestamp: scalar({
    name: "to_utc_timestamp",
    takes: [TIMESTAMP, asValue(take.TEXT)],
    returns: A_TIMESTAMP,
    repeats: true,
    sql([x, zone]) {
      const offset = fixedOffset(zone);
      return offset ? utcInstant(sql`(${utcClock(x.sql)} - ${offset})`) : instantAt(utcClock(x.sql), zone);
    },
  }),
};

/** A pattern is for text. What is a date or a timestamp already is only cast. */
function parsed(x: Operand, pattern: Operand | undefined, { type, timeZone, cast }: Call, orNull = false): Sql {
  const own = sparkType(x.type);
  const isRead = pattern && own.kind !== "date" && !types.isTimestamp(own);
  const value = isRead ? readTime(pattern.constant as string, cast(x, types.STRING), orNull) : x;
  return castSql(value, type, { how: orNull ? "tryCast" : "cast", timeZone });
}

function formatted(x: Operand, pattern: Operand, { cast }: Call): Sql {
  return formatTime(pattern.constant as string, cast(x, types.TIMESTAMP), cast(x, types.TIMESTAMP_NTZ));
}

/** DuckDB knows zones only by name. */
function fixedOffset({ constant }: Operand): Sql | undefined {
  const [, sign, hours, minutes = 0] =
    (typeof constant === "string" && /^(?:UTC|GMT)?([+-])(\d\d?)(?::?(\d\d))?$/.exec(constant)) || [];
  return sign ? sql`to_minutes(${(sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes))})` : undefined;
}

function unitKey(unit: unknown): keyof typeof TIME_UNITS {
  return (unit as string).toLowerCase() as keyof typeof TIME_UNITS;
}

function unitIn(units: Readonly<Record<string, string>>): take.Parameter<"text", "one"> {
  return take.text((call, unit) => {
    if (Object.hasOwn(units, unitKey(unit))) return;
    throw invalidArgument(call, `one of ${[...new Set(Object.values(units))].join(", ")}`, unit);
  });
}

function truncated(unit: Operand, x: Operand): Sql {
  return sql`date_trunc(${stringLiteral(TIME_UNITS[unitKey(unit.constant)])}, ${x})`;
}
