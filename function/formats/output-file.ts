import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { OutputTarget, WrittenFile } from "../protocol/files.js";
import { childOf } from "../storage/location.js";
import type { TaskResources } from "../task.js";

export interface OutputFileOptions {
  /** Without the dot, such as "txt". */
  readonly extension: string;
  /** Compresses what is written, and adds `.gz` to the name. */
  readonly compression?: "gzip" | "none";
  /** Such as "year=2024/month=1", already escaped. */
  readonly partitionFolder?: string;
  /** The file's place among those of its write. No two may share one within a folder. */
  readonly order: readonly number[];
}

/** A file of a job's output. Nobody sees it unless its attempt wins and the driver commits. Await each call. */
export interface OutputFile {
  write(bytes: Uint8Array): Promise<void>;
  finish(rows: number): Promise<WrittenFile>;
  abort(): Promise<void>;
}

/** Compressed output is a run of gzip members, which every reader takes as one stream. This size costs under 1%. */
const GZIP_MEMBER_BYTES = 4 * 1024 * 1024;

export function createOutputFile(
  task: Pick<TaskResources, "store" | "metrics">,
  target: OutputTarget,
  { extension, compression, partitionFolder, order }: OutputFileOptions,
): OutputFile {
  const gzipped = compression === "gzip";
  const name = `part-${order.map(sortable).join("-")}-${target.writeId}.${extension}${gzipped ? ".gz" : ""}`;
  const partition = partitionFolder && (target.partitionFolders?.[partitionFolder] ?? partitionFolder);
  const upload = task.store.stage(childOf(target.folder, partition ? `${partition}/${name}` : name), target);
  let plain: Buffer[] = [];
  let plainBytes = 0;

  async function writeMember(): Promise<void> {
    const member = await promisify(gzip)(Buffer.concat(plain));
    plain = [];
    plainBytes = 0;
    await upload.write(member);
  }

  return {
    async write(bytes) {
      if (!gzipped) return upload.write(bytes);
      if (plainBytes >= GZIP_MEMBER_BYTES) await writeMember();
      plain.push(Buffer.from(bytes));
      plainBytes += bytes.length;
    },
    async finish(rows) {
      if (gzipped) await writeMember();
      const staged = await upload.finish();
      task.metrics.outputBytes += staged.sizeBytes;
      return { staged, rows };
    },
    abort: () => upload.abort(),
  };
}

/** Text that sorts as the number does: 7 is "00007", and 123,456 is "x0000123456". */
function sortable(position: number): string {
  return position < 100_000 ? String(position).padStart(5, "0") : `x${String(position).padStart(10, "0")}`;
}
