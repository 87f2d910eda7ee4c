import { DuckDBInstance } from "@duckdb/node-api";
import fs from "fs";
const p = "/tmp/s16/perf/small.parquet";
const mk = async (t) =>
  await DuckDBInstance.create(":memory:", { threads: t, enable_external_file_cache: "false", async_threads: "0" });
const i1 = await mk("1"),
  c1 = await i1.connect(),
  c2 = await (await mk("2")).connect();
const rel = `SELECT CAST("id" AS BIGINT) AS p0, CAST("k" AS BIGINT) AS p1, CAST("v" AS DOUBLE) AS p2 FROM read_parquet(['${p}'], hive_partitioning = false, can_have_nan = true, int96_as = 'struct')`;
const rel2 = `SELECT "id" AS p0, "k" AS p1, "v" AS p2 FROM read_parquet('${p}', hive_partitioning = false, can_have_nan = true, int96_as = 'struct')`;
const plain = `SELECT k, sum(v) AS total FROM '${p}' WHERE id > 9 GROUP BY k ORDER BY k`;
const body = (f) =>
  `SELECT k, CAST(sum(v) AS DOUBLE) AS total FROM ${f} AS t(id,k,v) WHERE id > CAST(9 AS BIGINT) GROUP BY k ORDER BY k`;
const cte = `WITH r AS NOT MATERIALIZED (${rel}) ${body("r")}`;
const full = `WITH task AS (SELECT 0 AS position), relation_299 AS NOT MATERIALIZED ((${rel})) SELECT * FROM (SELECT "#1795" AS "#1798", "#1797" AS "#1799" FROM (SELECT "#1795", "#1797" FROM (SELECT "#1795", "#1797" FROM (SELECT "#1795", "system".main.sum("#1796") AS "#1797" FROM (SELECT "#1795", "#1796" FROM (SELECT * FROM relation_299 AS t("#1794", "#1795", "#1796")) WHERE (("#1794" > CAST(99 AS BIGINT)))) GROUP BY "#1795")) ORDER BY "#1795" ASC NULLS FIRST))`;
const run = (c, q) => async () => (await c.run(q)).getChunk(0),
  st = (c, q) => async () => {
    for await (const x of await c.stream(q));
  };
const ps = await c1.prepare("FROM query($1)");
const qq = (q) => async () => {
  ps.bindVarchar(1, q);
  for await (const x of await ps.stream());
};
const T = {
  q: qq(cte),
  qfull: qq(full),
  qprep: async () => {
    const p = await c1.prepare("FROM query($1)");
    p.bindVarchar(1, cte);
    for await (const x of await p.stream());
    p.destroySync();
  },
  plain2: run(c2, plain),
  plain1: run(c1, plain),
  plainStream: st(c1, plain),
  inline: run(c1, body(`(${rel})`)),
  inline2: run(c1, body(`(${rel2})`)),
  cte: run(c1, cte),
  cteTask: run(c1, cte.replace("WITH", "WITH task AS (SELECT 0 AS position),")),
  cteStream: st(c1, cte),
  full: run(c1, full),
  fullStream: st(c1, full),
  fullStream2: st(c2, full),
  newconn: async () => {
    const c = await i1.connect();
    await run(c, cte)();
    c.closeSync();
  },
  one: run(c1, "select 1"),
  mkdir() {
    fs.mkdirSync("/tmp/s16/perf/x", { recursive: true });
    fs.writeFileSync("/tmp/s16/perf/x/a", Buffer.alloc(80000));
    fs.rmSync("/tmp/s16/perf/x", { recursive: true, force: true });
  },
  file() {
    fs.writeFileSync("/tmp/s16/perf/a", Buffer.alloc(80000));
    fs.unlinkSync("/tmp/s16/perf/a");
  },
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
console.log(
  (
    await c1.runAndReadAll(
      "select name,value from duckdb_settings() where name similar to '.*(result|stream|cach|pars|prepar|verif|profil|progress).*'",
    )
  )
    .getRows()
    .join(" | "),
  (await c1.runAndReadAll("select version()")).getRows(),
);

ps.bindVarchar(1, "select i, i, now() from range(100000000000) t(i)");
const r2 = await ps.stream();
console.log(r2.isStreaming, r2.columnNames(), (await r2.fetchChunk()).getRows()[0] + "");
for (const q of [
  "select foo",
  "select 1 +* 2",
  "select 'a'::int from range(3)",
  "select " + "(select ".repeat(1100) + "1" + ")".repeat(1100),
]) {
  ps.bindVarchar(1, q);
  await ps.stream().catch((e) => console.log(e.message.slice(0, 200)));
}
