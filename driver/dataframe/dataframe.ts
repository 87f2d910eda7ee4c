import { randomInt } from "node:crypto";
import { sql, type Sql } from "../../function/protocol/sql-text.js";
import { isRecord } from "../../function/protocol/sql-values/exact-values.js";
import { checkArgument, wholeFrom } from "../check-argument.js";
import { checkOptions, FLAG, NAMES, oneOf } from "../check-options.js";
import { DataFrameActions } from "./actions.js";
import { Column, toColumn } from "./expressions/column.js";
import type { Expression } from "./expressions/expression.js";
import { literal, type Value } from "./expressions/literal.js";
import { expr } from "./functions/basics.js";
import { GroupedData } from "./grouped-data.js";
import { checkInteger, checkName, invalidArgument } from "./refusals.js";
import type { Grouping } from "./relations/aggregate.js";
import { describe } from "./relations/describe.js";
import { type JoinHow, joinOn, type JoinTypeOf, joinUsing, toJoinType } from "./relations/join.js";
import { columnsNamed, dropMissing, type DropnaOptions, fillAlike, fillByName } from "./relations/missing-values.js";
import { alias, drop, rename, renameAll, select, withColumns } from "./relations/project.js";
import { distinct, filter, orderBy, withClause } from "./relations/rows.js";
import { combineByPosition, unionByName } from "./relations/set-operations.js";
import { mark, repartition } from "./relations/sources.js";
import type { ColumnIn, Joined, NameIn, Renamed, Row, Selected, With, Without } from "./row-types.js";
import { type Derive, Step } from "./step.js";

const MAX_SEED = 2 ** 31;
const DAY_MS = 86_400_000;

/**
 * A table that has yet to be computed. Each method gives a new DataFrame and only builds SQL; an action hands that to
 * the planner. Methods have Spark's names and meanings. Names ignore case, and a string is SQL only where it says so.
 */
export class DataFrame<R extends object = Row> extends DataFrameActions<R> {
  /** This DataFrame's column, as opposed to any other of its name in a join. */
  col(name: NameIn<R>): Column {
    return new Column({ kind: "reference", name: checkName("col", name), owner: () => this.step.relation() });
  }

  /** States the type of the rows. Nothing checks it. */
  as<Stated extends object>(): DataFrame<Stated> {
    return this as DataFrame<object> as DataFrame<Stated>;
  }

  /** Lets `col("name.column")` mean this DataFrame's column. */
  alias(name: string): DataFrame<R> {
    checkName("alias", name);
    return this.#derive("alias", (catalog, input) => alias(catalog, input, name));
  }

  select<const C extends readonly ColumnIn<R>[]>(...columns: C): DataFrame<Selected<R, C[number]>> {
    const expressions = columns.map(toColumn);
    return this.#derive("select", (catalog, input) => select(catalog, input, expressions), expressions);
  }

  /** Selects SQL expressions, such as `"price * 2 AS doubled"`. */
  selectExpr(...texts: readonly string[]): DataFrame {
    const expressions = texts.map((text) => expr(text).expression);
    return this.#derive("selectExpr", (catalog, input) => select(catalog, input, expressions), expressions);
  }

  /** Adds a column, or replaces the one of that name. */
  withColumn<Name extends string>(name: Name, column: Column): DataFrame<With<R, Name>> {
    return this.#withColumns("withColumn", [[name, column]]);
  }

  withColumns<Name extends string>(columns: Readonly<Record<Name, Column>>): DataFrame<With<R, Name>> {
    if (!isRecord(columns)) throw invalidArgument("withColumns", "an object of names and Columns", columns);
    return this.#withColumns("withColumns", Object.entries(columns));
  }

  withColumnRenamed<From extends NameIn<R>, To extends string>(from: From, to: To): DataFrame<Renamed<R, From, To>> {
    for (const name of [from, to]) checkName("withColumnRenamed", name);
    return this.#derive("withColumnRenamed", (catalog, input) => rename(catalog, input, from, to));
  }

  /** Renames every column, in order. */
  toDF<Name extends string>(...names: readonly Name[]): DataFrame<Record<Name, unknown>> {
    for (const name of names) checkName("toDF", name);
    return this.#derive("toDF", (catalog, input) => renameAll(catalog, input, names));
  }

  drop<const C extends readonly ColumnIn<R>[]>(...columns: C): DataFrame<Without<R, Extract<C[number], string>>> {
    const references = columns.map(toColumn);
    return this.#derive("drop", (catalog, input) => drop(catalog, input, references));
  }

  /** Keeps the rows where a Column, or SQL such as `"age >= 18"`, is true. */
  filter(condition: Column | string): DataFrame<R> {
    const test = typeof condition === "string" ? expr(condition) : condition;
    if (!(test instanceof Column)) throw invalidArgument("filter", 'SQL, or a Column such as col("a").gt(1)', test);
    return this.#derive("filter", (catalog, input) => filter(catalog, input, test.expression), [test.expression]);
  }

  where(condition: Column | string): DataFrame<R> {
    return this.filter(condition);
  }

