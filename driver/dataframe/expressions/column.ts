import { type Refusal, SEND_AS } from "../../../function/protocol/parcel.js";
import { joinSql, sql, type Sql } from "../../../function/protocol/sql-text.js";
import { parseType } from "../parse-schema.js";
import { checkName, driverOnly, invalidArgument } from "../refusals.js";
import { add, divide, multiply, remainder, subtract } from "./arithmetic.js";
import { asNumber, asText, cast, comparable } from "./cast.js";
import { type Build, callName, type Expression, type ExpressionOf } from "./expression.js";
import { extract } from "./extract.js";
import { literal, type Value } from "./literal.js";
import { BOOLEAN } from "./sql-types.js";
import type { WindowSpec } from "./window.js";

/** Where a string is the name of a column. */
export type ColumnOrName = Column | string;

/** Where a string is text. */
export type ColumnOrValue = Column | Value;

/**
 * An expression over the columns of a DataFrame. It is only a description: names are looked up, and types checked,
 * when a DataFrame that uses it is first needed. `Name` is the name of the column that it makes, if that is known.
 */
export class Column<Name extends string = string> {
  readonly expression: Expression & { readonly name: Name };

  constructor(expression: Expression & { readonly name: Name }) {
    this.expression = expression;
  }

  eq(other: ColumnOrValue): Column {
    return this.#compare(sql`=`, other);
  }

  neq(other: ColumnOrValue): Column {
    return this.eq(other).not();
  }

  /** Like `eq`, but null equals null and the answer is never null. */
  eqNullSafe(other: ColumnOrValue): Column {
    return this.#compare(sql`IS NOT DISTINCT FROM`, other);
  }

  gt(other: ColumnOrValue): Column {
    return this.#compare(sql`>`, other);
  }

  gte(other: ColumnOrValue): Column {
    return this.#compare(sql`>=`, other);
  }

  lt(other: ColumnOrValue): Column {
    return this.#compare(sql`<`, other);
  }

  lte(other: ColumnOrValue): Column {
    return this.#compare(sql`<=`, other);
  }

