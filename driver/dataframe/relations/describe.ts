import { identifier, sql, type Sql, stringLiteral } from "../../../function/protocol/sql-text.js";
import { asText } from "../expressions/cast.js";
import type { Operand } from "../expressions/expression.js";
import { BIGINT, DOUBLE, isNumeric, VARCHAR } from "../expressions/sql-types.js";
import { columnsNamed } from "./missing-values.js";
import { inputsOf, nameApart, operandOf, type Relation } from "./relation.js";

const STATISTICS: Record<string, (column: Operand) => Operand> = {
  count: (column) => ({ sql: sql`count(${column.sql})`, type: BIGINT }),
  mean: (column) => ({ sql: sql`avg(TRY_CAST(${column.sql} AS DOUBLE))`, type: DOUBLE }),
  stddev: (column) => ({ sql: sql`stddev_samp(TRY_CAST(${column.sql} AS DOUBLE))`, type: DOUBLE }),
  min: (column) => ({ ...column, sql: sql`min(${column.sql})` }),
  max: (column) => ({ ...column, sql: sql`max(${column.sql})` }),
};

/** A row of text for each statistic of the numeric and text columns, from one pass over the input. */
export function describe(input: Relation, names: readonly string[] | undefined): Relation {
  const described = columnsNamed(input, names).filter(({ type }) => isNumeric(type) || type === VARCHAR);
  const lists: Sql[][] = [
    Object.keys(STATISTICS).map(stringLiteral),
    ...described.map((column) => Object.values(STATISTICS).map((statistic) => asText(statistic(operandOf(column))))),
  ];
  const columns = nameApart([{ name: "summary" }, ...described].map(({ name }) => ({ name, type: VARCHAR })));
  const items = columns.map(({ sqlName }, i) => sql`unnest([${lists[i]!}]) AS ${identifier(sqlName)}`);
  return { sql: sql`SELECT ${items} FROM (${input.sql}) GROUP BY ()`, columns, ...inputsOf(input) };
}
