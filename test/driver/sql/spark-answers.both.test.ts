import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { onLambda, useContext } from "../../support/context.js";
import { differenceBetween } from "../../support/same-rows.js";
import { SETTINGS } from "./settings.js";

/** Queries, with the rows that Spark gives for them. */
const CASES = JSON.parse(readFileSync(new URL("spark-answers.json", import.meta.url), "utf8"));

// On Lambda, the last settings are enough: they send every operator through S3.
describe.each(Object.entries(SETTINGS).slice(onLambda ? -1 : 0))("Spark's answers with %s", (_, [options]) => {
  const sc = useContext(options);

  test.each(CASES)("$name", async ({ tables, sql, ordered, expected }) => {
    for (const [name, { rows, schema }] of Object.entries<{ rows: unknown[][]; schema: string }>(tables)) {
      sc().createDataFrame(rows, schema).createOrReplaceTempView(name);
    }
    const rows = (await sc().sql(sql).collect()).map((row) => Object.values(row));
    expect(differenceBetween(rows, expected, ordered)).toBeUndefined();
  });
});
