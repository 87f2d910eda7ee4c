import { writeFileSync } from "node:fs";
import { readBlocks } from "../protocol/blocks.js";
import { FlashoverError } from "../protocol/errors.js";
import { formatBytes } from "../protocol/format-bytes.js";
import { segmentBytes, type Segment } from "../protocol/segment.js";
import { selectBlockFiles } from "../protocol/sql-blocks.js";
import type { Sql } from "../protocol/sql-text.js";
import type { Task } from "../task.js";

/** Selects the rows of Parquet blocks. */
export async function fetchBlocks(
  task: Task,
  segments: readonly Segment[],
  types: readonly Sql[],
): Promise<{ select: Sql; rows: number }> {
  const { paths, rows } = await downloadBlocks(task, segments);
  return { select: selectBlockFiles(paths, types), rows };
}

/** Puts Parquet blocks on local disk, where DuckDB can read them. */
export async function downloadBlocks(
  task: Task,
  segments: readonly Segment[],
): Promise<{ paths: string[]; rows: number }> {
  requireDisk(task, segmentBytes(segments));
  const paths: string[] = [];
  let rows = 0;
  for await (const block of readBlocks(task.store, segments, task)) {
    paths.push(task.newTempPath());
    rows += block.rows;
    writeFileSync(paths.at(-1)!, block.payload);
  }
  return { paths, rows };
}

/** Fails before fetching an input that cannot fit. */
export function requireDisk({ limits }: Task, bytes: number): void {
  if (bytes <= limits.tempBytes) return;
  const sizes = `${formatBytes(bytes)}, is larger than its ${formatBytes(limits.tempBytes)} of temporary disk`;
  throw new FlashoverError("OUT_OF_DISK", `Its input, ${sizes}.`);
}
