/** 10 items in 3 slices are 0-3, 3-6 and 6-10. */
export function evenSlices(length: number, count: number): [start: number, end: number][] {
  const edge = (index: number): number => Number((BigInt(length) * BigInt(index)) / BigInt(count));
  return Array.from({ length: count }, (_, index) => [edge(index), edge(index + 1)]);
}
