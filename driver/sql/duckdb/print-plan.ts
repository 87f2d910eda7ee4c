import { identifier, joinSql, sql, type Sql, trustedSql } from "../../../function/protocol/sql-text.js";
import { selectList } from "../optimised/column.js";
import type { Slot } from "../typed-expr.js";
import type { Computed, Query, Table, TypedPlan, TypedPlanOf } from "../typed-plan.js";
import { keptPositions, keptValues, needsOf } from "./needed-slots.js";
import { directionSql, printExpr, slotSql } from "./print-expr.js";

// The printer: the one place where a query becomes SQL text. All that is undocumented in DuckDB is in this folder too,
// so that an upgrade of DuckDB has one place to check.

export interface PrintOptions {
  readonly timeZone: string;
  /** The table that stands for a scan, or for the top of another section, with its columns' slots. */
  readonly tableFor: (plan: TypedPlan) => { readonly sql: Sql; readonly slots: readonly Slot[] } | undefined;
}

/** A SELECT of these slots, by position. */
export function printTable(table: Table, options: PrintOptions): Sql {
  return new PlanPrinter(options).table(table, (_, i) => sql`c${i}`);
}

/** Lets SQL text read views by name. */
export function withViews(views: readonly { readonly name: string; readonly select: Sql }[], select: Sql): Sql {
  const definitions = views.map((view) => sql`${identifier(view.name)} AS NOT MATERIALIZED (${view.select})`);
  return views.length === 0 ? select : sql`WITH ${definitions} ${select}`;
}

class PlanPrinter {
  readonly #options: PrintOptions;

  constructor(options: PrintOptions) {
    this.#options = options;
  }

  table({ plan, slots }: Table, nameOf: (slot: Slot, position: number) => Sql): Sql {
    const inner = [...new Set(slots)];
    const select = this.#node(plan, inner);
    return sql`SELECT ${selectList(slots.map((slot, i) => sql`${slotSql(slot)} AS ${nameOf(slot, i)}`))} FROM (${select})`;
  }

  /** A SELECT of exactly `wanted`. */
  #node(plan: TypedPlan, wanted: readonly Slot[]): Sql {
    const table = this.#options.tableFor(plan);
    if (table) return sql`SELECT ${slotList(wanted)} FROM ${table} AS t${aliasesOf(table.slots)}`;
    const select = this.#operator(plan, wanted);
    const views = (plan.views ?? []).map((view: Query & { name: string }) => {
      return { name: view.name, select: this.table(view, (_, i) => identifier(view.fields[i]!.name)) };
    });
    return withViews(views, select);
  }

  #operator(plan: TypedPlan, wanted: readonly Slot[]): Sql {
    const isWanted = new Set(wanted);
    const needs = needsOf(plan, isWanted).map((slots) => [...slots]);
    const input = "input" in plan ? sql`(${this.#node(plan.input, needs[0]!)})` : sql``;
    const selectAll = sql`SELECT ${slotList(wanted)} FROM ${input}`;
    switch (plan.kind) {
      case "scan":
        throw new TypeError("A scan has no table to stand for it.");
      case "text":
        return sql`SELECT ${slotList(wanted)} FROM (${plan.sql}\n) AS t${aliasesOf(plan.slots)}`;
      case "compute":
        return sql`SELECT ${this.#items(wanted, plan.values)} FROM ${input}`;
      case "generate": {
        const all = [...new Set([...wanted, ...plan.values.map(({ slot }) => slot)])];
        return narrowed(sql`SELECT ${this.#items(all, plan.values)} FROM ${input}`, wanted);
      }
      case "filter":
        return sql`${selectAll} WHERE ${printExpr(plan.condition, this.#options)}`;
      case "sort":
        return sql`${selectAll} ORDER BY ${plan.keys.map((key) => sql`${slotSql(key.slot)} ${directionSql(key.direction)}`)}`;
      case "limit":
        return sql`${selectAll} ${plan.rows === undefined ? sql`` : sql`LIMIT ${plan.rows}`} OFFSET ${plan.offset}`;
      case "sample":
        return sql`${selectAll} USING SAMPLE ${plan.fraction * 100} PERCENT (bernoulli, ${plan.seed})`;
      case "distinct":
        if (needs[0]!.length === new Set(plan.keys).size) return narrowed(sql`SELECT DISTINCT * FROM ${input}`, wanted);
        return sql`SELECT DISTINCT ON (${plan.keys.map(slotSql)}) ${slotList(wanted)} FROM ${input}`;
      case "aggregate":
        return narrowed(this.#aggregate(plan, input, keptValues(plan.values, isWanted)), wanted);
      case "broadcast":
      case "repartition":
        return selectAll;
      case "join":
        return sql`SELECT ${slotList(wanted)} FROM ${this.#join(plan, needs)}`;
      case "setOperation": {
        const positions = keptPositions(plan, isWanted);
        const sides = plan.sides.map((side) => {
          const slots = positions.map((i) => side.slots[i]!);
          return sql`(${this.table({ plan: side.plan, slots }, (_, i) => slotSql(plan.slots[positions[i]!]!))})`;
        });
        return narrowed(joinSql(sides, trustedSql(` ${plan.operator} `)), wanted);
      }
    }
  }

  #aggregate({ grouping, keys }: TypedPlanOf<"aggregate">, input: Sql, values: readonly Computed[]): Sql {
    const all = [...keys, ...values];
    const positions = sql`${keys.map((_, i) => sql`${i + 1}`)}`;
    // In Spark, no rows have no grand total either.
    const sets = {
      groupBy: positions,
      rollup: sql`ROLLUP (${positions}) HAVING count(*) > 0`,
      cube: sql`CUBE (${positions}) HAVING count(*) > 0`,
    };
    const items =
      all.length > 0
        ? this.#items(
            all.map(({ slot }) => slot),
            all,
          )
        : sql`count(*) AS present`;
    return sql`SELECT ${items} FROM ${input} GROUP BY ${keys.length > 0 ? sets[grouping] : sql`()`}`;
  }

  #join(
    { type, sides: [left, right], rightSlots, condition }: TypedPlanOf<"join">,
    [ofLeft, ofRight]: readonly Slot[][],
  ): Sql {
    const isNeeded = new Set(ofRight);
    const renamed = rightSlots.filter((_, i) => isNeeded.has(right.slots[i]!));
    const leftSelect = this.#node(left.plan, ofLeft!);
    const rightTable = { plan: right.plan, slots: right.slots.filter((slot) => isNeeded.has(slot)) };
    return sql`(${leftSelect}) AS l ${trustedSql(type.toUpperCase())} JOIN (${this.table(rightTable, (_, i) => slotSql(renamed[i]!))}) AS r
      ON ${printExpr(condition, this.#options)}`;
  }

  /** A slot that is not one of `values` comes from the input. */
  #items(slots: readonly Slot[], values: readonly Computed[]): readonly Sql[] {
    const exprs = new Map(values.map(({ slot, expr }) => [slot, expr]));
    const items = slots.map((slot) => {
      const expr = exprs.get(slot);
      return expr ? sql`${printExpr(expr, this.#options)} AS ${slotSql(slot)}` : slotSql(slot);
    });
    return selectList(items);
  }
}

const slotList = (slots: readonly Slot[]): readonly Sql[] => selectList(slots.map(slotSql));
const aliasesOf = (slots: readonly Slot[]): Sql => (slots.length > 0 ? sql`(${slots.map(slotSql)})` : sql``);
const narrowed = (select: Sql, wanted: readonly Slot[]): Sql => sql`SELECT ${slotList(wanted)} FROM (${select})`;
