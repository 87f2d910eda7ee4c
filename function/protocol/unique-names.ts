const usableName = (name: string, position: number): string => name.replaceAll("\0", "") || `_c${position}`;

/** Names that SQL can tell apart, though it ignores case: ["id", "ID", ""] becomes ["id", "ID_1", "_c2"]. */
export function uniqueNames(wanted: readonly string[], baseOf = usableName): string[] {
  const reserved = new Set(wanted.map((name) => name.toLowerCase()));
  const taken = new Set<string>();
  const lastCopy = new Map<string, number>();
  return wanted.map((original, position) => {
    const base = baseOf(original, position);
    const isFree = (name: string): boolean =>
      !taken.has(name.toLowerCase()) && (name === original || !reserved.has(name.toLowerCase()));
    let [name, copy] = [base, lastCopy.get(base) ?? 0];
    while (!isFree(name)) name = `${base}_${++copy}`;
    lastCopy.set(base, copy);
    taken.add(name.toLowerCase());
    return name;
  });
}