  /** Both ends are included. */
  between(low: ColumnOrValue, high: ColumnOrValue): Column {
    return this.#test("between", [low, high], (...operands) => {
      const [x, from, to] = comparable(operands);
      return sql`(${x!} BETWEEN ${from!} AND ${to!})`;
    });
  }

  /** Takes the values, or one array of them. */
  isin(...values: readonly (ColumnOrValue | readonly ColumnOrValue[])[]): Column {
    const list = values.flat().map(toValue);
    const name = `(${this.expression.name} IN ${callName("", list)})`;
    const build: Build = (...operands) => {
      const [x, ...items] = comparable(operands);
      return items.length === 0 ? sql`false` : sql`(${x!} IN (${items}))`;
    };
    return new Column({ kind: "call", name, args: [this.expression, ...list], build, type: BOOLEAN });
  }

  isNull(): Column {
    return this.#affix(sql``, sql` IS NULL`);
  }

  isNotNull(): Column {
    return this.#affix(sql``, sql` IS NOT NULL`);
  }

  isNaN(): Column {
    return this.#test("isnan", [], (x) => sql`coalesce(isnan(CAST(${x.sql} AS DOUBLE)), false)`);
  }

  and(other: ColumnOrValue): Column {
    return this.#infix("AND", other, (a, b) => sql`(${a.sql} AND ${b.sql})`, BOOLEAN);
  }

  or(other: ColumnOrValue): Column {
    return this.#infix("OR", other, (a, b) => sql`(${a.sql} OR ${b.sql})`, BOOLEAN);
  }

  not(): Column {
    return this.#affix(sql`NOT `, sql``);
  }

  plus(other: ColumnOrValue): Column {
    return this.#infix("+", other, add);
  }

  minus(other: ColumnOrValue): Column {
    return this.#infix("-", other, subtract);
  }

  multiply(other: ColumnOrValue): Column {
    return this.#infix("*", other, multiply);
  }

  /** Never integer division: 7 / 2 is 3.5. */
  divide(other: ColumnOrValue): Column {
    return this.#infix("/", other, divide);
  }

  mod(other: ColumnOrValue): Column {
    return this.#infix("%", other, remainder);
  }

  negate(): Column {
    return this.#call("negative", [], (x) => sql`(- ${asNumber(x).sql})`);
  }

  contains(part: ColumnOrValue): Column {
    return this.#test("contains", [part], (x, text) => sql`contains(${asText(x)}, ${asText(text)})`);
  }

  startsWith(prefix: ColumnOrValue): Column {
    return this.#test("startswith", [prefix], (x, text) => sql`starts_with(${asText(x)}, ${asText(text)})`);
  }

  endsWith(suffix: ColumnOrValue): Column {
    return this.#test("endswith", [suffix], (x, text) => sql`ends_with(${asText(x)}, ${asText(text)})`);
  }

  /** `%` is any text and `_` any character, unless a backslash comes first. */
  like(pattern: string): Column {
    return this.#test("like", [pattern], (x, text) => sql`(${asText(x)} LIKE ${text.sql} ESCAPE '\\')`);
  }

  ilike(pattern: string): Column {
    return this.#test("ilike", [pattern], (x, text) => sql`(${asText(x)} ILIKE ${text.sql} ESCAPE '\\')`);
  }

  /** Whether a regular expression matches anywhere. */
  rlike(pattern: string): Column {
    return this.#test("rlike", [pattern], (x, text) => sql`regexp_matches(${asText(x)}, ${text.sql})`);
  }

  /** An array's item, counting from 0, or a map's value. */
  getItem(key: ColumnOrValue): Column {
    const args = [this.expression, toValue(key)] as const;
    return new Column({ kind: "call", name: `${args[0].name}[${args[1].name}]`, args, build: extract });
  }

  getField(field: string): Column {
    const args = [this.expression, literal(field)];
    return new Column({ kind: "call", name: `${this.expression.name}.${field}`, args, build: extract });
  }

  /** Fails on a value that the type cannot hold. A fraction is truncated. */
  cast(type: string): Column<Name> {
    return this.#cast(type, false);
  }

  /** Like `cast`, with null for a value that the type cannot hold. */
  tryCast(type: string): Column<Name> {
    return this.#cast(type, true);
  }

  /** Names the column. A generator that makes several, such as `posexplode`, takes a name for each. */
  as<const Alias extends string>(name: Alias, ...more: readonly Alias[]): Column<Alias> {
    const names = [name, ...more].map((each) => checkName("as", each));
    const of = this.expression.kind === "alias" ? this.expression.of : this.expression;
    return new Column({ kind: "alias", name, names, of });
  }

  alias<const Alias extends string>(name: Alias, ...more: readonly Alias[]): Column<Alias> {
    return this.as(name, ...more);
  }

  /** Nulls come first. */
  asc(): Column {
    return this.#sort(sql`ASC NULLS FIRST`);
  }

  ascNullsLast(): Column {
    return this.#sort(sql`ASC NULLS LAST`);
  }

  /** Nulls come last. */
  desc(): Column {
    return this.#sort(sql`DESC NULLS LAST`);
  }

  descNullsFirst(): Column {
    return this.#sort(sql`DESC NULLS FIRST`);
  }

  over(window: WindowSpec): Column {
    const of = this.expression;
    if (of.kind !== "aggregate" && of.kind !== "text") {
      throw invalidArgument("over", "an aggregate or a window function before it", of.name);
    }
    return new Column({ kind: "window", name: `${of.name} OVER (...)`, of, window: window.definition });
  }

  /** Adds a branch to `when(...)`. */
  when(condition: Column, value: ColumnOrValue): Column {
    return new Column(caseOf([...this.#branches("when"), [toValue(condition), toValue(value)]]));
  }

  /** Ends `when(...)`. Without it, rows that match no branch give null. */
  otherwise(value: ColumnOrValue): Column {
    return new Column(caseOf(this.#branches("otherwise"), toValue(value)));
  }

  [SEND_AS](): Refusal {
    return driverOnly("a Column");
  }

  #call(name: string, others: readonly ColumnOrValue[], build: Build, type?: Sql): Column {
    const args = [this.expression, ...others.map(toValue)];
    return new Column({ kind: "call", name: callName(name, args), args, build, type });
  }

  #test(name: string, others: readonly ColumnOrValue[], build: Build): Column {
    return this.#call(name, others, build, BOOLEAN);
  }

  #affix(before: Sql, after: Sql): Column {
    const name = `(${before}${this.expression.name}${after})`;
    const build: Build = (x) => sql`(${before}${x.sql}${after})`;
    return new Column({ kind: "call", name, args: [this.expression], build, type: BOOLEAN });
  }

  #infix(operator: string, other: ColumnOrValue, build: Build, type?: Sql): Column {
    const args = [this.expression, toValue(other)] as const;
    return new Column({ kind: "call", name: `(${args[0].name} ${operator} ${args[1].name})`, args, build, type });
  }

  #compare(operator: Sql, other: ColumnOrValue): Column {
    return this.#infix(operator, other, (a, b) => sql`(${joinSql(comparable([a, b]), sql` ${operator} `)})`, BOOLEAN);
  }

  #cast(typeText: string, orNull: boolean): Column<Name> {
    const type = parseType(typeText);
    const { name } = this.expression;
    const build: Build = (x) => cast(x, type, orNull);
    return new Column({ kind: "call", name, args: [this.expression], build, type, isCast: true });
  }

  #sort(direction: Sql): Column {
    return new Column({ kind: "sort", name: this.expression.name, of: this.expression, direction });
  }

  #branches(call: string): ExpressionOf<"case">["branches"] {
    const expression: Expression = this.expression;
    if (expression.kind === "case" && !expression.otherwise) return expression.branches;
    throw invalidArgument(call, "when(...) before it", expression.name);
  }
}

export function caseOf(branches: ExpressionOf<"case">["branches"], otherwise?: Expression): Expression {
  const parts = branches.map(([condition, value]) => `WHEN ${condition.name} THEN ${value.name}`);
  const name = `CASE ${parts.join(" ")}${otherwise ? ` ELSE ${otherwise.name}` : ""} END`;
  return { kind: "case", name, branches, otherwise };
}

export function toValue(value: ColumnOrValue): Expression {
  return value instanceof Column ? value.expression : literal(value);
}

export function toColumn(column: ColumnOrName): Expression {
  if (column instanceof Column) return column.expression;
  return { kind: "reference", name: checkName("col", column) };
}
