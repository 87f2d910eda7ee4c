import { type Expr, splitPath } from "./expr.js";
import { functionNamed } from "./functions/registry.js";

/** A shared expression can be exponentially long when written out. */
const MAX_NODES = 500;

/** What Spark calls the column that an expression makes, such as `round(price, 2)`. */
export function labelOf(root: Expr): string {
  let nodes = 0;
  function label(expr: Expr): string {
    if (++nodes > MAX_NODES) return "...";
    switch (expr.kind) {
      case "column":
        // In SQL, `sum(t.price)` is called sum(price).
        return expr.at ? splitPath(expr.name).at(-1)! : expr.name;
      case "subquery":
        return {
          scalar: "scalarsubquery()",
          exists: "exists()",
          in: `(${expr.args.map(label).join(", ")} IN (listquery()))`,
        }[expr.form];
      case "position":
        return String(expr.position);
      case "literal":
        return expr.label;
      case "text":
        return expr.text;
      case "call": {
        const [fn, args] = [functionNamed(expr.name), expr.args.map(label)];
        return fn.label?.(args) ?? `${fn.name}(${expr.isDistinct ? "DISTINCT " : ""}${args.join(", ")})`;
      }
      case "udf":
        return `${expr.udf.name}(${expr.args.map(label).join(", ")})`;
      case "window":
        return `${label(expr.of)} OVER (...)`;
      case "lambda":
        return `${expr.variables.map(label).join(", ")} -> ${label(expr.body)}`;
      case "variable":
        return expr.name;
      case "alias":
        return expr.names[0]!;
      case "cast":
      case "sort":
        return label(expr.of);
    }
  }
  return label(root);
}
