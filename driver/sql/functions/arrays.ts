import * as types from "../../../function/protocol/data-type.js";
import { arrayOf, type DataType, type TypeOfKind } from "../../../function/protocol/data-type.js";
import { sql, type Sql } from "../../../function/protocol/sql-text.js";
import { unify, unifyWithPart } from "../coercion.js";
import { invalidArgument, invalidQuery } from "../refusals.js";
import { castTo, type TypedExpr } from "../typed-expr.js";
import {
  A_BIGINT,
  A_BOOLEAN,
  A_STRING,
  AN_INT,
  AS_ANY,
  AS_FIRST,
  result,
  scalar,
  type OfColumn,
  type OfTwoColumns,
} from "./define.js";
import { ITEM, once, type Operand, unlessNull } from "./operand.js";
import { asCondition, checkedItem, partOf, withKey } from "./operators.js";
import * as take from "./parameters.js";
import {
  ANY,
  ARRAY,
  ARRAY_OR_MAP,
  asValue,
  defaulted,
  integer,
  LAMBDA,
  optional,
  orNumber,
  rest,
} from "./parameters.js";

const itemType = (array: TypedExpr | undefined): DataType => (array!.type as TypeOfKind<"array">).item;
const AN_ITEM = result("itemOfFirst", ([x]) => (x!.type.kind === "map" ? x!.type.value : itemType(x)));
const ARRAY_AND_ITEM = [ARRAY, asValue(ANY)] as const;

const extreme = (name: string, duckDbName: Sql): OfColumn<"itemOfFirst", "maybe"> =>
  scalar({ name, takes: [ARRAY], returns: AN_ITEM, nulls: "maybe", sql: ([x]) => sql`${duckDbName}(${x})` });

/** These keep the first of equal items, in order. Null is an item like any other. */
const ofTwoArrays = (name: string, build: (x: Operand, y: Operand) => Sql): OfTwoColumns<"any"> =>
  scalar({
    name,
    takes: [ARRAY, ARRAY],
    returns: AS_ANY,
    repeats: true,
    unify: (args) => unify(args, `${name}()`),
    sql: ([x, y]) => build(x, y),
  });

