import { afterAll, beforeAll, expect, it } from "vitest";
import { serveHistory } from "../../../../driver/ui/serve-history.js";
import type { UiServer } from "../../../../driver/ui/start-server.js";
import { newLocalFolder } from "../../../support/context.js";
import { runExample } from "../../../support/run-program.js";
import { expectText, openPage } from "./open-page.js";

const HOT_KEY = /Key 0 holds (89|90|91)% of the left side; task \d read \d\d times the median\./;

let server: UiServer;

beforeAll(async () => {
  const history = newLocalFolder();
  const { stderr } = await runExample("skew", [], { ...process.env, FLASHOVER_HISTORY: history });
  expect(stderr, "a piped run shows no progress").toBe("");
  server = await serveHistory({ from: history, port: 0 });
});

afterAll(() => server?.close());

async function openRun(title: string) {
  const page = await openPage(server.url);
  await page.getByRole("link", { name: `Skew: ${title}` }).click();
  await expectText(page.getByRole("region", { name: "Jobs" })).toMatch(/examples\/skew\.ts:\d+\s+Succeeded/);
  return page;
}

it("flags the plain join on the first screen, and leads from there to the task with the hot key", async () => {
  const page = await openRun("plain shuffle");
  const finding = page.getByRole("list", { name: "Diagnosis" }).getByRole("listitem").first();
  await expectText(finding).toMatch(HOT_KEY);
  await expectText(finding).toMatch(/The right side is [\d.]+ KiB: broadcast it\./);
  await expectText(page.getByRole("row", { name: "collect" })).toContain("Skew");

  await finding.getByRole("link").click();
  await expectText(page.getByRole("heading", { level: 1 })).toContain("ShuffledHashJoin");
  await expectText(page.locator("tr.marked")).toMatch(/\t9\d\d,\d{3}\t/);
  await expectText(page.getByRole("region", { name: "Heaviest keys" })).toMatch(/^0\tStage \d/m);

  await page.getByRole("navigation", { name: "Breadcrumb" }).getByRole("link", { name: "Job" }).click();
  await expectText(page.locator(".graph")).toMatch(/1,000,000 rows\n[\d.]+ MiB/);
  await expectText(page.locator(".graph .flagged", { hasText: "Skew" })).toContain("ShuffledHashJoin");
});

it.each([
  ["broadcast", "BroadcastHashJoin"],
  ["adaptive", "Adaptive"],
])("does not flag the %s join, and shows its plan", async (title, inPlan) => {
  const page = await openRun(title);
  expect(await page.locator(".badge", { hasText: "Skew" }).count()).toBe(0);
  await page.getByRole("link", { name: "collect" }).click();
  await expectText(page.getByRole("region", { name: "Plan" })).toContain(inPlan);
});

it("counts a fetch or a cache hit of the broadcast side for each task", async () => {
  const page = await openRun("broadcast");
  await page.getByRole("link", { name: "Shared variables" }).click();
  const row = page.getByRole("row", { name: "A join's side" });
  await expectText(row).toMatch(/KiB\t\d\t\d\t/);
  const [, , fetches, cacheHits] = (await row.getByRole("cell").allInnerTexts()).map(Number);
  expect(fetches + cacheHits).toBe(8);
});

it("compares the plain join with the broadcast one", async () => {
  const page = await openRun("broadcast");
  await page.getByRole("link", { name: "Compare" }).click();
  const before = page.getByRole("combobox", { name: "Before: run" });
  await before.selectOption({ label: await before.locator("option", { hasText: "plain shuffle" }).innerText() });
  await expectText(page.getByRole("row", { name: "Shuffled" })).toMatch(/MiB\s+0 B\s+gone/);
  await expectText(page.getByRole("list", { name: "Diagnosis" }).first()).toMatch(HOT_KEY);
});
