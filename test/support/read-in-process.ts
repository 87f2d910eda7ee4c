import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { DataFrameReader } from "../../driver/dataframe/reader.js";
import type { FileTable, ScanFilter } from "../../driver/files/file-table.js";
import { openTextScan } from "../../function/formats/open-text-scan.js";
import { runFilesTask } from "../../function/formats/run-files-task.js";
import { typeName } from "../../function/protocol/data-type.js";
import { emptyMetrics } from "../../function/protocol/messages.js";
import { openSession } from "../../function/sql/duckdb.js";
import type { Place } from "./places.js";

type Files = string | Buffer | Record<string, string | Buffer>;

interface ScanOptions {
  readonly targetBytes?: number;
  readonly select?: string[];
  readonly filters?: ScanFilter[];
}

/**
 * Reads CSV or JSON through the real reader, survey and scan, but runs their tasks in this process. Values come back as
 * DuckDB prints them, so no digit is hidden by a conversion.
 */
export function readerOn(disk: Place, kind: "csv" | "json") {
  return async (files: Files, { targetBytes = 1e8, select, filters = [], ...options }: ScanOptions & object = {}) => {
    const folder = await disk.folder(
      typeof files === "string" || Buffer.isBuffer(files) ? { [`a.${kind}`]: files } : files,
    );
    mkdirSync(`${folder}/_temp`);
    const task = { store: disk.store, metrics: emptyMetrics(), newTempPath: () => `${folder}/_temp/${randomUUID()}` };
    const job = {
      noteListing: () => undefined,
      async runStage({ plan, inputs }) {
        const tasks: object[] = [];
        for (const input of inputs)
          tasks.push({ output: await runFilesTask(plan, input, { ...task, metrics: emptyMetrics() }) });
        return { tasks, release: () => undefined };
      },
    };
    const engine = {
      store: disk.store,
      scratch: { folder: "/scratch" },
      settings: { concurrency: 1, minTaskBytes: 1, maxPartitionBytes: targetBytes, timeZone: "UTC" },
      withinJob: (_name, body) => body(job),
    };
    const reader = new DataFrameReader(engine as never, (open) => ({ as: open }) as never);
    const table = await (reader[kind](folder, options) as unknown as Promise<FileTable<"text">>);
    const columns = select ?? table.fields.map(({ name }) => name);
    const scan = await table.scan({ columns, filters, targetBytes }, job as never);

    const session = await openSession();
    try {
      const rows: (string | null)[][] = [];
      for (const split of scan.splits) {
        const opened = await openTextScan(task, scan.plan, split);
        rows.push(
          ...((await session.rows(`SELECT CAST(COLUMNS(*) AS VARCHAR) FROM (${opened.select})` as never)) as never[]),
        );
      }
      scan.checkBadRows?.(task.metrics.badRows);
      const schema = table.fields.map(({ name, type }) => `${name} ${typeName(type)}`).join(", ");
      return { schema, rows, tasks: scan.splits.length, metrics: task.metrics };
    } finally {
      session.close();
    }
  };
}
