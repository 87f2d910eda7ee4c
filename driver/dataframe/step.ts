import { FlashoverError } from "../../function/protocol/errors.js";
import { callSite } from "../call-site.js";
import { once } from "../once.js";
import type { Query } from "../planner/query.js";
import { type Catalog, snapshot } from "./catalog.js";
import type { Expression } from "./expressions/expression.js";
import { listNames } from "./nearest-names.js";
import { invalidQuery } from "./refusals.js";
import { fixDraws } from "./relations/fix-draws.js";
import { carryOver, type Relation, toQuery, visibleColumns } from "./relations/relation.js";
import { mark } from "./relations/sources.js";

export type Derive = (catalog: Catalog, ...inputs: Relation[]) => Relation | Promise<Relation>;

export interface Uses {
  readonly inputs?: readonly Step[];
  /** All that `derive` will bind. */
  readonly expressions?: readonly Expression[];
}

/**
 * What lies behind a DataFrame: one call, and the steps that it was made on. Calls are synchronous, but columns are
 * known only after I/O, so a step becomes a relation when it is first needed. An error then names the user's line.
 */
export class Step {
  readonly catalog: Catalog;
  readonly #plain: () => Promise<Relation>;
  #isCached = false;
  #cache: Relation | undefined;
  readonly #queries = new WeakMap<Relation, Query>();

  constructor(catalog: Catalog, call: string, derive: Derive, { inputs = [], expressions = [] }: Uses = {}) {
    if (inputs.some((input) => input.catalog !== catalog)) {
      throw new FlashoverError("INVALID_ARGUMENT", `${call}() was given a DataFrame of another context.`);
    }
    const [site, asItWas] = [callSite(), snapshot(catalog, expressions)];
    this.catalog = catalog;
    this.#plain = once(async () => {
      // Yields first, so that a chain of thousands of steps does not become as deep a stack.
      await Promise.resolve();
      const relations = await Promise.all(inputs.map((input) => input.relation()));
      try {
        const relation = fixDraws(asItWas, await derive(asItWas, ...relations));
        return { ...relation, columns: relation.columns.map(carryOver) };
      } catch (error) {
        throw locate(error, `${call}() at ${site}`);
      }
    });
  }

  async relation(): Promise<Relation> {
    const plain = await this.#plain();
    return this.#isCached ? (this.#cache ??= mark(this.catalog, plain, "cache")) : plain;
  }

  /** The same object each time, which is how `explain` finds the plan that ran. */
  async query(): Promise<Query> {
    const relation = await this.relation();
    if (!this.#queries.has(relation)) this.#queries.set(relation, toQuery(relation));
    return this.#queries.get(relation)!;
  }

  /** For a view or a file, whose readers would take one of two columns with the same name for the other. */
  async queryWithDistinctNames(): Promise<Query> {
    const names = visibleColumns(await this.relation()).map(({ name }) => name.toLowerCase());
    const repeated = [...new Set(names.filter((name, i) => names.indexOf(name) !== i))];
    if (repeated.length === 0) return this.query();
    throw invalidQuery(`Several columns are called ${listNames(repeated)}. Rename or drop all but one.`);
  }

  cache(): void {
    this.#isCached = true;
  }

  unpersist(): void {
    for (const source of this.#cache?.sources ?? []) this.catalog.runner.unpersist(source);
    this.#isCached = false;
    this.#cache = undefined;
  }
}

const located = new WeakSet<Error>();

function locate(error: unknown, where: string): unknown {
  if (!(error instanceof FlashoverError) || error.code !== "INVALID_QUERY" || located.has(error)) return error;
  const placed = new FlashoverError(error.code, `In ${where}: ${error.message}`, { cause: error.cause });
  located.add(placed);
  return placed;
}
