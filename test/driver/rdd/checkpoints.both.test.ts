import { expect, test } from "vitest";
import type { RDD } from "flashover";
import { useContext } from "../../support/context.js";

const sc = useContext({ shufflePartitions: 1 });
const ROUNDS = 7;

type Pairs = RDD<[number, number]>;

const SELF_READING_ROUNDS: Record<string, (rdd: Pairs) => Pairs> = {
  join: (rdd) => rdd.join(rdd).mapValues(([a, b]) => a + b),
  cogroup: (rdd) => rdd.cogroup(rdd).mapValues(([[a], [b]]) => a + b),
  union: (rdd) =>
    rdd
      .filter(([key]) => key === 0)
      .union(rdd.filter(([key]) => key !== 0))
      .coalesce(1)
      .mapValues((value) => value * 2),
};

test.each(Object.keys(SELF_READING_ROUNDS))(
  "in rounds of a self-%s no row is computed more than four times, and accumulators count it once",
  async (name) => {
    const counted = sc().accumulator(0);
    let rdd: Pairs = sc()
      .range(0, 3, 1)
      .map((key) => [key, 1]);
    rdd = rdd.partitionBy(1);
    for (let round = 0; round < ROUNDS; round++) {
      rdd = SELF_READING_ROUNDS[name](rdd).mapValues((value) => {
        counted.add(1);
        return value;
      });
    }
    expect(await rdd.collect()).toEqual([0, 1, 2].map((key) => [key, 2 ** ROUNDS]));
    expect(counted.value).toBe(3 * ROUNDS);
    // A task reads both sides' three rows once for each time that it computes its first round.
    const rowsRead = sc()
      .jobs()
      .at(-1)!
      .stages.flatMap(({ tasks }) => tasks.map(({ rowsIn }) => rowsIn));
    expect(Math.max(...rowsRead)).toBeLessThanOrEqual(2 * 3 * 4);
  },
);
