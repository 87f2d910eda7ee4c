import type { Sink, SinkOutputs } from "../../../function/protocol/sql-work.js";
import type { Execution } from "./execution.js";
import { explain, type Operator } from "./explain.js";
import type { Fragment } from "./stages/fragment.js";
import type { JobStages, Written } from "./stages/job-stages.js";
import type { Part } from "./stages/part.js";
import type { Stage } from "./stages/stage-runner.js";

/** A query whose other stages have run. The action decides where this one's rows go. */
export class LastStage implements Stage {
  readonly execution: Execution;
  readonly fragment: Fragment;
  readonly tasks: readonly Part[];
  readonly #stages: JobStages;
  readonly #keepPlan: (text: string) => void;

  constructor(execution: Execution, stages: JobStages, fragment: Fragment, keepPlan: (text: string) => void) {
    this.execution = execution;
    this.fragment = fragment;
    this.tasks = execution.pack(fragment);
    this.#stages = stages;
    this.#keepPlan = keepPlan;
  }

  /** The caller releases the output. */
  async run<S extends Sink>(
    sink: S,
    lastStep: string,
    onOutput?: (written: SinkOutputs[S["kind"]]) => void,
  ): Promise<Written<S["kind"]>> {
    this.#describePlan([]);
    const written = await this.#stages.run(this, sink, lastStep, onOutput);
    this.#keepPlan(this.#describePlan([written.stageId]));
    return written;
  }

  /** The action has succeeded. */
  succeed(): void {
    this.#stages.creditAccumulators();
  }

  #describePlan(stageIds: readonly number[]): string {
    const { execution, fragment, tasks } = this;
    const text = explain(resultOperator(execution, fragment, stageIds, tasks.length), execution.decisions, true);
    execution.job!.describePlan(text, execution.decisions);
    return text;
  }
}

export function resultOperator(
  { query }: Execution,
  fragment: Fragment,
  ids: readonly number[],
  tasks: number,
): Operator {
  const detail = query.fields.map(({ name }) => name).join(", ");
  return { name: "Result", detail, stage: { ids, tasks }, inputs: [fragment.operator] };
}
