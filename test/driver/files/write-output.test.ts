import { existsSync, symlinkSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { afterEach, describe, expect, test, vi } from "vitest";
import { listInput } from "../../../driver/files/list-input.js";
import { writeOutput } from "../../../driver/files/write-output.js";
import { Scratch } from "../../../driver/scratch.js";
import { createOutputFile } from "../../../function/formats/output-file.js";
import { emptyMetrics } from "../../../function/protocol/messages.js";
import type { ObjectStore } from "../../../function/storage/object-store.js";
import { useFakeS3 } from "../../support/fake-s3.js";
import { failure, onS3, pathsIn, useDisk } from "../../support/places.js";

const s3 = useFakeS3();
const disk = useDisk();
const job = { signal: new AbortController().signal };
const engineOn = (store: ObjectStore, scratch = "/scratch") => ({ store, scratch: new Scratch(store, scratch) });

/** Stages one file for each of `texts`. "k=1/x" is the text "x" in the partition k=1. */
function producing(store: ObjectStore, texts: string[], options = {}) {
  return (target) =>
    Promise.all(
      texts.map(async (text, position) => {
        const partitionFolder = text.split("/").slice(0, -1).join("/");
        const task = { store, metrics: emptyMetrics() };
        const file = createOutputFile(task, target, {
          extension: "txt",
          partitionFolder,
          order: [position],
          ...options,
        });
        await file.write(Buffer.from(text));
        return file.finish(1);
      }),
    );
}

const write = (store: ObjectStore, folder: string, texts: string[], options = {}) =>
  writeOutput(engineOn(store), job, folder, options, producing(store, texts));

async function read(store: ObjectStore, folder: string) {
  const files = await listInput(engineOn(store), folder);
  return (await Promise.all(files.map(async ({ location }) => String(await store.read(location))))).sort();
}

async function expectTidy(store: ObjectStore, folder: string) {
  expect((await pathsIn(store, folder)).filter((path) => !/(^|\/)part-/.test(path))).toEqual(["_SUCCESS"]);
  expect([...s3.uploads.values()].filter(({ path }) => `s3://${path}`.startsWith(`${folder}/`))).toEqual([]);
}

/** A store whose process dies once it has made `steps` changes: from then on, nothing that it calls happens. */
function dyingAfter(store: ObjectStore, steps: number) {
  const changes = ["write", "create", "publish", "remove", "discardStaged", "removeIfEmpty"];
  let die: (fate: "died") => void;
  const died = new Promise((resolve) => (die = resolve));
  const running: Promise<unknown>[] = [];
  const dying = { ...store };
  for (const method of changes) {
    dying[method] = (...args) => {
      // A removal of several objects can stop half-way.
      if (steps === 0 && method === "remove" && args[0].length > 1) running.push(store.remove(args[0].slice(0, 1)));
      if (steps-- > 0) return running[running.push(store[method](...args)) - 1];
      void Promise.allSettled(running).then(() => die("died"));
      return new Promise(() => undefined);
    };
  }
  return { dying, died };
}

function skipAhead() {
  vi.setSystemTime(Date.now() + 60_000);
}

afterEach(() => void vi.useRealTimers());

describe.each([disk, onS3(s3)])("on $name", (place) => {
  const BY_K = { partitionBy: ["k"] };

  test("the modes", async () => {
    const { store } = place;
    const out = `${await place.folder({ "out-2/part-0": "neighbour" })}/out`;
    expect(await write(store, out, ["a", "b"])).toEqual({ rows: 2, files: 2, partitions: [] });
    const produce = vi.fn();
    await expect(writeOutput(engineOn(store), job, out, {}, produce)).rejects.toMatchObject(failure("OUTPUT_EXISTS"));
    expect(produce).not.toHaveBeenCalled();
    await write(store, out, ["c"], { mode: "append" });
    expect(await read(store, out)).toEqual(["a", "b", "c"]);
    await write(store, out, ["k=1/d", "k=10/e"], { mode: "overwrite", ...BY_K });
    const result = await write(store, out, ["k=2/f", "k=1/g"], { mode: "overwritePartitions", ...BY_K });
    expect(result.partitions).toEqual(["k=1", "k=2"]);
    expect(await read(store, out)).toEqual(["k=1/g", "k=10/e", "k=2/f"]);

    const dropping = write(store, out, ["k=1/h"], { mode: "overwrite", ...BY_K });
    await expect(dropping).rejects.toMatchObject(failure("UNSAFE_OVERWRITE", /2 partition.*`replaceAll: true`/));
    await expect(write(store, out, ["i"], { mode: "append" })).rejects.toThrow(/partitioned by \["k"\]/);
    expect(await read(store, out)).toHaveLength(3);
    await write(store, out, ["k=1/h"], { mode: "overwrite", replaceAll: true, ...BY_K });
    expect([await read(store, out), existsSync(`${out}/k=2`)]).toEqual([["k=1/h"], false]);
    await write(store, out, [], { mode: "overwrite" });
    expect([await read(store, out), await read(store, `${out}-2`)]).toEqual([[], ["neighbour"]]);
    await expectTidy(store, out);
  });

  test("replaces another tool's output, however it spelled the partition", async () => {
    const out = await place.folder({
      "k=a%20b/data_0.parquet": "old",
      "k=a%20b/.data_0.parquet.crc": "",
      _SUCCESS: "",
    });
    await write(place.store, out, ["k=a b/new"], { mode: "overwritePartitions", ...BY_K });
    expect(await read(place.store, out)).toEqual(["k=a b/new"]);
    await expectTidy(place.store, out);
  });

  test.each(["notes.txt", ".git/HEAD", "sales/part-0.csv", "_delta_log/0.json"])(
    "will not overwrite %s",
    async (path) => {
      const out = await place.folder({ "part-0.csv": "old", [path]: "precious" });
      await expect(write(place.store, out, ["new"], { mode: "overwrite" })).rejects.toMatchObject(
        failure("UNSAFE_OVERWRITE"),
      );
      await expect(write(place.store, `${out}/${path}`, ["new"], { mode: "overwrite" })).rejects.toThrow(/is a file/);
      expect(await pathsIn(place.store, out)).toEqual([path, "part-0.csv"].sort());
    },
  );

  test("only winners become visible, and the job can read what it overwrites", async () => {
    const { store } = place;
    const out = await place.folder({ "part-0": "old" });
    await writeOutput(engineOn(store), job, out, { mode: "overwrite" }, async (target) => {
      await producing(store, ["loser", "loser"])(target);
      const winners = await producing(store, ["winner"])(target);
      await producing(store, ["late loser"])(target);
      expect(await read(store, out)).toEqual(["old"]);
      return winners;
    });
    expect(await read(store, out)).toEqual(["winner"]);
    await expectTidy(store, out);
  });

  test.each(["fails", "is cancelled"])("a job that %s leaves the old output whole", async (how) => {
    const { store } = place;
    const out = await place.folder({ "part-0": "old", _SUCCESS: "" });
    const controller = new AbortController();
    const writing = writeOutput(engineOn(store), controller, out, { mode: "overwrite" }, async (target) => {
      const files = await producing(store, ["new"])(target);
      if (how === "fails") throw new Error("It fails.");
      controller.abort();
      return files;
    });
    await expect(writing).rejects.toThrow(/fails|cancelled/);
    expect(await read(store, out)).toEqual(["old"]);
    await expectTidy(store, out);
  });

  test("a driver killed after any step leaves old or new or a refusal, and the next write recovers", async () => {
    const { store } = place;
    const [before, after] = [
      ["old 1", "old 2"],
      ["new 1", "new 2"],
    ];
    const seen: string[] = [];
    for (let steps = 0; seen.at(-1) !== "survived"; steps++) {
      const out = await place.folder({ "part-1": before[0], "part-2": before[1], _SUCCESS: "" });
      const { dying, died } = dyingAfter(store, steps);
      const fate = await Promise.race([write(dying, out, after, { mode: "overwrite" }), died]);
      const visible = await read(store, out).catch((error) => error.code);
      expect([before, after, "COMMIT_IN_PROGRESS"]).toContainEqual(visible);
      if (await store.stat(`${out}/_SUCCESS`)) {
        const parts = (await pathsIn(store, out)).filter((path) => path.startsWith("part-"));
        expect(parts.map((path) => path.length)).toEqual([parts[0].length, parts[0].length]);
      }
      skipAhead();
      await write(store, out, ["next"], { mode: "append" });
      expect(await read(store, out)).toEqual([...(steps === 0 ? before : after), "next"].sort());
      if (visible === "COMMIT_IN_PROGRESS") await expectTidy(store, out);
      seen.push(fate === "died" ? String(visible) : "survived");
    }
    expect([...new Set(seen)]).toEqual([String(before), "COMMIT_IN_PROGRESS", String(after), "survived"]);
  });

  test("a commit that fails half-way keeps its files for the next write to publish", async () => {
    const { store } = place;
    const out = await place.folder({ "part-0": "old" });
    const failing = { ...store, publish: () => Promise.reject(new Error("outage")) };
    await expect(write(failing, out, ["new"], { mode: "overwrite" })).rejects.toMatchObject(
      failure("COMMIT_IN_PROGRESS", /outage/),
    );
    skipAhead();
    await expect(write(store, out, ["next"])).rejects.toMatchObject(failure("OUTPUT_EXISTS"));
    expect(await read(store, out)).toEqual(["new"]);
  });

  test("a dead driver's commit is undone if its staged files have expired", async () => {
    const { store } = place;
    const out = await place.folder({ "part-0": "old", _SUCCESS: "" });
    const { dying, died } = dyingAfter(store, 3);
    void write(dying, out, ["new 1", "new 2"], { mode: "overwrite" });
    await died;
    const { writeId } = JSON.parse(String(await store.read(`${out}/_COMMITTING`)));
    await store.discardStaged({ folder: out, writeId });
    skipAhead();
    await write(store, out, ["next"], { mode: "append" });
    expect(await read(store, out)).toEqual(["next", "old"]);
  });

  test.each([
    ["append", [["a1", "a2", "b1", "b2"]], 0],
    [
      "overwrite",
      [
        ["a1", "a2"],
        ["b1", "b2"],
      ],
      0,
    ],
    [
      "error",
      [
        ["a1", "a2"],
        ["b1", "b2"],
      ],
      1,
    ],
  ])("two commits at once in mode %s take turns", async (mode, outcomes, failures) => {
    const { store } = place;
    const out = await place.folder();
    // Both have listed the folder before either marks it, and the second marks it only when the first is done.
    let arrive: () => void;
    const secondHasListed = new Promise<void>((resolve) => (arrive = resolve));
    const gated = (gate: () => Promise<unknown>) => ({
      ...store,
      create: (...args: [string, Buffer]) => gate().then(() => store.create(...args)),
    });
    const first = write(
      gated(() => secondHasListed),
      out,
      ["a1", "a2"],
      { mode },
    );
    const second = write(
      gated(() => (arrive(), first)),
      out,
      ["b1", "b2"],
      { mode },
    );
    const racing = await place.folder();
    const racers = [write(store, racing, ["a1", "a2"], { mode }), write(store, racing, ["b1", "b2"], { mode })];
    const settled = await Promise.all([Promise.allSettled([first, second]), Promise.allSettled(racers)]);
    for (const [index, folder] of [out, racing].entries()) {
      const codes = settled[index].flatMap((result) => (result.status === "rejected" ? result.reason.code : []));
      expect(codes).toEqual(Array(failures).fill("OUTPUT_EXISTS"));
      expect(outcomes).toContainEqual(await read(store, folder));
      await expectTidy(store, folder);
    }
  });

  test("a driver that never learns that it had the marker does not remove its own files", async () => {
    const { store } = place;
    const out = await place.folder({ "part-0": "old" });
    const create = vi.fn(store.create).mockImplementationOnce(async (location, bytes) => {
      await store.create(location, bytes);
      skipAhead();
      return false;
    });
    await write({ ...store, create }, out, ["new"], { mode: "overwrite" });
    expect(await read(store, out)).toEqual(["new"]);
  });

  test("a slow commit is waited for, however old its marker", async () => {
    const { store } = place;
    const out = await place.folder({ "part-0": "old" });
    const stat = vi.fn(async (location: string) => {
      const found = await store.stat(location);
      return found && location.endsWith("_COMMITTING") ? { ...found, modifiedAtMs: 0 } : found;
    });
    const publish = vi.fn(store.publish);
    let next: Promise<unknown> | undefined;
    const slow = {
      ...store,
      async publish(staged) {
        await vi.waitUntil(async () => (await pathsIn(store, out)).some((path) => path.endsWith("heartbeat")), 30_000);
        next = write({ ...store, stat, publish }, out, ["next"], { mode: "overwrite" });
        await vi.waitUntil(() => stat.mock.calls.filter(([path]) => path.endsWith("heartbeat")).length > 1, 30_000);
        expect(publish).not.toHaveBeenCalled();
        await store.publish(staged);
      },
    };
    await write(slow, out, ["slow"], { mode: "overwrite" });
    await next;
    expect(await read(store, out)).toEqual(["next"]);
    await expectTidy(store, out);
  });

  test("a driver that wakes up during the next commit does not declare that one a success", async () => {
    const { store } = place;
    const out = await place.folder({ "part-0": "old" });
    const stalled = {
      ...store,
      async publish(staged) {
        await store.publish(staged);
        const next = { writeId: "ab", additions: [], removals: [], replaced: [] };
        await store.write(`${out}/_COMMITTING`, Buffer.from(JSON.stringify(next)));
      },
    };
    await write(stalled, out, ["new"], { mode: "overwrite" });
    expect((await pathsIn(store, out)).filter((path) => path.startsWith("_"))).toEqual(["_COMMITTING"]);
  });

  test("a stalled driver that was taken for dead does no harm to the write that followed", async () => {
    const { store } = place;
    const out = await place.folder({ "part-0": "old" });
    let next: Promise<unknown> | undefined;
    const slow = {
      ...store,
      write: (...args: [string, Buffer]) => Promise.resolve(next).then(() => store.write(...args)),
      async publish(staged) {
        skipAhead();
        await (next ??= write(store, out, ["next"], { mode: "append" }));
        await store.publish(staged);
      },
    };
    await write(slow, out, ["slow"], { mode: "overwrite" });
    expect(await read(store, out)).toEqual(["next", "slow"]);
    await expectTidy(store, out);
  });
});

test("refuses a bucket's root, and unknown modes", async () => {
  const { store } = onS3(s3);
  await expect(write(store, "s3://other/", [], { mode: "overwrite" })).rejects.toMatchObject(
    failure("UNSAFE_OVERWRITE"),
  );
  await expect(write(store, "s3://other/a", [], { mode: "ignore" })).rejects.toMatchObject(failure("INVALID_ARGUMENT"));
  await expect(write(store, "s3://other/a", [], { mode: "overwritePartitions" })).rejects.toThrow(
    /needs `partitionBy`/,
  );
});

test("nothing outside the folder is removed through a link, or at the word of a marker", async () => {
  const root = await disk.folder({ "out/part-0": "", "elsewhere/part-0": "precious" });
  symlinkSync(`${root}/elsewhere`, `${root}/out/k=1`);
  await expect(write(disk.store, `${root}/out`, [], { mode: "overwrite" })).rejects.toMatchObject(
    failure("UNSAFE_OVERWRITE"),
  );
  const marker = { writeId: "00", additions: [], removals: ["../elsewhere/part-0"], replaced: [] };
  await disk.store.write(`${root}/out/_COMMITTING`, Buffer.from(JSON.stringify(marker)));
  skipAhead();
  await expect(write(disk.store, `${root}/out`, [], { mode: "append" })).rejects.toThrow(/does not describe a commit/);
  expect(await read(disk.store, `${root}/elsewhere`)).toEqual(["precious"]);
});

test("a failed write to a new local folder leaves no folder", async () => {
  const out = await disk.folder();
  const produce = (target) => producing(disk.store, ["a"])(target).then(() => Promise.reject(new Error("boom")));
  await expect(writeOutput(engineOn(disk.store), job, out, {}, produce)).rejects.toThrow("boom");
  expect(existsSync(out)).toBe(false);
});

test("on Lambda, local output comes down through the scratch data", async () => {
  const { store } = onS3(s3);
  const engine = engineOn(store, "s3://data/scratch");
  const out = await disk.folder();
  await writeOutput(engine, job, out, { partitionBy: ["k"] }, (target) => {
    expect(target.folder).toMatch(/^s3:\/\/data\/scratch\//);
    return producing(store, ["k=1/a"], { compression: "gzip" })(target);
  });
  await engine.scratch.settled();
  const [, path] = await pathsIn(store, out);
  expect(path).toMatch(/^k=1\/part-00000-\w+\.txt\.gz$/);
  expect(String(gunzipSync(await store.read(`${out}/${path}`)))).toBe("k=1/a");
  expect(await pathsIn(store, "s3://data/scratch")).toEqual([]);
});

test("file names sort in the order of their tasks", async () => {
  const orders = [[2], [9, 0], [9, 1], [10], [99_999], [100_000], [1_000_000]];
  const target = { folder: await disk.folder(), writeId: "ab" };
  const files = await Promise.all(orders.map((order) => producing(disk.store, [""], { order })(target)));
  const names = files.map(([{ staged }]) => staged.location);
  expect(names).toEqual([...names].sort());
});
