import { type Field, identifier, sql, type Sql } from "../../../function/protocol/sql-text.js";
import { type Catalog, viewsIn, withViews } from "../catalog.js";
import type { Query } from "../../planner/query.js";
import { invalidQuery } from "../refusals.js";
import { type Attribute, inputsOf } from "../relations/relation.js";
import type { Expression, ExpressionOf, Operand, UdfDefinition } from "./expression.js";
import { findColumn, findDescendant, type Found, toPath } from "./find-column.js";
import type { SyntaxNode } from "./syntax-tree.js";

/**
 * The columns that the expressions of one step can name. It answers questions about types, and gathers the udfs and
 * views that the expressions turn out to need.
 */
export class Scope {
  readonly #catalog: Catalog;
  readonly #tiers: readonly (readonly Attribute[])[];
  readonly #variables: Field[] = [];
  readonly #views = new Set<Sql>();
  #needs: Omit<Query, "sql"> = { sources: [], udfs: [] };
  /** Only a projection has these. */
  #windowKeys: Map<Expression, { readonly name: Sql; readonly value: Sql }> | undefined;

  /** For a SELECT with no other clause, which reads from `withWindowKeys(input)`. */
  static ofProjection(catalog: Catalog, columns: readonly Attribute[]): Scope {
    const scope = new Scope(catalog, columns);
    scope.#windowKeys = new Map();
    return scope;
  }

  /** A name is looked for in each tier in turn. */
  constructor(catalog: Catalog, ...tiers: readonly (readonly Attribute[])[]) {
    this.#catalog = catalog;
    this.#tiers = tiers;
  }

  get columns(): readonly Attribute[] {
    return this.#tiers[0]!;
  }

  findPath(path: readonly string[]): Found {
    return findColumn(path, this.#tiers);
  }

  async find({ name, owner }: ExpressionOf<"reference">): Promise<Found> {
    if (!owner) return this.findPath(toPath(name, this.#tiers.flat()));
    const { columns } = await owner();
    const { attribute, fields } = findColumn(toPath(name, columns), [columns]);
    return { attribute: findDescendant(attribute, this.#tiers), fields };
  }

  /** The name to call a udf by. */
  useUdf(definition: UdfDefinition): Sql {
    const udf = this.#catalog.udfs.get(definition)!;
    this.#needs = inputsOf(this.#needs, { sources: [], udfs: [udf] });
    return identifier(udf.name);
  }

  async useViews(tree: SyntaxNode): Promise<void> {
    const views = await viewsIn(this.#catalog, tree);
    for (const definition of views.definitions) this.#views.add(definition);
    this.#needs = inputsOf(this.#needs, views);
  }

  /** DuckDB refuses a udf or `rand()` as the key of a window, so this names a column that is computed beneath it. */
  useWindowKey(key: Expression, { sql: value, type }: Operand): Sql {
    if (!this.#windowKeys) {
      throw invalidQuery(`Only select() and withColumn() can have a window over ${key.name}. Make it a column first.`);
    }
    if (!this.#windowKeys.has(key)) this.#windowKeys.set(key, { name: this.newVariable(type), value });
    return this.#windowKeys.get(key)!.name;
  }

  withWindowKeys(input: Sql): Sql {
    const keys = [...(this.#windowKeys?.values() ?? [])].map(({ name, value }) => sql`${value} AS ${name}`);
    return keys.length === 0 ? input : sql`SELECT *, ${keys} FROM (${input})`;
  }

  /** A name for the parameter of a lambda, or for the key of a window. */
  newVariable(type: Sql): Sql {
    const name = `#variable${this.#variables.length}`;
    this.#variables.push({ name, type });
    return identifier(name);
  }

  /** Completes a SELECT over `inputs` with what its expressions need. */
  query(select: Sql, ...inputs: readonly Query[]): Query {
    return { sql: withViews([...this.#views], select), ...inputsOf(...inputs, this.#needs) };
  }

  /**
   * Has DuckDB check a SELECT and name its columns' types. Its input is a row of nulls rather than the real one, so a
   * step costs the same however many came before it.
   */
  describe(select: (input: Sql) => Sql): Promise<readonly Field[]> {
    const nulls = this.#fields().map(({ name, type }) => sql`CAST(NULL AS ${type}) AS ${identifier(name)}`);
    return this.#catalog.runner.schema(this.query(select(sql`(SELECT ${nulls})`)));
  }

  /** With every column a key, parts of aggregates and of plain expressions bind alike. */
  async typesOf(items: readonly Sql[]): Promise<Sql[]> {
    if (items.length === 0) return [];
    const keys = this.#fields().map(({ name }) => identifier(name));
    const fields = await this.describe((input) => sql`SELECT ${items} FROM ${input} GROUP BY ${keys}`);
    return fields.map((field) => field.type);
  }

  #fields(): Field[] {
    return [...this.#tiers.flat().map(({ sqlName, type }) => ({ name: sqlName, type })), ...this.#variables];
  }
}
