import { appendFileSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import {
  eventsFolder,
  partFile,
  summariesFolder,
  summaryFile,
  type HistorySink,
  type StoredSummary,
} from "./layout.js";
import { pruneHistory } from "./prune-history.js";

const OWNER_ONLY_FOLDER = { recursive: true, mode: 0o700 };
const OWNER_ONLY_FILE = { mode: 0o600 };
/** Replacing a file costs many times what appending to one does, and a loop of short jobs would pay it twice a job. */
const SUMMARY_PAUSE_MS = 250;

/**
 * Appends to a single part. It writes synchronously, so it still works while the process exits. The log is never held
 * back; a summary may be, unless it is the run's first or last.
 */
export function diskSink(history: string, runId: string, onFault: (error: unknown) => void): HistorySink {
  let state: "new" | "open" | "broken" = "new";
  let pruned = Promise.resolve();
  let unwrittenSummary: StoredSummary | undefined;
  let pause: NodeJS.Timeout | undefined;

  function unlessBroken(write: () => void): void {
    if (state === "broken") return;
    try {
      write();
    } catch (error) {
      // A log with a hole in it would mislead; one that stops short does not.
      state = "broken";
      onFault(error);
    }
  }

  function writeSummary(): void {
    clearTimeout(pause);
    pause = undefined;
    if (!unwrittenSummary) return;
    const draft = `${eventsFolder(history, runId)}/summary.tmp`;
    writeFileSync(draft, JSON.stringify(unwrittenSummary), OWNER_ONLY_FILE);
    renameSync(draft, summaryFile(history, runId));
    unwrittenSummary = undefined;
    pause = setTimeout(unlessBroken, SUMMARY_PAUSE_MS, writeSummary).unref();
  }

  return {
    append: (gzipped, summary) =>
      unlessBroken(() => {
        if (state === "new") {
          mkdirSync(summariesFolder(history), OWNER_ONLY_FOLDER);
          mkdirSync(eventsFolder(history, runId), OWNER_ONLY_FOLDER);
          pruned = pruneHistory(history).catch(onFault);
          state = "open";
        }
        appendFileSync(partFile(history, runId, 0), gzipped, OWNER_ONLY_FILE);
        unwrittenSummary = summary;
        if (!pause || summary.status !== "running") writeSummary();
      }),
    close: () => pruned,
  };
}
