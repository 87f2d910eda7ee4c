import type { Sql } from "../../../function/protocol/sql-text.js";

const DRAW = /\b(?:random|uuid|uuidv[47]|gen_random_uuid)\s*\(\s*\)/i;
const UDF_CALL = /\budf_\d+\(/;

/** Strings in their three spellings, quoted names, and comments, where a lone quote opens nothing. */
const QUOTED =
  /\be'(?:[^'\\]|\\.|'')*'|'[^']*'|(?<![\w$])\$(\w*)\$.*?\$\1\$|"[^"]*"|--[^\n\r]*|\/\*(?:\/\*.*?\*\/|.)*?\*\//gis;

/** Whether it calls `random()`, `uuid()` or the like. */
export function draws(text: Sql): boolean {
  return DRAW.test(codeOf(text));
}

/** Whether computing it twice could be noticed: it draws, or calls a udf. */
export function isVolatile(text: Sql): boolean {
  const code = codeOf(text);
  return DRAW.test(code) || UDF_CALL.test(code);
}

/** Leaves out users' text. A quoted word stays, because it may name a function. */
function codeOf(text: Sql): string {
  return text.replace(QUOTED, (quoted) => ` ${/^"(\w+)"$/.exec(quoted)?.[1] ?? (/^[-/]/.test(quoted) ? "" : "?")}`);
}
