import type { Grouping } from "../plan.js";
import { invalidQuery } from "../refusals.js";
import {
  isVolatile,
  newSlot,
  readSlot,
  replaceIn,
  sameExpr,
  type Slot,
  type TypedExpr,
  typedNodesIn,
  withArgs,
} from "../typed-expr.js";
import { type Computed, planNode, type TypedPlan } from "../typed-plan.js";
import type { Attribute, Relation } from "./relation.js";
import type { Output } from "./scope.js";

// Turns a list of expressions into the nodes that compute it: first any aggregates, then any generator, then the rest.

/** A part that is used twice is computed once if it has more nodes than this. */
const MAX_REPEATED_SIZE = 64;
/** DuckDB's time for one expression grows with the cube of its depth. */
const MAX_DEPTH = 48;
const MAX_SIZE = 20_000;
/** These may leave their later arguments uncomputed, so an error there must not be raised beforehand. */
const LAZY_FUNCTIONS = new Set(["CASE", "coalesce", "AND", "OR"]);

/** The relation that has these columns. */
export function project(input: Relation, outputs: readonly Output[]): Relation {
  if (outputs.some(({ expr }) => expr.aggregates)) return aggregate(input, "groupBy", [], outputs);
  return { ...computeOutputs(input.plan, outputs), earlier: input };
}

/** One row for each group, with the keys and then the values. */
export function aggregate(
  input: Relation,
  grouping: Grouping["kind"],
  keyOutputs: readonly Output[],
  valueOutputs: readonly Output[],
): Relation {
  const generated = generate(
    input.plan,
    keyOutputs.map(({ expr }) => expr),
  );
  const written = generated.exprs.map((expr, i) => checkPerRow(expr, `The key ${JSON.stringify(keyOutputs[i]!.name)}`));
  const volatile = computeSlots(generated.plan, written.filter(isVolatile));
  const keys: Computed[] = [];
  for (const [i, key] of written.entries()) {
    const expr = isVolatile(key) ? readSlot(volatile.slots.shift()!) : key;
    const isPlain = expr.kind === "slot" && !keys.some(({ slot }) => slot === expr.slot);
    keys.push({ expr, slot: isPlain ? expr.slot : newSlot(keyOutputs[i]!.name, expr.type) });
  }
  const keyFor = (expr: TypedExpr): Computed | undefined => keys[written.findIndex((key) => sameExpr(key, expr))];

  const values: Computed[] = [];
  const rest = valueOutputs.map((output) => {
    const expr = replaceIn(output.expr, (part) => {
      const key = keyFor(part);
      if (key) return readSlot(key.slot);
      if (part.kind === "slot") throw notGrouped(input, part.slot);
      if (!(part.kind === "call" ? part.fn.kind === "aggregate" : "does" in part && part.does.aggregates))
        return undefined;
      const overKeys = "does" in part ? part : replaceIn(part, (arg) => keyFor(arg)?.expr);
      values.push({ slot: newSlot(output.name, part.type), expr: overKeys });
      return readSlot(values.at(-1)!.slot);
    });
    return expr === output.expr ? output : { ...output, expr, same: undefined };
  });

  const { plan, exprs } = precompute(
    volatile.plan,
    [...keys, ...values].map(({ expr }) => expr),
  );
  const [ownKeys, ownValues] = [keys, values].map((list) => list.map(({ slot }) => ({ slot, expr: exprs.shift()! })));
  const grouped = planNode({ kind: "aggregate", input: plan, grouping, keys: ownKeys!, values: ownValues! });
  return computeOutputs(grouped, [...keyOutputs.map((key, i) => ({ ...key, expr: readSlot(keys[i]!.slot) })), ...rest]);
}

/** Refuses what cannot be computed from one row. */
export function checkPerRow(expr: TypedExpr, what: string, allowsWindows = false): TypedExpr {
  const problem = expr.aggregates
    ? "an aggregate"
    : expr.generates
      ? "a generator"
      : expr.hasWindow && !allowsWindows && "a window";
  if (problem) throw invalidQuery(`${what} has ${problem} in it. Make that a column first, and use its name.`);
  return expr;
}

function notGrouped({ columns }: Relation, slot: Slot): Error {
  const { name } = columns.find((column) => column.slot === slot)!;
  return invalidQuery(
    `The column ${JSON.stringify(name)} is neither a key nor inside an aggregate. Add it to groupBy(), or use F.first() of it.`,
  );
}

