import * as types from "../../../function/protocol/data-type.js";
import { arrayOf, structOf, type TypeOfKind } from "../../../function/protocol/data-type.js";
import { identifier, sql } from "../../../function/protocol/sql-text.js";
import { unify } from "../coercion.js";
import { invalidArgument } from "../refusals.js";
import type { TypedExpr } from "../typed-expr.js";
import { result, scalar } from "./define.js";
import { ANY, MAP, rest } from "./parameters.js";

const mapType = (map: TypedExpr | undefined): TypeOfKind<"map"> => map!.type as TypeOfKind<"map">;

/** Structs and maps. */
export const STRUCTURES = {
  /** A field has its column's name or alias. Any other is `col1`, `col2` and so on. */
  struct: scalar({
    name: "struct",
    takes: [rest(ANY)],
    returns: result("record", (args, names) =>
      structOf(args.map(({ type }, i) => ({ name: names[i] ?? `col${i + 1}`, type }))),
    ),
    nulls: "never",
    sql(values, { type }) {
      const { fields } = type as TypeOfKind<"struct">;
      return sql`struct_pack(${values.map((value, i) => sql`${identifier(fields[i]!.name)} := ${value}`)})`;
    },
  }),

  /** Takes a key, its value, the next key, and so on. */
  createMap: scalar({
    name: "map",
    takes: [rest(ANY)],
    returns: result("map", ([key, value]) => types.mapOf(key?.type ?? types.NULL, value?.type ?? types.NULL)),
    nulls: "never",
    rewrite(args) {
      if (args.length % 2 === 0) return args;
      throw invalidArgument("createMap", "a value for each key", `${args.length} columns`);
    },
    unify(args) {
      const [keys, values] = [unify(everyOther(args, 0), "A map's keys"), unify(everyOther(args, 1), "A map's values")];
      return keys.flatMap((key, i) => [key, values[i]!]);
    },
    sql: (args) => sql`map([${everyOther(args, 0)}], [${everyOther(args, 1)}])`,
  }),

  mapKeys: scalar({
    name: "map_keys",
    takes: [MAP],
    returns: result("keysOfFirst", ([x]) => arrayOf(mapType(x).key)),
    sql: ([x]) => sql`map_keys(${x})`,
  }),

  mapValues: scalar({
    name: "map_values",
    takes: [MAP],
    returns: result("valuesOfFirst", ([x]) => arrayOf(mapType(x).value)),
    sql: ([x]) => sql`map_values(${x})`,
  }),
};

function everyOther<T>(items: readonly T[], first: 0 | 1): T[] {
  return items.filter((_, i) => i % 2 === first);
}
