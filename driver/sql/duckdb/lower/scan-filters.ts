import type { ScanFilter, ValueRange } from "../../../files/file-table.js";
import { literalOf, rewrite, type ExpressionNode } from "../syntax.js";
import { referenceTo, type Resolved, type TreePrinter } from "./lowering.js";
import type { OptimisedOf } from "../../optimised/optimised-plan.js";

type Bounds = { readonly min?: ExpressionNode; readonly max?: ExpressionNode };

/** Restates the conditions on a scan in its source's own names, so that it can skip files and row groups. */
export function scanFilters(
  printer: TreePrinter,
  scan: OptimisedOf<"scan">,
  conditions: readonly Resolved[],
): ScanFilter[] {
  const names = new Map(scan.outputs.map(({ key }, i) => [key, scan.source.fields[i]!.name]));
  return conditions
    .filter(({ isVolatile, columns }) => !isVolatile && columns.length > 0)
    .map(({ node, columns }) => {
      const renamed = rewrite(node, (part) => {
        const name = names.get(part.column_names?.[0] ?? "");
        return name === undefined ? undefined : referenceTo(name);
      });
      const condition = printer.expression(renamed, {});
      const ranges = columns.length === 1 ? boundsOf(node)?.map((bounds) => toRange(printer, bounds)) : undefined;
      return {
        columns: columns.map(({ key }) => names.get(key)!),
        ranges,
        get condition() {
          return condition.sql;
        },
      };
    });
}

/** A strict bound is taken as inclusive, which at worst reads one row group more. */
function boundsOf(node: ExpressionNode): readonly Bounds[] | undefined {
  const compares = (column: ExpressionNode | undefined, ...values: (ExpressionNode | undefined)[]): boolean =>
    column?.class === "COLUMN_REF" && values.every((value) => literalOf(value) !== undefined);
  const { left, right, children = [] } = node;
  switch (node.type) {
    case "COMPARE_EQUAL":
      return compares(left, right) ? [{ min: right, max: right }] : undefined;
    case "COMPARE_LESSTHAN":
    case "COMPARE_LESSTHANOREQUALTO":
      return compares(left, right) ? [{ max: right }] : undefined;
    case "COMPARE_GREATERTHAN":
    case "COMPARE_GREATERTHANOREQUALTO":
      return compares(left, right) ? [{ min: right }] : undefined;
    case "COMPARE_BETWEEN":
      return compares(node.input, node.lower, node.upper) ? [{ min: node.lower, max: node.upper }] : undefined;
    case "COMPARE_IN":
      return compares(children[0], ...children.slice(1))
        ? children.slice(1).map((min) => ({ min, max: min }))
        : undefined;
    case "OPERATOR_IS_NOT_NULL":
      return compares(children[0]) ? [{}] : undefined;
    case "CONJUNCTION_AND":
      return children.map(boundsOf).find((bounds) => bounds !== undefined);
    case "CONJUNCTION_OR": {
      const alternatives = children.map(boundsOf);
      return alternatives.every((bounds) => bounds !== undefined) ? alternatives.flat() : undefined;
    }
    default:
      return undefined;
  }
}

function toRange(printer: TreePrinter, bounds: Bounds): ValueRange {
  const [min, max] = [bounds.min, bounds.max].map((bound) => bound && printer.expression(bound, {}));
  return {
    get min() {
      return min?.sql;
    },
    get max() {
      return max?.sql;
    },
  };
}
