import { sql } from "../../../function/protocol/sql-text.js";
import { sameType } from "../../../function/protocol/data-type.js";
import { unify, unifyForComparison } from "../coercion.js";
import { A_BOOLEAN, AS_ANY, AS_FIRST, AS_FIRST_NUMBER, scalar } from "./define.js";
import { ANY, BOOLEAN, DOUBLE, NUMBER, rest } from "./parameters.js";

/** Tests, and choices between values. */
export const LOGIC = {
  not: scalar({
    name: "NOT",
    takes: [BOOLEAN],
    returns: A_BOOLEAN,
    label: ([x]) => `(NOT ${x})`,
    sql: ([x]) => sql`(NOT ${x})`,
  }),

  isnull: scalar({
    name: "isnull",
    takes: [ANY],
    returns: A_BOOLEAN,
    nulls: "never",
    label: ([x]) => `(${x} IS NULL)`,
    sql: ([x]) => sql`(${x} IS NULL)`,
  }),

  isnan: scalar({
    name: "isnan",
    takes: [DOUBLE],
    returns: A_BOOLEAN,
    nulls: "never",
    sql: ([x]) => sql`coalesce(isnan(${x}), false)`,
  }),

  /** The first column, or null where it equals the second. */
  nullif: scalar({
    name: "nullif",
    takes: [ANY, ANY],
    returns: AS_FIRST,
    nulls: "maybe",
    repeats: true,
    unify: ([x, y]) => [x!, unifyForComparison([x!, y!], "nullif()")[1]!],
    sql: ([x, y], { cast }) => sql`(CASE WHEN ${cast(x, y.type)} = ${y} THEN NULL ELSE ${x} END)`,
  }),

  /** The first column, or the second where that is NaN. */
  nanvl: scalar({
    name: "nanvl",
    takes: [NUMBER, NUMBER],
    returns: AS_FIRST_NUMBER,
    repeats: true,
    unify: ([x, y]) =>
      x!.type.kind === "float" && sameType(x!.type, y!.type) ? [x!, y!] : [x!, y!].map((it) => DOUBLE.coerce(it)!),
    sql: ([x, y]) => sql`(CASE WHEN isnan(${x}) THEN ${y} ELSE ${x} END)`,
  }),

  /** The first that is not null. */
  coalesce: scalar({
    name: "coalesce",
    takes: [rest(ANY)],
    returns: AS_ANY,
    nulls: "ifAll",
    unify: (args) => unify(args, "coalesce()"),
    sql: (args) => sql`coalesce(${args})`,
  }),

  /** Skips nulls. */
  greatest: scalar({
    name: "greatest",
    takes: [rest(ANY)],
    returns: AS_ANY,
    nulls: "ifAll",
    unify: (args) => unify(args, "greatest()"),
    sql: (args) => sql`greatest(${args})`,
  }),

  /** Skips nulls. */
  least: scalar({
    name: "least",
    takes: [rest(ANY)],
    returns: AS_ANY,
    nulls: "ifAll",
    unify: (args) => unify(args, "least()"),
    sql: (args) => sql`least(${args})`,
  }),
};