export const ARRAYS = {
  array: scalar({
    name: "array",
    takes: [rest(ANY)],
    returns: result("listOfAny", ([first]) => arrayOf(first?.type ?? types.NULL)),
    nulls: "never",
    unify: (args) => unify(args, "array()"),
    sql: (items) => sql`[${items}]`,
  }),

  /** The number of items in an array or a map. */
  size: scalar({
    name: "size",
    takes: [ARRAY_OR_MAP],
    returns: AN_INT,
    sql: ([x]) => (x.type.kind === "map" ? sql`cardinality(${x})` : sql`array_length(${x})`),
  }),

  arrayMin: extreme("array_min", sql`list_min`),
  arrayMax: extreme("array_max", sql`list_max`),

  flatten: scalar({
    name: "flatten",
    takes: [ARRAY],
    returns: result("itemOfFirst", ([x]) => {
      if (itemType(x).kind === "array") return itemType(x);
      throw invalidQuery(`flatten() needs an array of arrays, but has a ${types.typeName(x!.type)}.`);
    }),
    nulls: "maybe",
    repeats: true,
    sql: ([x]) => sql`(CASE WHEN NOT ${hasNull(x)} THEN flatten(${x}) END)`,
  }),

  arrayDistinct: scalar({
    name: "array_distinct",
    takes: [ARRAY],
    returns: AS_FIRST,
    repeats: true,
    sql: ([x]) => firstOfEach(x.sql),
  }),
  arrayUnion: ofTwoArrays("array_union", (x, y) => firstOfEach(sql`(${x} || ${y})`)),
  arrayIntersect: ofTwoArrays("array_intersect", (x, y) => compare(x, y, sql`IS NOT NULL`)),
  arrayExcept: ofTwoArrays("array_except", (x, y) => compare(x, y, sql`IS NULL`)),

  /** Null, rather than false, if the array holds a null. */
  arrayContains: scalar({
    name: "array_contains",
    takes: ARRAY_AND_ITEM,
    returns: A_BOOLEAN,
    nulls: "maybe",
    repeats: true,
    unify: withItem,
    sql: ([x, wanted]) => contains(x, wanted.sql),
  }),

  /** Counts from 1, and is 0 if the item is not there. */
  arrayPosition: scalar({
    name: "array_position",
    takes: ARRAY_AND_ITEM,
    returns: A_BIGINT,
    repeats: true,
    unify: withItem,
    sql: ([x, wanted]) => unlessNull([x, wanted], sql`coalesce(list_position(${x}, ${wanted}), 0)`),
  }),

  arrayRemove: scalar({
    name: "array_remove",
    takes: ARRAY_AND_ITEM,
    returns: AS_FIRST,
    repeats: true,
    unify: withItem,
    sql: ([x, unwanted]) =>
      unlessNull([unwanted], sql`list_filter(${x}, lambda ${ITEM}: ${ITEM} IS DISTINCT FROM ${unwanted})`),
  }),

  /** Takes a separator. It skips nulls, unless it is also given text for them. */
  arrayJoin: scalar({
    name: "array_join",
    takes: [ARRAY, take.text(), optional(take.text())],
    returns: A_STRING,
    repeats: true,
    unify: ([x, ...texts]) => [castTo(x!, arrayOf(types.STRING)), ...texts],
    sql([x, separator, filler]) {
      const filled = filler ? sql`list_transform(${x}, lambda ${ITEM}: coalesce(${ITEM}, ${filler}))` : x.sql;
      return unlessNull([x], sql`concat_ws(${separator}, ${filled})`);
    },
  }),

  /** Ascending, unless it is given `false`. Nulls are the least. */
  sortArray: scalar({
    name: "sort_array",
    takes: [ARRAY, defaulted(take.flag("ascending"), true)],
    returns: AS_FIRST,
    sql: ([x, ascending]) =>
      sql`list_sort(${x}, ${ascending.constant ? sql`'ASC', 'NULLS FIRST'` : sql`'DESC', 'NULLS LAST'`})`,
  }),

  /** An array's item, counting from 1 or back from -1, or a map's value. Fails outside the array. */
  elementAt: scalar({
    name: "element_at",
    takes: [ARRAY_OR_MAP, asValue(ANY)],
    returns: AN_ITEM,
    nulls: "maybe",
    repeats: true,
    unify: ([x, key]) => (x!.type.kind === "map" ? withKey(x!, key!) : [x!, take.BIGINT.coerce(key!)!]),
    sql: ([x, at]) =>
      x.type.kind === "map" ? partOf(x, at) : checkedItem(x, at, sql`${at} = 0 OR abs(${at}) > len(${x})`, at.sql),
  }),

  /** An array's item, counting from 0. Null outside the array. */
  get: scalar({
    name: "get",
    takes: [ARRAY, orNumber(take.BIGINT)],
    returns: AN_ITEM,
    nulls: "maybe",
    repeats: true,
    sql: ([x, at]) => sql`(CASE WHEN ${at} >= 0 THEN list_extract(${x}, ${at} + 1) END)`,
  }),

  /** Takes a start, which counts from 1 or back from -1, and a length. */
  slice: scalar({
    name: "slice",
    takes: [
      ARRAY,
      integer(undefined, (call, start) => {
        if (start === 0) throw invalidArgument(call, "a start that counts from 1 or from -1", start);
      }),
      integer(0),
    ],
    returns: AS_FIRST,
    repeats: true,
    sql: ([x, start, count]) =>
      sql`list_slice(list_slice(${x}, ${start}, -1), 1, CASE WHEN -${start} > len(${x}) THEN 0 ELSE ${count} END)`,
  }),

  /** The integers or dates from a start to a stop, both included. Without a step it counts up or down by one. */
  sequence: scalar({
    name: "sequence",
    takes: [orNumber(ANY), orNumber(ANY), optional(orNumber(take.INT))],
    returns: result("sequence", ([start]) => {
      if (start!.type.kind === "integer" || start!.type.kind === "date") return arrayOf(start!.type);
      throw invalidQuery(`sequence() needs integers or dates, but has a ${types.typeName(start!.type)}.`);
    }),
    repeats: true,
    unify: ([start, stop, ...step]) => [...unify([start!, stop!], "sequence()"), ...step],
    sql([start, stop, step]) {
      const stride = step?.sql ?? sql`CASE WHEN ${start} <= ${stop} THEN 1 ELSE -1 END`;
      return sql`generate_series(${start}, ${stop}, ${start.type.kind === "date" ? sql`to_days(${stride})` : stride})`;
    },
  }),

  /** Maps each item: `transform("prices", (price) => price.multiply(2))`. The function runs once, to build the expression. */
  transform: scalar({
    name: "transform",
    takes: [ARRAY, LAMBDA],
    returns: result("list", ([, map]) => arrayOf(map!.type)),
    sql: (args) => sql`list_transform(${args})`,
  }),

  filter: scalar({
    name: "filter",
    takes: [ARRAY, LAMBDA],
    returns: AS_FIRST,
    unify: withTest,
    sql: (args) => sql`list_filter(${args})`,
  }),

  /** Whether a test holds for any item. Null, rather than false, if it is null for some. */
  exists: scalar({
    name: "exists",
    takes: [ARRAY, LAMBDA],
    returns: A_BOOLEAN,
    nulls: "maybe",
    unify: withTest,
    sql([x, test]) {
      const isVolatile = x.isVolatile === true || test.isVolatile;
      const results = { sql: sql`list_transform(${x}, ${test})`, type: arrayOf(types.BOOLEAN), isVolatile };
      return once([results], ([each]) => contains(each, sql`true`));
    },
  }),
};

function withItem([array, item]: readonly TypedExpr[]): TypedExpr[] {
  const wanted = unifyWithPart(itemType(array), item!, "An array's item");
  return [castTo(array!, arrayOf(wanted.type)), wanted];
}

function withTest(args: readonly TypedExpr[]): readonly TypedExpr[] {
  asCondition(args[1]!, "The test of an item");
  return args;
}

function hasNull(list: Operand): Sql {
  return sql`(list_count(${list}) < len(${list}))`;
}

function contains(list: Operand, item: Sql): Sql {
  return sql`(list_contains(${list}, ${item}) OR CASE WHEN NOT ${hasNull(list)} THEN false END)`;
}

function firstOfEach(list: Sql): Sql {
  return sql`list_filter(${list}, lambda ${ITEM}, "#position": list_position(${list}, ${ITEM}) = "#position")`;
}

function compare(list: Operand, other: Operand, positionTest: Sql): Sql {
  const kept = sql`list_position(${other}, ${ITEM}) ${positionTest}`;
  return unlessNull([other], sql`list_filter(${firstOfEach(list.sql)}, lambda ${ITEM}: ${kept})`);
}
