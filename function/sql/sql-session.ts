import type { DuckDBConnection, DuckDBPreparedStatement, DuckDBType, DuckDBValue } from "@duckdb/node-api";
import type { Sql } from "../protocol/sql-text.js";

/**
 * A connection to a DuckDB. Its temporary tables and views go when it closes.
 *
 * No prepared statement is left to the garbage collector. Destroying one waits for the connection's running query, and
 * if that is itself waiting for JavaScript, as for a udf, neither ever ends.
 */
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

  /** Binds a query, without running it. */
  async columnTypes(query: Sql): Promise<DuckDBType[]> {
    const statement = await this.connection.prepare(query);
    try {
      return Array.from({ length: statement.columnCount }, (_, i) => statement.columnType(i));
    } finally {
      statement.destroySync();
    }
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
