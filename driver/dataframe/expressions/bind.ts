import { identifier, joinSql, sql, type Sql } from "../../../function/protocol/sql-text.js";
import { invalidQuery } from "../refusals.js";
import { beside } from "./cast.js";
import type { Build, Expression, ExpressionOf, Operand, WindowDefinition } from "./expression.js";
import { extract } from "./extract.js";
import { type Found, sameName } from "./find-column.js";
import { literal } from "./literal.js";
import type { Scope } from "./scope.js";
import { isKeywordFunction, parseFragment, printFragment } from "./sql-fragment.js";
import { BOOLEAN, isList, itemType, NULL_TYPE } from "./sql-types.js";
import { isVolatile } from "./volatile-calls.js";

/** An expression as SQL. Its type is left open until something needs it. */
export interface Bound {
  readonly sql: Sql;
  readonly type?: Sql;
}

/** What each `item` of the enclosing lambdas stands for. */
type Items = ReadonlyMap<Expression, Operand>;

/** Longer arguments are never repeated, or nested calls would grow exponentially. */
const MAX_REPEATED_CHARS = 400;

/** Turns an expression into SQL over the columns of `scope`. */
export async function bind(scope: Scope, expression: Expression, items: Items = new Map()): Promise<Bound> {
  const operands = (args: readonly Expression[]): Promise<Operand[]> => bindOperands(scope, args, items);
  switch (expression.kind) {
    case "reference":
      return followFields(scope, await scope.find(expression));
    case "literal":
      return expression;
    case "text":
      return { sql: sql`(${await bindText(scope, expression.name)})` };
    case "call":
      return { sql: buildOnce(scope, expression.build, await operands(expression.args)), type: expression.type };
    case "aggregate":
      return { sql: expression.build(sql``, ...(await operands(expression.args))) };
    case "window": {
      const { of, window } = expression;
      const over = await bindWindow(scope, window);
      if (of.kind === "aggregate") return { sql: of.build(over, ...(await operands(of.args))) };
      return { sql: sql`${await bindText(scope, of.name)} ${over}` };
    }
    case "case":
      return { sql: await bindCase(scope, expression, items) };
    case "udf": {
      const args = (await operands(expression.args)).map((arg) => arg.sql);
      return { sql: sql`${scope.useUdf(expression.udf)}(${args})`, type: expression.udf.returnType };
    }
    case "lambda": {
      const [list] = (await operands([expression.list])) as [Operand];
      if (!isList(list.type)) throw invalidQuery(`${expression.name} needs an array, but has a ${list.type}.`);
      const item = { sql: scope.newVariable(itemType(list.type)), type: itemType(list.type) };
      const body = await bind(scope, expression.body, new Map(items).set(expression.item, item));
      return { sql: expression.build(list.sql, sql`lambda ${item.sql}: ${body.sql}`) };
    }
    case "item": {
      const item = items.get(expression);
      if (item) return item;
      throw invalidQuery("The item of an array can be used only inside the function that it is passed to.");
    }
    case "alias":
      return bind(scope, expression.of, items);
    case "generator":
      throw invalidQuery(`${expression.name} makes rows, so it must stand alone in select() or withColumn().`);
    case "sort":
      throw invalidQuery(`The sort order on ${expression.name} can be used only in orderBy().`);
  }
}

export async function bindOperands(scope: Scope, args: readonly Expression[], items?: Items): Promise<Operand[]> {
  const bound: Bound[] = [];
  for (const arg of args) bound.push(await bind(scope, arg, items));
  const types = await scope.typesOf(bound.filter((arg) => !arg.type).map((arg) => arg.sql));
  return bound.map((arg) => ({ ...arg, type: arg.type ?? types.shift()! }));
}

/** DuckDB would take any number for a truth value. */
export async function bindCondition(scope: Scope, condition: Expression, items?: Items): Promise<Sql> {
  const [{ sql: text, type }] = (await bindOperands(scope, [condition], items)) as [Operand];
  if (type === BOOLEAN || type === NULL_TYPE) return text;
  throw invalidQuery(`The condition ${condition.name} is a ${type}, not a boolean. Compare it with something.`);
}

