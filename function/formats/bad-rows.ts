import { FlashoverError } from "../protocol/errors.js";
import type { BadRow } from "../protocol/messages.js";

const MAX_SAMPLES = 5;
const SAMPLE_BYTES = 200;

/** Counts the malformed rows that a task skips, and fails at the first one too many. */
export class BadRows {
  readonly samples: BadRow[] = [];
  count = 0;
  readonly #max: number;

  constructor(max = 0) {
    this.#max = max;
  }

  /** `cause` ends in advice. Where it covers several lines, as a broken quote can, each of them counts. */
  add(file: string, line: number, cause: string, bytes: Buffer, lines = 1): void {
    const text = bytes.toString("utf8", 0, SAMPLE_BYTES).trimEnd();
    this.count += lines;
    if (this.samples.length < MAX_SAMPLES) this.samples.push({ file, line, cause, text });
    if (this.count <= this.#max) return;
    const limit = this.#max === 0 ? "`maxBadRows` skips such rows." : `That is more than \`maxBadRows\`, ${this.#max}.`;
    throw new FlashoverError("BAD_DATA", `Cannot read ${file}, line ${line}: ${cause} ${limit}\n  ${text}`);
  }
}
