import { col, F, lit } from "flashover";
import { expect, test } from "vitest";
import { failureOf, useContext } from "../../../support/context.js";
import { testSparkCases } from "../../../support/spark-cases.js";

testSparkCases("strings");

const context = useContext();

async function valuesOf(...columns) {
  const df = context().createDataFrame([["xa-12x", "x", 2.5]], "s string, edge string, m decimal(3,2)");
  return Object.values(await df.select(...columns.map((column, i) => column.as(`c${i}`))).first());
}

test("under F, trim takes the text first, and a string is a column or text as in PySpark", async () => {
  expect(
    await valuesOf(
      ...[F.trim("s", "edge"), F.ltrim("s", lit("ax")), F.startswith("s", "edge"), col("s").startsWith("edge")],
      ...[F.locate("x", "s", 2), F.position("edge", "s"), F.regexpCount("s", "edge"), F.like("s", lit("xa--%"), "-")],
      ...[F.formatString("<%s>", "edge"), F.mask("s", null, "?"), F.toChar("m", "0.0"), F.substring("s", -3)],
    ),
  ).toEqual(["a-12", "-12x", true, false, 6, 1, 2, true, "<x>", "??-nn?", "2.5", "12x"]);
});

test("a match of nothing never cuts a character in two", async () => {
  const text = lit("a😀");
  expect(await valuesOf(F.regexpReplace(text, "", "-"), F.split(text, "z*"))).toEqual(["-a-😀-", ["a", "😀", ""]]);
});

test("a format rounds a decimal half up", async () => {
  expect(await valuesOf(F.formatString("%.0f %.1e", "m", "m"))).toEqual(["3 2.5e+00"]);
});

test("a quote or a NUL in a pattern or a replacement stays text", async () => {
  const text = lit("'\0");
  expect(await valuesOf(text.like("'\0"), text.rlike("^'\0"), F.regexpReplace(text, "\0", "\0'"))).toEqual([
    true,
    true,
    "'\0'",
  ]);
});

test("each encryption has an initialisation vector of its own", async () => {
  const query = "SELECT count(DISTINCT aes_encrypt(string(id % 2), 'sixteen byte key')) AS n FROM range(6)";
  expect(await context().sql(query).collect()).toEqual([{ n: 6 }]);
});

test.each([
  ["'a' RLIKE '*a'", "INVALID_QUERY", "The regular expression '*a' has a stray *. Write \\* for the character itself."],
  ["regexp_extract('a', 'a')", "QUERY_FAILED", "The regular expression 'a' has no group 1."],
  ["to_number('1x', '99')", "QUERY_FAILED", "'1x' is not a number in the format '99'. try_to_number gives null"],
  ["format_string('%d', 'a')", "QUERY_FAILED", "format_string() cannot show the string a as %d."],
])("%s says what is wrong", async (expression, code, message) => {
  const error = await failureOf(context().sql(`SELECT ${expression}`).collect());
  expect(error).toMatchObject({ code, message: expect.stringContaining(message) });
});
