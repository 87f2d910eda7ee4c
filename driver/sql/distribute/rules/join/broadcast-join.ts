import { formatBytes } from "../../../../../function/protocol/format-bytes.js";
import { sizeBytes, type Fragment } from "../../stages/fragment.js";
import { copyToTasks } from "./copy-to-tasks.js";
import { OTHER, type Side } from "./join-types.js";
import type { JoinState } from "./join.js";
import { joined, type Join } from "./joined.js";

/** Copies one side, which is ready to copy, to the tasks of the other. That one does not move. */
export function broadcastJoin({ execution, join, sides, notes }: JoinState, side: Side, reason: string): Fragment {
  const copied = { ...sides, [side]: copyToTasks(execution, sides[side], { isBroadcast: true }) };
  return joined(join, copied, OTHER[side], {
    name: broadcastName(join),
    reasons: [`build ${side}: ${reason}`, ...notes],
  });
}

export function broadcastName({ keys }: Join): string {
  return keys.length > 0 ? "BroadcastHashJoin" : "BroadcastNestedLoopJoin";
}

export function sizeAgainstThreshold({ execution, sides }: JoinState, side: Side): string {
  const [bytes, thresholdBytes] = [sizeBytes(sides[side]), execution.settings.broadcastThresholdBytes];
  const relation = bytes <= thresholdBytes ? "within" : "over";
  return `${formatBytes(bytes)} is ${relation} the broadcast threshold of ${formatBytes(thresholdBytes)}`;
}
