import * as types from "../../../function/protocol/data-type.js";
import { type DataType, structOf, typeSql } from "../../../function/protocol/data-type.js";
import { sql, type Sql, stringLiteral } from "../../../function/protocol/sql-text.js";
import { parseSchema, parseType } from "../parse-type.js";
import { castSql } from "./cast.js";
import { A_STRING, result, scalar } from "./define.js";
import { type Operand } from "./operand.js";
import { TEXT, text } from "./parameters.js";

export const JSON_FUNCTIONS = {
  /** The text at a path such as `$.a[0].b`. Null if nothing is there, or the column is not JSON. */
  getJsonObject: scalar({
    name: "get_json_object",
    takes: [TEXT, text()],
    returns: A_STRING,
    nulls: "maybe",
    repeats: true,
    sql: ([x, path]) => sql`json_extract_string(${asJson(x)}, ${path})`,
  }),

  /** Reads JSON as a schema such as `"a int, b string"`, or an array, map or struct type. What does not fit is null. */
  fromJson: scalar({
    name: "from_json",
    takes: [TEXT, text((_, schema) => jsonType(schema))],
    returns: result("schema", ([, schema]) => jsonType(schema!.kind === "constant" ? (schema!.value as string) : "")),
    nulls: "maybe",
    repeats: true,
    label: ([x]) => `from_json(${x})`,
    sql([x], { type, timeZone }) {
      // As in Spark, a malformed record is a struct of nulls.
      const malformed = type.kind === "struct" ? sql`CASE WHEN trim(${x}) <> '' THEN '{}' END` : sql`NULL`;
      // Timestamps are read as text first, so that they mean what a cast makes of that text.
      const read = types.mapLeaves(type, (leaf) => (types.isTimestamp(leaf) ? types.STRING : leaf));
      const shape = stringLiteral(JSON.stringify(typeSql(read)));
      const value = { sql: sql`json_transform(coalesce(${asJson(x)}, ${malformed}), ${shape})`, type: read };
      return castSql(value, type, { how: "tryCast", timeZone });
    },
  }),
};

function jsonType(schema: string): DataType {
  return /^\s*(?:array|map|struct)\s*[<(]/i.test(schema) ? parseType(schema) : structOf(parseSchema(schema));
}

function asJson(x: Operand): Sql {
  return sql`(CASE WHEN json_valid(${x}) THEN ${x} END)`;
}
