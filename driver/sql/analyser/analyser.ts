import { FlashoverError } from "../../../function/protocol/errors.js";
import { once } from "../../once.js";
import { yieldIfBusy } from "../../yield-if-busy.js";
import type { SqlDialect } from "../dialect.js";
import { listNames, nearestNames } from "../nearest-names.js";
import type { Origin, Plan, PlanOf } from "../plan.js";
import { invalidQuery } from "../refusals.js";
import { type SourceOf } from "../source.js";
import { newSlot } from "../typed-expr.js";
import { type Query, type TextTraits } from "../typed-plan.js";
import { analyseNode, analysePart } from "./operations.js";
import { derived, distinctFields, type Relation, scan, slotsOf, visibleColumns } from "./relation.js";
import type { Step } from "./step.js";

type Analysed = Relation & TextTraits;

export interface AnalyserOptions {
  readonly timeZone: string;
  /** Runs a query whose rows decide what columns another has. */
  readonly collect: (query: Query) => Promise<unknown[][]>;
  readonly explain: (query: Query) => Promise<string>;
  readonly dialect: SqlDialect;
  /** The plan of the reader that SQL text asks for. */
  readonly readFiles: (files: PlanOf<"files">) => Plan;
}

/**
 * Turns a Plan into a TypedPlan: it looks up names, checks types and inserts Spark's casts. Each node is analysed once,
 * when it is first needed, and an error names the user's call. It knows every type itself, and asks DuckDB only about
 * text in its dialect. What the result looks like as SQL is the printer's business, and where it runs that of `distribute/`.
 */
export class Analyser {
  readonly #options: AnalyserOptions;
  readonly #analyses = new WeakMap<Plan, () => Promise<Analysed>>();
  /** The plans that the user has cached, and once it has been needed, the relation that reads the cache. */
  readonly #cached = new WeakMap<Plan, Analysed | undefined>();
  readonly #queries = new WeakMap<Relation, Query>();

  constructor(options: AnalyserOptions) {
    this.#options = options;
  }

  /** Names may repeat. */
  async columns(plan: Plan): Promise<Query["fields"]> {
    return visibleColumns(await this.#relation(plan)).map(({ name, slot }) => ({ name, type: slot.type }));
  }

  /** The same object each time, which is how `explain` finds the plan that ran. */
  async query(plan: Plan): Promise<Query> {
    const relation = await this.#relation(plan);
    if (!this.#queries.has(relation))
      this.#queries.set(relation, toQuery({ ...relation, columns: visibleColumns(relation) }));
    return this.#queries.get(relation)!;
  }

  /** For a view or a file, whose readers would take one of two columns with the same name for the other. */
  async queryWithDistinctNames(plan: Plan): Promise<Query> {
    const [columns, query] = [await this.columns(plan), await this.query(plan)];
    const repeated = new Set(
      columns.filter(({ name }, i) => name !== query.fields[i]!.name).map(({ name }) => name.toLowerCase()),
    );
    if (repeated.size === 0) return query;
    throw invalidQuery(`Several columns are called ${listNames([...repeated])}. Rename or drop all but one.`);
  }

  cache(plan: Plan): void {
    if (!this.#cached.has(plan)) this.#cached.set(plan, undefined);
  }

  /** Returns the source that held the rows, if there was one. */
  uncache(plan: Plan): SourceOf<"cache"> | undefined {
    const node = this.#cached.get(plan)?.plan;
    this.#cached.delete(plan);
    return node?.kind === "scan" && node.source.kind === "cache" ? node.source : undefined;
  }

  #uncached(plan: Plan): Promise<Analysed> {
    if (!this.#analyses.has(plan))
      this.#analyses.set(
        plan,
        once(() => this.#analyse(plan)),
      );
    return this.#analyses.get(plan)!();
  }

  async #relation(plan: Plan): Promise<Analysed> {
    const plain = await this.#uncached(plan);
    if (!this.#cached.has(plan)) return plain;
    this.#cached.set(plan, this.#cached.get(plan) ?? cached(plain));
    return this.#cached.get(plan)!;
  }

  async #analyse(plan: Plan): Promise<Analysed> {
    // This also keeps a chain of thousands of steps from becoming as deep a stack.
    await yieldIfBusy();
    const inputs = await Promise.all(plan.inputs.map((input) => this.#relation(input)));
    await yieldIfBusy();
    const step = this.#newStep(plan.origin, inputs);
    try {
      const { draws, ...relation } = { ...(await analyseNode(step, plan, inputs)), ...step.found };
      // Unless its draws are stored, two filters on one random column would not divide the rows between them.
      return draws ? cached(relation) : relation;
    } catch (error) {
      throw locate(error, plan.origin.call);
    }
  }

  #newStep(origin: Origin, inputs: readonly TextTraits[]): Step {
    const found = { draws: false, hasParameters: false, hasCollation: false };
    const inherit = ({ hasParameters, hasCollation }: TextTraits): void => {
      found.hasParameters ||= hasParameters;
      found.hasCollation ||= hasCollation;
    };
    inputs.forEach(inherit);
    return {
      origin,
      found,
      timeZone: this.#options.timeZone,
      dialect: this.#options.dialect,
      parts: new Map(),
      analyse: analysePart,
      readFiles: (files) => this.#uncached(this.#options.readFiles(files)),
      explain: (relation) => this.#options.explain(toQuery({ ...relation, ...found })),
      relationOf: (plan) => this.#uncached(plan),
      collect: (relation) => this.#options.collect(toQuery({ ...relation, ...found })),
      hasView: (name) => origin.views.has(name.toLowerCase()),
      view: async (name) => {
        const view = origin.views.get(name.toLowerCase());
        if (!view) throw unknownView(name, origin);
        const query = await this.queryWithDistinctNames(view.plan);
        inherit(query);
        return { ...query, name: view.name };
      },
    };
  }
}

function toQuery({ plan, columns, hasParameters, hasCollation }: Analysed): Query {
  return { plan, slots: slotsOf(columns), fields: distinctFields(columns), hasParameters, hasCollation };
}

/** Columns that were left out are not stored, or no query that draws could avoid reading and computing them all. */
function cached(relation: Analysed): Analysed {
  const columns = relation.columns.map((column) => derived(column, { slot: newSlot(column.name, column.slot.type) }));
  return { ...relation, ...scan({ kind: "cache", query: toQuery(relation) }, columns), earlier: undefined };
}

function unknownView(name: string, { views }: Origin): Error {
  const known = [...views.values()].map((view) => view.name);
  const nearest = known.length > 0 ? ` Nearest: ${listNames(nearestNames(name, known))}.` : "";
  return invalidQuery(
    `There is no view ${JSON.stringify(name)}.${nearest} Make one with df.createOrReplaceTempView(name), or CREATE TEMP VIEW.`,
  );
}

const located = new WeakSet<Error>();

function locate(error: unknown, call: string): unknown {
  if (!(error instanceof FlashoverError) || error.code !== "INVALID_QUERY" || located.has(error)) return error;
  const placed = new FlashoverError(error.code, `In ${call}: ${error.message}`, { cause: error.cause });
  located.add(placed);
  return placed;
}
