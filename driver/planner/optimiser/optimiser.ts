import type { DuckDBInstance, DuckDBType } from "@duckdb/node-api";
import { FlashoverError } from "../../../function/protocol/errors.js";
import { duckDbMessage } from "../../../function/protocol/duckdb-message.js";
import {
  identifier,
  sql,
  stringLiteral,
  trustedSql,
  type Field,
  type Sql,
} from "../../../function/protocol/sql-text.js";
import { declareUdf } from "../../../function/protocol/sql-values/declare-udf.js";
import { createDatabase, loadDuckDb, SqlSession } from "../../../function/sql/duckdb.js";
import type { Udf } from "../query.js";
import { collated, columnCollations, type Collations } from "./column-collations.js";
import type { QueryNode } from "./syntax.js";

/** The table function behind every source. Its argument is the source's table name. */
export const STAND_IN = "stand_in";

/** Each task's own DuckDB runs these passes, on real data. */
const DISABLED_PASSES = [
  // These would bake into the plan that the stand-ins are empty, or how one process holds its data.
  "statistics_propagation",
  "compressed_materialization",
  "late_materialization",
  "join_filter_pushdown",
  "row_group_pruner",
  "in_clause",
  "build_side_probe_side",
  // These rewrite an operator that has a distribution rule into several that distribute worse.
  "grouping_sets",
  "partial_aggregate_pushdown",
  "top_n_window_elimination",
  "window_self_join",
];

/** JavaScript prints 10.0 as 10, which DuckDB refuses where it wrote a double. Only a sample has any. */
const WHOLE_DOUBLES = /("sample_rate":|"id":"DOUBLE","type_info":null},"is_null":false,"value":)-?\d+(?=[,}])/g;

/** Also matches quoted names and enum values, so that what is inside them is passed over. */
const EMPTY_TUPLES = /"[^"]*"|'[^']*'|\bTUPLE(?=[,)[]|$)/g;

/** All that the optimiser knows of a source. Planning on empty tables instead would fold the query away. */
interface StandIn {
  readonly fields: readonly Field[];
  readonly types: readonly DuckDBType[];
  readonly collations: Collations;
  rows: number;
}

/** A DuckDB without data, which binds, types, optimises and prints queries. One context has one. */
export class Optimiser {
  readonly #database: DuckDBInstance;
  readonly #standIns = new Map<string, StandIn>();
  readonly #udfs = new Map<string, Promise<void>>();
  /** Looking for them takes time, and there are none until some query says COLLATE. */
  #hasCollations = false;

  private constructor(database: DuckDBInstance) {
    this.#database = database;
  }

  static async create(): Promise<Optimiser> {
    const { DuckDBTableFunction, VARCHAR } = await loadDuckDb();
    const optimiser = new Optimiser(
      await createDatabase({ threads: "1", disabled_optimizers: DISABLED_PASSES.join() }),
    );
    const standIns = optimiser.#standIns;
    const standIn = DuckDBTableFunction.create({
      name: STAND_IN,
      parameterTypes: [VARCHAR],
      bindFunction(info) {
        const { fields, types, rows } = standIns.get(info.getParameter(0) as string)!;
        fields.forEach(({ name }, i) => info.addResultColumn(name, types[i]!));
        info.setCardinality(Math.max(1, Math.round(rows)), true);
      },
      initFunction() {},
      mainFunction: (_info, output) => void (output.rowCount = 0),
    });
    await optimiser.#connected(({ connection }) => Promise.resolve(connection.registerTableFunction(standIn)));
    return optimiser;
  }

