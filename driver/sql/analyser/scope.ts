import { type DataType, STRING, typeName, type TypeOfKind } from "../../../function/protocol/data-type.js";
import { checkedCast } from "../coercion.js";
import { readFragment, type Fragment } from "../duckdb/read-text.js";
import { ASCENDING, type Expr, type ExprOf, nodesIn } from "../expr.js";
import { call, coerceArgument, functionNamed, parameterAt, typedCall } from "../functions/registry.js";
import { labelOf } from "../label.js";
import type { Plan } from "../plan.js";
import { invalidQuery } from "../refusals.js";
import { constant, newSlot, readSlot, typed, type TypedExpr } from "../typed-expr.js";
import { bothSides, ColumnIndex, descendantsOf, type Found, notHere, sameName } from "./find-column.js";
import { type Attribute, derived, type Relation, visibleColumns } from "./relation.js";
import type { Step } from "./step.js";

/** A column that a step is to have, and how to compute it. */
export interface Output extends Omit<Attribute, "slot"> {
  readonly expr: TypedExpr;
  /** The column that it is, if it is unchanged. */
  readonly same?: Attribute;
}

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
  readonly #texts = new Map<Expr, Fragment>();
  readonly #resolved = new Map<Expr, TypedExpr>();
  #depth = 0;

  private constructor(step: Step, columns: readonly Attribute[], earlier: Relation | undefined) {
    this.#step = step;
    this.#index = new ColumnIndex(columns);
    this.#earlier = earlier;
  }

  /**
   * Does all the waiting that `exprs` need, for other DataFrames and for DuckDB to read SQL text. A name that `columns`
   * lack is looked for in `earlier`, and in the steps before that.
   */
  static async open(
    step: Step,
    columns: readonly Attribute[],
    exprs: readonly Expr[],
    earlier?: Relation,
  ): Promise<Scope> {
    const scope = new Scope(step, columns, earlier);
    const windowed = new Set<Expr>();
    for (const node of nodesIn(exprs)) {
      if (node.kind === "window") windowed.add(node.of);
      if (node.kind === "text") await scope.#readText(node, windowed.has(node));
      if (node.kind !== "column" || !node.owner || scope.#owners.has(node.owner)) continue;
      scope.#owners.set(node.owner, new ColumnIndex((await step.relationOf(node.owner)).columns));
    }
    return scope;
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
    // DuckDB would pair their rows off.
    if (exprs.filter((expr) => isGenerator(expr.kind === "alias" ? expr.of : expr)).length > 1) {
      throw invalidQuery("One select() can explode one column. Use a step for each.");
    }
    return exprs.flatMap((expr) => this.#outputsOf(expr));
  }

  resolve(expr: Expr): TypedExpr {
    let resolved = this.#resolved.get(expr);
    if (resolved) return resolved;
    if (++this.#depth > MAX_DEPTH) {
      throw invalidQuery(`An expression is over ${MAX_DEPTH} calls deep. Give a part of it a name with withColumn().`);
    }
    this.#resolved.set(expr, (resolved = this.#resolveNode(expr)));
    this.#depth--;
    this.#step.found.draws ||= resolved.draws;
    return resolved;
  }

  #resolveNode(expr: Expr): TypedExpr {
    switch (expr.kind) {
      case "column": {
        const { attribute, fields } = this.find(expr);
        return fields.reduce((value, field) => call("field", value, constant(field, STRING)), readSlot(attribute.slot));
      }
      case "literal":
        return constant(expr.value, expr.type);
      case "text": {
        const fragment = this.#texts.get(expr)!;
        return fragment.expr ?? this.resolve({ kind: "column", name: fragment.column });
      }
      case "call":
        return this.#resolveCall(expr);
      case "udf": {
        const udf = this.#step.origin.udfs.get(expr.udf)!;
        return typed({ kind: "udf", udf, type: udf.returnType, args: expr.args.map((arg) => this.resolve(arg)) });
      }
      case "cast":
        return checkedCast(this.resolve(expr.of), expr.type, expr.orNull ? "tryCast" : "cast");
      case "window":
        return this.#resolveWindow(expr);
      case "alias":
        return this.resolve(expr.of);
      case "lambda":
      case "variable":
        throw invalidQuery("The item of an array can be used only inside the function that it is passed to.");
      case "sort":
        throw invalidQuery(`The sort order on ${labelOf(expr)} can be used only in orderBy().`);
    }
  }

  #resolveCall(expr: ExprOf<"call">): TypedExpr {
    const { kind, name } = functionNamed(expr.name);
    if (kind === "ranking") throw unordered(name);
    if (kind === "generator")
      throw invalidQuery(`${labelOf(expr)} makes rows, so it must stand alone in select() or withColumn().`);
    const resolved = this.#typedCall(expr);
    if (kind === "aggregate" && resolved.args.some((arg) => arg.aggregates || arg.hasWindow)) {
      throw invalidQuery(`${labelOf(expr)} has an aggregate or a window inside it. Compute that in a step of its own.`);
    }
    return resolved;
  }

  #typedCall(expr: ExprOf<"call">): TypedExpr {
    const [fn, written, args] = [functionNamed(expr.name), flattened(expr), [] as TypedExpr[]];
    for (const arg of written) {
      const passes = parameterAt(fn, args.length)?.passes;
      const earlier = (): TypedExpr[] => args.map((each, i) => coerceArgument(fn, i, each));
      args.push(passes ? this.#resolveLambda(arg, passes.types(earlier())) : this.resolve(arg));
    }
    return typedCall(
      fn,
      args,
      written.map((arg) => this.#givenName(arg)),
    );
  }

  #resolveLambda(lambda: Expr, types: readonly DataType[]): TypedExpr {
    const { variables: nodes, body } = lambda as ExprOf<"lambda">;
    const variables = nodes.map((node, i) => {
      const variable = newSlot("item", types[i]!);
      this.#resolved.set(node, typed({ kind: "variable", variable, type: variable.type, args: [] }));
      return variable;
    });
    const result = this.resolve(body);
    for (const node of nodes) this.#resolved.delete(node);
    return typed({ kind: "lambda", variables, type: result.type, args: [result] });
  }

  #resolveWindow({ of, window: { partitionBy, orderBy, frame } }: ExprOf<"window">): TypedExpr {
    const called = of.kind === "call" ? this.#typedCall(of) : this.resolve(of);
    if (called.kind !== "call" && called.kind !== "text") throw invalidQuery(`${labelOf(of)} is no window function.`);
    if (called.kind === "call" && called.fn.kind === "ranking" && orderBy.length === 0) throw unordered(called.fn.name);
    const keys = [...partitionBy, ...orderBy.map((key) => (key.kind === "sort" ? key.of : key))];
    return typed({
      kind: "window",
      ...(called.kind === "call"
        ? { fn: called.fn, views: [], does: {} }
        : { fn: called.sql, views: called.views, does: called.does }),
      type: called.type,
      args: [...called.args, ...keys.map((key) => this.resolve(key))],
      arity: called.args.length,
      order: orderBy.map((key) => (key.kind === "sort" ? key.direction : ASCENDING)),
      frame,
    });
  }

  #outputsOf(expr: Expr): Output[] {
    const fragment = this.#texts.get(expr);
    if (fragment?.column !== undefined && !fragment.alias)
      return this.#outputsOf({ kind: "column", name: fragment.column });
    if (expr.kind === "alias") {
      const outputs = this.#outputsOf(expr.of);
      if (outputs.length === expr.names.length)
        return outputs.map((it, i) => ({ name: expr.names[i]!, expr: it.expr }));
      throw invalidQuery(`${labelOf(expr.of)} makes ${outputs.length} columns. Give as() a name for each.`);
    }
    if (isGenerator(expr)) return generatedColumns(this.#typedCall(expr as ExprOf<"call">));
    if (expr.kind !== "column")
      return [{ name: this.#givenName(expr, true) ?? labelOf(expr).trim(), expr: this.resolve(expr) }];

    const path = this.#index.toPath(expr.name);
    // A column that is itself called * goes in backticks.
    if (path.at(-1) === "*" && expr.name.endsWith("*")) return this.#expandStar(expr, path.slice(0, -1));
    const [{ attribute, fields }, name] = [this.find(expr), path.at(-1)!];
    if (fields.length > 0) return [{ name, expr: this.resolve(expr) }];
    return [passThrough(name === attribute.name ? shown(attribute) : derived(attribute, { name, isHidden: false }))];
  }

  /** An alias, or the name of a column. A select list also keeps that through a cast. */
  #givenName(expr: Expr, throughCasts = false): string | undefined {
    if (expr.kind === "cast" && throughCasts) return this.#givenName(expr.of, true);
    if (expr.kind === "text") return this.#texts.get(expr)!.alias;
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
    const aliased = this.#index.columns.filter(
      ({ qualifier }) => prefix.length === 1 && sameName(prefix[0]!, qualifier),
    );
    // As in Spark, the keys of a join by name come first.
    const ordered = [...aliased.filter((column) => column.isHidden), ...visibleColumns({ columns: aliased })];
    if (ordered.length > 0) return ordered.map(shown).map(passThrough);
    const struct = this.resolve({ ...star, name: star.name.slice(0, -2) });
    if (struct.type.kind !== "struct")
      throw invalidQuery(`"${star.name}" needs a struct, but has a ${typeName(struct.type)}.`);
    return fieldOutputs(struct);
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

/** Without an order, the answer would change from run to run. */
function unordered(name: string): Error {
  return invalidQuery(`${name} needs a window with an order. Add .over(Window.orderBy(...)).`);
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
