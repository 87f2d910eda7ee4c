import { isRecord } from "../../function/protocol/sql-values/exact-values.js";
import { copyRows } from "../copy-rows.js";
import type { Engine } from "../engine.js";
import type { Inferred } from "../rdd/rdd-transformations.js";
import type { RDD } from "../rdd/rdd.js";
import type { ParameterCensor } from "../reports/history/parameter-censor.js";
import { type Catalog, createCatalog, newTableName } from "./catalog.js";
import { DataFrame } from "./dataframe.js";
import { literal, type Value } from "./expressions/literal.js";
import { declaredFields, inferFields, type Schema } from "./infer-fields.js";
import { rddSource } from "./rdd-source.js";
import { DataFrameReader } from "./reader.js";
import { invalidArgument } from "./refusals.js";
import { scan } from "./relations/sources.js";
import { sqlQuery } from "./relations/sql-query.js";
import type { Row, RowFrom } from "./row-types.js";
import { type Derive, Step } from "./step.js";

/** An array for `?` or `$1`, or an object for `$name`. */
export type SqlParameters = readonly Value[] | Readonly<Record<string, Value>>;

/** Where a context's DataFrames start. */
export class Session {
  readonly read: DataFrameReader;
  readonly #catalog: Catalog;
  readonly #censor: ParameterCensor;

  constructor(engine: Engine, censor: ParameterCensor) {
    const catalog = createCatalog(engine);
    this.#catalog = { ...catalog, runner: censor.watch(catalog.runner) };
    this.#censor = censor;
    this.read = new DataFrameReader(engine, (open) =>
      this.#start("read", async (catalog) => {
        return scan({ kind: "files", table: newTableName(catalog), open }, (await open()).fields);
      }),
    );
  }

  /** Rows are objects or arrays, copied as they are now. Types that `schema` does not give are inferred from them all. */
  createDataFrame<T extends Inferred, const S extends Schema | undefined = undefined>(
    items: Iterable<T>,
    schema?: S,
  ): DataFrame<RowFrom<T, S>> {
    if (typeof items !== "object" || items === null || !(Symbol.iterator in items)) {
      throw invalidArgument("createDataFrame", "an array of rows", items);
    }
    const given = Array.from(items);
    const fields = declaredFields("createDataFrame", schema) ?? inferFields(given, schema as readonly string[]);
    const rows = copyRows(given, fields);
    return this.#start("createDataFrame", (catalog) =>
      scan({ kind: "rows", table: newTableName(catalog), fields, rows }, fields),
    );
  }

  /** One SELECT in DuckDB's dialect, over the temporary views. */
  sql<R extends object = Row>(text: string, parameters: SqlParameters = []): DataFrame<R> {
    if (typeof text !== "string") throw invalidArgument("sql", "SQL text", text);
    if (!Array.isArray(parameters) && !isRecord(parameters)) {
      throw invalidArgument("sql", "an array or an object of parameters", parameters);
    }
    const named: [string, unknown][] = Array.isArray(parameters)
      ? Array.from(parameters, (value, i) => [String(i + 1), value])
      : Object.entries(parameters);
    const literals = new Map(named.map(([name, value]) => [name, literal(value).sql]));
    if (literals.size > 0) this.#censor.noteParameters();
    return this.#start("sql", (catalog) => sqlQuery(catalog, text, literals));
  }

  fromRdd<T, const S extends Schema | undefined = undefined>(rdd: RDD<T>, schema?: S): DataFrame<RowFrom<T, S>> {
    const source = rddSource(this.#catalog, rdd, Array.isArray(schema) ? [...(schema as string[])] : schema);
    return this.#start("toDF", async () => scan(source, await source.fields()));
  }

  #start<R extends object>(call: string, derive: Derive): DataFrame<R> {
    return new DataFrame(new Step(this.#catalog, call, derive));
  }
}
