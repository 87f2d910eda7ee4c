import { DuckDBInstance } from "@duckdb/node-api";
const p = "/tmp/s16/perf/r.parquet";
const c1 = await (
  await DuckDBInstance.create(":memory:", { threads: "1", enable_external_file_cache: "false", async_threads: "0" })
).connect();
await c1.run(
  `create table m as select i p0,i%10 p1,i/2 p2 from range(1000) t(i);copy m to '${p}' (FORMAT parquet, COMPRESSION lz4_raw, DICTIONARY_SIZE_LIMIT 0, WRITE_BLOOM_FILTER false)`,
);
const ps = await c1.prepare("FROM query($1)");
const qq = (q) => async () => {
  ps.bindVarchar(1, q);
  for await (const x of await ps.stream());
};
const rp = `read_parquet(['${p}'], hive_partitioning = false)`,
  rel = `relation_299 AS NOT MATERIALIZED (SELECT CAST(p0 AS BIGINT) AS p0, CAST(p1 AS BIGINT) AS p1, CAST(p2 AS DOUBLE) AS p2 FROM ${rp})`;
const pr = (f) =>
  `SELECT "k#1" AS c0, "total#302" AS c1 FROM (SELECT "k#1", "total#302" FROM (SELECT "k#1", "total#302" FROM (SELECT "k#1" AS "k#1", CAST(sum("v#2") AS DOUBLE) AS "total#302" FROM (SELECT "k#1", "v#2" FROM (SELECT "k#1", "v#2", "id#0" FROM ${f} AS t("id#0", "k#1", "v#2")) WHERE ("id#0" > CAST((99) AS BIGINT))) GROUP BY 1)) ORDER BY "k#1" ASC NULLS FIRST)`;
const fl = (f) =>
  `SELECT "k#1" AS c0, CAST(sum("v#2") AS DOUBLE) AS c1 FROM ${f} AS t("id#0", "k#1", "v#2") WHERE ("id#0" > CAST((99) AS BIGINT)) GROUP BY 1 ORDER BY 1 ASC NULLS FIRST`;
const T = {
  now: qq(
    `WITH task AS (SELECT 0 AS position), ${rel} SELECT * FROM (WITH input_0(c0, c1, c2) AS (SELECT "#2397" AS "#2392", "#2398" AS "#2393", "#2399" AS "#2394" FROM (SELECT * FROM relation_299 AS t("#2397", "#2398", "#2399"))) SELECT * FROM (${pr("input_0")}) AS t("#2395", "#2396"))`,
  ),
  direct: qq(`WITH task AS (SELECT 0 AS position), ${rel} SELECT * FROM (${pr("relation_299")})`),
  nowrap: qq(`WITH ${rel} ${pr("relation_299")}`),
  flat: qq(`WITH ${rel} ${fl("relation_299")}`),
  nocast: qq(fl(rp)),
  table: qq(fl("m")),
  peer: () => c1.run("select p1,sum(p2) from m where p0>9 group by p1 order by p1"),
};
const r = {};
for (let i = 0; i < 30; i++)
  for (const k in T)
    for (let j = 0; j < 8; j++) {
      const t = performance.now();
      await T[k]();
      (r[k] ??= []).push(performance.now() - t);
    }
for (const k in T) console.log(k, r[k].sort((a, b) => a - b)[120].toFixed(2));
