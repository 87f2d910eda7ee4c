import { sql, type Sql } from "../../../function/protocol/sql-text.js";
import { alike, asDouble, asNumber } from "../expressions/cast.js";
import type { Column, ColumnOrName } from "../expressions/column.js";
import type { Operand } from "../expressions/expression.js";
import { isFloat, isInteger, isNumeric } from "../expressions/sql-types.js";
import { checkInteger, invalidArgument } from "../refusals.js";
import { call, type ColumnOrNumber, type Unary, unary } from "./define.js";

const NAN = sql`CAST('NaN' AS DOUBLE)`;

export const abs = unary("abs", (x) => sql`abs(${asNumber(x).sql})`);
export const ceil = unary("CEIL", (x) => toWhole(sql`ceil`, asNumber(x)));
export const floor = unary("FLOOR", (x) => toWhole(sql`floor`, asNumber(x)));
export const signum = real("SIGNUM", (x) => sql`(CASE WHEN isnan(${x}) THEN ${x} ELSE sign(${x}) END)`);

/** Halves go away from zero. A double is rounded as it is written, so 1.005 gives 1.01. */
export function round(column: ColumnOrName, places = 0): Column {
  return call("round", [column, checkInteger("round", places)], (x) => rounded(sql`round`, asNumber(x), places));
}

/** Halves go to the even neighbour. */
export function bround(column: ColumnOrName, places = 0): Column {
  return call("bround", [column, checkInteger("bround", places)], (x) => rounded(sql`round_even`, asNumber(x), places));
}

// Outside their domains DuckDB's functions fail, and Spark's give NaN or null.
export const sqrt = real("SQRT", (x) => sql`(CASE WHEN ${x} < 0 THEN ${NAN} ELSE sqrt(${x}) END)`);
export const asin = real("ASIN", (x) => sql`(CASE WHEN abs(${x}) > 1 THEN ${NAN} ELSE asin(${x}) END)`);
export const acos = real("ACOS", (x) => sql`(CASE WHEN abs(${x}) > 1 THEN ${NAN} ELSE acos(${x}) END)`);
export const sin = real("SIN", (x) => sql`(CASE WHEN isinf(${x}) THEN ${NAN} ELSE sin(${x}) END)`);
export const cos = real("COS", (x) => sql`(CASE WHEN isinf(${x}) THEN ${NAN} ELSE cos(${x}) END)`);
export const tan = real("TAN", (x) => sql`(CASE WHEN isinf(${x}) THEN ${NAN} ELSE tan(${x}) END)`);
export const ln = real("ln", (x) => logarithm(sql`ln`, x));
export const log10 = real("LOG10", (x) => logarithm(sql`log10`, x));
export const log2 = real("LOG2", (x) => logarithm(sql`log2`, x));

export const atan = real("ATAN", (x) => sql`atan(${x})`);
export const cbrt = real("CBRT", (x) => sql`cbrt(${x})`);
export const exp = real("EXP", (x) => sql`exp(${x})`);
export const degrees = real("DEGREES", (x) => sql`degrees(${x})`);
export const radians = real("RADIANS", (x) => sql`radians(${x})`);

/** The natural logarithm, or with two arguments, the logarithm of the second to the base of the first. */
export function log(column: ColumnOrName): Column;
export function log(base: number, column: ColumnOrName): Column;
export function log(first: ColumnOrNumber, column?: ColumnOrName): Column {
  if (column === undefined) return ln(first as ColumnOrName);
  return call(
    "LOG",
    [first, column],
    (base, x) => sql`(${logarithm(sql`ln`, asDouble(x))} / ${logarithm(sql`ln`, asDouble(base))})`,
  );
}

export function pow(base: ColumnOrNumber, exponent: ColumnOrNumber): Column {
  return call("POWER", [base, exponent], (first, second) => {
    const [x, y] = [asDouble(first), asDouble(second)];
    return sql`(CASE WHEN ${x} = 0 AND ${y} < 0 THEN CAST('Infinity' AS DOUBLE) ELSE pow(${x}, ${y}) END)`;
  });
}

export function atan2(y: ColumnOrNumber, x: ColumnOrNumber): Column {
  return call("ATAN2", [y, x], (a, b) => sql`atan2(${asDouble(a)}, ${asDouble(b)})`);
}

/** The remainder that is not negative, for a positive divisor. */
export function pmod(dividend: ColumnOrNumber, divisor: ColumnOrNumber): Column {
  return call("pmod", [dividend, divisor], (...operands) => {
    const hasNumber = operands.some(({ type }) => isNumeric(type));
    const [x, y] = alike(hasNumber ? operands : operands.map(asNumber)) as [Sql, Sql];
    const rest = sql`(${x} % ${y})`;
    return sql`(CASE WHEN ${rest} < 0 THEN (${rest} + ${y}) % ${y} ELSE ${rest} END)`;
  });
}

/** Uniform from 0 up to 1, drawn once for each row: every action sees the same values. */
export function rand(seed?: never): Column {
  if (seed !== undefined) throw invalidArgument("rand", "no seed (df.sample(fraction, seed) does)", seed);
  return call("rand", [], () => sql`random()`);
}

function real(name: string, build: (x: Sql) => Sql): Unary {
  return unary(name, (x) => build(asDouble(x)));
}

function logarithm(name: Sql, x: Sql): Sql {
  return sql`(CASE WHEN ${x} > 0 THEN ${name}(${x}) END)`;
}

function toWhole(name: Sql, x: Operand): Sql {
  if (isInteger(x.type)) return x.sql;
  if (!isFloat(x.type)) return sql`${name}(${x.sql})`;
  return sql`(CASE WHEN isnan(${x.sql}) THEN 0 WHEN ${x.sql} >= ${2 ** 63}e0 THEN 9223372036854775807
    WHEN ${x.sql} < -${2 ** 63}e0 THEN -9223372036854775807 - 1 ELSE CAST(${name}(${x.sql}) AS BIGINT) END)`;
}

/** The double nearest to 1.005 is a little below it. Only so near a half is it worth the trip through its digits. */
function rounded(name: Sql, x: Operand, places: number): Sql {
  const plain = sql`${name}(${x.sql}, ${places})`;
  if (!isFloat(x.type) || places <= 0 || places > 20) return plain;
  const scaled = sql`(abs(${x.sql}) * 1e${places})`;
  const epsilon = x.type === "FLOAT" ? sql`1e-6` : sql`1e-15`;
  const digits = sql`${name}(CAST(CAST(${x.sql} AS VARCHAR) AS DECIMAL(38,22)), ${places})`;
  return sql`(CASE WHEN NOT abs(${x.sql}) < 1e15 THEN ${x.sql}
    WHEN abs(${scaled} - floor(${scaled}) - 0.5) <= ${scaled} * ${epsilon}
    THEN CAST(CAST(${digits} AS VARCHAR) AS ${x.type}) ELSE ${plain} END)`;
}
