import * as types from "../../../function/protocol/data-type.js";
import { type DataType, decimalOf, MAX_PRECISION, typeSql } from "../../../function/protocol/data-type.js";
import { sql, type Sql } from "../../../function/protocol/sql-text.js";
import { unify, wholeDigits } from "../coercion.js";
import { invalidArgument } from "../refusals.js";
import { A_DOUBLE, AS_FIRST_NUMBER, result, scalar, type OfColumn } from "./define.js";
import type { Operand } from "./operand.js";
import { AMOUNT, ANY, defaulted, DOUBLE, integer, NUMBER, optional, orNumber, type Parameter } from "./parameters.js";

const NAN = sql`CAST('NaN' AS DOUBLE)`;

const real = (name: string, build: (x: Operand) => Sql): OfColumn<"number"> =>
  scalar({ name, takes: [DOUBLE], returns: A_DOUBLE, repeats: true, sql: ([x]) => build(x) });

const logarithm = (name: string, duckDbName: Sql): OfColumn<"number", "maybe"> =>
  scalar({
    name,
    takes: [DOUBLE],
    returns: A_DOUBLE,
    nulls: "maybe",
    repeats: true,
    sql: ([x]) => logSql(duckDbName, x),
  });

const wholeNumber = (name: string, duckDbName: Sql): OfColumn<"number"> =>
  scalar({
    name,
    takes: [NUMBER],
    returns: result("number", ([x]) => wholeType(x!.type)),
    repeats: true,
    sql: ([x]) => toWhole(duckDbName, x),
  });

const rounding = (name: string, duckDbName: Sql): OfColumn<"number", "ifAny", [Parameter<"integer", "defaulted">]> =>
  scalar({
    name,
    takes: [NUMBER, defaulted(integer(), 0)],
    returns: result("number", ([x, places]) =>
      roundedType(x!.type, places!.kind === "constant" ? Number(places!.value) : 0),
    ),
    repeats: true,
    sql: ([x, places]) => rounded(duckDbName, x, Number(places.constant)),
  });

export const NUMBERS = {
  abs: scalar({ name: "abs", takes: [AMOUNT], returns: AS_FIRST_NUMBER, sql: ([x]) => sql`abs(${x})` }),
  ceil: wholeNumber("CEIL", sql`ceil`),
  floor: wholeNumber("FLOOR", sql`floor`),
  signum: real("SIGNUM", (x) => sql`(CASE WHEN isnan(${x}) THEN ${x} ELSE sign(${x}) END)`),
  /** Halves go away from zero. A double is rounded as it is written, so 1.005 gives 1.01. */
  round: rounding("round", sql`round`),
  /** Halves go to the even neighbour. */
  bround: rounding("bround", sql`round_even`),

  // Outside their domains DuckDB's functions fail, and Spark's give NaN or null.
  sqrt: real("SQRT", (x) => sql`(CASE WHEN ${x} < 0 THEN ${NAN} ELSE sqrt(${x}) END)`),
  asin: real("ASIN", (x) => sql`(CASE WHEN abs(${x}) > 1 THEN ${NAN} ELSE asin(${x}) END)`),
  acos: real("ACOS", (x) => sql`(CASE WHEN abs(${x}) > 1 THEN ${NAN} ELSE acos(${x}) END)`),
  sin: real("SIN", (x) => sql`(CASE WHEN isinf(${x}) THEN ${NAN} ELSE sin(${x}) END)`),
  cos: real("COS", (x) => sql`(CASE WHEN isinf(${x}) THEN ${NAN} ELSE cos(${x}) END)`),
  tan: real("TAN", (x) => sql`(CASE WHEN isinf(${x}) THEN ${NAN} ELSE tan(${x}) END)`),
  ln: logarithm("ln", sql`ln`),
  log10: logarithm("LOG10", sql`log10`),
  log2: logarithm("LOG2", sql`log2`),
  atan: real("ATAN", (x) => sql`atan(${x})`),
  cbrt: real("CBRT", (x) => sql`cbrt(${x})`),
  exp: real("EXP", (x) => sql`exp(${x})`),
  degrees: real("DEGREES", (x) => sql`degrees(${x})`),
  radians: real("RADIANS", (x) => sql`radians(${x})`),

  /** The natural logarithm, or with two arguments, the logarithm of the second to the base of the first. */
  log: scalar({
    name: "LOG",
    takes: [orNumber(DOUBLE), optional(DOUBLE)],
    returns: A_DOUBLE,
    nulls: "maybe",
    repeats: true,
    label: (args) => `${args.length === 1 ? "ln" : "LOG"}(${args.join(", ")})`,
    sql: ([first, x]) => (x ? sql`(${logSql(sql`ln`, x)} / ${logSql(sql`ln`, first)})` : logSql(sql`ln`, first)),
  }),

  pow: scalar({
    name: "POWER",
    takes: [orNumber(DOUBLE), orNumber(DOUBLE)],
    returns: A_DOUBLE,
    repeats: true,
    sql: ([x, y]) => sql`(CASE WHEN ${x} = 0 AND ${y} < 0 THEN CAST('Infinity' AS DOUBLE) ELSE pow(${x}, ${y}) END)`,
  }),

  atan2: scalar({
    name: "ATAN2",
    takes: [orNumber(DOUBLE), orNumber(DOUBLE)],
    returns: A_DOUBLE,
    sql: ([y, x]) => sql`atan2(${y}, ${x})`,
  }),

  /** The remainder that is not negative, for a positive divisor. */
  pmod: scalar({
    name: "pmod",
    takes: [orNumber(ANY), orNumber(ANY)],
    returns: AS_FIRST_NUMBER,
    repeats: true,
    unify: (args) => unify(args, "pmod()").map((arg) => NUMBER.coerce(arg) ?? DOUBLE.coerce(arg)!),
    sql: ([x, y]) => sql`(CASE WHEN ${x} % ${y} < 0 THEN (${x} % ${y} + ${y}) % ${y} ELSE ${x} % ${y} END)`,
  }),

  /** Uniform from 0 up to 1, drawn once for each row: every action sees the same values. */
  rand: scalar({
    name: "rand",
    takes: [optional(integer(undefined, refuseSeed))],
    returns: A_DOUBLE,
    draws: true,
    sql: () => sql`random()`,
  }),
};

