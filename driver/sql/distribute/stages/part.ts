import type { Reads } from "../../../../function/protocol/sql-work.js";

/** The share of a fragment's inputs that one task would get. */
export interface Part extends Reads {
  /** How much work it is: the bytes of files, or what stored rows take in memory. */
  readonly bytes: number;
  /** It has to stay a task of its own: the user asked for so many, or it is one piece of a hot partition. */
  readonly isPinned?: boolean;
}

/** One task doing the work of several, in order. They must have made the same choices. */
export function concatParts(parts: readonly Part[]): Part {
  if (parts.length === 1) return parts[0]!;
  return {
    segments: concatReads(parts.map(({ segments }) => segments)),
    splits: concatReads(parts.map(({ splits }) => splits)),
    choices: parts[0]?.choices,
    bytes: totalBytes(parts),
  };
}

/** One task reading for several fragments. A relation that two of them share has the same reads in both. */
export function zipParts(parts: readonly Part[]): Part {
  return parts.reduce((a, b) => ({
    segments: { ...a.segments, ...b.segments },
    splits: { ...a.splits, ...b.splits },
    choices: { ...a.choices, ...b.choices },
    bytes: a.bytes + b.bytes,
    isPinned: a.isPinned === true || b.isPinned === true,
  }));
}

export function totalBytes(parts: readonly { readonly bytes: number }[]): number {
  return parts.reduce((total, { bytes }) => total + bytes, 0);
}

function concatReads<T>(reads: readonly (Readonly<Record<string, readonly T[]>> | undefined)[]): Record<string, T[]> {
  const names = new Set(reads.flatMap((read) => Object.keys(read ?? {})));
  return Object.fromEntries([...names].map((name) => [name, reads.flatMap((read) => read?.[name] ?? [])]));
}
