import { isUtf8 } from "node:buffer";
import { MAX_RECORD_BYTES } from "../../protocol/files.js";
import type { FilePiece } from "../../protocol/text-scan.js";
import type { BadRows } from "../bad-rows.js";
import { afterLineEnd, CR, keepCrlfTogether, LF } from "../text/line-ends.js";
import { withText } from "../text/open-text.js";
import { badLine, notUtf8, TOO_LONG } from "../text/text-errors.js";
import type { TextSource } from "../text/text-source.js";
import { validLines } from "../text/whole-lines.js";
import { isJsonLines } from "./json-framing.js";
import { RecordScanner } from "./record-scanner.js";

/** Takes a record's text, which holds no line end. It returns what is wrong with it, if anything. */
export type RecordVisitor = (bytes: Buffer, start: number, end: number) => string | undefined;

type PieceSource = TextSource & { readonly split: FilePiece };

export function readJsonRecords(source: PieceSource, badRows: BadRows, visit: RecordVisitor): Promise<void> {
  return withText(source, async (text) => {
    const read = (await isJsonLines(text)) ? readLines : readStream;
    await read(source, text.chunks(), badRows, visit);
  });
}

async function readLines(
  source: PieceSource,
  chunks: AsyncIterable<Buffer>,
  badRows: BadRows,
  visit: RecordVisitor,
): Promise<void> {
  let line = source.split.firstLine;
  for await (const bytes of validLines(source, chunks)) {
    const hasCr = bytes.includes(CR);
    for (let start = 0, next; start < bytes.length; start = next, line++) {
      next = hasCr ? afterLineEnd(bytes, start) : bytes.indexOf(LF, start) + 1;
      if (next <= 0) next = bytes.length;
      let end = next;
      while (end > start && isWhitespace(bytes[end - 1]!)) end--;
      const problem = end > start ? visit(bytes, start, end) : undefined;
      if (problem) badRows.add(source.split.name, line, problem, bytes.subarray(start, end));
    }
  }
}

function isWhitespace(byte: number): boolean {
  return byte === LF || byte === CR || byte === 0x20 || byte === 0x09;
}

async function readStream(
  { split: { name } }: PieceSource,
  chunks: AsyncIterable<Buffer>,
  badRows: BadRows,
  visit: RecordVisitor,
): Promise<void> {
  const scanner = new RecordScanner();
  const checkSize = (sizeBytes: number): void => {
    if (sizeBytes > MAX_RECORD_BYTES) throw badLine(name, scanner.recordLine, TOO_LONG);
  };
  for await (const chunk of keepCrlfTogether(chunks)) {
    scanner.scan(chunk, (record) => {
      checkSize(record.length);
      if (!isUtf8(record)) throw badLine(name, scanner.recordLine, notUtf8(record));
      const problem = visit(record, 0, record.length);
      if (problem) badRows.add(name, scanner.recordLine, problem, record);
    });
    checkSize(scanner.unfinishedBytes);
  }
  // There is no telling how many rows are missing, so this is not one for `maxBadRows`.
  if (scanner.isOpen) {
    throw badLine(name, scanner.recordLine, "the file ends before its brackets are closed. It is cut short or broken.");
  }
}