export async function bindOrder(scope: Scope, keys: readonly Expression[]): Promise<Sql> {
  return orderClause(keys, await bindOperands(scope, keys.map(withoutDirection)));
}

function withoutDirection(key: Expression): Expression {
  return key.kind === "sort" ? key.of : key;
}

function orderClause(keys: readonly Expression[], operands: readonly Operand[]): Sql {
  // A constant orders nothing, and DuckDB refuses a bare one.
  const parts = keys.map((key, i) => {
    const { sql: text, type } = operands[i]!;
    return sql`${key.kind === "literal" ? sql`CAST(${text} AS ${type})` : text} ${key.kind === "sort" ? key.direction : sql``}`;
  });
  return sql`ORDER BY ${parts}`;
}

async function followFields(scope: Scope, { attribute, fields }: Found): Promise<Operand> {
  let value = { sql: identifier(attribute.sqlName), type: attribute.type };
  for (const field of fields) {
    const text = extract(value, literal(field));
    value = { sql: text, type: (await scope.typesOf([text]))[0]! };
  }
  return { ...value, column: fields.at(-1) ?? attribute.name };
}

async function bindCase(scope: Scope, { branches, otherwise }: ExpressionOf<"case">, items: Items): Promise<Sql> {
  const values = await bindOperands(scope, [...branches.map(([, value]) => value), otherwise ?? literal(null)], items);
  const convert = beside(...values.map(({ type }) => type));
  const results = values.map((value) => buildOnce(scope, convert, [value]));
  const parts: Sql[] = [];
  for (const [i, [condition]] of branches.entries()) {
    parts.push(sql`WHEN ${await bindCondition(scope, condition, items)} THEN ${results[i]!}`);
  }
  return sql`(CASE ${joinSql(parts, sql` `)} ELSE ${results.at(-1)!} END)`;
}

async function bindText(scope: Scope, text: string): Promise<Sql> {
  const fragment = await parseFragment(text);
  await scope.useViews(fragment.root);
  return printFragment(fragment, (path) => {
    if (isKeywordFunction(path) && !scope.columns.some(({ name }) => sameName(name, path[0]))) return path;
    const { attribute, fields } = scope.findPath(path);
    return [attribute.sqlName, ...fields];
  });
}

async function bindWindow(scope: Scope, { partitionBy, orderBy, frame = sql`` }: WindowDefinition): Promise<Sql> {
  const keys = (await bindWindowKeys(scope, partitionBy)).map((key) => key.sql);
  const partition = keys.length > 0 ? sql`PARTITION BY ${keys}` : sql``;
  const sortKeys = await bindWindowKeys(scope, orderBy.map(withoutDirection));
  return sql`OVER (${partition} ${sortKeys.length > 0 ? orderClause(orderBy, sortKeys) : sql``} ${frame})`;
}

async function bindWindowKeys(scope: Scope, keys: readonly Expression[]): Promise<Operand[]> {
  return (await bindOperands(scope, keys)).map((key, i) =>
    key.column === undefined && isVolatile(key.sql) ? { ...key, sql: scope.useWindowKey(keys[i]!, key) } : key,
  );
}

/**
 * Many functions mention an argument twice, as in `CASE WHEN x > 0 THEN ln(x) END`. A udf or `rand()` must still be
 * computed once, so such an argument becomes the parameter of a lambda over a list of one.
 */
function buildOnce(scope: Scope, build: Build, args: readonly Operand[]): Sql {
  const plain = build(...args);
  const mustBeShared = (arg: Operand): boolean =>
    (arg.sql.length > MAX_REPEATED_CHARS || isVolatile(arg.sql)) &&
    plain.split(arg.sql).length - 1 > args.filter((other) => other.sql.includes(arg.sql)).length;
  const operands = args.map((arg) => (mustBeShared(arg) ? { ...arg, sql: scope.newVariable(arg.type) } : arg));
  return operands.reduce(
    (body, operand, i) =>
      operand === args[i] ? body : sql`list_transform([${args[i]!.sql}], lambda ${operand.sql}: ${body})[1]`,
    build(...operands),
  );
}
