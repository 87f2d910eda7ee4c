import { col, type Context, type DataFrame, F, lit, when } from "flashover";

const ids = (sc: Context): DataFrame => sc.createDataFrame(Array.from({ length: 100 }, (_, id) => ({ id, v: id })));
const upTo = (size: number) => Array.from({ length: size }, (_, i) => i);
const roundsOf = (next: (df: DataFrame, i: number) => DataFrame) => (sc: Context, size: number) =>
  upTo(size).reduce(next, ids(sc));

/** Queries that a loop writes, over 100 rows or fewer. Each has `size` steps, terms or columns. */
export const LONG_QUERIES = {
  "new columns": roundsOf((df, i) => df.withColumn(`c${i}`, col("id").plus(i))),
  "columns that build on each other": roundsOf((df, i) => df.withColumn(`c${i}`, col(i ? `c${i - 1}` : "id").plus(1))),
  "recodings of one column": roundsOf((df, i) => df.withColumn("v", when(col("v").eq(i), -1).otherwise(col("v")))),
  filters: roundsOf((df, i) => df.filter(col("v").neq(2 * i))),
  union: (sc: Context, size: number) => {
    const rows = ids(sc).filter(col("id").lt(2));
    return upTo(size)
      .map((i): DataFrame => rows.withColumn("part", lit(i)))
      .reduce((a, b) => a.union(b));
  },
  ors: (sc: Context, size: number) =>
    ids(sc).filter(
      upTo(size)
        .map((i) => col("id").eq(i).and(col("v").gte(50)))
        .reduce((a, b) => a.or(b)),
    ),
  "self-joins": roundsOf((df) =>
    df.join(df.select("id", col("v").as("w")), "id").select("id", F.greatest("v", "w").as("v")),
  ),
  describe: (sc: Context, size: number) =>
    sc.createDataFrame(upTo(10).map((row) => Object.fromEntries(upTo(size).map((i) => [`c${i}`, row + i])))).describe(),
} satisfies Record<string, (sc: Context, size: number) => DataFrame>;
