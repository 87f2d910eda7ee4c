import * as types from "../../../function/protocol/data-type.js";
import { arrayOf } from "../../../function/protocol/data-type.js";
import { sql } from "../../../function/protocol/sql-text.js";
import { unify } from "../coercion.js";
import { invalidQuery } from "../refusals.js";
import { result, scalar } from "./define.js";
import { ANY, INT, optional, orNumber } from "./parameters.js";

export const SEQUENCES = {
  /** The integers or dates from a start to a stop, both included. Without a step it counts up or down by one. */
  sequence: scalar({
    name: "sequence",
    takes: [orNumber(ANY), orNumber(ANY), optional(orNumber(INT))],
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
};
