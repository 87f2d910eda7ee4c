import fc from "fast-check";

/** Keys of three types, with negative values, nulls and one that is far more common than the rest. */
export const TABLE_SCHEMAS = {
  a: "k int, j int, v bigint, s string",
  b: "k bigint, j int, v bigint, s string",
  c: "k decimal(9,1), j int, v bigint, s string",
  empty: "k int, j int, v bigint, s string",
};

export function generateTables(seed: number): Record<keyof typeof TABLE_SCHEMAS, unknown[][]> {
  const row = fc.tuple(
    fc.constantFrom(1, 1, 1, 1, 1, 1, -1, -2, 0, 2, 3, 7, null, null),
    fc.constantFrom(0, 1, 2, null),
    // Two of the large ones add up to more than 2^53.
    fc.constantFrom(-5n, 0n, 1n, 2n, 10n, 2n ** 53n - 1n, 2n ** 53n - 3n, null),
    fc.constantFrom("x", "X", "y", "", "é", null),
  );
  const rows = (count: number, offset: number) =>
    fc.sample(row, { seed: seed + offset, numRuns: count, unbiased: true });
  return { a: rows(30, 0), b: rows(18, 1), c: rows(5, 2), empty: [] };
}

const one = <T>(...values: T[]) => fc.constantFrom(...values);
const format = (parts: Record<string, fc.Arbitrary<string>>, text: (parts: Record<string, string>) => string) =>
  fc.record(parts).map(text);

const ALL = "k NULLS FIRST, j DESC, v, s";
const CONDITION = one("k > 0", "k IS NULL OR j = 1", "v < 5", "s <> 'y'", "k IN (-1, 1, 3)", "j IS NOT NULL");
const JOIN_ON = one(
  "l.k = r.k",
  "l.k = r.k",
  "l.k = r.k AND l.j = r.j",
  "l.k IS NOT DISTINCT FROM r.k",
  "l.k = r.k AND l.v < r.v",
  "l.k + 1 = r.j",
  "l.s COLLATE nocase = r.s AND l.j = r.j",
  "l.k < r.k AND l.j <> r.j",
);

/** Every relation has the columns k, j, v and s, and one right answer, so that any can be the input of any other. */
function relation(depth: number): fc.Arbitrary<string> {
  const table = one("a", "a", "a", "b", "b", "b", "c", "c", "empty").map((name) => `SELECT * FROM ${name}`);
  if (depth === 0) return table;
  const [l, r] = [relation(depth - 1), fc.oneof(table, table, relation(depth - 1))];
  const join = format(
    { l, r, on: JOIN_ON, type: one("", "LEFT", "RIGHT", "FULL"), k: one("l.k", "r.k", "coalesce(l.k, r.k)") },
    (it) => `SELECT ${it.k} AS k, r.j, l.v, r.s FROM (${it.l}) l ${it.type} JOIN (${it.r}) r ON ${it.on}`,
  );
  const subquery = one(
    "k IN (SELECT k FROM r)",
    "k NOT IN (SELECT k FROM r)",
    "k NOT IN (SELECT k FROM r WHERE k > 1)",
    "(k, j) IN (SELECT k, j FROM r)",
    "k IN (SELECT k FROM r WHERE r.j = l.j)",
    "EXISTS (FROM r WHERE r.k = l.k)",
    "NOT EXISTS (FROM r WHERE r.k = l.k AND r.v <> l.v)",
    "v > (SELECT min(v) FROM r WHERE r.k = l.k)",
    "j < (SELECT count(*) FROM r WHERE r.k = l.k)",
    "v < (SELECT max(v) FROM r)",
    "k > ANY (SELECT k FROM r)",
  );
  const call = one(
    "sum(v)",
    "count(*)",
    "count(DISTINCT v)",
    "sum(DISTINCT v) + count(s)",
    "max(v) FILTER (WHERE j > 0)",
    "quantile_disc(v, 0.5)",
    "first(v ORDER BY v DESC)",
    "CAST(avg(j) * 1024 AS BIGINT)",
  );
  const groups = one("k, j", "k, j", "ROLLUP (k, j)", "CUBE (k, j)", "k, ROLLUP (j)", "GROUPING SETS ((k), (k), (j))");
  const window = one(
    "sum(v) OVER (PARTITION BY k)",
    "rank() OVER (PARTITION BY j ORDER BY v) + count(*) OVER (PARTITION BY k, s)",
    "dense_rank() OVER (ORDER BY v DESC)",
    "max(v) OVER (PARTITION BY k % 2 ORDER BY j)",
  );
  return fc.oneof(
    join,
    join,
    format({ l, where: CONDITION }, (it) => `SELECT * FROM (${it.l}) WHERE ${it.where}`),
    format(
      { l, r, on: JOIN_ON, type: one("SEMI", "ANTI") },
      (it) => `SELECT l.* FROM (${it.l}) l ${it.type} JOIN (${it.r}) r ON ${it.on}`,
    ),
    format({ l, r, subquery }, (it) => `WITH r AS (${it.r}) SELECT * FROM (${it.l}) l WHERE ${it.subquery}`),
    format(
      { l, r, subquery },
      (it) => `WITH r AS (${it.r}) SELECT k, CAST(${it.subquery} AS INT) AS j, v, s FROM (${it.l}) l`,
    ),
    format(
      { l, call, groups },
      (it) => `SELECT k, j, ${it.call} AS v, min(s) AS s FROM (${it.l}) GROUP BY ${it.groups}`,
    ),
    format({ l, call }, (it) => `SELECT k, max(j) AS j, ${it.call} AS v, min(s) AS s FROM (${it.l}) GROUP BY k`),
    format({ l, call }, (it) => `SELECT min(k) AS k, 1 AS j, ${it.call} AS v, max(s) AS s FROM (${it.l})`),
    format({ l, window }, (it) => `SELECT k, j, ${it.window} AS v, s FROM (${it.l})`),
    format(
      { l, r, operator: one("UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL") },
      (it) => `SELECT k, j, 1 AS v, s FROM (${it.l}) ${it.operator} SELECT k, j, 1, s FROM (${it.r})`,
    ),
    format({ l }, (it) => `SELECT DISTINCT ON (k) * FROM (${it.l}) ORDER BY ${ALL}`),
    format(
      { l, limit: one("3", "7 OFFSET 2", "50%") },
      (it) => `SELECT * FROM (${it.l}) ORDER BY ${ALL} LIMIT ${it.limit}`,
    ),
    format(
      { l },
      (it) =>
        `WITH t AS MATERIALIZED (${it.l}) SELECT x.k, y.j, x.v, y.s FROM t x JOIN (SELECT DISTINCT * FROM t) y USING (k, v)`,
    ),
  );
}

export function generateQueries(seed: number, count: number): { text: string; isOrdered: boolean }[] {
  const query = fc.record({
    body: fc.oneof(relation(1), relation(2), relation(2), relation(3)),
    isOrdered: one(true, false, false),
  });
  return fc
    .sample(query, { seed, numRuns: count, unbiased: true })
    .map(({ body, isOrdered }) => ({ text: isOrdered ? `SELECT * FROM (${body}) ORDER BY ${ALL}` : body, isOrdered }));
}