function refuseSeed(call: string, seed: number): never {
  throw invalidArgument(call, "no seed (df.sample(fraction, seed) does)", seed);
}

function logSql(name: Sql, x: Operand): Sql {
  return sql`(CASE WHEN ${x} > 0 THEN ${name}(${x}) END)`;
}

function wholeType(type: DataType): DataType {
  if (type.kind === "decimal") return type.scale === 0 ? type : decimalOf(wholeDigits(type) + 1, 0);
  return type.kind === "integer" && type.bits >= 64 ? type : types.BIGINT;
}

function toWhole(name: Sql, x: Operand): Sql {
  if (x.type.kind === "integer") return x.sql;
  if (x.type.kind === "decimal") return sql`${name}(${x})`;
  return sql`(CASE WHEN isnan(${x}) THEN 0 WHEN ${x} >= ${2 ** 63}e0 THEN 9223372036854775807
    WHEN ${x} < -${2 ** 63}e0 THEN -9223372036854775807 - 1 ELSE CAST(${name}(${x}) AS BIGINT) END)`;
}

/** Rounding up may need one more digit before the point. */
function roundedType(type: DataType, places: number): DataType {
  if (type.kind !== "decimal") return type;
  const scale = Math.max(0, Math.min(type.scale, places));
  return decimalOf(Math.min(MAX_PRECISION, Math.max(wholeDigits(type), -places) + 1 + scale), scale);
}

/** The double nearest to 1.005 is a little below it. Only so near a half is it worth the trip through its digits. */
function rounded(name: Sql, x: Operand, places: number): Sql {
  const plain = sql`${name}(${x}, ${places})`;
  if (x.type.kind !== "float" || places <= 0 || places > 20) return plain;
  const scaled = sql`(abs(${x}) * 1e${places})`;
  const epsilon = x.type.bits === 32 ? sql`1e-6` : sql`1e-15`;
  const digits = sql`${name}(CAST(CAST(${x} AS VARCHAR) AS DECIMAL(38,22)), ${places})`;
  return sql`(CASE WHEN NOT abs(${x}) < 1e15 THEN ${x}
    WHEN abs(${scaled} - floor(${scaled}) - 0.5) <= ${scaled} * ${epsilon}
    THEN CAST(CAST(${digits} AS VARCHAR) AS ${typeSql(x.type)}) ELSE ${plain} END)`;
}
