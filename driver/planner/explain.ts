import { formatBytes } from "../../function/protocol/format-bytes.js";
import type { JoinInputs, PlanDecision } from "../reports/events.js";

/** One line of a printed plan. */
export interface Operator {
  readonly name: string;
  readonly detail: string;
  readonly inputs: readonly Operator[];
  /** Set where a stage ends. The operators below, down to the next such one, run in it. */
  readonly stage?: {
    readonly ids: readonly number[];
    readonly tasks: number;
    readonly written?: { readonly rows: number; readonly bytes: number };
  };
  readonly joinInputs?: JoinInputs;
}

export function formatCount(count: number, noun: string): string {
  const whole = Math.round(count);
  return `${whole.toLocaleString("en-US")} ${noun}${whole === 1 ? "" : "s"}`;
}

/** Draws a plan from its result down to its sources. */
export function explain(root: Operator, decisions: readonly PlanDecision[], isFinal: boolean): string {
  const lines = [isFinal ? "== Final plan ==" : "== Plan (sizes are estimates) =="];
  const drawn = new Set<Operator["stage"]>();
  const draw = (operator: Operator, lead: string, indent: string): void => {
    const { name, detail, stage, inputs } = operator;
    const isRepeat = stage !== undefined && drawn.has(stage);
    drawn.add(stage);
    const note = stage && `[${isRepeat ? `stage ${stage.ids.join(", ")}, as above` : describeStage(stage)}]`;
    // One line for each operator, whatever its constants hold: the history keeps only the two ends of a line.
    lines.push(lead + [name, detail, note].filter(Boolean).join(" ").replaceAll("\n", "\\n"));
    if (isRepeat) return;
    inputs.forEach((input, i) => {
      const isLast = i === inputs.length - 1;
      draw(input, indent + (isLast ? "└─ " : "├─ "), indent + (isLast ? "   " : "│  "));
    });
  };
  draw(root, "", "");
  const changes = isFinal ? decisions.filter(({ kind }) => kind === "adaptive") : [];
  if (changes.length > 0) lines.push("", "== What changed while it ran ==", ...changes.map(({ text }) => `- ${text}`));
  return lines.join("\n");
}

function describeStage({ ids, tasks, written }: NonNullable<Operator["stage"]>): string {
  const sizes = written ? [formatCount(written.rows, "row"), formatBytes(written.bytes)] : [];
  return `${ids.length > 0 ? `stage ${ids.join(", ")}` : "last stage"}: ${[formatCount(tasks, "task"), ...sizes].join(", ")}`;
}

/** The operators that run in the same stage as `top`. */
export function operatorsInStage(top: Operator): Operator[] {
  return top.stage ? [] : [...top.inputs.flatMap(operatorsInStage), top];
}

/** Such as "Scan orders > Filter > BroadcastHashJoin > shuffle", along the first input of each operator. */
export function stageName(top: Operator, lastStep: string): string {
  const steps = [lastStep];
  for (let operator: Operator | undefined = top; operator && !operator.stage; operator = operator.inputs[0]) {
    if (operator.name !== "Project" && operator.name !== steps[0]) steps.unshift(operator.name);
  }
  return steps.join(" > ");
}