  /** `query` is what the source stands for, if it is one. Its columns keep their collations, which no type names. */
  declareSource(table: string, fields: readonly Field[], query?: Sql): Promise<void> {
    return this.#connected(async (session) => {
      const nulls = await session.connection.run(sql`SELECT ${fields.map(({ type }) => sql`CAST(NULL AS ${type})`)}`);
      const types = nulls.columnTypes();
      this.#hasCollations ||= /\bcollate\b/i.test(query ?? "");
      const collations = query && this.#hasCollations ? await columnCollations(session, query, fields, types) : [];
      this.#standIns.set(table, { fields, types, collations, rows: 1 });
      const columns = collated(
        fields.map(({ name }) => identifier(name)),
        collations,
      );
      await session.run(
        sql`CREATE VIEW ${identifier(table)} AS SELECT ${columns} FROM ${trustedSql(STAND_IN)}(${stringLiteral(table)})`,
      );
    });
  }

  collationsOf(table: string): Collations {
    return this.#standIns.get(table)!.collations;
  }

  setRows(table: string, rows: number): void {
    this.#standIns.get(table)!.rows = rows;
  }

  async forgetSource(table: string): Promise<void> {
    this.#standIns.delete(table);
    await this.#connected((session) => session.run(sql`DROP VIEW ${identifier(table)}`));
  }

  declareUdf({ name, returnType }: Udf): Promise<void> {
    if (!this.#udfs.has(name)) {
      this.#udfs.set(
        name,
        this.#connected(({ connection }) => declareUdf(connection, { name, returnType })),
      );
    }
    return this.#udfs.get(name)!;
  }

  /** Binds a query. */
  describe(select: Sql): Promise<Field[]> {
    return this.#connected(async (session) => {
      const rows = await session.rows(sql`DESCRIBE (${select}\n)`);
      const fields = rows.map(([name, type]) => ({ name: name as string, type: castableType(type as string) }));
      if (fields.every(({ type }) => type !== "AGGREGATE_STATE")) return fields;
      // That names no type that a value can be cast to, so look at the struct behind it.
      const prepared = await session.connection.prepare(select);
      return fields.map(({ name, type }, i) => ({
        name,
        type: type === "AGGREGATE_STATE" ? trustedSql(prepared.columnType(i).toString()) : type,
      }));
    });
  }

  /** The plans of some queries that bind. They are made in one transaction, and so agree on `now()`. */
  optimise(selects: readonly Sql[]): Promise<(QueryNode | undefined)[]> {
    return this.#connected(async (session) => {
      const trees = [];
      await session.run(sql`BEGIN`);
      for (const select of selects) trees.push(await optimisedTree(session, select));
      return trees;
    });
  }

  async print(nodes: readonly QueryNode[]): Promise<Sql[]> {
    if (nodes.length === 0) return [];
    const trees = JSON.stringify(nodes.map((node) => ({ error: false, statements: [{ node }] }))).replace(
      WHOLE_DOUBLES,
      "$&.0",
    );
    return this.#connected(async ({ connection }) => {
      const statement = "SELECT json_deserialize_sql(tree) FROM unnest(json_extract($1::JSON, '$[*]')) AS t(tree)";
      return (await connection.runAndReadAll(statement, [trees])).getRows().map(([text]) => text as Sql);
    });
  }

  async #connected<T>(use: (session: SqlSession) => Promise<T>): Promise<T> {
    const session = new SqlSession(await this.#database.connect());
    try {
      return await use(session);
    } catch (error) {
      throw new FlashoverError("INVALID_QUERY", duckDbMessage(error), { cause: error });
    } finally {
      session.close();
    }
  }
}

/**
 * The decorrelated, join-ordered plan of a query, as a syntax tree. `EXPLAIN (SQL)` is undocumented, so this is its
 * only use. It returns nothing for a plan that DuckDB cannot write as SQL.
 */
async function optimisedTree(session: SqlSession, select: Sql): Promise<QueryNode | undefined> {
  const [explained] = await session.rows(sql`EXPLAIN (SQL) (${select}\n)`).catch(async (error: unknown) => {
    if (!duckDbMessage(error).startsWith("Not implemented")) throw error;
    await session.run(sql`ROLLBACK; BEGIN`);
    return [];
  });
  if (!explained) return undefined;
  const [parsed] = await session.rows(
    sql`SELECT json_serialize_sql(${stringLiteral(withoutNuls(explained[1] as string))})`,
  );
  // Some positions are too large for a JavaScript number, and would not survive the way back.
  const tree = (parsed![0] as string).replace(/,"query_location\w*":\d+/g, "");
  return (JSON.parse(tree) as { statements?: { node: QueryNode }[] }).statements?.[0]?.node;
}

/** DuckDB calls the type of `row()` TUPLE, and cannot parse that. An empty STRUCT holds the same. */
function castableType(type: string): Sql {
  return trustedSql(type.replace(EMPTY_TUPLES, (text) => (text === "TUPLE" ? "STRUCT" : text)));
}

/** The optimiser folds `chr(0)` into its constant, and the way through JSON would cut that constant short. */
function withoutNuls(text: string): string {
  if (!text.includes("\0")) return text;
  return text.replace(/'(?:[^']|'')*'|"(?:[^"]|"")*"/g, (quoted) =>
    quoted.includes("\0") ? `(${quoted.replaceAll("\0", "' || chr(0) || '")})` : quoted,
  );
}
