import { expect, test } from "vitest";
import { failureOf, folderWith, newFolder, store, useContext } from "../../support/context.js";
import { failure, pathsIn } from "../../support/places.js";

const context = useContext({ sqlDialect: "duckdb" });
const APPEND = { mode: "append" } as const;
const select = (columns: string) => context().sql(`SELECT ${columns}`);
const refused = (message: RegExp) => failure("INVALID_ARGUMENT", message);

test("an append is held to files without an extension, as Hive and Athena name them", async () => {
  const written = newFolder();
  await select("1::BIGINT AS id").write.parquet(written);
  const name = (await pathsIn(store, written)).find((path) => path.endsWith(".parquet"));
  const out = await folderWith({ "000000_0": store.read(`${written}/${name}`) });
  expect(await failureOf(select("'x' AS id").write.parquet(out, APPEND))).toMatchObject(refused(/"id" is BIGINT/));
});

test("an append straight into a partition is held to the partitions beside it", async () => {
  const table = newFolder();
  await select("1::BIGINT AS id, 2024 AS y, 1 AS m").write.parquet(table, { partitionBy: ["y", "m"] });
  const append = (columns: string, path: string, options = {}) =>
    select(columns).write.parquet(`${table}/${path}`, { ...APPEND, ...options });

  expect(await failureOf(append("'x' AS id", "y=2025/m=1"))).toMatchObject(refused(/"id" is BIGINT/));
  expect(await failureOf(append("2 AS id", "y=2024/m=01"))).toMatchObject(refused(/m=1, which this write spells m=01/));
  expect(await failureOf(append("2 AS id", "y=next/m=1"))).toMatchObject(refused(/"y" is BIGINT/));
  expect(await failureOf(append("2 AS id, '01' AS m", "y=2025", { partitionBy: "m" }))).toMatchObject(refused(/m=01/));
  await append("2 AS id", "y=2024/m=2");
  await append("'another table' AS id", "kind=other");
  expect(await context().read.parquet(`${table}/y=*`).collect()).toEqual([
    { id: 1, y: 2024, m: 1 },
    { id: 2, y: 2024, m: 2 },
  ]);
});

test("text does not join the numbers of another partition's CSV", async () => {
  const table = await folderWith({ "k=a/part-00000.csv": "id\n1\n" });
  expect(await failureOf(select("'x' AS id").write.csv(`${table}/k=b`, APPEND))).toMatchObject(
    failure("QUERY_FAILED", /"id" is BIGINT.*cannot hold x/),
  );
});
