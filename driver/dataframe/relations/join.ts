import { identifier, joinSql, sql, type Sql } from "../../../function/protocol/sql-text.js";
import type { Catalog } from "../catalog.js";
import { bindCondition } from "../expressions/bind.js";
import { type Output, passThrough } from "../expressions/bind-outputs.js";
import { alike } from "../expressions/cast.js";
import { type Expression, partsOf } from "../expressions/expression.js";
import { bothSides, descendantsOf, findColumn } from "../expressions/find-column.js";
import { Scope } from "../expressions/scope.js";
import { isFloat, isWideInteger } from "../expressions/sql-types.js";
import { invalidArgument, invalidQuery } from "../refusals.js";
import { project } from "./project.js";
import { type Attribute, nameApart, operandOf, type Relation, sqlNames } from "./relation.js";

const KEYWORDS = {
  inner: sql`INNER`,
  left: sql`LEFT`,
  right: sql`RIGHT`,
  full: sql`FULL`,
  semi: sql`SEMI`,
  anti: sql`ANTI`,
};

export type JoinType = keyof typeof KEYWORDS;

/** Spark's other spellings. */
const SYNONYMS = {
  outer: "full",
  full_outer: "full",
  left_outer: "left",
  right_outer: "right",
  left_semi: "semi",
  left_anti: "anti",
} as const satisfies Record<string, JoinType>;

export type JoinHow = JoinType | keyof typeof SYNONYMS;
export type JoinTypeOf<How extends JoinHow> = How extends keyof typeof SYNONYMS ? (typeof SYNONYMS)[How] : How;

export function toJoinType(how: JoinHow): JoinType {
  if (Object.hasOwn(KEYWORDS, how)) return how as JoinType;
  if (Object.hasOwn(SYNONYMS, how)) return SYNONYMS[how as keyof typeof SYNONYMS];
  throw invalidArgument("join", `one of ${Object.keys(KEYWORDS).join(", ")}`, how);
}

/** Two relations side by side, with no `sqlName` in common. */
class Pair {
  readonly left: readonly Attribute[];
  readonly right: readonly Attribute[];
  readonly scope: Scope;
  readonly #inputs: readonly [Relation, Relation];

  constructor(catalog: Catalog, left: Relation, right: Relation) {
    const enter = (from: Attribute): Attribute => ({ ...from, from, isJoinInput: true });
    this.left = left.columns.map(enter);
    this.right = nameApart(right.columns.map(enter), this.left);
    this.scope = new Scope(catalog, [...this.left, ...this.right]);
    this.#inputs = [left, right];
  }

  async join(type: JoinType, condition: Sql): Promise<Relation> {
    await this.scope.describe((input) => sql`SELECT * FROM ${input} WHERE ${condition}`);
    const [left, right] = this.#inputs;
    const select = sql`SELECT * FROM (${left.sql}) AS "left side"
      ${KEYWORDS[type]} JOIN (${right.sql}) AS "right side"(${sqlNames(this.right)}) ON ${condition}`;
    const columns = keepsRight(type) ? this.scope.columns : this.left;
    return { ...this.scope.query(select, left, right), columns };
  }
}

/** Keeps the columns of both sides, whatever their names. */
export async function joinOn(
  catalog: Catalog,
  left: Relation,
  right: Relation,
  condition: Expression,
  type: JoinType,
): Promise<Relation> {
  const pair = new Pair(catalog, left, right);
  const test = await bindCondition(pair.scope, condition);
  await checkSides(pair, condition);
  return pair.join(type, test);
}

/** Each key appears once, ahead of the other columns. */
export async function joinUsing(
  catalog: Catalog,
  left: Relation,
  right: Relation,
  names: readonly string[],
  type: JoinType,
): Promise<Relation> {
  const pair = new Pair(catalog, left, right);
  const keys = [...new Set(names)].map((name) => {
    const [a, b] = [findColumn([name], [pair.left]).attribute, findColumn([name], [pair.right]).attribute];
    checkKeyTypes(a, b);
    return [a, b] as const;
  });
  const equalities = keys.map((key) => joinSql(alike(key.map(operandOf)), sql` = `));
  const joined = await pair.join(type, joinSql(equalities, sql` AND `));

  const shown = keys.map(([a, b]): Output => {
    if (type !== "full") return passThrough(type === "right" ? b : a);
    return { name: a.name, sql: sql`coalesce(${alike([a, b].map(operandOf))})` };
  });
  const isKey = (column: Attribute): boolean => keys.some((key) => key.includes(column));
  const isShown = (column: Attribute): boolean => shown.some((key) => key.sql === identifier(column.sqlName));
  const hidden = joined.columns.filter((column) => isKey(column) && !isShown(column));
  const outputs = [
    ...shown,
    ...joined.columns.filter((column) => !isKey(column)).map(passThrough),
    ...hidden.map((column) => ({ ...passThrough(column), isHidden: true })),
  ];
  return project(new Scope(catalog, joined.columns), joined, outputs);
}

function keepsRight(type: JoinType): boolean {
  return type !== "semi" && type !== "anti";
}

/** Past 2^53, several integers equal the same double, so such a join would pair rows that differ. */
function checkKeyTypes(a: Attribute, b: Attribute): void {
  if (![a, b].some(({ type }) => isWideInteger(type)) || ![a, b].some(({ type }) => isFloat(type))) return;
  const name = JSON.stringify(a.name);
  throw invalidQuery(
    `The key ${name} is a ${a.type} on the left and a ${b.type} on the right, and large integers would match the ` +
      `wrong rows. Cast one side first, as in withColumn(${name}, col(${name}).cast("bigint")).`,
  );
}

/**
 * In `df.join(df.filter(...), df.col("a").eq(df.col("b")))`, both references would go to the left, although the right
 * has those columns too. Returns the columns that `expression` uses, having refused any operation that brings two
 * such columns together and nothing from the other side.
 */
async function checkSides(pair: Pair, expression: Expression): Promise<Use[]> {
  if (expression.kind === "reference") {
    const { attribute } = await pair.scope.find(expression);
    const otherSide = pair.left.includes(attribute) ? pair.right : pair.left;
    const isOnBoth = expression.owner !== undefined && descendantsOf(attribute.from!, otherSide).length > 0;
    return [{ name: attribute.name, otherSide, isOnBoth }];
  }
  const operands = await Promise.all(partsOf(expression).map((part) => checkSides(pair, part)));
  const uses = operands.flat();
  const isCall = expression.kind === "call" || expression.kind === "udf";
  const isComparison = isCall && operands.filter((operand) => operand.length > 0).length > 1;
  if (isComparison && uses.every((use) => use.isOnBoth && use.otherSide === uses[0]!.otherSide)) {
    throw bothSides(uses[0]!.name);
  }
  return uses;
}

interface Use {
  readonly name: string;
  readonly otherSide: readonly Attribute[];
  readonly isOnBoth: boolean;
}
