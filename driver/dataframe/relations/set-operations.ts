import { identifier, sql, type Sql } from "../../../function/protocol/sql-text.js";
import type { Catalog } from "../catalog.js";
import { beside } from "../expressions/cast.js";
import type { Operand } from "../expressions/expression.js";
import { findColumn, sameName } from "../expressions/find-column.js";
import { Scope } from "../expressions/scope.js";
import { listNames } from "../nearest-names.js";
import { invalidQuery } from "../refusals.js";
import {
  type Attribute,
  carryOver,
  inputsOf,
  nameApart,
  operandOf,
  type Relation,
  visibleColumns,
} from "./relation.js";

/** A column of the result, and where each side has it. */
type Match = readonly [left: Attribute | undefined, right: Attribute | undefined];

export function combineByPosition(catalog: Catalog, left: Relation, right: Relation, operator: Sql): Promise<Relation> {
  const [first, second] = [visibleColumns(left), visibleColumns(right)];
  if (first.length !== second.length) {
    throw invalidQuery(
      `Both DataFrames need the same number of columns, but one has ${namesOf(first)} and the other ${namesOf(second)}.`,
    );
  }
  const matches = first.map((column, i): Match => [column, second[i]]);
  return combine(catalog, left, right, operator, matches);
}

export function unionByName(catalog: Catalog, left: Relation, right: Relation, fillsGaps: boolean): Promise<Relation> {
  const sides = [visibleColumns(left), visibleColumns(right)] as const;
  const isIn = (side: Attribute[], name: string): boolean => side.some((column) => sameName(name, column.name));
  const find = (side: Attribute[], name: string): Attribute | undefined => {
    if (isIn(side, name)) return findColumn([name], [side]).attribute;
    if (fillsGaps) return undefined;
    throw invalidQuery(
      `Only one DataFrame has ${JSON.stringify(name)}; the other has ${namesOf(side)}. ` +
        "Pass { allowMissingColumns: true } to fill it with nulls.",
    );
  };
  const columns = [...sides[0], ...sides[1].filter(({ name }) => !isIn(sides[0], name))];
  const matches = columns.map(({ name }): Match => [find(sides[0], name), find(sides[1], name)]);
  return combine(catalog, left, right, sql`UNION ALL`, matches);
}

async function combine(
  catalog: Catalog,
  left: Relation,
  right: Relation,
  operator: Sql,
  matches: readonly Match[],
): Promise<Relation> {
  const columns = nameApart(matches.map(([a, b]) => carryOver((a ?? b)!)));
  const operation = (read: (column: Attribute) => Operand, from: readonly [Sql, Sql]): Sql => {
    const [first, second] = from.map((input, side) => {
      const items = matches.map((match, i) => {
        const convert = beside(...match.flatMap((column) => column?.type ?? []));
        return sql`${match[side] ? convert(read(match[side])) : sql`NULL`} AS ${identifier(columns[i]!.sqlName)}`;
      });
      return sql`SELECT ${items} FROM ${input}`;
    });
    return sql`${first!} ${operator} ${second!}`;
  };
  const fields = await new Scope(catalog, left.columns).describe((input) =>
    operation(({ type }) => ({ sql: sql`CAST(NULL AS ${type})`, type }), [input, input]),
  );
  return {
    sql: operation(operandOf, [sql`(${left.sql})`, sql`(${right.sql})`]),
    columns: columns.map((column, i) => ({ ...column, type: fields[i]!.type })),
    ...inputsOf(left, right),
  };
}

function namesOf(columns: readonly Attribute[]): string {
  return listNames(columns.map((column) => column.name));
}
