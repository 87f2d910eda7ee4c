import { beforeAll, expect, test } from "vitest";
import { broadcast, expr } from "../../../driver/index.js";
import { METHODS } from "../../../driver/sql/distribute/rules/split-aggregates.js";
import { onLambda, useContext } from "../../support/context.js";
import { plainDuckDb } from "../../support/plain-duckdb.js";
import { differenceBetween } from "../../support/same-rows.js";
import { lastStages, run, shufflesIn } from "./plans.js";
import { SETTINGS } from "./settings.js";

// Ways in which a query that is right in one DuckDB goes silently wrong once it is cut into tasks.
// A lone local worker gets every core, and so runs DuckDB on several threads, as a Lambda does.
const sc = useContext({
  sqlDialect: "duckdb",
  ...SETTINGS["three partitions, not adaptive"]![0],
  ...(!onLambda && { concurrency: 1 }),
});
const WORDS = ["a", "A", "ä", "b", "B", "z", null];
const ROWS = Array.from({ length: 60 }, (_, i) => [i - 30, i % 4, WORDS[i % 7]]);
let duckDb;

beforeAll(async () => {
  sc().createDataFrame(ROWS, "i int, g int, s string").createOrReplaceTempView("t");
  duckDb = await plainDuckDb({ threads: "1" });
  const values = ROWS.map(([i, g, s]) => `(${i}, ${g}, ${s && `'${s}'`})`);
  await duckDb.rows(`CREATE TABLE t AS FROM (VALUES ${values}) v(i, g, s)`);
});

/** Returns the final plan. */
async function expectAsInDuckDb(query: string, isOrdered = false): Promise<string> {
  const expected = await duckDb.rows(query);
  const { rows, plan } = await run(sc().sql(query));
  expect(expected.length).toBeGreaterThan(0);
  expect(differenceBetween(rows, expected, isOrdered), plan).toBeUndefined();
  return plan;
}

test("values come through a shuffle as they went in", async () => {
  const values = [
    "170141183460469231731687303715884105727::HUGEINT - abs(i)",
    "[{'HUGEINT': 9007199254740993::HUGEINT + i}]",
    "340282366920938463463374607431768211455::UHUGEINT - g::UHUGEINT",
    "to_microseconds(i) + to_months(i)",
    "MAP {i: to_seconds(i + 0.000001)}",
    "('01:02:03+0' || g)::TIMETZ",
    "(['x', 'INTERVAL'])[g % 2 + 1]::ENUM('x', 'INTERVAL')",
    "i::BIT",
    "[i, g]::INT[2]",
    "union_value(n := i)::UNION(s VARCHAR, n INT)",
    "row(i, s)",
    "to_json({'i': i})",
    "make_timestamp_ns(i::BIGINT)",
    "make_timestamp(i * 1000000)::TIMESTAMP_S",
    "'nan'::DOUBLE + i",
    "NULL",
  ];
  const made = values.map((value, i) => `${value} AS v${i}`);
  // The window makes the values cross a shuffle before they are looked at.
  const inner = `SELECT *, lag(i) OVER (PARTITION BY g ORDER BY i) AS before FROM (SELECT i, g, ${made} FROM t)`;
  const seen = values.map((_, i) => `typeof(v${i}) || ' ' || v${i}::VARCHAR AS c${i}`);
  expect(shufflesIn(await expectAsInDuckDb(`SELECT before, ${seen} FROM (${inner})`))).toBe(1);
});

test("integer sums stay exact above 2^53", async () => {
  await expectAsInDuckDb("SELECT g, sum(9007199254740993 + i)::VARCHAR, avg(9007199254740993 + i) FROM t GROUP BY g");
});

test.each([
  ["a.i", "b.i::BIGINT"],
  ["a.i", "b.i::DOUBLE"],
  ["a.i::DECIMAL(5,1)", "b.i::DECIMAL(9,3)"],
  ["DATE '2020-01-01' + a.i", "TIMESTAMP '2020-01-01' + to_days(b.i)"],
  ["to_days(a.i * 30)", "to_months(b.i)"],
  ["a.i * -0.0::DOUBLE", "b.i::DOUBLE"],
  ["a.s COLLATE nocase", "b.s"],
  ["a.s", "b.s COLLATE noaccent.nocase"],
])("%s = %s meets in one partition", async (left, right) => {
  const plan = await expectAsInDuckDb(`SELECT a.i, b.i AS j FROM t a JOIN t b ON ${left} = ${right}`);
  expect(plan).toContain("ShuffledHashJoin");
});

