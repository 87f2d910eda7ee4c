import type { DuckDBConnection, DuckDBPreparedStatement, DuckDBValue } from "@duckdb/node-api";
import type { Sql } from "../protocol/sql-text.js";

/** A connection to the process's one DuckDB. Its temporary tables and views go when it closes. */
export class SqlSession {
  readonly connection: DuckDBConnection;
  readonly #prepared = new Map<Sql, DuckDBPreparedStatement>();
  #names = 0;

  constructor(connection: DuckDBConnection) {
    this.connection = connection;
  }

  /** Returns the number of rows that the statement wrote. */
  async run(statement: Sql): Promise<number> {
    return (await this.connection.run(statement)).rowsChanged;
  }

  async rows(query: Sql): Promise<DuckDBValue[][]> {
    return (await this.connection.runAndReadAll(query)).getRows();
  }

  /** The value of an expression of `$1`. It is parsed once, which takes longer than most of them do to compute. */
  async evaluate(expression: Sql, argument: string): Promise<DuckDBValue> {
    const statement = this.#prepared.get(expression) ?? (await this.connection.prepare(`SELECT ${expression}`));
    this.#prepared.set(expression, statement);
    statement.bindVarchar(1, argument);
    return (await statement.run()).getChunk(0).getColumnVector(0).getItem(0);
  }

  /** A name for a temporary table or view. It needs no quotes. */
  newName(): Sql {
    return `temp_${this.#names++}` as Sql;
  }

  close(): void {
    for (const statement of this.#prepared.values()) statement.destroySync();
    this.connection.closeSync();
  }
}
