import type { Dataset } from "./dataset.js";

const MAX_LINES = 200;

/**
 * A lineage as a tree, with the result on top. A dataset with several readers is written out once, with a number:
 *
 *     union
 *     +- map [1]
 *     |  +- range
 *     +- map [1], as above
 */
export function explainLineage(root: Dataset): string {
  const lines: string[] = [];
  const written = new Map<Dataset, { readonly line: number; label?: string }>();
  let labels = 0;
  const visit = (start: Dataset, first: string, rest: string): void => {
    if (lines.length >= MAX_LINES) return;
    let dataset = start;
    while (!dataset.lineage.name) dataset = dataset.lineage.inputs[0]!;
    const { name, inputs, exchange } = dataset.lineage;
    const line = `${first}${name}${start.isCached ? " (cached)" : ""}`;
    const earlier = written.get(dataset);
    if (earlier) {
      if (!earlier.label) lines[earlier.line] += earlier.label = ` [${++labels}]`;
      lines.push(`${line}${earlier.label}, as above`);
      return;
    }
    written.set(dataset, { line: lines.push(line) - 1 });
    if (exchange) lines.push(`${rest}+- Exchange ${exchange}`);
    const indent = exchange ? `${rest}   ` : rest;
    inputs.forEach((input, index) =>
      visit(input, `${indent}+- `, index < inputs.length - 1 ? `${indent}|  ` : `${indent}   `),
    );
  };
  visit(root, "", "");
  return [...lines, ...(lines.length >= MAX_LINES ? ["..."] : [])].join("\n");
}
