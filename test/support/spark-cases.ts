import { readFileSync } from "node:fs";
import { col, type Context, type ContextOptions, F } from "flashover";
import { beforeAll, expect, test } from "vitest";
import { failureOf, useContext } from "./context.js";

const read = (name: string) => readFileSync(new URL(`../driver/sql/spark/${name}.sql`, import.meta.url), "utf8");

/** A test for each case of a file in test/driver/sql/spark/, whose record.py explains them. With `partitions`, each view is spread over that many. */
export function testSparkCases(name: string, options?: ContextOptions, partitions?: number) {
  const cases = read(name)
    .trim()
    .split(/\n\n+/)
    .map((text) => text.split("\n--> "))
    .map(([statement, ...answer]) => ({ statement, answer, zone: /^-- zone: (\S+)/m.exec(statement)?.[1] ?? "UTC" }));
  const isSetUp = ({ statement }) => /^CREATE/m.test(statement);
  for (const timeZone of new Set(cases.map(({ zone }) => zone))) {
    const context = useContext({ ...options, timeZone });
    const setUp = [read("tables"), ...cases.filter(isSetUp).map(({ statement }) => statement)];
    beforeAll(async () => {
      await context().execute(setUp.join("\n;"));
      for (const { viewName } of partitions ? await context().execute<{ viewName: string }>("SHOW VIEWS") : [])
        context()
          .sql("TABLE IDENTIFIER(?)", [viewName])
          .repartition(partitions)
          .cache()
          .createOrReplaceTempView(viewName);
    });
    for (const { statement, answer } of cases.filter((each) => each.zone === timeZone && !isSetUp(each))) {
      test(statement, () => check(context(), statement, answer));
    }
  }
}

async function check(sc: Context, statement: string, [types, ...rows]: string[]) {
  expect(types, "The case has no recorded answer.").toBeDefined();
  if (types.startsWith("error ") || /^-- refused/m.test(statement)) {
    const error = await failureOf(sc.sql(statement).collect());
    expect(error.code, error.message).toMatch(/^(INVALID_QUERY|QUERY_FAILED)$/);
    return;
  }
  const query = sc.sql(statement);
  const names = (await query.columns()).map((_, i) => `c${i}`);
  const frame = query.toDF(...names);
  const schema = await frame.schema();
  const texts = schema.map(({ name, type }) =>
    (type === "BLOB" ? F.expr(`hex(${name})`) : col(name).cast("string")).as(name),
  );
  const got = (await frame.select(...texts).collect()).map(Object.values);
  const inOrder = (all: unknown[][]) => {
    const lines = all.map((row) => JSON.stringify(row.map((text, i) => withoutLastDigits(text, schema[i].type))));
    return /ORDER BY[^()]*$/i.test(statement) ? lines : lines.sort();
  };
  expect(inOrder(got)).toEqual(inOrder(rows.map((row) => JSON.parse(row))));
  // A schema string has no `void`.
  const bare = (text: string) => text.replace(/\bvoid\b/g, "string").replace(/[ `]/g, "");
  expect(bare((await frame.schemaString()).replace(/(^|, )c\d+ /g, "$1"))).toBe(bare(types));
}

/** Java's and C's last digits of a double may differ. */
function withoutLastDigits(text: unknown, type: string) {
  if (typeof text !== "string" || !type.includes("DOUBLE")) return text;
  return text.replace(/\d+\.\d{10,}(E-?\d+)?/g, (digits) => String(Number(Number(digits).toPrecision(13))));
}
