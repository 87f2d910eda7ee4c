import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test, vi } from "vitest";
import { newLocalFolder } from "../support/context.js";

/** Runs a driver with a temporary folder of its own. It prints its workers' process IDs before `script` goes on. */
async function startDriver(script, temp = newLocalFolder(), flags = []) {
  const source = `
    import { createContext } from "flashover";
    const sc = await createContext({ concurrency: 2, history: false });
    const pids = sc.range(0, 2, 2).repartition(2).map(() => process.pid);
    console.log(JSON.stringify(await pids.collect()));
    ${script}`;
  const driver = spawn(process.execPath, [...flags, "--input-type=module", "-e", source], {
    env: { ...process.env, TMPDIR: temp },
  });
  onTestFinished(() => void driver.kill("SIGKILL"));
  const ended = once(driver, "exit");
  const lines = createInterface(driver.stdout)[Symbol.asyncIterator]();
  const nextLine = async () => (await lines.next()).value;
  return { driver, ended, temp, nextLine, workers: JSON.parse(await nextLine()) };
}

/** An orphan that has ended stays a zombie where nothing reaps it, as in some containers. */
function isRunning(pid) {
  try {
    return process.platform === "linux"
      ? !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"))
      : process.kill(pid, 0);
  } catch {
    return false;
  }
}

const allGone = (workers) => vi.waitFor(() => expect(workers.filter(isRunning)).toEqual([]), 20_000);
const SPIN = `sc.range(0, 2, 2).foreach(() => { process.stdout.write("spinning\\n"); for (;;); })`;

test.each(["", "process.exit(0);"])("a script that forgets stop() exits and leaves nothing: %j", async (script) => {
  const { ended, temp, workers } = await startDriver(script);
  expect(await ended).toEqual([0, null]);
  await allGone(workers);
  expect(readdirSync(temp)).toEqual([]);
});

test("Ctrl-C stops the tasks and removes the scratch data before the process ends", async () => {
  const { driver, ended, temp, workers, nextLine } = await startDriver(`await ${SPIN};`);
  await nextLine();
  driver.kill("SIGINT");
  expect(await ended).toEqual([null, "SIGINT"]);
  expect([workers.filter(isRunning), readdirSync(temp)]).toEqual([[], []]);
});

test("a program that handles Ctrl-C itself has its job cancelled, and goes on", async () => {
  const { driver, ended, nextLine } = await startDriver(`
    process.on("SIGINT", () => {});
    console.log(await ${SPIN}.catch((error) => error.code), await pids.count());`);
  await Promise.all([nextLine(), nextLine()]);
  driver.kill("SIGINT");
  expect([await nextLine(), await ended]).toEqual(["CANCELLED 2", [0, null]]);
});

test("the busy workers of a killed driver exit, and the next driver sweeps its data", async () => {
  const { driver, ended, temp, workers, nextLine } = await startDriver(`await ${SPIN};`);
  await nextLine();
  driver.kill("SIGKILL");
  await ended;
  await allGone(workers);
  expect(readdirSync(temp)).toHaveLength(1);
  await (
    await startDriver("", temp)
  ).ended;
  expect(readdirSync(temp)).toEqual([]);
});

test("a shuffle is removed when its dataset is garbage collected, and not before", async () => {
  const script = `
    const { readdirSync } = await import("node:fs");
    function objects() {
      try {
        return readdirSync(process.env.TMPDIR, { recursive: true }).filter((name) => /stages.\\d+.\\d+./.test(name)).length;
      } catch (error) {
        if (error.code !== "ENOENT") throw error;
        return objects(); // A folder was removed in the middle of the walk.
      }
    }
    await (() => sc.range(0, 10, 3).repartition(2).count())();
    const before = objects();
    for (let i = 0; i < 2000 && objects() > 2; i++) await new Promise((resolve) => setTimeout(resolve, 20, gc()));
    await new Promise((resolve) => setTimeout(resolve, 200));
    console.log(before, objects(), await pids.count());`;
  const { nextLine } = await startDriver(script, undefined, ["--expose-gc"]);
  expect(await nextLine()).toBe("5 2 2");
});
