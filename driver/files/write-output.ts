import { randomBytes } from "node:crypto";
import pLimit from "p-limit";
import { FlashoverError } from "../../function/protocol/errors.js";
import type { OutputTarget, WrittenFile } from "../../function/protocol/files.js";
import { copyInto } from "../../function/storage/copy-into.js";
import { childOf, isS3, pathBelow } from "../../function/storage/location.js";
import type { Location, ObjectStore } from "../../function/storage/object-store.js";
import type { Engine, Job } from "../engine.js";
import { commitOutput, partitionsOf, settleFolder, UnfinishedCommit } from "./output/commit-output.js";
import { existingFiles } from "./output/existing-files.js";
import { checkMode, WRITE_MODES, type CommitOptions, type OutputOptions } from "./output/write-mode.js";
import { resolvePath } from "./resolve-path.js";

export type { OutputOptions, WriteMode } from "./output/write-mode.js";

const PARALLEL_DOWNLOADS = 8;

/** What a write added to its folder. */
export interface WriteResult {
  readonly rows: number;
  readonly files: number;
  /** The partition folders that got files, sorted, such as "year=2024/month=1". None without `partitionBy`. */
  readonly partitions: readonly string[];
}

type Writer = Pick<Engine, "store" | "scratch">;
type Produce = (target: OutputTarget) => Promise<readonly WrittenFile[]>;

/**
 * Runs the stages of a write and commits the files that `produce` returns. Until then the folder is as it was, so the
 * job may read it. Whatever else was staged, by attempts that lost or a job that failed, is discarded.
 */
export async function writeOutput(
  engine: Writer,
  job: Pick<Job, "signal">,
  path: string,
  options: CommitOptions,
  produce: Produce,
): Promise<WriteResult> {
  const { store } = engine;
  const folder = resolvePath(path);
  checkModeOption(options);
  await Promise.all([checkNotAFile(store, folder), settleFolder(store, folder, job.signal)]).catch(async (error) => {
    // A reply to HEAD gives no reason, but a listing does.
    await existingFiles(store, folder);
    throw error;
  });
  checkMode(folder, options, await existingFiles(store, folder));

  const target = { folder, writeId: randomBytes(8).toString("hex") };
  const tasksCanReach = isS3(folder) || !isS3(engine.scratch.folder);
  let unfinished = false;
  try {
    const files = await (tasksCanReach ? produce(target) : produceInScratch(engine, target, produce));
    const additions = files.map(({ staged }) => staged);
    await commitOutput(store, target, additions, options, job.signal);
    return {
      rows: files.reduce((total, { rows }) => total + rows, 0),
      files: files.length,
      partitions: partitionsOf(folder, additions).filter((partition) => partition !== ""),
    };
  } catch (error) {
    unfinished = error instanceof UnfinishedCommit;
    throw error;
  } finally {
    // No reader sees what is staged, so a failure to tidy it must not change the job's outcome.
    if (!unfinished) await store.discardStaged(target).catch(() => undefined);
    await store.removeIfEmpty(folder);
  }
}

function checkModeOption({ mode = "error", partitionBy = [] }: OutputOptions): void {
  if (!WRITE_MODES.includes(mode)) {
    const modes = WRITE_MODES.map((each) => `"${each}"`).join(", ");
    throw new FlashoverError("INVALID_ARGUMENT", `\`mode\` must be one of ${modes}, not ${JSON.stringify(mode)}.`);
  }
  if (mode === "overwritePartitions" && partitionBy.length === 0) {
    throw new FlashoverError("INVALID_ARGUMENT", 'The mode "overwritePartitions" needs `partitionBy`.');
  }
}

async function checkNotAFile(store: ObjectStore, folder: Location): Promise<void> {
  if (!(await store.stat(folder))) return;
  throw new FlashoverError(
    "OUTPUT_EXISTS",
    `${folder} is a file, but output is a folder of files. Choose another path.`,
  );
}

/** Tasks on Lambda cannot reach the driver's disk: they write to the scratch data, and the driver stages a copy. */
async function produceInScratch(
  { store, scratch }: Writer,
  target: OutputTarget,
  produce: Produce,
): Promise<WrittenFile[]> {
  const folder = scratch.newFolder("output");
  try {
    const files = await produce({ ...target, folder });
    return await pLimit(PARALLEL_DOWNLOADS).map(files, async ({ staged, rows }) => {
      await store.publish(staged);
      const copy = store.stage(childOf(target.folder, pathBelow(folder, staged.location)), target);
      return { staged: await copyInto(copy, store.stream(staged.location)), rows };
    });
  } finally {
    scratch.discard(folder);
  }
}
