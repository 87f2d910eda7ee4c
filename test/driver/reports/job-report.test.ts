import { describe, expect, it } from "vitest";
import { formatDuration, formatShare, formatUsd } from "../../../driver/reports/format.js";
import { jobReport } from "../../../driver/reports/job-report.js";
import { lambdaSettings, NO_REQUESTS, ScriptedRun, times } from "./scripted-run.js";

const GB_SECOND = 0.0000166667;
const INVOCATION = 0.2 / 1e6;
const CRASH = { code: "TASK_FAILED", message: "boom" } as const;

const report = (script: ScriptedRun, jobId = 0) => jobReport(script.run, script.run.jobs.get(jobId)!, script.nowMs);

describe("a job's report", () => {
  it("counts the attempts that ran, and takes rows from the winner alone", () => {
    const script = new ScriptedRun();
    script.startJob("collect", "jobs/a.ts:3");
    const fetched = [
      { location: "a", fetched: true },
      { location: "b", fetched: false },
    ];
    script.stage({
      tasks: [
        { rowsIn: 7, errors: [CRASH, CRASH] },
        { rowsIn: 9, throttledMs: 50, broadcasts: fetched },
      ],
      hotKeys: [{ key: [1n, "a"], share: 0.5 }],
    });
    script.endJob();

    expect(report(script)).toMatchObject({
      name: "collect",
      callSite: "jobs/a.ts:3",
      status: "succeeded",
      durationMs: 300,
      stages: [
        {
          tasks: [
            { id: 0, attempts: 3, rowsIn: 7, durationMs: 100, broadcastFetches: 0 },
            { id: 1, attempts: 1, rowsIn: 9, broadcastFetches: 1 },
          ],
        },
      ],
    });
    expect(report(script).stages[0].hotKeys).toEqual([{ key: [1n, "a"], share: 0.5 }]);
  });

  it("keeps the winner when a speculative copy is launched later and loses", () => {
    const script = new ScriptedRun();
    script.startJob();
    script.stage({ tasks: [{ rowsOut: 5 }], status: "running" });
    const copy = { stageId: 0, taskId: 0, launchId: 99 };
    script.emit({ type: "attemptStarted", ...copy, attempt: 1, speculative: true });
    script.emit({ type: "attemptEnded", ...copy, outcome: "abandoned" });
    expect(report(script).stages[0].tasks).toMatchObject([{ status: "succeeded", attempts: 2, rowsOut: 5 }]);
  });

  it("gives every task a status, the pieces of a split one included", () => {
    const script = new ScriptedRun();
    const statuses = () => report(script).stages[0].tasks.map((task) => task.status);
    script.startJob();
    script.stage({ tasks: [{}, { unfinished: true }, { unfinished: true }], status: "running" });
    script.emit({ type: "attemptEnded", stageId: 0, taskId: 2, launchId: 2, outcome: "failed" });
    script.emit({ type: "taskSplit", stageId: 0, taskId: 2, into: [3, 4] });
    expect(statuses()).toEqual(["succeeded", "running", "split", "waiting", "waiting"]);
    expect(script.run.stages.get(0)!.tasks).toBe(4);

    script.emit({ type: "attemptEnded", stageId: 0, taskId: 1, launchId: 1, outcome: "failed" });
    script.emit({ type: "stageEnded", stageId: 0, status: "failed", hotKeys: [] });
    expect(statuses()).toEqual(["succeeded", "failed", "split", "cancelled", "cancelled"]);
  });

  it("charges a reused stage to the job that ran it", () => {
    const script = new ScriptedRun();
    script.startJob();
    const stageId = script.stage({ tasks: times(2, {}) });
    script.endJob();
    script.emit({ type: "stageReused", jobId: script.startJob(), stageId });
    expect(report(script, 1)).toMatchObject({ stages: [], reusedStageIds: [stageId], costUsd: 0 });
  });
});

describe("cost", () => {
  const play = (settings = lambdaSettings()) => {
    const script = new ScriptedRun(settings);
    script.startJob();
    const store = { ...NO_REQUESTS, gets: 1000, puts: 100 };
    script.stage({
      tasks: [
        { ms: 1000, coldStartMs: 500, store },
        { ms: 2000, errors: [CRASH], throttledMs: 9000 },
      ],
    });
    script.endJob(undefined, { ...NO_REQUESTS, puts: 1000 });
    return report(script);
  };

  it("bills start-up, failed attempts and the driver's requests, but no throttled launch", () => {
    const stageUsd = 2 * (1.5 + 2 + 2) * GB_SECOND + 3 * INVOCATION + 0.0004 + 0.0005;
    expect(play().stages[0].costUsd).toBeCloseTo(stageUsd, 12);
    expect(play().costUsd).toBeCloseTo(stageUsd + 0.005, 12);
  });

  it("is lower on arm64, and nothing locally", () => {
    const onArm = play(lambdaSettings({ executor: { ...lambdaSettings().executor, architecture: "arm64" } }));
    expect(play().costUsd - onArm.costUsd).toBeCloseTo(11 * (GB_SECOND - 0.0000133334), 12);
    expect(play(lambdaSettings({ backend: "local" })).costUsd).toBe(0);
  });

  it("grows with the clock while attempts run, and settles at the wait for one that never replied", () => {
    const script = new ScriptedRun();
    const runUsd = () => script.run.costUsd(script.run.meter, script.nowMs);
    script.startJob();
    script.stage({ tasks: times(2, { unfinished: true }), status: "running" });
    script.nowMs += 10_000;
    expect(runUsd()).toBeCloseTo(2 * 20 * GB_SECOND + 2 * INVOCATION, 12);
    script.emit({ type: "attemptEnded", stageId: 0, taskId: 0, launchId: 0, outcome: "failed" });
    script.nowMs += 5000;
    expect(runUsd()).toBeCloseTo(2 * 25 * GB_SECOND + 2 * INVOCATION, 12);
  });
});

it("writes figures as people say them", () => {
  const durations = [0.4, 999.6, 2440, 59_990, 185_000, 3_599_900, 4_800_000].map(formatDuration);
  expect(durations).toEqual(["0 ms", "1 s", "2.4 s", "1 min", "3 min 5 s", "1 h", "1 h 20 min"]);
  expect([0, 0.00041234, 0.05, 12.5].map(formatUsd)).toEqual(["$0", "$0.00041", "$0.050", "$12.50"]);
  expect([0.9, 0.999, 1].map(formatShare)).toEqual(["90%", "99%", "100%"]);
});
