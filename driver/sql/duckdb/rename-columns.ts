import { invalidQuery } from "../refusals.js";
import type { ViewRead } from "../typed-plan.js";
import { type AnyNode, findNodes, rewrite } from "./syntax.js";

/** Gives the new path to a column of the DataFrame. If it `isRequired`, not finding it is an error. */
type Rename = (path: readonly string[], isRequired: boolean) => readonly string[] | undefined;

/** The columns of `json_each` and `json_tree`. Other table functions name their one column after themselves. */
const JSON_TABLE_COLUMNS = ["key", "value", "type", "atom", "id", "parent", "fullkey", "path"];

/** Replaces each path to a column of the DataFrame. Inside a subquery or a lambda, its own names come first. */
export function renameColumns(root: AnyNode, text: string, views: readonly ViewRead[], rename: Rename): AnyNode {
  function visit<T>(tree: T, own: ReadonlySet<string>, isInSubquery: boolean): T {
    const isOwn = (path: readonly string[]): boolean => own.has(path[0]!.toLowerCase());
    return rewrite(tree, (node) => {
      if (node.class === "STAR" && !isInSubquery) {
        throw invalidQuery(
          `${JSON.stringify(text)} stands for several columns. Use drop(...) or sc.sql(...) for that.`,
        );
      }
      if (node.class === "COLUMN_REF") {
        const path = node.column_names!;
        return isOwn(path) ? node : { ...node, column_names: rename(path, !isInSubquery) ?? path };
      }
      if (node.class === "FUNCTION") {
        const receiver = receiverOf(node);
        const isMethod = receiver.length > 0 && !isOwn(receiver) && rename(receiver, false) !== undefined;
        const call = withFieldNames(isMethod ? asPlainCall(node) : node);
        return Object.fromEntries(Object.entries(call).map(([key, part]) => [key, visit(part, own, isInSubquery)]));
      }
      // The ORDER BY of a union can name only the union's own columns.
      if (node.type === "SET_OPERATION_NODE" && node.modifiers)
        return { ...visit({ ...node, modifiers: undefined }, own, true), modifiers: node.modifiers };
      if (node.type === "JOIN") {
        const left = including(own, namesIn(node.left, views));
        const both = including(left, namesIn(node.right, views));
        const [first, second] = [visit(node.left, own, true), visit(node.right, left, true)];
        return { ...node, left: first, right: second, condition: visit(node.condition, both, true) };
      }
      const declared = namesDeclaredBy(node, views);
      if (!declared) return undefined;
      const items = node.select_list as AnyNode[] | undefined;
      const isInside = isInSubquery || items !== undefined;
      // An alias can be used by the items after its own, and by the other clauses.
      const scopeAfter = (aliased: readonly AnyNode[]): Set<string> =>
        including(own, [...declared, ...aliased.flatMap((it) => it.alias ?? [])]);
      const parts = Object.entries(node).map(([key, part]) => {
        if (key === "select_list")
          return [key, items!.map((item, i) => visit(named(item), scopeAfter(items!.slice(0, i)), true))];
        // A table does not see its own columns: in `FROM json_each(value)`, that is the DataFrame's.
        if (key === "from_table") return [key, visit(part, including(own, namesIn(node.cte_map, views)), true)];
        return [key, visit(part, scopeAfter(key === "cte_map" ? [] : (items ?? [])), isInside)];
      });
      return Object.fromEntries(parts) as AnyNode;
    });
  }
  return visit(root, new Set(), false);
}

/** What comes before the dot in `name.upper()`. The parser takes it for a schema. */
function receiverOf(call: AnyNode): string[] {
  return (call.qualified_name as { path?: string[] } | undefined)?.path?.slice(0, -1) ?? [];
}

/** `name.upper()` as `upper(name)`. */
function asPlainCall(call: AnyNode): AnyNode {
  const expression = { class: "COLUMN_REF", type: "COLUMN_REF", column_names: receiverOf(call) };
  return {
    ...call,
    catalog: undefined,
    schema: undefined,
    qualified_name: { path: [call.function_name] },
    arguments: [{ expression }, ...(call.arguments ?? [])],
  };
}

/** `struct_pack(id)` names its field after the column, so that name is spelled out before the column loses it. */
function withFieldNames(call: AnyNode): AnyNode {
  if (call.function_name!.toLowerCase() !== "struct_pack") return call;
  const fields = call.arguments?.map((argument) => {
    const expression = named(argument.expression);
    return { name: expression.alias, ...argument, expression };
  });
  return { ...call, arguments: fields };
}

function named<Node extends { readonly alias?: string; readonly column_names?: readonly string[] }>(node: Node): Node {
  return { ...node, alias: node.alias ?? node.column_names?.at(-1) };
}

/** A lambda's parameters, or all that a SELECT's own tables and their columns may be called. */
function namesDeclaredBy(node: AnyNode, views: readonly ViewRead[]): string[] | undefined {
  if (node.syntax_type === "LAMBDA_KEYWORD")
    return findNodes(node.lhs, () => true).flatMap((it) => it.column_names?.[0] ?? []);
  if (node.type === "PIVOT") return namesIn(node.source, views);
  if (!node.select_list && !(node.cte_map as { map?: unknown } | undefined)?.map) return undefined;
  return namesIn([node.from_table, node.cte_map], views);
}

function including(own: ReadonlySet<string>, names: readonly string[]): Set<string> {
  return new Set([...own, ...names.map((name) => name.toLowerCase())]);
}

function namesIn(tables: unknown, views: readonly ViewRead[]): string[] {
  return findNodes(tables, () => true).flatMap((part) => {
    const table = part.type === "BASE_TABLE" ? (part.table_name as string) : undefined;
    const view = views.find(({ name }) => name.toLowerCase() === table?.toLowerCase());
    const listed = (part.column_name_alias ?? part.aliases ?? generatedColumnsOf(part)) as string[];
    return [part.alias ?? table ?? [], listed, view?.fields.map(({ name }) => name) ?? []].flat();
  });
}

function generatedColumnsOf(table: AnyNode): string[] {
  if (table.type === "EXPRESSION_LIST") return (table.values as unknown[][])[0]!.map((_, i) => `col${i}`);
  if (table.type !== "TABLE_FUNCTION") return [];
  const name = (table.function as AnyNode).function_name!.toLowerCase();
  return name.startsWith("json_") ? [name, ...JSON_TABLE_COLUMNS] : [name];
}
