import { deepStrictEqual } from "node:assert";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { createContext } from "flashover";
import { plainDuckDb } from "../support/plain-duckdb.js";
import { inTurns, median, round, runMeasured } from "./run-measured.js";
import { type BenchOptions, sparkCommand, sparkVariables } from "./workloads.js";

const ROWS = 2_000_000;

const TABLE = `SELECT i AS id, CAST(i * 7919 % 1000 AS INT) AS n, i * 0.37::DOUBLE AS x, CAST(i % 99991 / 100 AS DECIMAL(12,2)) AS amount,
  'Word' || i * 31 % 50021 AS word, 'GET /shop/item/' || i % 9973 || '?user=u' || i || '&page=' || i % 7 || ' took ' || i % 311 || ' ms' AS line,
  '{"id":' || i || ',"user":{"name":"u' || i % 9973 || '","tags":["a","b"]},"price":' || i % 997 || '.5}' AS doc,
  make_timestamptz(1700000000000000 + i * 13000000) AS ts FROM range(${ROWS}) t(i)`;

/** Each expression is computed for every row, and its largest value is the answer. */
const scalar = (...expressions: string[]) => `SELECT ${expressions.map((each) => `string(max(${each}))`)} FROM t`;
const grouped = (...aggregates: string[]) =>
  `SELECT ${aggregates.map((_, i) => `string(max(a${i}))`)} FROM (SELECT ${aggregates.map((each, i) => `${each} a${i}`)} FROM t GROUP BY n)`;

const FAMILIES = {
  aggregates: grouped(
    "avg(amount)",
    "round(stddev(x))",
    "count_if(id % 3 = 0)",
    "max_by(word, id)",
    "count(DISTINCT word)",
  ),
  percentiles: grouped("percentile(id, 0.5)", "median(id)"),
  windows: `SELECT string(max(r)), string(max(s)) FROM (SELECT rank() OVER w r, sum(amount) OVER w s FROM t WINDOW w AS (PARTITION BY n ORDER BY id))`,
  numbers: scalar(
    "round(x / 7, 2)",
    "pmod(id, 13)",
    "floor(sqrt(x))",
    "amount * 1.19",
    "try_divide(id, n)",
    "id & 255",
  ),
  casts: scalar("CAST(substr(word, 5) AS INT)", "string(x)", "CAST(x AS DECIMAL(18,2))", "try_cast(word AS DOUBLE)"),
  strings: scalar(
    "concat_ws('-', upper(word), n)",
    "lpad(word, 12, '*')",
    "substring_index(line, '/', 3)",
    "initcap(line)",
  ),
  patterns: scalar(
    "regexp_extract(line, 'took ([0-9]+)', 1)",
    "regexp_replace(line, '[0-9]+', '#')",
    "split(line, ' ')[1]",
  ),
  formats: scalar("format_number(x, 2)", "format_string('%05d %s', n, word)", "base64(word)"),
  dates: scalar(
    "date_format(ts, 'yyyy-MM-dd HH')",
    "date_trunc('week', ts)",
    "add_months(ts, n)",
    "to_timestamp(string(ts))",
  ),
  arrays: scalar(
    "array_join(sort_array(array(n, id, 7)), ',')",
    "array_contains(sequence(1, n % 9 + 1), 4)",
    "size(array_distinct(array(n, 1, 2)))",
  ),
  lambdas: scalar(
    "aggregate(array(id, n, 3), 0L, (a, b) -> a + b)",
    "size(filter(transform(array(n, id), v -> v * 2), v -> v > 9))",
  ),
  "maps and structs": scalar(
    "map('a', n, word, 2)['a']",
    "named_struct('k', word, 'v', n).v",
    "str_to_map(line, '&', '=')['page']",
  ),
  generators: "SELECT string(sum(length(part))) FROM t LATERAL VIEW explode(split(line, ' ')) AS part",
  JSON: scalar(
    "get_json_object(doc, '$.user.name')",
    "from_json(doc, 'id bigint, price double').price",
    "to_json(struct(id, word))",
  ),
  CSV: scalar("to_csv(struct(id, word))", "from_csv(concat(id, ',', word), 'a bigint, b string').b"),
  URLs: scalar(
    "parse_url(concat('https://shop.example', substring_index(substr(line, 5), ' ', 1)), 'QUERY', 'user')",
    "url_encode(line)",
  ),
  hashes: scalar("hash(id, word)", "xxhash64(line)", "md5(word)", "crc32(word)"),
  variants: scalar("variant_get(parse_json(doc), '$.user.name', 'string')"),
};

/** A few everyday functions of each family, over the same Parquet file, in a warm Flashover and a warm PySpark. */
export async function compareFunctions({ runs, data, python }: BenchOptions) {
  const path = join(data, "functions.parquet");
  mkdirSync(data, { recursive: true });
  await (await plainDuckDb()).rows(`COPY (${TABLE}) TO '${path}'`);
  const command = [...sparkCommand(python!), "queries", "", path, String(runs), ...Object.values(FAMILIES)];
  const spark = python && (await runMeasured(command, sparkVariables(python))).answer;

  await using sc = await createContext({ backend: "local", concurrency: 2, ui: false, progress: false });
  sc.read.parquet(path).createOrReplaceTempView("t");
  const rows = {};
  for (const [i, [family, query]] of Object.entries(FAMILIES).entries()) {
    const [times] = await inTurns(1 + runs, [query], async () => {
      const start = performance.now();
      const answer = Object.values(await sc.sql(query).first());
      if (spark) deepStrictEqual(answer, spark[i].row, family);
      return (performance.now() - start) / 1000;
    });
    const seconds = median(times.slice(1));
    const beside = spark && { PySpark: round(spark[i].seconds), "times faster": round(spark[i].seconds / seconds) };
    rows[family] = { seconds: round(seconds), ...beside };
  }
  return rows;
}
