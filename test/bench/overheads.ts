import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InvokeCommand, LambdaClient } from "@aws-sdk/client-lambda";
import { createContext, type ContextOptions } from "flashover";
import { inTurns, median, round } from "./run-measured.js";

const QUIET = { ui: false, progress: false, history: false };

async function msEach(count: number, run: () => Promise<unknown>) {
  const start = performance.now();
  await run();
  return (performance.now() - start) / count;
}

/** The median milliseconds that each contender takes for one of its `count` steps. The first round only warms up. */
async function msPerStep(runs: number, count: number, ...contenders: (() => Promise<unknown>)[]) {
  const times = await inTurns(1 + runs, contenders, (contender) => msEach(count, contender));
  return times.map((each) => median(each.slice(1)));
}

/** Invocations that carry no task, with nothing around the SDK. */
function bareInvokes({ functionName, aws, concurrency }: ContextOptions, count: number, payload: object) {
  const client = new LambdaClient({
    ...aws,
    maxAttempts: 1,
    requestHandler: { httpAgent: { keepAlive: true, maxSockets: concurrency } },
  });
  return () => {
    let left = count;
    const loop = async () => {
      while (left-- > 0)
        await client.send(new InvokeCommand({ FunctionName: functionName, Payload: JSON.stringify(payload) }));
    };
    return Promise.all(Array.from({ length: concurrency! }, loop));
  };
}

/** Tasks that run an empty function over no rows, one after another. */
export async function emptyTask(runs: number, lambda?: ContextOptions) {
  const count = lambda ? 200 : 2000;
  const options = { ...QUIET, concurrency: 1, ...(lambda ?? { backend: "local" as const }) };
  await using sc = await createContext(options);
  const tasks = () => sc.range(0, 0, count).foreach(() => undefined);
  if (!lambda) return { "ms per empty task": round((await msPerStep(runs, count, tasks))[0]) };
  const [task, bare] = await msPerStep(runs, count, tasks, bareInvokes(options, count, {}));
  return { "ms per empty task": round(task), "ms per bare Invoke": round(bare), ratio: round(task / bare) };
}

/** 1,000 at once against an endpoint that answers immediately, from a process of its own. */
export async function launchRate(runs: number) {
  const root = mkdtempSync(join(tmpdir(), "flashover-bench-"));
  const endpoint = fork(join(import.meta.dirname, "serve-stub-lambda.ts"), [root]);
  try {
    const options = { ...QUIET, ...(await once(endpoint, "message"))[0], concurrency: 1000, speculation: false };
    await using sc = await createContext(options);
    const count = 10_000;
    const [task, bare] = await msPerStep(
      runs,
      count,
      () => sc.range(0, 0, count).collect(),
      bareInvokes(options, count, { task: {} }),
    );
    return {
      "launches per second": Math.round(1000 / task),
      "bare SDK loop": Math.round(1000 / bare),
      ratio: round(bare / task),
    };
  } finally {
    endpoint.kill();
    rmSync(root, { recursive: true, force: true });
  }
}
