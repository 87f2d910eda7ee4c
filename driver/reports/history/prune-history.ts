import { readdir, rm, stat } from "node:fs/promises";
import { eventsFolder, isRunId, partFile, summaryFile } from "./layout.js";

export interface HistoryLimits {
  readonly runs: number;
  readonly totalBytes: number;
}

const HISTORY_LIMITS: HistoryLimits = { runs: 200, totalBytes: 256 * 2 ** 20 };

/** Removes the runs of a folder that were written to longest ago, until the rest fit. It leaves all other files alone. */
export async function pruneHistory(history: string, limits: HistoryLimits = HISTORY_LIMITS): Promise<void> {
  const runIds = (await readdir(eventsFolder(history, ""))).filter(isRunId);
  const runs = await Promise.all(
    runIds.map(async (runId) => {
      // It may be no run at all, or another driver may have just removed it.
      const log = await stat(partFile(history, runId, 0)).catch(() => undefined);
      if (!log) return [];
      const summary = await stat(summaryFile(history, runId)).catch(() => log);
      return [{ runId, sizeBytes: log.size, writtenAtMs: summary.mtimeMs }];
    }),
  );
  let totalBytes = 0;
  const newestFirst = runs.flat().sort((a, b) => b.writtenAtMs - a.writtenAtMs);
  for (const [newer, { runId, sizeBytes }] of newestFirst.entries()) {
    totalBytes += sizeBytes;
    if (newer < limits.runs && totalBytes <= limits.totalBytes) continue;
    await rm(summaryFile(history, runId), { force: true });
    await rm(eventsFolder(history, runId), { force: true, recursive: true });
  }
}
