import { typeName } from "../../../function/protocol/data-type.js";
import { invalidQuery } from "../refusals.js";
import { typed, type TypedExpr } from "../typed-expr.js";
import { AGGREGATES } from "./aggregates.js";
import { ARITHMETIC } from "./arithmetic.js";
import { ARRAY_SETS } from "./array-sets.js";
import { ARRAYS } from "./arrays.js";
import { BITWISE, BITWISE_OPERATORS } from "./bitwise.js";
import { CONVERSIONS } from "./conversions.js";
import { BITMAPS } from "./bitmaps.js";
import { CSV_FUNCTIONS } from "./csv.js";
import { DATE_PARTS } from "./date-parts.js";
import { DATE_TEXTS } from "./date-texts.js";
import { DATES } from "./dates.js";
import type { SqlFunction } from "./define.js";
import { GENERATORS } from "./generators.js";
import { HASHES } from "./hashes.js";
import { INTERNAL } from "./internal.js";
import { INTERVALS } from "./intervals.js";
import { JSON_FUNCTIONS } from "./json.js";
import { LAMBDAS } from "./lambdas.js";
import { LOGIC } from "./logic.js";
import { NAMED_ARITHMETIC } from "./named-arithmetic.js";
import { NUMBERS } from "./numbers.js";
import { OPERATORS } from "./operators.js";
import type { Parameter } from "./parameters.js";
import { RADIXES } from "./radixes.js";
import { RANDOM } from "./random.js";
import { ROUNDING } from "./rounding.js";
import { SESSION } from "./session.js";
import { PERCENTILES } from "./percentiles.js";
import { SEQUENCES } from "./sequences.js";
import { STATISTICS } from "./statistics.js";
import { TEXTS } from "./strings.js";
import { STRUCTURES } from "./structures.js";
import { TIME_WINDOWS } from "./time-windows.js";
import { TIMESTAMPS } from "./timestamps.js";
import { TOTALS } from "./totals.js";
import { RANKINGS } from "./windows.js";
import { PATTERNS } from "./patterns.js";
import { SUBSTRINGS } from "./substrings.js";
import { TEXT_FORMATS } from "./text-formats.js";
import { ENCODINGS } from "./encodings.js";
import { URLS } from "./urls.js";
import { VARIANTS } from "./variants.js";

// Every function has one entry here, which gives Spark's meaning and DuckDB's form. Names and scopes are the
// analyser's business, and whole queries the printer's.

/** What the package exports under `F`, by Spark's name in camelCase. */
export const FUNCTIONS = {
  ...LOGIC,
  ...AGGREGATES,
  ...TOTALS,
  ...STATISTICS,
  ...PERCENTILES,
  ...BITMAPS,
  ...RANKINGS,
  ...NUMBERS,
  ...ROUNDING,
  ...RADIXES,
  ...BITWISE,
  ...NAMED_ARITHMETIC,
  ...RANDOM,
  ...HASHES,
  ...SESSION,
  ...TEXTS,
  ...SUBSTRINGS,
  ...PATTERNS,
  ...TEXT_FORMATS,
  ...ENCODINGS,
  ...URLS,
  ...DATES,
  ...DATE_PARTS,
  ...DATE_TEXTS,
  ...TIMESTAMPS,
  ...INTERVALS,
  ...TIME_WINDOWS,
  ...ARRAYS,
  ...ARRAY_SETS,
  ...SEQUENCES,
  ...LAMBDAS,
  ...STRUCTURES,
  ...JSON_FUNCTIONS,
  ...CSV_FUNCTIONS,
  ...VARIANTS,
  ...GENERATORS,
};

/** What SQL can call. */
export const CALLABLE = { ...FUNCTIONS, ...OPERATORS, ...ARITHMETIC, ...BITWISE_OPERATORS, ...CONVERSIONS };

const REGISTRY = { ...CALLABLE, ...INTERNAL };

export type FunctionName = keyof typeof REGISTRY;

export function functionNamed(name: string): SqlFunction {
  return REGISTRY[name as FunctionName];
}

/** The parameter that an argument goes to. There is none for one too many. */
export function parameterAt({ takes }: SqlFunction, position: number): Parameter | undefined {
  return takes[position] ?? (takes.at(-1)?.count === "rest" ? takes.at(-1) : undefined);
}

/** Casts one argument as its parameter asks. */
export function coerceArgument(fn: SqlFunction, position: number, arg: TypedExpr): TypedExpr {
  const { coerce, expects, check } = parameterAt(fn, position)!;
  const cast = coerce(arg);
  if (!cast) {
    const found = expects === "a constant" ? "something computed" : `a ${typeName(arg.type)}`;
    throw invalidQuery(`${fn.name}() needs ${expects} as argument ${position + 1}, but has ${found}.`);
  }
  if (cast.kind === "constant") check?.(fn.name, cast.value);
  return cast;
}

/** Checks the arguments' types, casts them as Spark would, and finds the result's type. */
export function typedCall(
  fn: SqlFunction,
  given: readonly TypedExpr[],
  names: readonly (string | undefined)[] = [],
): TypedExpr {
  const coerced = given.map((arg, i) => coerceArgument(fn, i, arg));
  const args = fn.unify?.(coerced) ?? coerced;
  return fn.expand?.(args) ?? typed({ kind: "call", fn, args, type: fn.returns.type(args, names) });
}

/** For the analyser's own expressions. */
export function call(name: FunctionName, ...args: readonly TypedExpr[]): TypedExpr {
  return typedCall(functionNamed(name), args);
}
