import { distance } from "fastest-levenshtein";

const MAX_NAMES = 5;

/** The few candidates that are most like `name`, nearest first. */
export function nearestNames(name: string, candidates: readonly string[]): string[] {
  const from = (candidate: string): number => distance(name.toLowerCase(), candidate.toLowerCase());
  return [...new Set(candidates)].sort((a, b) => from(a) - from(b)).slice(0, MAX_NAMES);
}

/** Names as they appear in an error: `"a", "b"`. */
export function listNames(names: readonly string[]): string {
  return names.map((name) => JSON.stringify(name)).join(", ");
}
