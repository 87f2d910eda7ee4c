import type { ErrorSummary } from "../reports/events.js";
import type { Failure } from "./failure-policy.js";

/** An error as the event log keeps it. The stack is the task's own, where there is one. */
export function summariseError({ code, message, cause }: Pick<Failure, "code" | "message" | "cause">): ErrorSummary {
  return { code, message, stack: cause instanceof Error ? cause.stack : undefined };
}
