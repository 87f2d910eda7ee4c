import { type DataType, isNested, STRING, typeName, type TypeOfKind } from "../../../function/protocol/data-type.js";
import { checkedCast } from "../coercion.js";
import { otherDialect } from "../dialect.js";
import { readFragment, type Fragment } from "../duckdb/read-text.js";
import { ASCENDING, type CallClauses, type Expr, type ExprOf, nodesIn } from "../expr.js";
import { asCondition } from "../functions/operators.js";
import { call, coerceArgument, functionNamed, parameterAt, typedCall } from "../functions/registry.js";
import { sqlCall } from "../functions/sql-names.js";
import { labelOf } from "../label.js";
import { parseExpression } from "../parser/statements.js";
import { atPlace, invalidAt, type Place } from "../place.js";
import type { Plan } from "../plan.js";
import { invalidQuery } from "../refusals.js";
import { constant, newSlot, readSlot, sameExpr, typed, type TypedExpr } from "../typed-expr.js";
import { Correlation } from "./correlation.js";
import { bothSides, ColumnIndex, descendantsOf, type Found, notHere, sameName } from "./find-column.js";
import { type Attribute, derived, type Relation, visibleColumns } from "./relation.js";
import type { Step } from "./step.js";
import { type Subquery, typedSubquery } from "./subquery.js";
import { overWindow, unordered } from "./window.js";

/** A column that a step is to have, and how to compute it. */
export interface Output extends Omit<Attribute, "slot"> {
  readonly expr: TypedExpr;
  /** The column that it is, if it is unchanged. */
  readonly same?: Attribute;
  readonly isAliased?: boolean;
  readonly at?: Place;
}

export interface ScopeOptions {
  /** A name that the columns lack is looked for in this step, and in those before it. */
  readonly earlier?: Relation;
  readonly aliases?: Aliases;
}

/** The select list, which a SELECT's other clauses can name. */
interface Aliases {
  readonly outputs: readonly Output[];
  /** Whether it wins over a column of this name. Inside an aggregate it never does. */
  readonly isPreferred: (name: string) => boolean;
}

/** Functions that need no brackets, unless a column has their name. */
const BARE_FUNCTIONS = /^(current_(date|time|timestamp|user)|localtimestamp|(session_)?user|grouping__id)$/i;

export function passThrough(column: Attribute): Output {
  return { name: column.name, isHidden: column.isHidden, expr: readSlot(column.slot), same: column };
}

/** Chains of `and`, `or` and `when` are flattened first, and do not count. */
const MAX_DEPTH = 1000;

/** The columns that the expressions of one step can name. It turns each Expr into a TypedExpr. */
export class Scope {
  readonly #step: Step;
  readonly #index: ColumnIndex;
  readonly #earlier: Relation | undefined;
  readonly #owners = new Map<Plan, ColumnIndex>();
  /** What each piece of text is: an expression of Spark's, or a fragment of DuckDB's. */
  readonly #parsed = new Map<Expr, Expr>();
  readonly #texts = new Map<Expr, Fragment>();
  readonly #subqueries = new Map<Expr, Subquery>();
  readonly #resolved = new Map<Expr, TypedExpr>();
  #aliases: Aliases | undefined;
  #isInAggregate = false;
  #depth = 0;

  private constructor(step: Step, columns: readonly Attribute[], { earlier, aliases }: ScopeOptions) {
    this.#step = step;
    this.#index = new ColumnIndex(columns);
    this.#earlier = earlier;
    this.#aliases = aliases;
  }

