/** Sums of doubles depend on the order of their terms, so fractions are compared to 9 digits. */
const TOLERANCE = 1e-9;

function isClose(a: unknown, b: unknown, tolerance: number): boolean {
  if (typeof a === "number" && typeof b === "number" && !(Number.isInteger(a) && Number.isInteger(b))) {
    return Object.is(a, b) || Math.abs(a - b) <= tolerance * Math.max(1, Math.abs(a));
  }
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b || Object.is(a, b);
  if (a instanceof Date || a instanceof Map) return textOf(a) === textOf(b);
  const [left, right] = [Object.values(a), Object.values(b)];
  return left.length === right.length && left.every((value, i) => isClose(value, right[i], tolerance));
}

function textOf(row: unknown): string {
  return JSON.stringify(row, (_, value) => {
    if (typeof value === "number" && !Number.isInteger(value)) return String(Number(value.toPrecision(6)));
    return value instanceof Map
      ? [...value]
      : typeof value === "number" || typeof value === "bigint"
        ? `${value}`
        : value;
  });
}

/** Says how two results differ, if they do. Rows are arrays. */
export function differenceBetween(
  actual: unknown[][],
  expected: unknown[][],
  isOrdered: boolean,
  tolerance = TOLERANCE,
): string | undefined {
  const arranged = (rows: unknown[][]) =>
    isOrdered
      ? rows
      : rows
          .map((row) => ({ row, text: textOf(row) }))
          .sort((a, b) => (a.text < b.text ? -1 : 1))
          .map(({ row }) => row);
  const [got, wanted] = [arranged(actual), arranged(expected)];
  const at = Array.from({ length: Math.max(got.length, wanted.length) }).findIndex(
    (_, i) => !isClose(got[i], wanted[i], tolerance),
  );
  if (at < 0) return undefined;
  return `${got.length} rows, expected ${wanted.length}; row ${at} is ${textOf(got[at])}, expected ${textOf(wanted[at])}`;
}
