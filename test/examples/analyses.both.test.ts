import { join } from "node:path";
import { expect, test } from "vitest";
import { runExample } from "../support/run-program.js";
import { writeFiles } from "../support/write-files.js";

test("log analysis totals each team, and counts what it could not use", async () => {
  const line = (path, status) => `203.0.113.9 - - [01/Mar/2026:10:00:00 +0000] "GET ${path} HTTP/1.1" ${status} 512\n`;
  const folder = writeFiles({
    "a.log": line("/cart/7", 200) + line("/pay", 503) + "cut sho\n" + line("/blog/1", 404),
    "b.log": line("/search?q=x", 200) + line("/about", 500) + "garbage\n",
  });
  const { stdout } = await runExample("log-analysis", [join(folder, "*.log")]);
  expect(stdout.split("\n")).toEqual([
    "checkout: 2 requests, 1 errors",
    "discovery: 1 requests, 0 errors",
    "nobody: 2 requests, 1 errors",
    "Malformed lines: 2",
    "Sections without a team: /about /blog",
    "",
  ]);
});

test("k-means finds the centres that the points were made around", async () => {
  const { stdout } = await runExample("k-means");
  const centres = [...stdout.matchAll(/Centre at (\S+), (\S+)/g)].flatMap(([, x, y]) => [Number(x), Number(y)]);
  expect(centres).toEqual([-5, 0, 0, 8, 6, 1].map((coordinate) => expect.closeTo(coordinate, 1)));
});