test("collations hold in groups, windows and sorts", async () => {
  await expectAsInDuckDb("SELECT count(*) FROM t GROUP BY s COLLATE nocase");
  await expectAsInDuckDb("SELECT i, count(*) OVER (PARTITION BY s COLLATE nocase) FROM t");
  expect(await expectAsInDuckDb("SELECT i FROM t ORDER BY s COLLATE de DESC, i", true)).toContain("rangepartitioning");
});

test.each([
  "SELECT count(*) FROM (SELECT s COLLATE nocase FROM t WHERE s < 'a' INTERSECT SELECT lower(s) FROM t)",
  "SELECT count(*) FROM (SELECT lower(s) FROM t EXCEPT ALL SELECT upper(s) COLLATE nocase FROM t WHERE g > 0)",
  `WITH c AS MATERIALIZED (SELECT upper(s) COLLATE nocase AS s, g FROM t)
    SELECT count(*) FROM (SELECT s FROM c WHERE g < 2 INTERSECT ALL SELECT lower(s) FROM t)`,
])("collations hold in set operations: %s", async (query) => {
  await expectAsInDuckDb(query);
});

test("a hint, a repartition or a cache keeps a column's collation", async () => {
  const words = sc().createDataFrame(["a", "A", "b"], ["s"]);
  const folded = words.select(expr("s COLLATE nocase").as("s"));
  for (const marked of [folded, broadcast(folded), folded.repartition(2, "s"), broadcast(folded.select("s").cache())]) {
    expect([await words.join(marked, "s").count(), await marked.distinct().count()]).toEqual([5, 2]);
    // DuckDB cannot write the plan of this one as SQL, so it runs as it was written.
    const unplanned = marked.selectExpr("row() AS x", "count(*) OVER (PARTITION BY s) AS n");
    const { rows, plan } = await run(unplanned.selectExpr("x::VARCHAR AS y", "n"));
    expect([rows.map(([, n]) => n).sort(), plan]).toEqual([[1, 2, 2], expect.stringContaining("this query has no")]);
  }
});

test.each(["[s COLLATE nocase]", "{'n': 1, 'texts': [row(s, s COLLATE nocase)]}", "map([1], [s COLLATE nocase])"])(
  "a repartition or a cache refuses to lose the collation inside %s",
  async (nested) => {
    const words = sc().createDataFrame(["a", "A", "b"], ["s"]);
    for (const marked of [
      words.selectExpr(`${nested} AS c`).repartition(2),
      words.selectExpr(`${nested} AS c`).cache(),
    ]) {
      await expect(marked.distinct().count()).rejects.toMatchObject({
        code: "INVALID_QUERY",
        message: expect.stringContaining('cannot keep the collation inside "c"'),
      });
    }
    expect(await words.selectExpr(nested.replace("COLLATE nocase", "")).cache().distinct().count()).toBe(3);
  },
);

test("a dropDuplicates that is read twice keeps the same rows for both", async () => {
  const picked = sc().sql("FROM t").repartition(4).dropDuplicates("g").filter("i < 100");
  const { rows, plan } = await run(picked.join(picked.select("i"), "i"));
  expect(rows).toHaveLength(4);
  expect(plan.match(/Scan memory/g), plan).toHaveLength(1);
});

test("an empty row() goes through later steps and hints", async () => {
  const empty = sc().createDataFrame([1, 2], ["n"]).selectExpr("n", "row() AS r", "[row()] AS rs").filter("n = 1");
  expect(await broadcast(empty).collect()).toEqual([{ n: 1, r: {}, rs: [{}] }]);
});

test("now() is the same on both sides of a repartition", async () => {
  const stamped = sc().sql("SELECT i, now() AS before FROM t").repartition(2);
  expect(await stamped.filter("before = now()").count()).toBe(60);
});

test("first, last and list see sorted rows in order", async () => {
  await expectAsInDuckDb("SELECT list(i), first(i), last(i) FROM (FROM t ORDER BY i DESC)");
  await expectAsInDuckDb("SELECT g, list(i), first(i), last(i) FROM (FROM t ORDER BY i DESC) GROUP BY g");
});

test("ranges of intervals and nested values sort as the values do", async () => {
  await expectAsInDuckDb("SELECT i FROM t ORDER BY to_months(g) + to_days(i * 3), i", true);
  await expectAsInDuckDb("SELECT i FROM t ORDER BY {'s': s, 'l': [g, nullif(i % 3, 0)]} DESC NULLS FIRST, i", true);
});

