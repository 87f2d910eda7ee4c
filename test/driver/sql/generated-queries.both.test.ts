import { describe, expect, test } from "vitest";
import type { Context } from "../../../driver/index.js";
import { SQL_DIALECTS } from "../../../driver/sql/dialect.js";
import { onLambda, startContext, useContext } from "../../support/context.js";
import { plainDuckDb } from "../../support/plain-duckdb.js";
import { differenceBetween } from "../../support/same-rows.js";
import { generateQueries, generateTables, TABLE_SCHEMAS } from "./generate-query.js";
import { run } from "./plans.js";
import { SPREAD_SETTINGS } from "./settings.js";

// For a longer search: QUERY_SEED=7 QUERY_COUNT=500 npx vitest run generated-queries
const SEED = Number(process.env.QUERY_SEED ?? 1);
const COUNT = Number(process.env.QUERY_COUNT ?? (onLambda ? 3 : 8));

/** Every other query means the same in both dialects, and locally runs in both. */
const ONLY_DUCKDB =
  /CAST\((k|\(k, j\)) (NOT )?IN|COLLATE|ANY|quantile_disc|first\(|avg\(|DISTINCT ON|50%|MATERIALIZED|ROLLUP|CUBE/;

const literal = (value: unknown) => (typeof value === "string" ? `'${value}'` : String(value));

/** Makes the same tables in a context and in one DuckDB. Returns a check of one query, which gives its final plan. */
async function comparing(sc: Context, seed: number) {
  const duckDb = await plainDuckDb({ threads: "1" });
  for (const [table, rows] of Object.entries(generateTables(seed))) {
    const schema = TABLE_SCHEMAS[table];
    sc.createDataFrame(rows, schema).createOrReplaceTempView(table);
    await duckDb.rows(`CREATE TABLE ${table} (${schema})`);
    if (rows.length > 0) await duckDb.rows(`INSERT INTO ${table} VALUES ${rows.map((row) => `(${row.map(literal)})`)}`);
  }
  return async (text: string, isOrdered: boolean): Promise<string> => {
    const expected = await duckDb.rows(text);
    let plan = "";
    for (const sqlDialect of onLambda || ONLY_DUCKDB.test(text) ? ["duckdb" as const] : SQL_DIALECTS) {
      const result = await run(sc.sql(text, [], { sqlDialect })).catch((cause) =>
        Promise.reject(new Error(text, { cause })),
      );
      plan = result.plan;
      expect
        .soft(differenceBetween(result.rows, expected, isOrdered), `${sqlDialect}: ${text}\n${plan}`)
        .toBeUndefined();
    }
    return plan;
  };
}

describe.each(Object.entries(SPREAD_SETTINGS))("with %s", (name, [options, overrides]) => {
  const sc = useContext(options, overrides);
  const seed = SEED * 100 + Object.keys(SPREAD_SETTINGS).indexOf(name);

  test("generated queries agree with one DuckDB", { timeout: COUNT * 20_000 }, async () => {
    const check = await comparing(sc(), seed);
    for (const { text, isOrdered } of generateQueries(seed, COUNT)) await check(text, isOrdered);
  });
});

test("every type of join is split when both sides are hot", async () => {
  const [options, overrides] = SPREAD_SETTINGS["splitting forced"]!;
  const check = await comparing(await startContext({ ...options, shufflePartitions: 6 }, overrides), 1);
  for (const type of onLambda ? ["FULL"] : ["INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"]) {
    const columns = /SEMI|ANTI/.test(type) ? "l.*" : "l.*, r.j AS rj, r.s AS rs";
    const plan = await check(`SELECT ${columns} FROM a l ${type} JOIN a r ON l.k = r.k AND l.v < r.v`, false);
    expect(plan).toContain("Split the skewed join");
  }
});
