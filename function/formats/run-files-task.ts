import type { InputOf, OutputOf, PlanOf } from "../protocol/work.js";
import type { TaskResources } from "../task.js";
import { BadRows } from "./bad-rows.js";
import { surveyCsv } from "./csv/survey-csv.js";
import { surveyJson } from "./json/survey-json.js";
import { probeRanges } from "./probe-ranges.js";
import { joinAdjacent } from "./text/join-adjacent.js";

export async function runFilesTask(
  format: PlanOf<"files">,
  input: InputOf<"files">,
  { store, metrics }: Pick<TaskResources, "store" | "metrics">,
): Promise<OutputOf<"files">> {
  for (const { start, end } of input.step === "probe" ? input.ranges : input.pieces) metrics.inputBytes += end - start;
  if (input.step === "probe") return probeRanges(store, format, input.ranges);

  // Bad rows are reported by the scans that skip them, so they stay out of this task's metrics.
  const badRows = new BadRows(format.options.maxBadRows);
  const survey = format.kind === "csv" ? surveyCsv : surveyJson;
  const { rows, found } = await survey(store, joinAdjacent(input.pieces), format.options, badRows);
  metrics.rowsIn += rows;
  return { rows, found, badRows: badRows.count, firstBadRow: badRows.samples[0] };
}