test("every aggregate that tasks compute in part comes out whole, even from no rows", async () => {
  const argumentsOf = (name: string) =>
    /^(corr|covar|regr|arg)/.test(name)
      ? "i, i * i"
      : /^(bool|count_?if)/.test(name)
        ? "i > 0"
        : name === "count_star"
          ? ""
          : "i";
  const calls = [...METHODS.keys()].map((name) => `"${name}"(${argumentsOf(name)}) AS "${name}"`);
  const more = "avg(i::DECIMAL(7,2)) AS d, avg(to_days(i)) AS n, first(s) FILTER (i > 25) AS f, last(s) AS l";
  expect(await expectAsInDuckDb(`SELECT g, ${calls}, ${more} FROM t GROUP BY g`)).toContain("partial");
  expect(await expectAsInDuckDb(`SELECT ${calls}, ${more} FROM t WHERE i * i = 2`)).toContain("partial");
});

test("DISTINCT calls, and calls that cannot be combined, see all of a group", async () => {
  await expectAsInDuckDb(
    "SELECT g % 2, count(DISTINCT s), sum(DISTINCT i % 5), count(*) FROM t GROUP BY ROLLUP (g % 2)",
  );
  await expectAsInDuckDb(
    "SELECT g, median(i), histogram(s)::VARCHAR, max(i, 2), list(i), mode(i // 60) FROM t GROUP BY g",
  );
});

test("NOT IN sees a null that is in another partition", async () => {
  await expectAsInDuckDb("SELECT i, nullif(i, 3) NOT IN (SELECT nullif(i, 0) FROM t WHERE i < 9) FROM t");
});

test("all tasks agree on now(), and a CTE is computed once", async () => {
  expect((await run(sc().sql("SELECT DISTINCT now() + to_days(i - i) FROM t"))).rows).toHaveLength(1);
  const twice = "WITH r AS MATERIALIZED (SELECT random() + i AS x FROM t) SELECT count(*) FROM r a JOIN r b USING (x)";
  expect((await run(sc().sql(twice))).rows).toEqual([[60]]);
});

test("a scalar subquery with two rows fails, as it does in one DuckDB", async () => {
  await expect(sc().sql("SELECT (SELECT b.i FROM t b WHERE b.g = a.g) FROM t a").collect()).rejects.toMatchObject({
    code: "QUERY_FAILED",
    message: expect.stringContaining("has more than one row"),
  });
});

test("an ASOF join is partitioned by its equality, and a lambda keeps its parameter", async () => {
  const query = `SELECT a.i, list_transform([1], lambda x: x + b.i) FROM t a ASOF LEFT JOIN (FROM t WHERE i % 7 = 0) b
    ON a.g = b.g AND a.i >= b.i`;
  expect(await expectAsInDuckDb(query)).toContain("ShuffledHashJoin asof left");
});

test.each([
  "WITH RECURSIVE r(n) AS (SELECT min(i) FROM t UNION SELECT i FROM r JOIN t ON i = n + 7) SELECT * FROM r",
  "SELECT a.i, b.s FROM t a POSITIONAL JOIN (FROM t WHERE g = 1) b",
  "SELECT i, n FROM t, generate_series(1, g) s(n)",
  "SELECT i FROM t LIMIT (SELECT max(g) FROM t)",
  "SELECT count(*) FROM (FROM t USING SAMPLE 7 ROWS)",
  // DuckDB cannot write the plan of this one as SQL.
  "SELECT x::VARCHAR AS y, n FROM (SELECT row() AS x, count(*) OVER (PARTITION BY s) AS n FROM t)",
])("what has no rule runs in one task, and the plan says so: %s", async (query) => {
  expect(await expectAsInDuckDb(query)).toMatch(/Gather \(.* has no distribution rule, so it runs in one task\)/);
});

test("order survives filters and limits, and a limit stops once it has enough", async () => {
  await expectAsInDuckDb("SELECT s, row_number() OVER () FROM (FROM t ORDER BY i DESC) WHERE g > 0", true);
  await expectAsInDuckDb("SELECT i FROM t LIMIT 30 OFFSET 15", true);
  await expectAsInDuckDb("SELECT i FROM t LIMIT 2", true);
  expect(lastStages(sc()).map(({ tasks }) => tasks.length)).toEqual([1, 1]);
});
