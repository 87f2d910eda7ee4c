import { sql, type Sql, stringLiteral } from "../../../function/protocol/sql-text.js";
import { listNames } from "../nearest-names.js";
import { invalidQuery } from "../refusals.js";
import type { Operand } from "./expression.js";
import { sameName } from "./find-column.js";
import { eachEntry, eachItem, fieldsOf } from "./nested-values.js";
import * as types from "./sql-types.js";

/** Decimals of up to this many digits are all different doubles. */
const DOUBLE_DIGITS = 15;

/** Casts as Spark does in ANSI mode. With `orNull`, a value that does not fit is null instead of an error. */
export function cast(from: Operand, to: Sql, orNull = false): Sql {
  const convert = (value: Sql, type = to): Sql =>
    orNull ? sql`TRY_CAST(${value} AS ${type})` : sql`CAST(${value} AS ${type})`;
  const value = from.sql;

  if (types.isNumeric(to) && types.isTimestamp(from.type)) {
    return convert(types.isInteger(to) ? sql`floor(epoch(${value}))` : sql`epoch(${value})`);
  }
  // DuckDB rounds 2.7 and '2.7' to 3. Spark truncates the one and refuses the other.
  if (types.isInteger(to) && types.isNumeric(from.type) && !types.isInteger(from.type)) {
    return convert(sql`trunc(${value})`);
  }
  if (types.isInteger(to) && from.type === types.VARCHAR) {
    return convert(spoilUnless(value, String.raw`\d+`, "not a whole number"));
  }
  // Spark rounds a double as it is written: 1.005 is 1.01, although the double is a little less.
  if (types.decimalShape(to) && types.isFloat(from.type)) {
    return sql`(CASE WHEN isfinite(${value}) THEN ${convert(sql`CAST(${value} AS VARCHAR)`)} END)`;
  }
  if (types.isTimestamp(to) && types.isNumeric(from.type)) return convert(sql`to_timestamp(${value})`);
  // A direct cast drops the offset of '10:00+02:00' without applying it.
  if (to === types.TIMESTAMP && from.type === types.VARCHAR) return convert(convert(value, sql`TIMESTAMPTZ`));
  if (to === types.VARCHAR && types.isFloat(from.type)) return floatText(value);
  if (to === types.VARCHAR && types.isTimestamp(from.type)) return convert(convert(value, types.TIMESTAMP));
  if (to === types.VARCHAR && from.type === "BLOB") return orNull ? sql`TRY(decode(${value}))` : sql`decode(${value})`;
  if (to === "BLOB" && from.type === types.VARCHAR) return sql`encode(${value})`;
  if (to === from.type) return convert(value);
  if (to === types.VARCHAR) return convert(nestedText(from) ?? value);
  return convert(castParts(from, to, (part, type) => cast(part, type, orNull)) ?? value);
}

/**
 * Casts a value that stands in for one of a column's. The fields of a struct pair off by name, and a missing one is
 * null. Only structs with no name in common pair off by position.
 */
export function castByName(from: Operand, to: Sql): Sql {
  if (from.type === to) return cast(from, to);
  const parts = castNamedFields(from, to) ?? castParts(from, to, castByName);
  return parts ? sql`CAST(${parts} AS ${to})` : cast(from, to);
}

// Spark's functions cast their arguments to the types that they need.
export const asText = (value: Operand): Sql => cast(value, types.VARCHAR);
export const asInteger = (value: Operand): Sql => cast(value, types.INTEGER);
export const asDouble = (value: Operand): Sql => cast(value, types.DOUBLE);
export const asDate = (value: Operand): Sql => cast(value, types.DATE);
export const asTimestamp = (value: Operand): Sql => cast(value, types.TIMESTAMP);

/** Text that is used as a number is a double. */
export function asNumber(value: Operand): Operand {
  return value.type === types.VARCHAR ? { sql: asDouble(value), type: types.DOUBLE } : value;
}

/**
 * Gives the SQL of a value that meets values of these types. As in Spark, text is read as their type. DuckDB would
 * refuse, turn them into text, or read '2.7' as 3.
 */
export function beside(...met: readonly Sql[]): (value: Operand) => Sql {
  const others = met.filter((type) => !types.isText(type) && type !== types.NULL_TYPE);
  if (others.length === 0) return (value) => value.sql;
  const common = typeForText(others);
  return (value) => (value.type === types.VARCHAR ? readUnrounded(value, common) : value.sql);
}

/** The SQL of operands that become one column, or are matched as keys. */
export function alike(operands: readonly Operand[]): Sql[] {
  return operands.map(beside(...new Set(operands.map(({ type }) => type))));
}

/** Like `alike`, but text may have more places than a wide decimal does, as in `price.gt("0.125")`. */
export function comparable(operands: readonly Operand[]): Sql[] {
  return operands.map(beside(...[...new Set(operands.map(({ type }) => type))].map(withSparePlaces)));
}

function withSparePlaces(type: Sql): Sql {
  const shape = types.decimalShape(type);
  if (!shape || shape.width <= DOUBLE_DIGITS) return type;
  const spare = Math.floor((types.MAX_DECIMAL_WIDTH - shape.width) / 2);
  return types.decimalType({ width: shape.width + spare, scale: shape.scale + spare });
}

