import { type DataType, typeSql } from "../../../function/protocol/data-type.js";
import { identifier, sql, type Sql, stringLiteral, trustedSql } from "../../../function/protocol/sql-text.js";
import type { Constant } from "../constant.js";
import type { Direction, Frame } from "../expr.js";
import { castSql } from "../functions/cast.js";
import type { SqlFunction } from "../functions/define.js";
import { once, type Operand } from "../functions/operand.js";
import { isVolatile, type Slot, type TypedExpr, type TypedExprOf } from "../typed-expr.js";

export const slotSql = (slot: Slot): Sql => identifier(slot.key);

/** DuckDB's form of an expression. `timeZone` is the context's. */
export function printExpr(expr: TypedExpr, timeZone: string): Operand {
  const args = expr.kind === "text" ? [] : expr.args.map((arg) => printExpr(arg, timeZone));
  const constant = expr.kind === "constant" ? expr.value : undefined;
  return { sql: printNode(expr, args, timeZone), type: expr.type, constant, isVolatile: isVolatile(expr) };
}

function printNode(expr: TypedExpr, args: readonly Operand[], timeZone: string): Sql {
  switch (expr.kind) {
    case "slot":
      return slotSql(expr.slot);
    case "constant":
      return constantSql(expr.value, expr.type);
    case "call":
      return printCall(expr.fn, args, expr.type, sql``, timeZone);
    case "udf":
      return sql`${identifier(expr.udf.name)}(${args})`;
    case "cast":
      return castSql(args[0]!, expr.type, { how: expr.how, timeZone });
    case "window": {
      const over = overClause(expr, args.slice(expr.arity));
      const { fn, arity, type } = expr;
      return typeof fn === "string" ? sql`(${fn} ${over})` : printCall(fn, args.slice(0, arity), type, over, timeZone);
    }
    case "lambda":
      return sql`lambda ${slotSql(expr.variable)}: ${args}`;
    case "variable":
      return slotSql(expr.variable);
    case "text":
      return sql`(${expr.sql})`;
  }
}

/** The cast makes DuckDB's type the one that the analyser promised. Where it is that already, DuckDB drops the cast. */
function printCall(fn: SqlFunction, args: readonly Operand[], type: DataType, over: Sql, timeZone: string): Sql {
  const cast = (value: Operand, to: DataType): Operand => ({
    sql: castSql(value, to, { how: "implicit", timeZone }),
    type: to,
  });
  const build = (operands: readonly Operand[]): Sql => fn.sql(operands, { type, over, timeZone, cast });
  const text = fn.repeats ? once(args, build) : build(args);
  return type.kind === "boolean" || type.kind === "null" ? text : sql`CAST(${text} AS ${typeSql(type)})`;
}

function overClause({ order, frame }: TypedExprOf<"window">, keys: readonly Operand[]): Sql {
  // DuckDB would take a bare number for a position.
  const spelled = keys.map((key) => (key.constant === undefined ? key.sql : sql`CAST(${key} AS ${typeSql(key.type)})`));
  const partitionKeys = spelled.slice(0, keys.length - order.length);
  const sortKeys = order.map((direction, i) => sql`${spelled[partitionKeys.length + i]!} ${directionSql(direction)}`);
  const clause = (keyword: Sql, items: readonly Sql[]): Sql => (items.length > 0 ? sql`${keyword} ${items}` : sql``);
  return sql`OVER (${clause(sql`PARTITION BY`, partitionKeys)} ${clause(sql`ORDER BY`, sortKeys)} ${frameSql(frame)})`;
}

export function directionSql({ isDescending, areNullsFirst }: Direction): Sql {
  return sql`${isDescending ? sql`DESC` : sql`ASC`} NULLS ${areNullsFirst ? sql`FIRST` : sql`LAST`}`;
}

function frameSql(frame: Frame | undefined): Sql {
  if (!frame) return sql``;
  const bound = (offset: number): Sql => {
    if (offset === 0) return sql`CURRENT ROW`;
    const distance = Number.isFinite(offset) ? Math.abs(offset) : sql`UNBOUNDED`;
    return offset < 0 ? sql`${distance} PRECEDING` : sql`${distance} FOLLOWING`;
  };
  return sql`${frame.unit === "rows" ? sql`ROWS` : sql`RANGE`} BETWEEN ${bound(frame.start)} AND ${bound(frame.end)}`;
}

/** Text is left bare, so that in SQL text it takes the type of what it meets, as a date does '2024-01-31'. */
export function constantSql(value: Constant, type: DataType): Sql {
  if (type.kind === "null") return sql`NULL`;
  if (typeof value === "boolean") return trustedSql(String(value));
  if (typeof value === "string" && type.kind === "string") return stringLiteral(value);
  if (typeof value === "number" && type.kind === "integer" && type.bits === 32) return sql`(${value})`;
  return sql`CAST(${spell(value, type)} AS ${typeSql(type)})`;
}

/** Every number is spelled as text, which the cast around the whole value reads exactly. */
function spell(value: Constant, type: DataType): Sql {
  if (value === null) return sql`NULL`;
  const list = (items: Constant | undefined, item: DataType): Sql =>
    sql`[${(items as Constant[]).map((it) => spell(it, item))}]`;
  const parts = value as readonly Constant[];
  switch (type.kind) {
    case "array":
      return list(value, type.item);
    case "map":
      return sql`MAP(${list(parts[0], type.key)}, ${list(parts[1], type.value)})`;
    case "struct":
      return sql`{${type.fields.map((field, i) => sql`${identifier(field.name)}: ${spell(parts[i]!, field.type)}`)}}`;
    case "binary":
      return sql`from_hex(${stringLiteral(value as string)})`;
    case "date":
      return sql`DATE '1970-01-01' + ${Number(value)}`;
    case "timestamp":
      return sql`make_timestamptz(${trustedSql(String(value))}::BIGINT)`;
    case "timestamp_ntz":
      return sql`make_timestamp(${trustedSql(String(value))}::BIGINT)`;
    default:
      return stringLiteral(Object.is(value, -0) && type.kind === "float" ? "-0.0" : String(value));
  }
}
