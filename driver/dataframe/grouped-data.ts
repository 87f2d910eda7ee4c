import { type Refusal, SEND_AS } from "../../function/protocol/parcel.js";
import type { DataFrame } from "./dataframe.js";
import { Column, toColumn } from "./expressions/column.js";
import type { Expression } from "./expressions/expression.js";
import { sameName } from "./expressions/find-column.js";
import type { Value } from "./expressions/literal.js";
import { isNumeric } from "./expressions/sql-types.js";
import { avg, count, max, min, sum } from "./functions/aggregates.js";
import { driverOnly, invalidArgument } from "./refusals.js";
import { aggregate, type Grouping } from "./relations/aggregate.js";
import { type Pivot, pivot } from "./relations/pivot.js";
import { type Relation, visibleColumns } from "./relations/relation.js";
import type { ColumnIn, NameIn, Row, Selected, With } from "./row-types.js";
import type { Derive } from "./step.js";

type DeriveFrame = <Result extends object>(
  call: string,
  derive: Derive,
  expressions: Expression[],
) => DataFrame<Result>;

/** The groups of a DataFrame with rows `R`, waiting for their aggregates. `Keys` is the part of a row that they share. */
export class GroupedData<R extends object = Row, Keys extends object = Row> {
  readonly #derive: DeriveFrame;
  readonly #grouping: Grouping;
  readonly #pivot: Pivot | undefined;

  constructor(derive: DeriveFrame, grouping: Grouping, pivoted?: Pivot) {
    this.#derive = derive;
    this.#grouping = grouping;
    this.#pivot = pivoted;
  }

  /** One row for each group, with its keys and then these aggregates. */
  agg<const C extends readonly Column[]>(...aggregates: C): DataFrame<Selected<Keys, keyof Keys | C[number]>> {
    if (aggregates.length === 0 || !aggregates.every((each) => each instanceof Column)) {
      throw invalidArgument("agg", 'aggregates such as F.sum("price")', aggregates);
    }
    return this.#aggregate("agg", aggregates.map(toColumn));
  }

  count(): DataFrame<With<Keys, "count", number>> {
    return this.#aggregate("count", [count().as("count").expression]);
  }

  /** Gives columns named like `sum(price)`. With no names, it takes every numeric column but the keys. */
  sum(...names: readonly NameIn<R>[]): DataFrame<Keys & Row> {
    return this.#forEach("sum", sum, names);
  }

  avg(...names: readonly NameIn<R>[]): DataFrame<Keys & Row> {
    return this.#forEach("avg", avg, names);
  }

  min(...names: readonly NameIn<R>[]): DataFrame<Keys & Row> {
    return this.#forEach("min", min, names);
  }

  max(...names: readonly NameIn<R>[]): DataFrame<Keys & Row> {
    return this.#forEach("max", max, names);
  }

  /** Makes a column of aggregates for each value of `column`. Listing the values saves a job that finds them. */
  pivot(column: ColumnIn<R>, values?: readonly Value[]): GroupedData<R, Keys & Row> {
    if (this.#pivot || this.#grouping.kind !== "groupBy") {
      throw invalidArgument("pivot", "groupBy() before it", this.#pivot ? "pivot" : this.#grouping.kind);
    }
    if (values !== undefined && !Array.isArray(values)) throw invalidArgument("pivot", "an array of values", values);
    return new GroupedData(this.#derive, this.#grouping, {
      column: toColumn(column),
      values: values && [...(values as Value[])],
    });
  }

  [SEND_AS](): Refusal {
    return driverOnly("a grouped DataFrame");
  }

  #forEach<Result extends object>(
    call: string,
    of: (name: string) => Column,
    names: readonly string[],
  ): DataFrame<Result> {
    const ofEach = (chosen: readonly string[]): Expression[] => chosen.map((name) => of(name).expression);
    if (names.length > 0) return this.#aggregate(call, ofEach(names));
    return this.#aggregate(call, [], (input) => {
      const others = visibleColumns(input).filter(({ name }) => !this.#keys().some((key) => sameName(name, key.name)));
      return ofEach(others.filter(({ type }) => isNumeric(type)).map(({ name }) => name));
    });
  }

  /** `choose` gives the aggregates that depend on which columns there are. */
  #aggregate<Result extends object>(
    call: string,
    given: Expression[],
    choose?: (input: Relation) => Expression[],
  ): DataFrame<Result> {
    const derive: Derive = (catalog, input) => {
      const aggregates = choose?.(input) ?? given;
      return this.#pivot
        ? pivot(catalog, input, this.#grouping.keys, this.#pivot, aggregates)
        : aggregate(catalog, input, this.#grouping, aggregates);
    };
    return this.#derive(call, derive, [...this.#keys(), ...given]);
  }

  #keys(): Expression[] {
    return [...this.#grouping.keys, ...(this.#pivot ? [this.#pivot.column] : [])];
  }
}
