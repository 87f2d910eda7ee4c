import { expect, test } from "vitest";
import { runExample } from "../support/run-program.js";

test("the broadcast join shuffles nothing", async () => {
  const { stdout } = await runExample("broadcast-join");
  expect(stdout).toMatch(/^The small table is 2\d{3} bytes/);
  expect(stdout).toContain("BroadcastHashJoin inner on id = id (build right: broadcast hint");
  expect(stdout).not.toContain("hashpartitioning");
  expect(stdout).toMatch(/Joined rows: 100\nShuffled bytes: 0\n$/);
});

test("a broadcast, or adaptation, evens out the skewed join and gives the same rows", async () => {
  const { stdout } = await runExample("skew");
  const runs = stdout.split(/^(?=\S)/m).map((text) => ({
    result: /: (.*)/.exec(text)![1],
    hotKey: /key .* holds \d/.exec(text)?.[0],
    rows: [...text.matchAll(/task \d+ +([\d,]+)/g)].map(([, count]) => Number(count!.replaceAll(",", ""))),
  }));
  const [plain, hinted, adaptive] = runs;
  expect(plain!.result).toMatch(/^1000000 rows, checksum \d+$/);
  expect(runs.map(({ result }) => result)).toEqual([plain!.result, plain!.result, plain!.result]);
  expect(plain!.hotKey).toMatch(/key 0 holds [89]/);
  expect(plain!.rows).toHaveLength(8);
  expect(Math.max(...plain!.rows)).toBeGreaterThan(900_000);
  expect(hinted!.rows).toEqual(new Array(8).fill(125_000));
  expect(Math.max(...adaptive!.rows)).toBeLessThan(250_000);
});
