import type { ExecutorInfo } from "../../../function/protocol/messages.js";
import type { ErrorSummary } from "../../reports/events.js";
import type { SkippedRow } from "../../reports/log-entry.js";
import type { AttemptRecord, StageRecord } from "../../reports/records.js";
import type { OpenRun } from "../../reports/run-source.js";
import { taskReports } from "../../reports/task-report.js";
import { cloudWatchUrl } from "./cloudwatch-url.js";
import { distribution, type Distribution } from "./distribution.js";
import { stageRow, type StageRow } from "./job-view.js";

const MAX_ERRORS = 50;

/** The first attempt that failed with an error, and how many did in all. */
export interface AttemptError extends ErrorSummary {
  readonly count: number;
  readonly taskId: number;
  readonly attempt: number;
  readonly requestId?: string;
  readonly logUrl?: string;
}

export interface StageView extends StageRow {
  readonly coldStarts: number;
  readonly throttles: number;
  /** Over the tasks that succeeded. */
  readonly distributions: { readonly durationMs: Distribution; readonly rowsIn: Distribution };
  /** The heaviest keys of the shuffles that the stage read and wrote, by the stage that wrote them. */
  readonly hotKeys: readonly { readonly stageId: number; readonly label: string; readonly share: number }[];
  readonly errors: readonly AttemptError[];
  readonly skippedRows: readonly SkippedRow[];
}

export function stageView(open: OpenRun, stage: StageRecord): StageView {
  const succeeded = taskReports(stage, open.nowMs).filter((task) => task.status === "succeeded");
  const attempts = [...stage.attempts.values()];
  const joined = stage.joins.flatMap((join) => [join.leftStageId, join.rightStageId]);
  return {
    ...stageRow(open, stage),
    coldStarts: attempts.filter((attempt) => attempt.measures?.coldStartMs !== undefined).length,
    throttles: stage.throttles,
    distributions: {
      durationMs: distribution(succeeded.map((task) => task.durationMs)),
      rowsIn: distribution(succeeded.map((task) => task.rowsIn)),
    },
    hotKeys: [...new Set([...joined, ...stage.parents, stage.id])].flatMap((stageId) =>
      (open.run.stages.get(stageId)?.hotKeys ?? []).map(({ label, share }) => ({ stageId, label, share })),
    ),
    errors: distinctErrors(attempts, open.run.header.executor),
    skippedRows: stage.skippedRows,
  };
}

function distinctErrors(attempts: readonly AttemptRecord[], executor: ExecutorInfo): AttemptError[] {
  const errors = new Map<string, AttemptError>();
  for (const record of attempts) {
    const { error, outcome, taskId, attempt, requestId } = record;
    if (!error || outcome !== "failed") continue;
    const seen = errors.get(error.message);
    const first = seen ?? { ...error, count: 0, taskId, attempt, requestId, logUrl: cloudWatchUrl(executor, record) };
    errors.set(error.message, { ...first, count: first.count + 1 });
  }
  // The last error is the one that failed the stage, if any did.
  const distinct = [...errors.values()];
  return distinct.length > MAX_ERRORS ? [...distinct.slice(0, MAX_ERRORS - 1), ...distinct.slice(-1)] : distinct;
}
