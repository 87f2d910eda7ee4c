import { typeInErrors } from "../parse-type.js";
import { invalidQuery } from "../refusals.js";
import { typed, type TypedExpr } from "../typed-expr.js";
import { AGGREGATES } from "./aggregates/aggregates.js";
import { BITMAPS } from "./aggregates/bitmaps.js";
import { PERCENTILES } from "./aggregates/percentiles.js";
import { STATISTICS } from "./aggregates/statistics.js";
import { TOTALS } from "./aggregates/totals.js";
import { RANKINGS } from "./aggregates/windows.js";
import { CONVERSIONS } from "./casts/conversions.js";
import { ARRAY_SETS } from "./collections/array-sets.js";
import { ARRAYS } from "./collections/arrays.js";
import { GENERATORS } from "./collections/generators.js";
import { LAMBDAS } from "./collections/lambdas.js";
import { SEQUENCES } from "./collections/sequences.js";
import { STRUCTURES } from "./collections/structures.js";
import type { SqlFunction } from "./define.js";
import { INTERNAL } from "./internal.js";
import { LOGIC } from "./logic.js";
import { ARITHMETIC } from "./numbers/arithmetic.js";
import { BITWISE, BITWISE_OPERATORS } from "./numbers/bitwise.js";
import { HASHES } from "./numbers/hashes.js";
import { NAMED_ARITHMETIC } from "./numbers/named-arithmetic.js";
import { NUMBERS } from "./numbers/numbers.js";
import { RADIXES } from "./numbers/radixes.js";
import { RANDOM } from "./numbers/random.js";
import { ROUNDING } from "./numbers/rounding.js";
import { OPERATORS } from "./operators.js";
import type { Parameter } from "./parameters.js";
import { CSV_FUNCTIONS } from "./records/csv.js";
import { JSON_FUNCTIONS } from "./records/json.js";
import { VARIANTS } from "./records/variants.js";
import { SESSION } from "./session.js";
import { ENCODINGS } from "./text/encodings.js";
import { PATTERNS } from "./text/patterns.js";
import { TEXTS } from "./text/strings.js";
import { SUBSTRINGS } from "./text/substrings.js";
import { TEXT_FORMATS } from "./text/text-formats.js";
import { URLS } from "./text/urls.js";
import { DATE_PARTS } from "./time/date-parts.js";
import { DATE_TEXTS } from "./time/date-texts.js";
import { DATES } from "./time/dates.js";
import { INTERVALS } from "./time/intervals.js";
import { TIME_WINDOWS } from "./time/time-windows.js";
import { TIMESTAMPS } from "./time/timestamps.js";

// Every function has one entry, in its family's folder, which gives Spark's meaning and DuckDB's form.
// Names and scopes are the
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
    const found = expects === "a constant" ? "something computed" : `a ${typeInErrors(arg.type)}`;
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