function computeOutputs(input: TypedPlan, outputs: readonly Output[]): Relation {
  if (outputs.every((output) => output.isHidden)) throw invalidQuery("A DataFrame needs at least one column.");
  const { plan, slots } = computeSlots(
    input,
    outputs.map(({ expr }) => expr),
    outputs.map(({ name }) => name),
  );
  const columns = outputs.map(({ same, name, isHidden }, i): Attribute => {
    return same && same.slot === slots[i] ? same : { name, isHidden, slot: slots[i]! };
  });
  return { plan, columns };
}

/** Gives each expression a slot. One that only reads a slot has it already. */
export function computeSlots(
  input: TypedPlan,
  given: readonly TypedExpr[],
  names: readonly string[] = [],
): { plan: TypedPlan; slots: Slot[] } {
  const generated = generate(input, given);
  const { plan, exprs } = precompute(generated.plan, generated.exprs);
  const values: Computed[] = [];
  const slots = exprs.map((expr, i) => {
    if (expr.kind === "slot") return expr.slot;
    values.push({ slot: newSlot(names[i] ?? "", expr.type), expr });
    return values.at(-1)!.slot;
  });
  return { plan: values.length > 0 ? planNode({ kind: "compute", input: plan, values }) : plan, slots };
}

interface Rewritten {
  readonly plan: TypedPlan;
  readonly exprs: TypedExpr[];
}

/** Moves the generators into a node of their own. */
function generate(input: TypedPlan, given: readonly TypedExpr[]): Rewritten {
  let plan = input;
  const values = new Map<TypedExpr, Computed>();
  function extract(part: TypedExpr): TypedExpr | undefined {
    if (!part.generates) return part;
    if (!(part.kind === "call" ? part.fn.kind === "generator" : part.kind === "text")) return undefined;
    if (!values.has(part)) {
      const args = computeSlots(plan, part.args);
      plan = args.plan;
      values.set(part, { slot: newSlot("item", part.type), expr: withArgs(part, args.slots.map(readSlot)) });
    }
    return readSlot(values.get(part)!.slot);
  }
  const exprs = given.map((expr) => (expr.generates ? replaceIn(expr, extract) : expr));
  return {
    plan: values.size > 0 ? planNode({ kind: "generate", input: plan, values: [...values.values()] }) : plan,
    exprs,
  };
}

/**
 * Computes some parts of the expressions beforehand, and has them read the result:
 * - a large part that is used twice, so that `c = c.plus(c)` in a loop stays linear;
 * - a part that is very deep;
 * - a udf, `rand()` or a window inside an aggregate or a window, which DuckDB would refuse or compute twice.
 */
export function precompute(input: TypedPlan, given: readonly TypedExpr[]): Rewritten {
  const roots = given.filter((expr) => expr.kind !== "slot");
  const uses = new Map<TypedExpr, number>();
  const isInner = new Set<TypedExpr>();
  for (const node of typedNodesIn(roots)) {
    const isOverRows = node.kind === "window" || (node.kind === "call" && node.fn.kind === "aggregate");
    for (const arg of node.args) {
      uses.set(arg, (uses.get(arg) ?? 0) + 1);
      if (isOverRows) isInner.add(arg);
    }
  }
  const eager = new Set([...roots, ...isInner]);
  for (const node of eager) {
    const isLazy = node.kind === "call" && LAZY_FUNCTIONS.has(node.fn.name);
    for (const arg of isLazy ? node.args.slice(0, 1) : node.args) if (arg.kind !== "lambda") eager.add(arg);
  }

  let plan = input;
  const done = new Map<TypedExpr, TypedExpr>();
  function visit(node: TypedExpr): TypedExpr {
    if (done.has(node) || node.args.length + Number(node.draws || node.callsUdf) === 0) return done.get(node) ?? node;
    let expr = withArgs(node, node.args.map(visit));
    const isBulky = expr.depth > MAX_DEPTH || (expr.size > MAX_REPEATED_SIZE && uses.get(node)! > 1);
    if (
      eager.has(node) &&
      !expr.aggregates &&
      (isBulky || (isInner.has(node) && (isVolatile(expr) || expr.hasWindow)))
    ) {
      const slot = newSlot("", expr.type);
      plan = planNode({ kind: "compute", input: plan, values: [{ slot, expr: checkSize(expr) }] });
      expr = readSlot(slot);
    }
    done.set(node, expr);
    return expr;
  }
  const exprs = given.map((expr) => checkSize(visit(expr)));
  return { plan, exprs };
}

/** Refuses an expression that sharing has made far longer than what the user wrote. */
export function checkSize(expr: TypedExpr): TypedExpr {
  if (expr.size <= MAX_SIZE || expr.size <= MAX_REPEATED_SIZE * typedNodesIn([expr]).size) return expr;
  throw invalidQuery(
    "An expression uses its own parts so often that it is too long. Give those names with withColumn().",
  );
}
