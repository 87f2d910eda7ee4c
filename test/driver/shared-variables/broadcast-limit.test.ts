import { expect, test } from "vitest";
import { startContext, useContext } from "../../support/context.js";

const sc = useContext({ workerMemoryMb: 256, maxAttempts: 1 });

// The larger count of each keeps within a third of the memory, but cannot be loaded in all of it.
test.each([
  ["objects", (i) => ({ id: i, name: `n${i}` }), 300_000, 750_000],
  ["pairs", (i) => [i, i + 0.5], 300_000, 900_000],
  ["integers", (i) => i, 3e6, 8e6],
])("a broadcast of %s loads, or is refused at the call", async (_kind, itemAt, fitting, tooMany) => {
  // A worker that had loaded the kind before would still have its garbage.
  const own = await startContext({ workerMemoryMb: 256, maxAttempts: 1 });
  const broadcast = (length) => own.broadcast(Array.from({ length }, (_, i) => itemAt(i)));
  expect(() => broadcast(tooMany)).toThrow("would take more than 153.6 MiB to load, of the 256 MiB");

  const items = broadcast(fitting);
  const last = own.range(0, 1).map(() => items.value.at(-1));
  expect(await last.first()).toEqual(itemAt(fitting - 1));
  items.destroy();
});

test.each([
  [
    "the keys of an object",
    () => Object.fromEntries(Array.from({ length: 100 }, (_, i) => ["k".repeat(2 ** 20 + i), i])),
  ],
  ["the fractions of a matrix", () => Array.from({ length: 8000 }, () => Array(500).fill(0.5))],
])("counts %s", (_what, make) => {
  expect(() => sc().broadcast(make())).toThrow(expect.objectContaining({ code: "BROADCAST_TOO_LARGE" }));
});

test("loads a typed array of nearly a third of the memory", async () => {
  const own = await startContext({ workerMemoryMb: 512, maxAttempts: 1 });
  const weights = own.broadcast(new Float64Array((165 * 2 ** 20) / 8).fill(1.5));
  expect(
    await own
      .range(0, 1)
      .map(() => weights.value.at(-1))
      .first(),
  ).toBe(1.5);
});
