import type { Survey } from "../../../function/protocol/survey.js";
import type { TextFormat } from "../../../function/protocol/text-format.js";
import type { TextColumn } from "../../../function/protocol/text-scan.js";
import type { Job } from "../../engine.js";
import type { Settings } from "../../settings.js";
import type { InputFile } from "../list-input.js";
import { halveList, packSplits, totalTextBytes } from "../split-files.js";
import { checkBadRows } from "./check-bad-rows.js";
import type { FileCutter } from "./file-cutter.js";
import { inferCsvColumns } from "./infer-csv-columns.js";
import { inferJsonColumns } from "./infer-json-columns.js";

export interface Surveyed {
  readonly columns: readonly TextColumn[];
  readonly rows: number;
  readonly badRows: number;
}

/** Reads all of the files to find their columns. No sample would do: one late 2.7 changes a type. */
export async function surveyFiles(
  job: Job,
  settings: Settings,
  format: TextFormat,
  files: readonly InputFile[],
  cutter: FileCutter,
): Promise<Surveyed> {
  const share = Math.ceil(totalTextBytes(files, format.options) / settings.concurrency);
  const targetBytes = Math.min(settings.maxPartitionBytes, Math.max(settings.minTaskBytes, share));
  await cutter.cut(job, files, targetBytes);
  const pieces = files.flatMap((file) => cutter.piecesOf(file));
  const stage = await job.runStage({
    name: `read.${format.kind} > infer schema`,
    kind: "files",
    plan: format,
    inputs: packSplits(pieces, targetBytes, format.options).map((each) => ({ step: "survey" as const, pieces: each })),
    parents: [],
    split: (input) =>
      input.step === "survey" ? halveList(input.pieces).map((half) => ({ ...input, pieces: half })) : [],
  });
  stage.release();
  const surveys = stage.tasks.map(({ output }) => output as Survey);
  const total = (count: "rows" | "badRows"): number => surveys.reduce((sum, survey) => sum + survey[count], 0);
  checkBadRows(total("badRows"), format, surveys.find(({ firstBadRow }) => firstBadRow)?.firstBadRow);
  return { columns: inferColumns(surveys, format), rows: total("rows"), badRows: total("badRows") };
}

function inferColumns(surveys: readonly Survey[], format: TextFormat): TextColumn[] {
  if (format.kind === "json") {
    return inferJsonColumns(surveys.flatMap(({ found }) => (found.kind === "json" ? [found.shape] : [])));
  }
  const found = surveys.flatMap((survey) => (survey.found.kind === "csv" ? [survey.found] : []));
  const delimiters = found.flatMap((each) => each.delimiters);
  return inferCsvColumns(
    found.flatMap(({ columns }) => columns),
    delimiters,
    format.options,
  );
}
