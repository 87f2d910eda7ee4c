import { expect, test } from "vitest";
import { useContext } from "../../support/context.js";

const sc = useContext({ workerMemoryMb: 256, maxAttempts: 1 });

// The larger count of each keeps within a third of the memory, but cannot be loaded in all of it.
test.each([
  ["objects", (i) => ({ id: i, name: `n${i}` }), 300_000, 750_000],
  ["pairs", (i) => [i, i + 0.5], 300_000, 900_000],
  ["fractions", (i) => i + 0.5, 2e6, 8e6],
])("a broadcast of %s loads, or is refused at the call", async (_kind, itemAt, fitting, tooMany) => {
  const broadcast = (length) => sc().broadcast(Array.from({ length }, (_, i) => itemAt(i)));
  expect(() => broadcast(tooMany)).toThrow("would take more than 153.6 MiB to load, of the 256 MiB");

  const items = broadcast(fitting);
  const last = sc()
    .range(0, 1)
    .map(() => items.value.at(-1));
  expect(await last.first()).toEqual(itemAt(fitting - 1));
  items.destroy();
});