  /** Does all the waiting that `exprs` need: for other DataFrames, for subqueries, and for DuckDB to read its text. */
  static async open(
    step: Step,
    columns: readonly Attribute[],
    exprs: readonly Expr[],
    options: ScopeOptions = {},
  ): Promise<Scope> {
    const scope = new Scope(step, columns, options);
    const [nodes, windowed] = [nodesIn(exprs), new Set<Expr>()];
    for (const node of nodes) {
      if (node.kind === "window") windowed.add(node.of);
      if (node.kind === "subquery") scope.#subqueries.set(node, await scope.analyseSubquery(node.plan));
      if (node.kind === "text" && step.dialect === "duckdb") await scope.#readText(node, windowed.has(node));
      else if (node.kind === "text") {
        scope.#parsed.set(node, parseExpression(node.text, step.origin));
        for (const part of nodesIn([scope.#parsed.get(node)!])) nodes.add(part);
      }
      if (node.kind !== "column" || !node.owner || scope.#owners.has(node.owner)) continue;
      scope.#owners.set(node.owner, new ColumnIndex((await step.relationOf(node.owner)).columns));
    }
    return scope;
  }

  /** A name that the subquery lacks is looked for here. */
  async analyseSubquery(plan: Plan): Promise<Subquery> {
    const outer = new Correlation(
      (column) => this.#lookUp(column),
      (alias) => this.#columnsOf(alias),
    );
    const relation = await this.#step.analyse({ ...this.#step, outer }, plan);
    return { relation, parameters: outer.parametersOf(relation.plan) };
  }

  find({ name, owner }: ExprOf<"column">): Found {
    if (!owner)
      return this.#search((index) => index.lookUp(index.toPath(name))) ?? this.#index.find(this.#index.toPath(name));
    const own = this.#owners.get(owner)!;
    const { attribute, fields } = own.find(own.toPath(name));
    return { attribute: this.#descendant(attribute, owner), fields };
  }

  /** The columns of a select list. A star or a generator gives several. */
  outputs(exprs: readonly Expr[]): Output[] {
    return exprs.flatMap((expr) => {
      const { at } = this.#written(expr);
      return atPlace(at, () => this.#outputsOf(expr)).map((output) => (at ? { ...output, at } : output));
    });
  }

  /** As `outputs`, for SQL, where an item can name the alias of an earlier one. */
  selectList(exprs: readonly Expr[]): Output[] {
    const named: Output[] = [];
    this.#aliases = { outputs: named, isPreferred: () => false };
    return exprs.flatMap((expr) => {
      const outputs = this.outputs([expr]);
      if (expr.kind === "alias") named.push(...outputs);
      return outputs;
    });
  }

  resolve(expr: Expr): TypedExpr {
    let resolved = this.#resolved.get(expr);
    if (resolved) return resolved;
    if (++this.#depth > MAX_DEPTH) {
      throw invalidQuery(`An expression is over ${MAX_DEPTH} calls deep. Give a part of it a name with withColumn().`);
    }
    this.#resolved.set(expr, (resolved = atPlace(expr.at, () => this.#resolveNode(expr))));
    this.#depth--;
    this.#step.found.draws ||= resolved.draws;
    return resolved;
  }

  #resolveNode(expr: Expr): TypedExpr {
    switch (expr.kind) {
      case "column":
        return this.#lookUp(expr) ?? this.#resolveUnknown(expr);
      case "literal":
        if (expr.isDoubleQuoted) this.#refuseQuotedName(expr.value as string);
        return constant(expr.value, expr.type);
      case "text": {
        const fragment = this.#texts.get(expr);
        if (!fragment) return this.resolve(this.#written(expr));
        return fragment.expr ?? this.resolve({ kind: "column", name: fragment.column });
      }
      case "subquery":
        return typedSubquery(
          expr,
          this.#subqueries.get(expr)!,
          expr.args.map((arg) => this.resolve(arg)),
        );
      case "call":
        return this.#resolveCall(expr);
      case "udf": {
        const { udfs, functions } = this.#step.origin;
        const udf = udfs.get(expr.udf) ?? functions.get(expr.udf.name.toLowerCase())!.udf;
        return typed({ kind: "udf", udf, type: udf.returnType, args: expr.args.map((arg) => this.resolve(arg)) });
      }
      case "cast":
        return checkedCast(this.resolve(expr.of), expr.type, expr.orNull ? "tryCast" : "cast");
      case "window": {
        const of = this.#written(expr.of);
        return overWindow(of.kind === "call" ? this.#typedCall(of) : this.resolve(of), expr.window, (key) =>
          this.resolve(key),
        );
      }
      case "alias":
        return this.resolve(expr.of);
      case "lambda":
      case "variable":
        throw invalidQuery("The item of an array can be used only inside the function that it is passed to.");
      case "position":
        throw new TypeError("A position has no select list.");
      case "sort":
        throw invalidQuery(`The sort order on ${labelOf(expr)} can be used only in orderBy().`);
    }
  }

  #written(expr: Expr): Expr {
    return this.#parsed.get(expr) ?? expr;
  }

  /** A column of the input, an alias in the select list, or a column of the query around this one. */
  #lookUp(column: ExprOf<"column">): TypedExpr | undefined {
    const path = this.#index.toPath(column.name);
    const { outputs = [], isPreferred } = this.#aliases ?? {};
    const named = outputs.filter(({ name }) => sameName(path[0]!, name));
    // As in Spark, a name that was given wins over one that a column only came with.
    const aliased = named.some((output) => output.isAliased) ? named.filter((output) => output.isAliased) : named;
    const usesAlias = aliased.length > 0 && (path.length === 1 || isNested(aliased[0]!.expr.type));
    if (!(usesAlias && !this.#isInAggregate && isPreferred!(path[0]!))) {
      const found = column.owner ? this.find(column) : this.#search((index) => index.lookUp(path));
      if (found) return followFields(readSlot(found.attribute.slot), found.fields);
    }
    if (!usesAlias) return this.#step.outer?.lookUp(column);
    if (aliased.every(({ expr }) => sameExpr(expr, aliased[0]!.expr)))
      return followFields(aliased[0]!.expr, path.slice(1));
    throw invalidQuery(`The name ${JSON.stringify(path[0])} is ambiguous: the select list has it twice.`);
  }

  #resolveUnknown(column: ExprOf<"column">): TypedExpr {
    if (column.at && BARE_FUNCTIONS.test(column.name))
      return this.resolve(sqlCall({ kind: "call", name: column.name.replace("__", "_"), args: [] }));
    throw this.#index.unknown(this.#index.toPath(column.name));
  }

  /** To Spark it is a string, and `WHERE "price" > 0` would compare that word. */
  #refuseQuotedName(name: string): void {
    const isColumn =
      this.#index.named(name).length > 0 ||
      this.#aliases?.outputs.some((it) => it.expr.kind !== "constant" && sameName(name, it.name));
    if (!isColumn) return;
    throw invalidQuery(
      `"${name}" is a string in Spark's SQL, but a column has that name. Write \`${name}\` for the column, ` +
        `or '${name}' for the text. ${otherDialect()}`,
    );
  }

  #resolveCall(expr: ExprOf<"call">): TypedExpr {
    const { kind, name } = functionNamed(expr.name);
    if (kind === "ranking") throw unordered(name);
    if (kind === "generator")
      throw invalidQuery(`${labelOf(expr)} makes rows, so it must stand alone in select() or withColumn().`);
    if (kind === "scalar") return this.#typedCall(expr);
    const wasInAggregate = this.#isInAggregate;
    this.#isInAggregate = true;
    const resolved = this.#typedCall(expr);
    this.#isInAggregate = wasInAggregate;
    if (resolved.args.some((arg) => arg.aggregates || arg.hasWindow)) {
      throw invalidQuery(`${labelOf(expr)} has an aggregate or a window inside it. Compute that in a step of its own.`);
    }
    return this.#step.outer?.placeAggregate(resolved) ?? resolved;
  }

  #typedCall(expr: ExprOf<"call">): TypedExpr {
    const fn = functionNamed(expr.name);
    const [args, names] = [[] as TypedExpr[], [] as (string | undefined)[]];
    for (const arg of flattened(expr)) {
      const passes = parameterAt(fn, args.length)?.passes;
      const earlier = (): TypedExpr[] => args.map((each, i) => coerceArgument(fn, i, each));
      const given = this.#isStar(arg)
        ? this.#outputsOf(arg)
        : [
            {
              name: this.#givenName(arg),
              expr: passes ? this.#resolveLambda(arg, passes.least, passes.types(earlier())) : this.resolve(arg),
            },
          ];
      for (const { name, expr: value } of given) {
        if (!parameterAt(fn, args.length)) throw invalidQuery(`${fn.name}() cannot take all of ${labelOf(arg)}.`);
        args.push(value);
        names.push(name);
      }
    }
    return this.#withClauses(typedCall(fn, args, names), expr);
  }

  #withClauses(
    called: TypedExpr,
    { isDistinct = false, isOuter = false, orderBy = [], filter }: CallClauses,
  ): TypedExpr {
    if (called.kind !== "call" || !(isDistinct || isOuter || orderBy.length > 0 || filter)) return called;
    const order = orderBy.map((key) => (key.kind === "sort" ? key.direction : ASCENDING));
    const keys = orderBy.map((key) => this.resolve(key.kind === "sort" ? key.of : key));
    const condition = filter ? [asCondition(this.resolve(filter), "FILTER")] : [];
    const clauses = { isDistinct, isOuter, order, hasFilter: filter !== undefined };
    return typed({ ...called, clauses, args: [...called.args, ...keys, ...condition] });
  }

