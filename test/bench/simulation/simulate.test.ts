import { expect, test } from "vitest";
import { PREFIX, PrefixModel } from "./prefix-model.js";
import { SCENARIOS, simulate } from "./simulate.js";
import { VirtualClock } from "./virtual-clock.js";

test("a simulated 5,120 x 1,280 shuffle moves every byte in at most 200,000 GETs, and loses no attempt to S3", async () => {
  const { gets, outputBytes, throttles, slowDowns, attemptsLost } = await simulate(
    SCENARIOS["5,120 x 1,280 shuffle of 50 GB"],
  );
  expect(outputBytes).toBe(50e9);
  expect(gets).toBeLessThanOrEqual(200_000);
  expect(throttles).toBeGreaterThan(0);
  expect(slowDowns).toBeGreaterThan(0);
  expect(attemptsLost).toBe(0);
});

test("a simulated prefix refuses what passes its rate, and scales only after minutes of that", async () => {
  const clock = new VirtualClock();
  const prefix = new PrefixModel(clock, { maxTries: 1, maxSlowDowns: 1, backOffMs: 0 });
  const admitted: number[] = [];
  for (let second = 0; second <= PREFIX.secondsToScale; second++) {
    clock.nowMs = 1000 * second;
    const before = prefix.totals.puts;
    void prefix.serve("puts", 1000, 1000);
    admitted.push(prefix.totals.puts - before);
  }
  const burst = (PREFIX.perSecond.puts * PREFIX.burstMs) / 1000;
  expect(Math.max(...admitted.slice(0, -1))).toBeLessThanOrEqual(burst + 1);
  expect(admitted.at(-1)).toBeGreaterThanOrEqual(2 * burst);
});
