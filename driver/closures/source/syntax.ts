import {
  type AnyNode,
  type MemberExpression,
  type Options,
  parse,
  type Program,
  type Property,
  type PropertyDefinition,
} from "acorn";
import { analyze, type ScopeManager } from "eslint-scope";

export interface Range {
  readonly start: number;
  readonly end: number;
}

/** A piece of a larger program may use `super`, `#names`, `await` and `import.meta`. */
const FRAGMENT: Options = {
  ecmaVersion: "latest",
  ranges: true,
  allowSuperOutsideMethod: true,
  allowImportExportEverywhere: true,
  allowReturnOutsideFunction: true,
  checkPrivateFields: false,
};

export function parseProgram(text: string, sourceType: "script" | "module" = "script"): Program {
  return parse(text, { ...FRAGMENT, sourceType });
}

export function analyseScopes(program: Program): ScopeManager {
  return analyze(program as never, { ecmaVersion: 2025, sourceType: program.sourceType, optimistic: true });
}

/** Every node below `root`, in order, with its parent. */
export function parentsOf(root: AnyNode): Map<AnyNode, AnyNode> {
  const parents = new Map<AnyNode, AnyNode>();
  (function visit(parent: AnyNode): void {
    for (const child of Object.values(parent).flat() as (AnyNode | null | undefined)[]) {
      if (typeof child?.type !== "string") continue;
      parents.set(child, parent);
      visit(child);
    }
  })(root);
  return parents;
}

export function contains(outer: Range, inner: Range): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** The text of a string literal, or of a template with nothing in it. */
export function literalText(node: AnyNode | undefined): string | undefined {
  if (node?.type === "Literal" && typeof node.value === "string") return node.value;
  if (node?.type === "TemplateLiteral" && node.quasis.length === 1) return node.quasis[0]!.value.cooked ?? undefined;
  return undefined;
}

/** The name of a property, unless it is private or known only at run time. */
export function keyOf(
  node: MemberExpression | PropertyDefinition | Pick<Property, "type" | "key" | "computed">,
): string | undefined {
  const key = node.type === "MemberExpression" ? node.property : node.key;
  return !node.computed && key.type === "Identifier" ? key.name : literalText(key);
}