  /** As in Spark, an expression that is no lambda is one that ignores its parameters. */
  #resolveLambda(lambda: Expr, least: number, types: readonly DataType[]): TypedExpr {
    const ignored = (): Expr[] => Array.from({ length: least }, () => ({ kind: "variable", name: "x" }));
    const { variables: nodes, body } = lambda.kind === "lambda" ? lambda : { variables: ignored(), body: lambda };
    if (nodes.length < least || nodes.length > types.length) {
      const wanted = least === types.length ? least : `${least} or ${types.length}`;
      throw invalidQuery(`The function ${labelOf(lambda)} must take ${wanted} of the values, not ${nodes.length}.`);
    }
    const variables = nodes.map((node, i) => {
      const variable = newSlot("item", types[i]!);
      this.#resolved.set(node, typed({ kind: "variable", variable, type: variable.type, args: [] }));
      return variable;
    });
    const result = this.resolve(body);
    for (const node of nodes) this.#resolved.delete(node);
    return typed({ kind: "lambda", variables, type: result.type, args: [result] });
  }

  /** A column that is itself called * goes in backticks. */
  #isStar(expr: Expr): boolean {
    return expr.kind === "column" && expr.name.endsWith("*") && this.#index.toPath(expr.name).at(-1) === "*";
  }

  #outputsOf(given: Expr): Output[] {
    const expr = this.#written(given);
    const fragment = this.#texts.get(expr);
    if (fragment?.column !== undefined && !fragment.alias)
      return this.#outputsOf({ kind: "column", name: fragment.column });
    if (expr.kind === "alias") {
      const outputs = this.#outputsOf(expr.of);
      if (outputs.length === expr.names.length)
        return outputs.map((it, i) => ({ name: expr.names[i]!, expr: it.expr, isAliased: true }));
      throw invalidQuery(`${labelOf(expr.of)} makes ${outputs.length} columns. Give as() a name for each.`);
    }
    if (isGenerator(expr)) return generatedColumns(this.#typedCall(expr as ExprOf<"call">));
    if (expr.kind !== "column")
      return [{ name: this.#givenName(expr, true) ?? labelOf(expr).trim(), expr: this.resolve(expr) }];

    const path = this.#index.toPath(expr.name);
    if (this.#isStar(expr)) return this.#except(this.#expandStar(expr, path.slice(0, -1)), expr.except ?? []);
    const [value, name] = [this.resolve(expr), path.at(-1)!];
    const found = value.kind === "slot" && (expr.owner ? this.find(expr) : this.#search((index) => index.lookUp(path)));
    if (!found) return [{ name, expr: value }];
    const { attribute } = found;
    return [passThrough(name === attribute.name ? shown(attribute) : derived(attribute, { name, isHidden: false }))];
  }

  #except(outputs: readonly Output[], names: readonly Expr[]): Output[] {
    const dropped = names.map((name) => {
      const value = this.resolve(name);
      const output = outputs.find(({ expr, name: own }) => sameExpr(expr, value) && sameName(labelOf(name), own));
      if (output) return output;
      throw invalidAt(name.at!, `EXCEPT takes whole columns of those that the star stands for, not ${labelOf(name)}.`);
    });
    return outputs.filter((output) => !dropped.includes(output));
  }

  /** An alias, or the name of a column. A select list also keeps that through a cast. */
  #givenName(expr: Expr, throughCasts = false): string | undefined {
    if (expr.kind === "cast" && throughCasts) return this.#givenName(expr.of, true);
    if (expr.kind === "text")
      return this.#texts.has(expr) ? this.#texts.get(expr)!.alias : this.#givenName(this.#written(expr), throughCasts);
    if (expr.kind === "alias") return expr.names[0];
    return expr.kind === "column" ? this.#index.toPath(expr.name).at(-1) : undefined;
  }

  /** `*` is every column, `a.*` those of the DataFrame with that alias, or else the fields of that struct. */
  #expandStar(star: ExprOf<"column">, prefix: readonly string[]): Output[] {
    const { owner } = star;
    if (prefix.length === 0) {
      const columns =
        owner && visibleColumns(this.#owners.get(owner)!).map((column) => this.#descendant(column, owner));
      return (columns ?? visibleColumns(this.#index)).map(shown).map(passThrough);
    }
    const aliased = prefix.length === 1 ? this.#columnsOf(prefix[0]!) : [];
    if (aliased.length > 0) return aliased;
    const struct = this.resolve({ ...star, name: star.name.slice(0, -2) });
    if (struct.type.kind !== "struct")
      throw invalidQuery(`"${star.name}" needs a struct, but has a ${typeName(struct.type)}.`);
    return fieldOutputs(struct);
  }

  /** The columns of the table that has this alias, here or in the query around this one. */
  #columnsOf(alias: string): Output[] {
    const aliased = this.#index.columns.filter(({ qualifier }) => sameName(alias, qualifier));
    if (aliased.length === 0)
      return this.#index.named(alias).length > 0 ? [] : (this.#step.outer?.columnsOf(alias) ?? []);
    // As in Spark, the keys of a join by name come first.
    return [...aliased.filter((column) => column.isHidden), ...visibleColumns({ columns: aliased })]
      .map(shown)
      .map(passThrough);
  }

  #descendant(wanted: Attribute, owner: Plan): Attribute {
    const found = this.#search((index) => {
      const matches = descendantsOf(wanted, owner, index.columns);
      if (matches.some(({ slot }) => slot !== matches[0]!.slot)) throw bothSides(wanted.name);
      return matches[0];
    });
    if (found) return found;
    throw notHere(wanted.name);
  }

  #search<T>(look: (index: ColumnIndex) => T | undefined): T | undefined {
    let found = look(this.#index);
    for (let step = this.#earlier; step && !found; step = step.earlier) found = look(new ColumnIndex(step.columns));
    return found;
  }

  async #readText(node: ExprOf<"text">, isWindowed: boolean): Promise<void> {
    const lookUp = (path: readonly string[]): Found | undefined => this.#search((index) => index.lookUp(path));
    const fragment = await readFragment(node.text, isWindowed, this.#step, (path, isRequired) => {
      const found = lookUp(path) ?? (isRequired ? this.#index.find(path) : undefined);
      return found && { slot: found.attribute.slot, fields: found.fields };
    });
    this.#texts.set(node, fragment);
  }
}

