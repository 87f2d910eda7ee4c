import type { FileSplit } from "../../../function/protocol/files.js";
import type { RangeProbe, RangeReading } from "../../../function/protocol/survey.js";
import type { TextFormat } from "../../../function/protocol/text-format.js";
import { canSplit, wholeFile } from "../../../function/protocol/text-options.js";
import type { FilePiece } from "../../../function/protocol/text-scan.js";
import type { Job } from "../../engine.js";
import type { InputFile } from "../list-input.js";
import { cutEvenly, packSplits } from "../split-files.js";

/** Pieces are smaller than tasks, so that a later scan can pack them differently, or halve a task. */
const PIECES_PER_TASK = 8;

/** Cuts large files between records, which takes a pass over them. Each file is cut once, when it first has to be. */
export class FileCutter {
  readonly #format: TextFormat;
  readonly #pieces = new Map<InputFile, readonly FilePiece[]>();

  constructor(format: TextFormat) {
    this.#format = format;
  }

  piecesOf(file: InputFile): readonly FilePiece[] {
    return this.#pieces.get(file) ?? [{ ...wholeFile(file), firstLine: 1 }];
  }

  async cut(job: Job, files: readonly InputFile[], targetBytes: number): Promise<void> {
    const plan = this.#format;
    const large = files.filter(
      (file) => file.sizeBytes > targetBytes && canSplit(file, plan.options) && !this.#pieces.has(file),
    );
    if (large.length === 0) return;
    const ranges = large.map((file) => cutEvenly(wholeFile(file), targetBytes / PIECES_PER_TASK));
    const stage = await job.runStage({
      name: `read.${plan.kind} > find record boundaries`,
      kind: "files",
      plan,
      inputs: packSplits(ranges.flat(), targetBytes, plan.options).map((each) => ({
        step: "probe" as const,
        ranges: each,
      })),
      parents: [],
    });
    stage.release();
    const probes = stage.tasks.flatMap(({ output }) => output as readonly RangeProbe[]);
    for (const [index, file] of large.entries()) {
      this.#pieces.set(file, chainProbes(wholeFile(file), probes.splice(0, ranges[index]?.length)));
    }
  }
}

/** A file begins outside quotes, and each range begins as the one before it ended. */
function chainProbes(file: FileSplit, probes: readonly RangeProbe[]): FilePiece[] {
  const starts = [{ start: 0, firstLine: 1 }];
  let line = 1;
  let inQuotes = false;
  for (const probe of probes) {
    if (!probe) break;
    const { firstRecord, endsInQuotes }: RangeReading = inQuotes ? probe.insideQuotes : probe.outsideQuotes;
    if (firstRecord && firstRecord.offset > (starts.at(-1)?.start ?? 0) && firstRecord.offset < file.end) {
      starts.push({ start: firstRecord.offset, firstLine: line + firstRecord.linesBefore });
    }
    line += probe.lines;
    inQuotes = endsInQuotes;
  }
  return starts.map((each, index) => ({ ...file, ...each, end: starts[index + 1]?.start ?? file.end }));
}
