import type { DataCounts } from "../../reports/data-counts.js";
import { diagnoseStage } from "../../reports/diagnosis/diagnose.js";
import type { Finding } from "../../reports/diagnosis/finding.js";
import type { Usage } from "../../reports/prices.js";
import { durationOf, type JobRecord, type StageRecord } from "../../reports/records.js";
import type { OpenRun } from "../../reports/run-source.js";
import { jobRow, shownStatus, type JobRow, type ShownStatus, type TaskCounts } from "./run-view.js";

export interface StageRow extends Readonly<DataCounts> {
  readonly id: number;
  /** The job that ran it. In another job's list, the stage was reused. */
  readonly jobId: number;
  readonly name: string;
  readonly status: ShownStatus;
  readonly parents: readonly number[];
  readonly startedAtMs: number;
  readonly durationMs: number;
  readonly longestTaskMs: number;
  readonly costUsd: number;
  readonly taskCounts: TaskCounts;
  readonly failedAttempts: number;
  readonly findings: readonly Finding[];
}

export interface JobView extends JobRow {
  readonly usage: Usage;
  readonly plan: JobRecord["plan"];
  readonly stages: readonly StageRow[];
}

export function jobView(open: OpenRun, job: JobRecord): JobView {
  const stageIds = new Set([...job.reusedStageIds, ...job.stages.flatMap((stage) => [stage.id, ...stage.parents])]);
  const stages = [...stageIds].sort((a, b) => a - b).flatMap((id) => open.run.stages.get(id) ?? []);
  return {
    ...jobRow(open, job),
    usage: job.meter.read(open.nowMs),
    plan: job.plan,
    stages: stages.map((stage) => stageRow(open, stage)),
  };
}

export function stageRow(open: OpenRun, stage: StageRecord): StageRow {
  const { run, nowMs } = open;
  return {
    id: stage.id,
    jobId: stage.jobId,
    name: stage.name,
    status: shownStatus(open, stage.status),
    parents: stage.parents,
    startedAtMs: stage.startedAtMs,
    durationMs: durationOf(stage, nowMs),
    longestTaskMs: stage.longestTaskMs,
    costUsd: run.costUsd(stage.meter, nowMs),
    taskCounts: { total: stage.tasks, succeeded: stage.succeededTasks, running: stage.meter.running },
    failedAttempts: stage.failedAttempts,
    ...stage.totals,
    findings: diagnoseStage(run, stage, nowMs),
  };
}
