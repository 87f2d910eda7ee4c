import * as types from "../../../function/protocol/data-type.js";
import { joinSql, sql, type Sql, stringLiteral } from "../../../function/protocol/sql-text.js";
import { sparkType, unify } from "../coercion.js";
import { invalidArgument } from "../refusals.js";
import { castTo, type TypedExpr } from "../typed-expr.js";
import { A_STRING, AN_INT, result, scalar, type OfColumn } from "./define.js";
import { ITEM, type Operand } from "./operand.js";
import {
  ANY,
  asValue,
  defaulted,
  INT,
  integer,
  NUMBER,
  orNumber,
  rest,
  TEXT,
  text,
  TEXT_OR_BYTES,
  type Parameter,
} from "./parameters.js";

const STRINGS_ARRAY = types.arrayOf(types.STRING);
const STRINGS = result("strings", STRINGS_ARRAY);
const GROUP = defaulted(integer(0), 1);

const isArray = ({ type }: TypedExpr): boolean => sparkType(type).kind === "array";

const ofText = (name: string, build: (x: Operand) => Sql): OfColumn<"string"> =>
  scalar({ name, takes: [TEXT], returns: A_STRING, sql: ([x]) => build(x) });

const hash = (name: Sql): OfColumn<"string"> =>
  scalar({ name, takes: [TEXT_OR_BYTES], returns: A_STRING, sql: ([x]) => sql`${name}(${x})` });

const pad = (
  name: Sql,
): OfColumn<"string", "ifAny", [Parameter<"columnOrNumber", "one">, Parameter<"text", "defaulted">]> =>
  scalar({
    name,
    takes: [TEXT, orNumber(INT), defaulted(text(), " ")],
    returns: A_STRING,
    // DuckDB refuses to pad with nothing.
    sql: ([x, width, padding]) =>
      padding.constant === "" ? sql`left(${x}, greatest(${width}, 0))` : sql`${name}(${x}, ${width}, ${padding})`,
  });