  distinct(): DataFrame<R> {
    return this.dropDuplicates();
  }

  /** Keeps any one row for each value of these columns, or of all of them. */
  dropDuplicates(...names: readonly (NameIn<R> | readonly NameIn<R>[])[]): DataFrame<R> {
    const keys = (names as readonly (string | readonly string[])[]).flat().map(toColumn);
    return this.#derive("dropDuplicates", (catalog, input) => distinct(catalog, input, keys), keys);
  }

  /** Drops rows with nulls or NaNs. */
  dropna(options: DropnaOptions = {}): DataFrame<R> {
    checkOptions("dropna()", options, { how: oneOf(["any", "all"]), thresh: wholeFrom(0), subset: NAMES });
    if (options.how !== undefined && options.thresh !== undefined) {
      throw invalidArgument("dropna", "`how` or `thresh`", options);
    }
    const chosen: DropnaOptions = { ...options, subset: options.subset && [...options.subset] };
    return this.#derive("dropna", (_, input) => dropMissing(input, chosen));
  }

  /** Replaces nulls and NaNs, with a value for each named column, or with one value in the columns of its kind. */
  fillna(value: NonNullable<Value>, subset?: readonly NameIn<R>[]): DataFrame<R> {
    checkArgument(subset === undefined || NAMES[1](subset), "subset", NAMES[0], subset);
    if (isRecord(value)) {
      if (subset) throw invalidArgument("fillna", "no subset beside an object, which names the columns itself", subset);
      const values = new Map(Object.entries(value).map(([name, each]) => [name, literal(each)]));
      const moments = Object.entries(value).filter(([, each]) => each instanceof Date && each.getTime() % DAY_MS !== 0);
      return this.#derive("fillna", (catalog, input) => {
        const [name, moment] = moments.find(([name]) => columnsNamed(input, [name])[0]!.type === "DATE") ?? [];
        if (moment) throw invalidArgument("fillna", `midnight in UTC for the date column "${name}"`, moment);
        return fillByName(catalog, input, values);
      });
    }
    const [filler, names] = [literal(value), subset && [...subset]];
    return this.#derive("fillna", (catalog, input) => fillAlike(catalog, input, filler, names));
  }

  /** Ascending with nulls first, unless a key says `.desc()`. Later projections, filters and limits keep the order. */
  orderBy(...keys: readonly ColumnIn<R>[]): DataFrame<R> {
    if (keys.length === 0) throw invalidArgument("orderBy", "at least one column", keys);
    const expressions = keys.map(toColumn);
    return this.#derive("orderBy", (catalog, input) => orderBy(catalog, input, expressions), expressions);
  }

  sort(...keys: readonly ColumnIn<R>[]): DataFrame<R> {
    return this.orderBy(...keys);
  }

  limit(count: number): DataFrame<R> {
    return this.#withClause("limit", sql`LIMIT ${checkInteger("limit", count, 0)}`);
  }

  offset(count: number): DataFrame<R> {
    return this.#withClause("offset", sql`OFFSET ${checkInteger("offset", count, 0)}`);
  }

  /** Keeps each row with probability `fraction`. A seed picks the same rows from the same partitions. */
  sample(fraction: number, seed: number = randomInt(MAX_SEED)): DataFrame<R> {
    if (!(typeof fraction === "number" && fraction >= 0 && fraction <= 1)) {
      throw invalidArgument("sample", "a fraction from 0 to 1", fraction);
    }
    const method = sql`bernoulli, ${Math.abs(checkInteger("sample", seed)) % MAX_SEED}`;
    return this.#withClause("sample", sql`USING SAMPLE ${fraction * 100} PERCENT (${method})`);
  }

  /** Matches columns by position, and keeps duplicates. */
  union(other: DataFrame<object>): DataFrame<R> {
    return this.#combine("union", other, sql`UNION ALL`);
  }

  unionByName(other: DataFrame<object>, options: { readonly allowMissingColumns?: boolean } = {}): DataFrame<R> {
    checkOptions("unionByName()", options, { allowMissingColumns: FLAG });
    const { allowMissingColumns = false } = options;
    return this.#pair("unionByName", other, (catalog, a, b) => unionByName(catalog, a, b, allowMissingColumns));
  }

  intersect(other: DataFrame<object>): DataFrame<R> {
    return this.#combine("intersect", other, sql`INTERSECT`);
  }

  intersectAll(other: DataFrame<object>): DataFrame<R> {
    return this.#combine("intersectAll", other, sql`INTERSECT ALL`);
  }

  except(other: DataFrame<object>): DataFrame<R> {
    return this.#combine("except", other, sql`EXCEPT`);
  }

  exceptAll(other: DataFrame<object>): DataFrame<R> {
    return this.#combine("exceptAll", other, sql`EXCEPT ALL`);
  }

  /** Joins on columns that both sides have, which then appear once, or on a condition. */
  join<Other extends object, const Key extends NameIn<R> = never, How extends JoinHow = "inner">(
    other: DataFrame<Other>,
    on: Key | readonly Key[] | Column,
    how: How = "inner" as How,
  ): DataFrame<Joined<R, Other, Key, JoinTypeOf<How>>> {
    const type = toJoinType(how);
    if (on instanceof Column) {
      return this.#pair("join", other, (catalog, a, b) => joinOn(catalog, a, b, on.expression, type), on.expression);
    }
    const names = [on].flat() as string[];
    if (names.length === 0 || names.some((name) => typeof name !== "string")) {
      throw invalidArgument("join", "column names or a condition", on);
    }
    return this.#pair("join", other, (catalog, a, b) => joinUsing(catalog, a, b, names, type));
  }

  crossJoin<Other extends object>(other: DataFrame<Other>): DataFrame<Joined<R, Other, never, "inner">> {
    return this.#pair("crossJoin", other, (catalog, a, b) => joinOn(catalog, a, b, literal(true), "inner"));
  }

  /** `broadcast(df)`, as a method. */
  hint(name: "broadcast"): DataFrame<R> {
    if (name !== "broadcast") throw invalidArgument("hint", '"broadcast"', name);
    return this.#derive("broadcast", (catalog, input) => mark(catalog, input, name));
  }

  groupBy<const C extends readonly ColumnIn<R>[]>(...keys: C): GroupedData<R, Selected<R, C[number]>> {
    return this.#group("groupBy", keys);
  }

  /** Groups by each prefix of the keys, with null for the rest. */
  rollup(...keys: readonly ColumnIn<R>[]): GroupedData<R> {
    return this.#group("rollup", keys);
  }

  /** Groups by each subset of the keys, with null for the rest. */
  cube(...keys: readonly ColumnIn<R>[]): GroupedData<R> {
    return this.#group("cube", keys);
  }

  /** Aggregates all the rows into one. */
  agg<const C extends readonly Column[]>(...aggregates: C): DataFrame<Selected<object, C[number]>> {
    return this.#group("groupBy", [])
      .agg(...aggregates)
      .as();
  }

  /** The count, mean, standard deviation, minimum and maximum of the numeric and text columns, as text. */
  describe(...names: readonly NameIn<R>[]): DataFrame<Record<string, string | null>> {
    for (const name of names) checkName("describe", name);
    return this.#derive("describe", (_, input) => describe(input, names.length > 0 ? names : undefined));
  }

  /** Shuffles into a number of partitions, by some columns, or both: `repartition(8, "country")`. */
  repartition(partitionsOrKey: number | ColumnIn<R>, ...others: readonly ColumnIn<R>[]): DataFrame<R> {
    const isCount = typeof partitionsOrKey === "number";
    const partitions = isCount ? checkInteger("repartition", partitionsOrKey, 1) : undefined;
    const keys = (isCount ? others : [partitionsOrKey, ...others]).map(toColumn);
    return this.#derive("repartition", (catalog, input) => repartition(catalog, input, partitions, keys), keys);
  }

  /** Keeps the rows in the store once an action has computed them. Returns this same DataFrame. */
  cache(): this {
    this.step.cache();
    return this;
  }

  unpersist(): this {
    this.step.unpersist();
    return this;
  }

  #derive<Result extends object>(call: string, derive: Derive, expressions?: readonly Expression[]): DataFrame<Result> {
    return new DataFrame(new Step(this.step.catalog, call, derive, { inputs: [this.step], expressions }));
  }

  #pair<Result extends object>(
    call: string,
    other: DataFrame<object>,
    derive: Derive,
    ...expressions: Expression[]
  ): DataFrame<Result> {
    if (!(other instanceof DataFrame)) throw invalidArgument(call, "a DataFrame", other);
    return new DataFrame(new Step(this.step.catalog, call, derive, { inputs: [this.step, other.step], expressions }));
  }

  #withColumns<Result extends object>(call: string, columns: readonly [string, Column][]): DataFrame<Result> {
    const added = columns.map(([name, column]) => {
      if (!(column instanceof Column)) throw invalidArgument(call, 'a Column, such as lit(1) or col("a")', column);
      return column.as(name).expression;
    });
    return this.#derive(call, (catalog, input) => withColumns(catalog, input, added), added);
  }

  #withClause(call: string, clause: Sql): DataFrame<R> {
    return this.#derive(call, (_, input) => withClause(input, clause));
  }

  #combine(call: string, other: DataFrame<object>, operator: Sql): DataFrame<R> {
    return this.#pair(call, other, (catalog, a, b) => combineByPosition(catalog, a, b, operator));
  }

  #group<Keys extends object>(kind: Grouping["kind"], keys: readonly ColumnIn<R>[]): GroupedData<R, Keys> {
    return new GroupedData((...step) => this.#derive(...step), { kind, keys: keys.map(toColumn) });
  }
}

/** Asks that a join copy this DataFrame to every task, so that the other side is not shuffled. */
export function broadcast<R extends object>(small: DataFrame<R>): DataFrame<R> {
  if (small instanceof DataFrame) return small.hint("broadcast");
  throw invalidArgument("broadcast", "a DataFrame (sc.broadcast shares a value)", small);
}
