import type { AnyNode, Identifier } from "acorn";
import type { ParsedFunction } from "./parse-function.js";
import { analyseScopes, contains, keyOf, literalText, type Range } from "./syntax.js";

/** How a function uses a value: `a.b.c + a.d` uses the members `b` and `d` of `a`, and the whole of `c` and `d`. */
export interface Uses {
  isWhole: boolean;
  /** It is called as a method, so its owner is its `this`. */
  isCalled: boolean;
  /** False if it is only ever assigned to. */
  isRead: boolean;
  readonly members: Map<string, Uses>;
}

/** A variable that a function names and does not declare. */
export interface FreeVariable {
  readonly name: string;
  readonly uses: Uses;
  readonly identifiers: Identifier[];
  /** `once` stands for `??=` and `||=`, which fill a cache. */
  assignment: "none" | "once" | "always";
  /** The first argument of each call, if it is only ever called, and only with literal text. */
  specifiers: string[] | undefined;
}

/** Leaves out what is named only in `dropped`. A named function's own name counts as free: it may be reassigned. */
export function freeVariables(parsed: ParsedFunction, dropped: readonly Range[]): FreeVariable[] {
  const { node, parents, program } = parsed;
  const scopes = analyseScopes(program);
  const wrapper = scopes.globalScope!.childScopes[0]!;
  const ownName = wrapper.childScopes.find(
    ({ type, block }) => type === "function-expression-name" && block === (node as unknown),
  );
  const references = [
    ...wrapper.through,
    ...wrapper.set.get("arguments")!.references,
    ...(ownName?.variables[0]!.references ?? []),
  ];

  const variables = new Map<string, FreeVariable>();
  for (const reference of references) {
    const identifier = reference.identifier as unknown as Identifier;
    if (dropped.some((range) => contains(range, identifier))) continue;
    const { name } = identifier;
    const variable = variables.get(name) ?? {
      name,
      uses: noUses(),
      identifiers: [],
      assignment: "none",
      specifiers: [],
    };
    variables.set(name, variable);
    if (!variable.identifiers.includes(identifier)) variable.identifiers.push(identifier);
    addUse(variable.uses, identifier, parents);

    const parent = parents.get(identifier)!;
    if (reference.isWrite() && variable.assignment !== "always") {
      const fillsCache = parent.type === "AssignmentExpression" && ["??=", "||="].includes(parent.operator);
      variable.assignment = fillsCache ? "once" : "always";
    }
    const isCall = parent.type === "CallExpression" && parent.callee === identifier;
    const specifier = isCall ? literalText(parent.arguments[0]) : undefined;
    variable.specifiers = specifier === undefined ? undefined : variable.specifiers?.concat(specifier);
  }
  return [...variables.values()];
}

export function noUses(): Uses {
  return { isWhole: false, isCalled: false, isRead: false, members: new Map() };
}

function addUse(uses: Uses, node: AnyNode, parents: ParsedFunction["parents"]): void {
  const parent = parents.get(node)!;
  const member = (key: string): Uses => uses.members.get(key) ?? uses.members.set(key, noUses()).get(key)!;
  uses.isRead ||= !(parent.type === "AssignmentExpression" && parent.operator === "=" && parent.left === node);

  const key = parent.type === "MemberExpression" && parent.object === node ? keyOf(parent) : undefined;
  if (key !== undefined) return addUse(member(key), parent, parents);
  if (parent.type === "ChainExpression") return addUse(uses, parent, parents);
  if (parent.type === "VariableDeclarator" && parent.init === node && parent.id.type === "ObjectPattern") {
    const keys = parent.id.properties.map((property) => (property.type === "Property" ? keyOf(property) : undefined));
    for (const name of keys) Object.assign(name === undefined ? uses : member(name), { isWhole: true, isRead: true });
    return;
  }
  uses.isWhole = true;
  if (parent.type === "CallExpression" && parent.callee === node) uses.isCalled = true;
}