/** Among numbers it is Spark's bigint or double, unless that cannot tell all their values apart. */
function typeForText(others: readonly Sql[]): Sql {
  if (!others.every(types.isNumeric)) return others.find(types.isTimestamp) ?? others[0]!;
  const has = (type: Sql): boolean => others.includes(type);
  if (others.some(types.isFloat)) return has(types.DOUBLE) ? types.DOUBLE : sql`FLOAT`;
  if (others.every(types.isInteger)) {
    if (has(sql`UHUGEINT`)) return sql`UHUGEINT`;
    return has(sql`HUGEINT`) || has(sql`UBIGINT`) ? sql`HUGEINT` : types.BIGINT;
  }
  const decimals = others.flatMap((type) => types.decimalShape(type) ?? []);
  if (!others.some(types.isWideInteger) && decimals.every(({ width }) => width <= DOUBLE_DIGITS)) return types.DOUBLE;
  return types.decimalType({ width: types.MAX_DECIMAL_WIDTH, scale: Math.max(...decimals.map(({ scale }) => scale)) });
}

/** Like `cast`, but text with more places than a decimal has is an error. */
function readUnrounded(text: Operand, to: Sql): Sql {
  const scale = types.decimalShape(to)?.scale;
  if (scale === undefined) return cast(text, to);
  const digits = String.raw`\d*(\.\d{0,${scale}}0*)?`;
  return sql`CAST(${spoilUnless(text.sql, digits, `not plain digits with at most ${scale} decimal places`)} AS ${to})`;
}

/** Appends `reason` to text that is not a sign and then `digits`, so that a cast of it fails and says why. */
function spoilUnless(text: Sql, digits: string, reason: string): Sql {
  const fits = sql`regexp_full_match(${text}, ${stringLiteral(String.raw`\s*[+-]?${digits}\s*`)})`;
  return sql`CASE WHEN ${fits} THEN ${text} ELSE ${text} || ${stringLiteral(` (${reason})`)} END`;
}

/** Casts what is inside an array, a map or a struct. The fields of a struct pair off by position. */
function castParts(from: Operand, to: Sql, castPart: (part: Operand, to: Sql) => Sql): Sql | undefined {
  if (types.isList(from.type) && types.isList(to)) return eachItem(from, (item) => castPart(item, types.itemType(to)));
  if (types.isMap(from.type) && types.isMap(to)) {
    const target = types.mapTypes(to);
    return sql`map_from_entries(${eachEntry(from, (key, value) => {
      return sql`row(${castPart(key, target.key)}, ${castPart(value, target.value)})`;
    })})`;
  }
  if (!types.isStruct(from.type) || !types.isStruct(to)) return undefined;
  const [fields, targets] = [fieldsOf(from), types.structFields(to)];
  if (fields.length !== targets.length) return undefined;
  const parts = fields.map((field, i) => castPart(field, targets[i]!.type));
  return sql`CASE WHEN ${from.sql} IS NOT NULL THEN row(${parts}) END`;
}

function castNamedFields(from: Operand, to: Sql): Sql | undefined {
  if (!types.isStruct(from.type) || !types.isStruct(to)) return undefined;
  const [fields, targets] = [fieldsOf(from), types.structFields(to)];
  const unknown = fields.map(({ name }) => name).filter((name) => !targets.some((each) => sameName(name, each.name)));
  if (unknown.length === fields.length) return undefined;
  if (unknown.length > 0) throw invalidQuery(`A ${to} has no field ${listNames(unknown)}. Use its own names.`);
  const parts = targets.map(({ name, type }) => {
    const field = fields.find((each) => sameName(name, each.name));
    return field ? castByName(field, type) : sql`NULL`;
  });
  return sql`CASE WHEN ${from.sql} IS NOT NULL THEN row(${parts}) END`;
}

/** Spark's spelling: `[1, null]`, `{a -> 1}` and `{1, x}`. */
function nestedText(from: Operand): Sql | undefined {
  const text = (part: Operand): Sql => sql`coalesce(${asText(part)}, 'null')`;
  const enclose = (open: Sql, parts: Sql, close: Sql): Sql =>
    sql`CASE WHEN ${from.sql} IS NOT NULL THEN '${open}' || concat_ws(', ', ${parts}) || '${close}' END`;
  if (types.isList(from.type)) return enclose(sql`[`, eachItem(from, text), sql`]`);
  if (types.isStruct(from.type)) return enclose(sql`{`, sql`${fieldsOf(from).map(text)}`, sql`}`);
  if (!types.isMap(from.type)) return undefined;
  return enclose(
    sql`{`,
    eachEntry(from, (key, value) => sql`${text(key)} || ' -> ' || ${text(value)}`),
    sql`}`,
  );
}

/** Java's spelling, which is 1.0E7 from ten million up and 1.0E-4 below a thousandth, from DuckDB's digits. */
function floatText(value: Sql): Sql {
  const text = sql`CAST(abs(${value}) AS VARCHAR)`;
  const digits = sql`trim(regexp_replace(${text}, '[.]|e.*', '', 'g'), '0')`;
  const exponent = sql`CASE WHEN contains(${text}, 'e') THEN CAST(split_part(${text}, 'e', 2) AS INTEGER)
    WHEN abs(${value}) < 1 THEN -4 ELSE strpos(${text}, '.') - 2 END`;
  return sql`(CASE WHEN isnan(${value}) THEN 'NaN'
    WHEN ${value} = 0 OR (abs(${value}) >= 0.001 AND abs(${value}) < 1e7) THEN CAST(${value} AS VARCHAR)
    ELSE if(${value} < 0, '-', '') || if(isinf(${value}), 'Infinity',
      ${digits}[1] || '.' || coalesce(nullif(${digits}[2:], ''), '0') || 'E' || ${exponent}) END)`;
}
