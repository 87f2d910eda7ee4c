import { describe, expect, test } from "vitest";
import { udf } from "flashover";
import { failureOf, newFolder, useContext } from "../support/context.js";

const sc = useContext();

class Money {
  #cents: number;
  constructor(cents: number) {
    this.#cents = cents;
  }
  get cents() {
    return this.#cents;
  }
  spend() {
    this.#cents = 0;
  }
}

describe("rows are held as they were at the call", () => {
  const newRow = () => ({
    n: 1,
    at: new Date(5),
    bytes: new Uint8Array([1]),
    items: [{ tags: ["a"] }],
    byName: new Map([["k", { xs: [1] }]]),
  });
  function change(row: ReturnType<typeof newRow>) {
    row.n++;
    row.at.setTime(6);
    row.bytes[0]++;
    row.items[0].tags.push("b");
    row.byName.get("k")!.xs[0]++;
  }

  test("at every depth", async () => {
    const row = newRow();
    const [objects, arrays] = [[row], [Object.values(row)]];
    const datasets = [
      sc().parallelize(objects),
      sc().createDataFrame(objects),
      sc().createDataFrame(arrays, Object.keys(row)),
    ];
    change(row);
    objects.push(row);
    arrays[0][0] = 9;
    for (const dataset of datasets) {
      const found = (await dataset.collect()) as (typeof row)[];
      expect(found.map((each) => ({ ...each, bytes: new Uint8Array(each.bytes) }))).toEqual([newRow()]);
    }
  });

  test("with getters, an object as a map, and a cycle that the schema leaves out", async () => {
    const row = { price: new Money(5), limits: { a: [1] }, node: { id: 1, self: {} } };
    row.node.self = row.node;
    const schema = "price struct<cents: int>, limits map<string, array<int>>, node struct<id: int>";
    const frames = [sc().createDataFrame([row], schema), sc().createDataFrame([row.price], "cents int")];
    row.price.spend();
    row.limits.a[0]++;
    row.node.id++;
    expect(await Promise.all(frames.map((frame) => frame.first()))).toEqual([
      { price: { cents: 5 }, limits: new Map([["a", [1]]]), node: { id: 1 } },
      { cents: 5 },
    ]);
  });
});

describe("a date column", () => {
  const tokyoMidnight = new Date("2024-01-15T00:00+09:00");

  test("takes whole days in UTC", async () => {
    const days = [new Date("2024-01-15"), new Date("1969-12-31"), "2024-01-16", "2024-01-17T00:00:00.000Z"];
    const rows = await sc().createDataFrame(days, "d date").collect();
    expect(rows).toEqual(days.map((day) => ({ d: new Date(day) })));
  });

  test.each<[string, () => { collect(): Promise<unknown> }]>([
    ["createDataFrame", () => sc().createDataFrame([tokyoMidnight], "d date")],
    ["text", () => sc().createDataFrame([tokyoMidnight.toISOString()], "d date")],
    ["a nested value", () => sc().createDataFrame([[[{ d: tokyoMidnight }]]], "xs array<struct<d: date>>")],
    ["toDF", () => sc().parallelize([tokyoMidnight]).toDF("d date")],
    [
      "a udf",
      () =>
        sc()
          .createDataFrame([1])
          .select(udf(() => tokyoMidnight, "date")()),
    ],
    ["fillna", () => sc().createDataFrame([null], "d date").fillna({ d: tokyoMidnight })],
  ])("refuses any other moment from %s", async (_, frame) => {
    expect((await failureOf(frame().collect())).message).toMatch(/midnight in UTC/);
  });
});

test("saveAsTextFile refuses a row with private fields, and writes what its toJSON gives", async () => {
  class Price extends Money {
    toJSON() {
      return { cents: this.cents };
    }
  }
  const folder = newFolder();
  const error = await failureOf(
    sc()
      .parallelize([{ total: new Money(12) }])
      .saveAsTextFile(folder),
  );
  expect(error.message).toMatch(/cannot hold .*cents.*toJSON/);
  await sc()
    .parallelize([12])
    .map((cents) => new Price(cents))
    .saveAsTextFile(folder);
  expect(await sc().textFile(folder).collect()).toEqual(['{"cents":12}']);
});
