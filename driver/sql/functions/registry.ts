import { typeName } from "../../../function/protocol/data-type.js";
import { invalidQuery } from "../refusals.js";
import { typed, type TypedExpr } from "../typed-expr.js";
import { AGGREGATES, RANKINGS } from "./aggregates.js";
import { ARITHMETIC } from "./arithmetic.js";
import { ARRAYS } from "./arrays.js";
import { DATES } from "./dates.js";
import type { SqlFunction } from "./define.js";
import { INTERNAL } from "./internal.js";
import { LOGIC } from "./logic.js";
import { NUMBERS } from "./numbers.js";
import { OPERATORS } from "./operators.js";
import type { Parameter } from "./parameters.js";
import { TEXTS } from "./strings.js";
import { STRUCTURES } from "./structures.js";

// Every function has one entry here, which gives Spark's meaning and DuckDB's form. Names and scopes are the
// analyser's business, and whole queries the printer's.

/** What the package exports under `F`, by Spark's name in camelCase. */
export const FUNCTIONS = {
  ...LOGIC,
  ...AGGREGATES,
  ...RANKINGS,
  ...NUMBERS,
  ...TEXTS,
  ...DATES,
  ...ARRAYS,
  ...STRUCTURES,
};

const REGISTRY = { ...FUNCTIONS, ...OPERATORS, ...ARITHMETIC, ...INTERNAL };

export type FunctionName = keyof typeof REGISTRY;

export function functionNamed(name: string): SqlFunction {
  return REGISTRY[name as FunctionName];
}

/** The parameter that an argument goes to. There is none for one too many. */
export function parameterAt({ takes }: SqlFunction, position: number): Parameter | undefined {
  return takes[position] ?? (takes.at(-1)?.count === "rest" ? takes.at(-1) : undefined);
}

/** Checks the arguments' types, casts them as Spark would, and finds the result's type. */
export function typedCall(
  fn: SqlFunction,
  given: readonly TypedExpr[],
  names: readonly (string | undefined)[] = [],
): TypedExpr {
  const coerced = given.map((arg, i) => {
    const { coerce, expects } = parameterAt(fn, i)!;
    const cast = coerce(arg);
    if (cast) return cast;
    throw invalidQuery(`${fn.name}() needs ${expects}, but has a ${typeName(arg.type)}.`);
  });
  const args = fn.unify?.(coerced) ?? coerced;
  return typed({ kind: "call", fn, args, type: fn.returns.type(args, names) });
}

/** For the analyser's own expressions. */
export function call(name: FunctionName, ...args: readonly TypedExpr[]): TypedExpr {
  return typedCall(functionNamed(name), args);
}
