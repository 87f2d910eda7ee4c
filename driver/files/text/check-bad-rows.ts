import { FlashoverError } from "../../../function/protocol/errors.js";
import type { BadRow } from "../../../function/protocol/messages.js";
import type { TextFormat } from "../../../function/protocol/text-format.js";

/** Each task stops at the limit by itself, but only the driver sees their sum. */
export function checkBadRows(count: number, { options: { maxBadRows = 0 } }: TextFormat, first?: BadRow): void {
  if (count <= maxBadRows) return;
  const example = first
    ? `The first is ${first.file}, line ${first.line}: ${first.cause}`
    : "The job's report has samples.";
  throw new FlashoverError("BAD_DATA", `${count} rows are malformed, but \`maxBadRows\` is ${maxBadRows}. ${example}`);
}
