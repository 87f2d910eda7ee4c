import { sql, type Sql, trustedSql } from "../../../function/protocol/sql-text.js";
import { type Catalog, viewsIn, withViews } from "../catalog.js";
import { descendants, parseSelect, printSelect, type SyntaxNode } from "../expressions/syntax-tree.js";
import { invalidQuery } from "../refusals.js";
import { inputsOf, nameApart, type Relation } from "./relation.js";

/** The user's own SELECT over the temporary views. `parameters` holds literals by name, or by position from "1". */
export async function sqlQuery(
  catalog: Catalog,
  text: string,
  parameters: ReadonlyMap<string, Sql>,
): Promise<Relation> {
  const tree = await parseSelect(text);
  const filled = fillParameters(text, tree, parameters).replace(/;\s*$/, "");
  // Only the parser knows whether a semicolon that is left ends the statement, with a comment after it.
  const statement = filled.includes(";") ? await printSelect(await parseSelect(filled, text)) : trustedSql(filled);
  const views = await viewsIn(catalog, tree);
  const inputs = inputsOf(views, { sources: [], udfs: [], hasParameters: parameters.size > 0 });
  const query = { sql: withViews(views.definitions, sql`SELECT * FROM (${statement}\n)`), ...inputs };
  return { ...query, columns: nameApart(await catalog.runner.schema(query)) };
}

/** The parser says where the parameters are, so a `?` inside a string or a comment is left alone. */
function fillParameters(text: string, tree: SyntaxNode, parameters: ReadonlyMap<string, Sql>): string {
  const nodes = descendants(tree).filter((node) => node.class === "PARAMETER");
  const unused = [...parameters.keys()].find((name) => !nodes.some((node) => node.identifier === name));
  if (unused !== undefined) throw invalidQuery(`The SQL has no parameter $${unused}. Write it as $name, $1 or ?.`);

  // The parser repeats a node where it expands a shorthand.
  const places = new Map(nodes.map((node) => [node.query_location!, node]));
  const bytes = Buffer.from(text);
  let filled = "";
  let end = 0;
  for (const [start, node] of [...places].sort(([a], [b]) => a - b)) {
    const name = node.identifier as string;
    const value = parameters.get(name);
    if (value === undefined) throw invalidQuery(`The parameter $${name} has no value. Pass it: sc.sql(text, params).`);
    filled += `${bytes.toString("utf8", end, start)}(${value})`;
    end = start + node.query_location_length!;
  }
  return filled + bytes.toString("utf8", end);
}
