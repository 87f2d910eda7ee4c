import { broadcast, col, F, Window } from "flashover";
import { beforeAll, expect, test } from "vitest";
import { useContext } from "../../support/context.js";

// A query that gathers its rows into one task gives the right answer, so only its plan shows that it no longer scales.
const context = useContext({ shufflePartitions: 4, broadcastThresholdBytes: 0, maxPartitionBytes: 400 });
let orders, users;

beforeAll(() => {
  const many = (row) => Array.from({ length: 100 }, () => row);
  orders = context().createDataFrame(
    many([1, 1, 2.5, "2024-01-01", ["a"]]),
    "id int, uid int, total decimal(9,2), at timestamp, tags array<string>",
  );
  users = context().createDataFrame(many([1, "no", "Ada"]), "uid int, country string, name string");
  orders.createOrReplaceTempView("orders");
  users.createOrReplaceTempView("users");
});

const planOf = (query) => (typeof query === "string" ? context().sql(query) : query()).explainString();

/** One task may combine what each of many has reduced to a few rows. */
async function gathersIn(query): Promise<string[]> {
  const lines: string[] = (await planOf(query)).split("\n");
  const isReduced = (input: string) => /partial|Limit|TakeOrdered/.test(input);
  return lines.filter(
    (line, i) => line.includes("in one task") || (line.includes("SinglePartition") && !isReduced(lines[i + 1])),
  );
}

const byUser = Window.partitionBy("uid").orderBy("at");

test.each([
  () => orders.groupBy("uid").agg(F.sum("total"), F.avg("total"), F.stddev("total"), F.max("at")),
  () => orders.agg(F.avg("total"), F.count("*"), F.corr("id", "total")),
  () => orders.groupBy(F.toDate("at")).agg(F.countDistinct("uid"), F.collectList("id"), F.median("total")),
  () => orders.rollup("uid", F.year("at")).agg(F.sum("total")),
  () => orders.groupBy("uid").pivot("id", [1, 2]).agg(F.avg("total")),
  () => orders.select("id", F.explode("tags").as("tag")).groupBy("tag").count(),
  () =>
    orders
      .select(
        col("total").divide(col("total").plus(1)),
        F.transform("tags", (tag) => F.upper(tag)),
      )
      .distinct(),
  () => orders.dropDuplicates("uid").fillna(0).dropna(),
  () => orders.withColumn("place", F.rowNumber().over(byUser)).filter(col("place").lte(3)),
  () => orders.select(F.avg("total").over(byUser), F.lag("total").over(byUser)),
  () => orders.orderBy("total"),
  () => orders.orderBy(F.desc("total")).limit(10),
  () => orders.sample(0.5, 1).repartition(3, "uid").groupBy("uid").count(),
  () => orders.join(users, "uid", "full").groupBy("country").count(),
  () => orders.join(users, "uid", "anti"),
  () =>
    orders.join(
      users,
      orders
        .col("uid")
        .eqNullSafe(users.col("uid"))
        .and(col("total").gt(F.length("name"))),
      "left",
    ),
  () => orders.crossJoin(broadcast(users)),
  () => orders.select("uid").union(users.select("uid")).intersect(orders.select("id")).exceptAll(users.select("uid")),
  "SELECT * FROM orders o WHERE total > (SELECT avg(total) FROM orders WHERE uid = o.uid)",
  "SELECT * FROM orders WHERE total > (SELECT avg(total) FROM orders)",
  "SELECT * FROM users u WHERE EXISTS (FROM orders WHERE uid = u.uid) OR country = 'no'",
  "SELECT * FROM users WHERE uid NOT IN (SELECT uid FROM orders)",
  "WITH spent AS (SELECT uid, sum(total) AS s FROM orders GROUP BY ALL) FROM spent a JOIN spent b ON a.s = b.s + 1",
  "SELECT country, sum(total), rank() OVER (PARTITION BY country ORDER BY sum(total)) FROM orders JOIN users USING (uid) GROUP BY CUBE (country, name)",
])("%s is spread over tasks", async (query) => {
  expect(await gathersIn(query), await planOf(query)).toEqual([]);
});

test.each([
  () => orders.select(F.rank().over(Window.orderBy("total"))),
  () => orders.agg(F.median("total")),
  "WITH RECURSIVE chain AS (SELECT id FROM orders UNION ALL SELECT id + 1 FROM chain WHERE id < 3) FROM chain",
])("%s is seen to gather", async (query) => {
  expect(await gathersIn(query)).not.toEqual([]);
});
