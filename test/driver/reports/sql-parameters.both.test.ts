import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterEach, expect, test, vi } from "vitest";
import { col } from "flashover";
import { failureOf, newFolder, newLocalFolder, startContext } from "../../support/context.js";

afterEach(() => vi.unstubAllEnvs());

test("the history holds no SQL parameter, whatever a query makes of it", async () => {
  const folder = newLocalFolder();
  vi.stubEnv("FLASHOVER_HISTORY", folder);
  const sc = await startContext({ history: true, shufflePartitions: 2, broadcastThresholdBytes: 0 });
  const users = sc.createDataFrame(Array.from({ length: 4000 }, (_, id) => ({ id, name: `user ${id}` })));
  users.createOrReplaceTempView("users");
  const salt = { salt: "it's\nPepper" };

  const keyed = sc.sql("SELECT id, CASE WHEN id > 9 THEN upper($salt) || 'x' ELSE name END AS k FROM users", salt);
  keyed.createOrReplaceTempView("keyed");
  await sc.sql("SELECT count(*) FROM keyed a JOIN users b ON a.k = b.name").collect();
  const hotKeys = sc
    .jobs()
    .at(-1)!
    .stages.flatMap((stage) => stage.hotKeys.map(({ key }) => key));
  expect(JSON.stringify(hotKeys)).toContain("PEPPERx");
  await sc
    .sql("SELECT lower($salt), id FROM users WHERE id < $most + 1", { ...salt, most: 987654320 })
    .cache()
    .write.json(newFolder());

  const { rdd } = keyed;
  await rdd.count();
  const failures = [
    await failureOf(rdd.foreach((row) => row.id === 10 && Promise.reject(new Error(String(row.k))))),
    await failureOf(keyed.filter("id > 9").select(col("k").cast("int")).collect()),
    await failureOf(
      sc.sql("SELECT strftime(DATE '2024-01-01', upper($salt) || '%Q')", salt, { sqlDialect: "duckdb" }).collect(),
    ),
    await failureOf(
      sc.execute("CREATE TEMP VIEW salted AS SELECT upper(:salt) AS s; SELECT CAST(s AS INT) FROM salted", salt),
    ),
  ];
  for (const { message } of failures) expect(message).toContain("PEPPER");
  await users.filter(col("name").eq("plain constant")).count();
  await sc.stop();

  const log = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".gz"))
    .map((name) => gunzipSync(readFileSync(join(folder, name))))
    .join("");
  expect(log).not.toMatch(/pepper|98765432/i);
  expect(log).toMatch(/HashJoin\\n.* \[stage \d+: 2 tasks, 4,000 rows/);
  expect(log).toContain("[hidden key 1]");
  expect(log).toContain("plain constant");
});
