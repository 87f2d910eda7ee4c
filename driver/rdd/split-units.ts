import type { Operator, Recipe, Source, Unit } from "../../function/protocol/rdd-work.js";
import { halveList, halveSplits } from "../files/split-files.js";
import { worksOnPieces } from "./pipeline.js";

type Operators = ReadonlyMap<number, Operator<unknown>>;
type RowRange = { readonly start: number; readonly end: number };

/** Smaller tasks in place of one that ran out of memory or time, or none if it cannot be cut. */
export function splitUnits(units: readonly Unit[], operators: Operators, sinkTakesPieces: boolean): Unit[][] {
  if (units.length > 1) return halveList(units);
  const { order, recipe } = units[0]!;
  const halves = sinkTakesPieces ? halveRecipe(recipe, operators) : [];
  const quarters = halves.flatMap((half) => {
    const parts = halveRecipe(half, operators);
    return parts.length > 0 ? parts : [half];
  });
  return quarters.map((piece, index) => [{ order: [...order, index], recipe: piece }]);
}

function halveRecipe(recipe: Recipe, operators: Operators): Recipe[] {
  if (!recipe.steps.every(({ operator }) => worksOnPieces(operators.get(operator)!))) return [];
  return halveSource(recipe.source, operators).map((source) => ({ ...recipe, source }));
}

function halveSource(source: Source, operators: Operators): Source[] {
  switch (source.kind) {
    case "range":
      return halveRange(source).map((range) => ({ ...source, ...range }));
    case "stored":
      return source.rows ? halveRange(source.rows).map((rows) => ({ ...source, rows })) : [];
    case "files":
      return halveSplits(source.splits, source).map((splits) => ({ ...source, splits }));
    case "concat": {
      const { parts } = source;
      const halves = parts.length === 1 ? halveRecipe(parts[0]!, operators).map((half) => [half]) : halveList(parts);
      return halves.map((half) => ({ ...source, parts: half }));
    }
    case "cartesian":
      return halveSource(source.left, operators).map((left) => ({ ...source, left: left as typeof source.left }));
    case "join": {
      // Both halves read all of the held side, so it may neither emit its unmatched rows nor run the user's functions.
      const [held, streamed] = source.build === "left" ? (["left", "right"] as const) : (["right", "left"] as const);
      const emitsUnmatched = held === "left" ? source.duties.unmatchedLeft : source.duties.unmatchedRight;
      if (emitsUnmatched || source[held].steps.length > 0 || source[held].source.kind !== "stored") return [];
      return halveRecipe(source[streamed], operators).map((half) => ({ ...source, [streamed]: half }));
    }
  }
}

function halveRange({ start, end }: RowRange): RowRange[] {
  const middle = start + Math.floor((end - start) / 2);
  if (middle === start) return [];
  return [
    { start, end: middle },
    { start: middle, end },
  ];
}
