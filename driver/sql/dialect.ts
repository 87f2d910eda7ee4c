/** Whose SQL some text is. */
export const SQL_DIALECTS = ["spark", "duckdb"] as const;
export type SqlDialect = (typeof SQL_DIALECTS)[number];

/** Ends the refusal of text that is plainly meant for another dialect than the one that read it. */
export function otherDialect(meant: SqlDialect = "duckdb"): string {
  const whose = meant === "duckdb" ? "DuckDB" : "Spark";
  return `If this is ${whose}'s SQL, pass { sqlDialect: "${meant}" } to createContext() or to sc.sql(), or --dialect ${meant} to the command.`;
}
