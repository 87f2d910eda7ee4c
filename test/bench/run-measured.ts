import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";

const SAMPLE_EVERY_MS = 250;

/** The resident memory of a process and all below it. */
async function treeRssBytes(root: number) {
  const { stdout } = await promisify(execFile)("ps", ["-A", "-o", "pid=,ppid=,rss="]);
  const processes = stdout
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number));
  const tree = new Set([root]);
  for (const parent of tree) for (const [pid, ppid] of processes) if (ppid === parent) tree.add(pid);
  return processes.reduce((total, [pid, , kib]) => total + (tree.has(pid) ? kib * 1024 : 0), 0);
}

/** Runs a program whose last line of output is JSON, and adds its whole time and its peak memory to that. */
export async function runMeasured([program, ...parameters]: string[], env = {}) {
  const start = performance.now();
  const child = spawn(program, parameters, { stdio: ["ignore", "pipe", "pipe"], env: { ...process.env, ...env } });
  let peakBytes = 0;
  const sampler = setInterval(
    async () => (peakBytes = Math.max(await treeRssBytes(child.pid!), peakBytes)),
    SAMPLE_EVERY_MS,
  );
  const exited = once(child, "exit").then(([code]) => ({ code, wholeSeconds: (performance.now() - start) / 1000 }));
  const [{ code, wholeSeconds }, stdout, stderr] = await Promise.all([
    exited,
    text(child.stdout),
    text(child.stderr),
  ]).finally(() => clearInterval(sampler));
  if (code !== 0) throw new Error(`${program} ${parameters.join(" ")} failed:\n${stderr.slice(-3000)}`);
  return { ...JSON.parse(stdout.trim().split("\n").at(-1)!), wholeSeconds, peakBytes };
}

/** The results of each contender. They take turns, so that a change in the machine's load falls on all of them. */
export async function inTurns<Contender, Result>(
  runs: number,
  contenders: readonly Contender[],
  run: (contender: Contender) => Promise<Result>,
): Promise<Result[][]> {
  const results = contenders.map((): Result[] => []);
  for (let turn = 0; turn < runs; turn++) {
    for (const [i, contender] of contenders.entries()) results[i].push(await run(contender));
  }
  return results;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export const medianOf = (results, field: string) => median(results.map((result) => result[field]));
export const round = (value: number) => Number(value.toPrecision(3));
export const megabytes = (bytes: number) => Math.round(bytes / 1e6);