function shown(column: Attribute): Attribute {
  return column.isHidden ? derived(column, { isHidden: false }) : column;
}

function isGenerator(expr: Expr): boolean {
  return expr.kind === "call" && functionNamed(expr.name).kind === "generator";
}

function generatedColumns(generated: TypedExpr): Output[] {
  const names = generated.kind === "call" ? generated.fn.columns!(generated.args) : [];
  return names.length === 1 ? [{ name: names[0]!, expr: generated }] : fieldOutputs(generated);
}

function fieldOutputs(struct: TypedExpr): Output[] {
  const { fields } = struct.type as TypeOfKind<"struct">;
  return fields.map(({ name }) => ({ name, expr: call("field", struct, constant(name, STRING)) }));
}

function followFields(value: TypedExpr, fields: readonly string[]): TypedExpr {
  return fields.reduce((inner, field) => call("field", inner, constant(field, STRING)), value);
}

/** The arguments of a call, with those of `a.or(b).or(c)` or of a `when` in `otherwise` taken as its own. */
function flattened({ name, args }: ExprOf<"call">): readonly Expr[] {
  if (name !== "and" && name !== "or" && name !== "case") return args;
  const [flat, waiting, seen] = [[] as Expr[], args.toReversed(), new Set<Expr>()];
  while (waiting.length > 0) {
    const next = waiting.pop()!;
    const mayMerge = name !== "case" || (waiting.length === 0 && flat.length % 2 === 0);
    const merges = mayMerge && next.kind === "call" && next.name === name;
    if (!merges) flat.push(next);
    else if (!seen.has(next)) for (const arg of next.args.toReversed()) waiting.push(arg);
    if (merges) seen.add(next);
  }
  return flat;
}