/** Positions count characters from 1. Regular expressions are RE2's: no lookaround, and no back-references. */
export const TEXTS = {
  upper: ofText("upper", (x) => sql`upper(replace(${x}, 'ß', 'ss'))`),
  lower: ofText("lower", (x) => sql`lower(${x})`),
  trim: ofText("trim", (x) => sql`trim(${x}, ' ')`),
  ltrim: ofText("ltrim", (x) => sql`ltrim(${x}, ' ')`),
  rtrim: ofText("rtrim", (x) => sql`rtrim(${x}, ' ')`),
  ascii: scalar({ name: "ascii", takes: [TEXT], returns: AN_INT, sql: ([x]) => sql`ascii(${x})` }),

  /** Makes the first letter after each space a capital, and the rest small. */
  initcap: ofText("initcap", (x) => {
    const words = sql`list_transform(string_split(lower(${x}), ' '), lambda ${ITEM}: upper(${ITEM}[1]) || ${ITEM}[2:])`;
    return sql`array_to_string(${words}, ' ')`;
  }),

  length: scalar({
    name: "length",
    takes: [TEXT_OR_BYTES],
    returns: AN_INT,
    sql: ([x]) => (x.type.kind === "binary" ? sql`octet_length(${x})` : sql`length(${x})`),
  }),

  /** Of text, or of an array. */
  reverse: scalar({
    name: "reverse",
    takes: [ANY],
    returns: result("textOrFirst", ([x]) => x!.type),
    unify: ([x]) => [castTo(x!, isArray(x!) ? sparkType(x!.type) : types.STRING)],
    sql: ([x]) => (x.type.kind === "array" ? sql`list_reverse(${x})` : sql`reverse(${x})`),
  }),

  md5: hash(sql`md5`),
  sha1: hash(sql`sha1`),
  /** The second argument is the number of bits, which must be 256. */
  sha2: scalar({
    name: "sha2",
    takes: [
      TEXT_OR_BYTES,
      integer(0, (call, bits) => {
        if (bits !== 256) throw invalidArgument(call, "256 bits", bits);
      }),
    ],
    returns: A_STRING,
    sql: ([x]) => sql`sha256(${x})`,
  }),

  /** Joins strings, arrays or bytes. It is null if any of them is. */
  concat: scalar({
    name: "concat",
    takes: [rest(ANY)],
    returns: result("textOrFirst", ([first]) => first?.type ?? types.STRING),
    unify(args) {
      if (args.some(isArray)) return unify(args, "concat()");
      return args.every(({ type }) => type.kind === "binary") ? args : args.map((arg) => castTo(arg, types.STRING));
    },
    sql: (args) =>
      args.length === 0
        ? sql`''`
        : sql`(${joinSql(
            args.map((arg) => arg.sql),
            sql` || `,
          )})`,
  }),

  /** Joins strings and arrays of strings with the separator that comes first, skipping nulls. */
  concatWs: scalar({
    name: "concat_ws",
    takes: [text(), rest(ANY)],
    returns: A_STRING,
    nulls: "never",
    unify: (args) => args.map((arg) => castTo(arg, isArray(arg) ? STRINGS_ARRAY : types.STRING)),
    sql: ([separator, ...parts]) => (parts.length === 0 ? sql`''` : sql`concat_ws(${separator}, ${parts})`),
  }),

  /** Takes a position and a length. A negative position counts from the end. */
  substring: scalar({
    name: "substring",
    takes: [TEXT, orNumber(INT), orNumber(INT)],
    returns: A_STRING,
    repeats: true,
    sql: ([x, from, count]) =>
      sql`substring(${x}, CASE WHEN ${from} = 0 THEN 1 ELSE ${from} END, CASE WHEN ${count} < 0 THEN 0 ELSE ${count} END)`,
  }),

  /** What comes before the nth delimiter, or after it, counting from the end, if n is negative. */
  substringIndex: scalar({
    name: "substring_index",
    takes: [TEXT, text(), integer()],
    returns: A_STRING,
    sql([x, delimiter, count]) {
      if (count.constant === 0 || delimiter.constant === "") return sql`left(${x}, 0)`;
      const range = Number(count.constant) > 0 ? sql`1:${count}` : sql`${count}:`;
      return sql`array_to_string(string_split(${x}, ${delimiter})[${range}], ${delimiter})`;
    },
  }),

  /** Pads to a width, or cuts to it. */
  lpad: pad(sql`lpad`),
  rpad: pad(sql`rpad`),

  repeat: scalar({
    name: "repeat",
    takes: [TEXT, orNumber(INT)],
    returns: A_STRING,
    sql: (args) => sql`repeat(${args})`,
  }),

  /** Where some text first occurs, or 0. */
  instr: scalar({ name: "instr", takes: [TEXT, asValue(TEXT)], returns: AN_INT, sql: (args) => sql`instr(${args})` }),

  /** Replaces each occurrence of plain text. */
  replace: scalar({
    name: "replace",
    takes: [TEXT, asValue(TEXT), defaulted(asValue(TEXT), "")],
    returns: A_STRING,
    sql: (args) => sql`replace(${args})`,
  }),

  /** Replaces each character of the second argument with the one at its place in the third, or with nothing. */
  translate: scalar({
    name: "translate",
    takes: [TEXT, text(), text()],
    returns: A_STRING,
    sql: (args) => sql`translate(${args})`,
  }),

  /** Splits at each match of a regular expression. */
  split: scalar({
    name: "split",
    takes: [TEXT, asValue(TEXT)],
    returns: STRINGS,
    label: (args) => `split(${args.join(", ")}, -1)`,
    sql: (args) => sql`regexp_split_to_array(${args})`,
  }),

  /** A group of the first match, by default group 1, or else the empty string. */
  regexpExtract: scalar({
    name: "regexp_extract",
    takes: [TEXT, asValue(TEXT), GROUP],
    returns: A_STRING,
    sql: (args) => sql`regexp_extract(${args})`,
  }),

  regexpExtractAll: scalar({
    name: "regexp_extract_all",
    takes: [TEXT, asValue(TEXT), GROUP],
    returns: STRINGS,
    sql: (args) => sql`list_transform(regexp_extract_all(${args}), lambda ${ITEM}: coalesce(${ITEM}, ''))`,
  }),

  /** Replaces every match. In the replacement, `$1` is a group, and a backslash makes the next character plain. */
  regexpReplace: scalar({
    name: "regexp_replace",
    takes: [TEXT, asValue(TEXT), text()],
    returns: A_STRING,
    label: (args) => `regexp_replace(${args.join(", ")}, 1)`,
    sql([x, pattern, replacement]) {
      const rewrite = (replacement.constant as string).replace(/\\(.)|\$(\d)/gs, (_, plain?: string, group?: string) =>
        plain === undefined ? `\\${group}` : plain.replace("\\", "\\\\"),
      );
      return sql`regexp_replace(${x}, ${pattern}, ${stringLiteral(rewrite)}, 'g')`;
    },
  }),

  /** Such as 12,345.60, with this many decimal places. */
  formatNumber: scalar({
    name: "format_number",
    takes: [NUMBER, integer(0)],
    returns: A_STRING,
    repeats: true,
    sql: ([x, places]) => sql`(if(${x} < 0, '-', '') || ${groupedDigits(x, Number(places.constant))})`,
  }),
};

/** A double would drop the last digits of an exact number, so its whole part and its fraction are printed apart. */
function groupedDigits(x: Operand, places: number): Sql {
  if (x.type.kind === "float") return sql`format('{:,.${places}f}', CAST(abs(${x}) AS DOUBLE))`;
  const size = x.type.kind === "decimal" ? sql`round_even(abs(${x}), ${places})` : sql`abs(${x})`;
  const whole = sql`format('{:,}', CAST(trunc(${size}) AS HUGEINT))`;
  return places === 0
    ? whole
    : sql`${whole} || '.' || rpad(split_part(CAST(${size} AS VARCHAR), '.', 2), ${places}, '0')`;
}
