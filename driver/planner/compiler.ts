import { LRUCache } from "lru-cache";
import type { Field, Sql } from "../../function/protocol/sql-text.js";
import type { Services } from "./execution.js";
import { typicalWidthBytes } from "./plan/column.js";
import { lowerOptimised, type BoundQuery, type Reader } from "./plan/lower-optimised.js";
import { Printer } from "./plan/lowering.js";
import type { Table } from "./plan/plan.js";
import { prunePlan } from "./plan/prune-plan.js";
import type { Query, Source, Udf } from "./query.js";
import { measureWidths } from "./sources/store-rows.js";
import type { Fragment } from "./stages/fragment.js";

export interface CompiledQuery {
  readonly table: Table;
  readonly fields: readonly Field[];
  /** Those of the queries behind its hints and repartitions too. */
  readonly udfs: readonly Udf[];
}

/** Takes a query through DuckDB's optimiser to our plan. */
export class Compiler {
  readonly #services: Services;
  readonly #estimate: (query: Query) => Promise<Fragment>;
  readonly #fields = new WeakMap<Source, Promise<readonly Field[]>>();
  readonly #estimates = new WeakMap<Source, Promise<Fragment>>();
  /** A DataFrame asks for its schema just before it runs. A table's name never changes its meaning. */
  readonly #schemas = new LRUCache<Sql, readonly Field[]>({ max: 32 });
  readonly #unused: FinalizationRegistry<string>;

  constructor(services: Services, estimate: (query: Query) => Promise<Fragment>) {
    this.#services = services;
    this.#estimate = estimate;
    this.#unused = new FinalizationRegistry((table) => void services.optimiser.forgetSource(table));
  }

  /** Only binds. */
  async schema(query: Query): Promise<readonly Field[]> {
    const { optimiser } = this.#services;
    await Promise.all([
      ...sourcesOf(query).map((it) => this.#fieldsOf(it)),
      ...query.udfs.map((it) => optimiser.declareUdf(it)),
    ]);
    const fields = this.#schemas.get(query.sql) ?? (await optimiser.describe(query.sql));
    this.#schemas.set(query.sql, fields);
    return fields;
  }

  async compile(query: Query): Promise<CompiledQuery> {
    const { optimiser } = this.#services;
    const bound = await this.#bind(query);
    const queries = [...new Set(queriesIn(bound))];
    const trees = await optimiser.optimise(queries.map(({ sql }) => sql));
    const printer = new Printer();
    const table = lowerOptimised(bound, new Map(queries.map((it, i) => [it, trees[i]])), printer);
    await printer.flush((nodes) => optimiser.print(nodes));
    const udfs = new Map(queries.flatMap((it) => it.udfs).map((udf) => [udf.name, udf]));
    return { table: prunePlan(table), fields: bound.fields, udfs: [...udfs.values()] };
  }

  async #bind(query: Query): Promise<BoundQuery> {
    const { optimiser } = this.#services;
    const fields = await this.schema(query);
    const readers = await Promise.all(
      sourcesOf(query).map(async (source) => {
        const reader = await this.#readerOf(source);
        optimiser.setRows(source.table, reader.rows);
        return [source.table, { ...reader, collations: optimiser.collationsOf(source.table) }] as const;
      }),
    );
    return { query, fields, readers: new Map(readers) };
  }

  /** Declares a source to the optimiser, once. A failure is not kept, since the files may be there next time. */
  #fieldsOf(source: Source): Promise<readonly Field[]> {
    const declare = async (): Promise<readonly Field[]> => {
      const fields = await this.#findFields(source);
      const query = "query" in source ? source.query.sql : undefined;
      await this.#services.optimiser.declareSource(source.table, fields, query);
      this.#unused.register(source, source.table);
      return fields;
    };
    return remembered(this.#fields, source, declare);
  }

  async #findFields(source: Source): Promise<readonly Field[]> {
    if (source.kind === "rows") return source.fields;
    if (source.kind === "partitions") return source.fields();
    return source.kind === "files" ? (await source.open()).fields : this.schema(source.query);
  }

  async #readerOf(source: Source): Promise<Reader> {
    const fields = await this.#fieldsOf(source);
    switch (source.kind) {
      case "rows":
        return {
          fields,
          rows: source.rows.length,
          scanned: { kind: "stored", source, fields, widthsBytes: measureWidths(source) },
        };
      case "files": {
        const files = await source.open();
        const rows = files.estimatedRows;
        const widthsBytes = fields.map((it) =>
          rows > 0 ? files.estimateBytes([it.name]) / rows : typicalWidthBytes(it),
        );
        return { fields, rows, scanned: { kind: "files", files, fields, widthsBytes } };
      }
      case "partitions":
      case "cache": {
        const { sources } = this.#services;
        const { rows, columns } =
          sources.seen(source) ?? (await remembered(this.#estimates, source, () => sources.load(source, undefined)));
        const widthsBytes = columns.map(({ widthBytes }) => widthBytes);
        return { fields, rows, scanned: { kind: "stored", source, fields, widthsBytes } };
      }
      case "broadcast":
      case "repartition": {
        const { rows } = await remembered(this.#estimates, source, () => this.#estimate(source.query));
        return { fields, rows, marked: source, inner: await this.#bind(source.query) };
      }
    }
  }
}

function remembered<T>(memory: WeakMap<Source, Promise<T>>, source: Source, compute: () => Promise<T>): Promise<T> {
  if (!memory.has(source)) {
    memory.set(source, compute());
    memory.get(source)!.catch(() => memory.delete(source));
  }
  return memory.get(source)!;
}

function sourcesOf({ sources }: Query): Source[] {
  return [...new Set(sources)];
}

/** The query, and those behind its hints and repartitions. */
function queriesIn({ query, readers }: BoundQuery): Query[] {
  return [query, ...[...readers.values()].flatMap((reader) => ("inner" in reader ? queriesIn(reader.inner) : []))];
}
