import { FlashoverError } from "../../function/protocol/errors.js";
import { type Refusal, SEND_AS } from "../../function/protocol/parcel.js";
import { type Field, sql, type Sql } from "../../function/protocol/sql-text.js";
import { wholeFrom } from "../check-argument.js";
import { checkOptions, SIGNAL, type Rule } from "../check-options.js";
import type { ActionOptions } from "../engine.js";
import { waitAs } from "../jobs/waiting-job.js";
import type { Query } from "../planner/query.js";
import { rddFromPartitions } from "../rdd/bridge.js";
import type { RDD } from "../rdd/rdd.js";
import { asText } from "./expressions/cast.js";
import type { Operand } from "./expressions/expression.js";
import { formatTable } from "./format-table.js";
import { checkInteger, checkName, driverOnly } from "./refusals.js";
import { inputsOf, nameApart, operandOf, type Relation, visibleColumns } from "./relations/relation.js";
import type { Step } from "./step.js";
import { DataFrameWriter } from "./writer.js";

export interface ShowOptions extends ActionOptions {
  /** The most characters in a cell, or `false` for no limit. The default is 20. */
  readonly truncate?: number | false;
}

const TRUNCATE: Rule = ["false, or a whole number of at least 1", (value) => value === false || wholeFrom(1)[1](value)];

/** The ways to get something out of a DataFrame. In a row object, a second column called `id` is `id_1`. */
export abstract class DataFrameActions<R extends object> implements AsyncIterable<R> {
  protected readonly step: Step;
  #rdd: RDD<R> | undefined;

  constructor(step: Step) {
    this.step = step;
  }

  async collect(options?: ActionOptions): Promise<R[]> {
    return this.#rows("collect", options, (query) => query);
  }

  async take(count: number, options?: ActionOptions): Promise<R[]> {
    checkInteger("take", count, 0);
    return this.#rows("take", options, (query) => limited(query, count));
  }

  /** Fails with EMPTY_DATASET if there are no rows. */
  async first(options?: ActionOptions): Promise<R> {
    const [row] = await this.#rows("first", options, (query) => limited(query, 1));
    if (row) return row;
    throw new FlashoverError("EMPTY_DATASET", "first() found no rows. Use take(1) where there may be none.");
  }

  async count(options?: ActionOptions): Promise<number> {
    const rows = await this.#select("count", options, (input) => sql`SELECT count(*) FROM (${input.sql})`);
    return Number(rows[0]![0]);
  }

  async isEmpty(options?: ActionOptions): Promise<boolean> {
    const rows = await this.#select("isEmpty", options, (input) => sql`SELECT true FROM (${input.sql}) LIMIT 1`);
    return rows.length === 0;
  }

  /** Reads any number of rows, a batch at a time. `for await` does the same. */
  toLocalIterator(options?: ActionOptions): AsyncIterableIterator<R> {
    const { step } = this;
    const batches = step.catalog.engine.streamJob("for await", options, async function* (job) {
      const toObject = objectMaker<R>(await waitAs(job, () => step.relation()));
      for await (const batch of step.catalog.runner.stream(await step.query(), job)) yield batch.map(toObject);
    });
    return (async function* () {
      for await (const batch of batches) for (const row of batch) yield row;
    })();
  }

  [Symbol.asyncIterator](): AsyncIterator<R> {
    return this.toLocalIterator();
  }

  /** Prints the first rows as a table. */
  async show(count = 20, options: ShowOptions = {}): Promise<void> {
    checkOptions<ShowOptions>("show()", options, { signal: SIGNAL, truncate: TRUNCATE });
    const { signal, truncate = 20 } = options;
    checkInteger("show", count, 0);
    const rows = await this.#select("show", { signal }, (input) => {
      const cells = visibleColumns(input).map(operandOf).map(cellText);
      return sql`SELECT ${cells} FROM (SELECT * FROM (${input.sql}) LIMIT ${count + 1})`;
    });
    const table = await formatTable(await this.columns(), rows.slice(0, count) as (string | null)[][], { truncate });
    console.log(rows.length > count ? `${table}\nonly showing top ${count} ${count === 1 ? "row" : "rows"}` : table);
  }

  /** The names of the columns, and their types as DuckDB spells them. */
  async schema(): Promise<{ name: string; type: string }[]> {
    return visibleColumns(await this.step.relation()).map(({ name, type }): Field => ({ name, type }));
  }

  async columns(): Promise<string[]> {
    return (await this.schema()).map((field) => field.name);
  }

  async printSchema(): Promise<void> {
    console.log(["root", ...(await this.schema()).map(({ name, type }) => ` |-- ${name}: ${type}`)].join("\n"));
  }

  /** The size that the planner compares with `broadcastThresholdBytes`. */
  async sizeInBytes(): Promise<number> {
    return this.step.catalog.runner.sizeInBytes(await this.step.query());
  }

  /** Prints the plan. After `collect()`, it is the plan as it ran. */
  async explain(): Promise<void> {
    console.log(await this.explainString());
  }

  async explainString(): Promise<string> {
    return this.step.catalog.runner.explain(await this.step.query());
  }

  /** Lets later SQL read this DataFrame by name. Queries that were made earlier keep the view that they saw. */
  createOrReplaceTempView(name: string): void {
    const { step } = this;
    const view = { name: checkName("createOrReplaceTempView", name), query: () => step.queryWithDistinctNames() };
    step.catalog.views = new Map(step.catalog.views).set(name.toLowerCase(), view);
  }

  /** The rows, as objects. */
  get rdd(): RDD<R> {
    const { step } = this;
    const { engine, runner } = step.catalog;
    return (this.#rdd ??= rddFromPartitions<R>(engine, "rdd", async (job) =>
      runner.store(await waitAs(job, () => step.query()), job),
    ));
  }

  get write(): DataFrameWriter {
    const { step } = this;
    return new DataFrameWriter(step.catalog.engine, step.catalog.runner, () => step.queryWithDistinctNames());
  }

  [SEND_AS](): Refusal {
    return driverOnly("a DataFrame");
  }

  #rows(name: string, options: ActionOptions | undefined, adapt: (query: Query) => Query): Promise<R[]> {
    const { engine, runner } = this.step.catalog;
    return engine.runJob(name, options, async (job) => {
      const rows = await runner.collect(adapt(await waitAs(job, () => this.step.query())), job);
      return rows.map(objectMaker<R>(await this.step.relation()));
    });
  }

  #select(name: string, options: ActionOptions | undefined, select: (input: Relation) => Sql): Promise<unknown[][]> {
    const { engine, runner } = this.step.catalog;
    return engine.runJob(name, options, async (job) => {
      const input = await waitAs(job, () => this.step.relation());
      return runner.collect({ sql: select(input), ...inputsOf(input) }, job);
    });
  }
}

function limited(query: Query, count: number): Query {
  return { ...query, sql: sql`${query.sql} LIMIT ${count}` };
}

function cellText(value: Operand): Sql {
  return value.type === "BLOB" ? sql`CAST(${value.sql} AS VARCHAR)` : asText(value);
}

function objectMaker<R>(relation: Relation): (values: readonly unknown[]) => R {
  const keys = nameApart(visibleColumns(relation)).map((column) => column.sqlName);
  // Copying a template gives every row one hidden class, and makes even "__proto__" an ordinary key.
  const template = Object.fromEntries(keys.map((key) => [key, null]));
  return (values) => {
    const row: Record<string, unknown> = { ...template };
    for (let i = 0; i < keys.length; i++) row[keys[i]!] = values[i];
    return row as R;
  };
}
