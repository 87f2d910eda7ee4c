import { MAX_RECORD_BYTES } from "../../protocol/files.js";
import type { FilePiece } from "../../protocol/text-scan.js";
import type { BadRows } from "../bad-rows.js";
import { countLineEnds } from "../text/line-ends.js";
import { withText } from "../text/open-text.js";
import { readUtf8 } from "../text/read-utf8.js";
import { badLine, TOO_LONG } from "../text/text-errors.js";
import { validLines, wholeLines } from "../text/whole-lines.js";
import { readCsvLayout, type CsvLayout, type CsvSource } from "./csv-layout.js";
import { BARE, CsvTokenizer, SPACE, UNFINISHED, withLineEnd, type Dialect } from "./csv-tokenizer.js";
import { sampleRows } from "./sample-rows.js";

/** Takes a well-formed row, in which a null is a bare, empty field. It returns what is wrong with it, if anything. */
export type RowVisitor = (row: CsvTokenizer) => string | undefined;

type PieceSource = CsvSource & { readonly split: FilePiece };

const UNCLOSED = 'a quote opens a value, but none closes it. If quotes mean nothing in this file, pass `quote: ""`.';
const MISPLACED =
  'text follows a closing quote. Pass `escape: "\\\\"` if quotes are escaped with a backslash, as Spark does, ' +
  'or `quote: ""` if they mean nothing.';
const AMBIGUOUS_BLANK =
  "it has nothing but delimiters. Pass `skipBlankRows: true` if such a row is a spreadsheet's blank one, " +
  "or `skipBlankRows: false` if it is a row of nulls.";

/** Shows each data row of a piece to a visitor, which is made once the file's layout is known. */
export function readCsvRows(
  source: PieceSource,
  badRows: BadRows,
  visitorFor: (layout: CsvLayout) => RowVisitor,
): Promise<void> {
  return withText(source, async (text) => {
    const layout = await readCsvLayout(source, text);
    const reader = new RowReader(source, layout, badRows, visitorFor(layout));
    let pending: Buffer[] = [];
    let pendingBytes = 0;
    let retryAtBytes = 0;
    for await (const lines of validLines(source, text.chunks())) {
      pending.push(withLineEnd(lines));
      if ((pendingBytes += lines.length) < retryAtBytes) continue;
      const unfinished = reader.readAll(pending.length === 1 ? pending[0]! : Buffer.concat(pending));
      pending = unfinished.length > 0 ? [unfinished] : [];
      pendingBytes = unfinished.length;
      // A long quoted value is parsed again only when it has doubled.
      retryAtBytes = Math.min(2 * pendingBytes, MAX_RECORD_BYTES + 1);
    }
    await reader.finish(reader.readAll(Buffer.concat(pending)));
  });
}

/** Whether the rest of the file, after a piece, has any row with values. */
async function hasRowsAfter(piece: PieceSource, dialect: Dialect): Promise<boolean> {
  const { end, sizeBytes } = piece.split;
  if (end >= sizeBytes) return false;
  const rest = { ...piece, split: { ...piece.split, start: end, end: sizeBytes } };
  for await (const lines of wholeLines(rest, readUtf8(rest))) {
    if (sampleRows(withLineEnd(lines), dialect, 0).length > 0) return true;
  }
  return false;
}

class RowReader {
  readonly #source: PieceSource;
  readonly #layout: CsvLayout;
  readonly #badRows: BadRows;
  readonly #visit: RowVisitor;
  readonly #row: CsvTokenizer;
  readonly #nullBytes: Buffer | undefined;
  #line: number;
  /** The ambiguous blank rows since the last row with values. */
  #blanks: { readonly firstLine: number; readonly bytes: Buffer; rows: number } | undefined;

  constructor(source: PieceSource, layout: CsvLayout, badRows: BadRows, visit: RowVisitor) {
    this.#source = source;
    this.#layout = layout;
    this.#badRows = badRows;
    this.#visit = visit;
    this.#row = new CsvTokenizer(layout.dialect);
    this.#nullBytes = source.options.nullValue === undefined ? undefined : Buffer.from(source.options.nullValue);
    this.#line = source.split.firstLine;
  }

  /** Returns the start of a record that these bytes do not finish. */
  readAll(bytes: Buffer): Buffer {
    const row = this.#row;
    const { name } = this.#source.split;
    let at = 0;
    while (at < bytes.length) {
      const next = row.read(bytes, at);
      if ((next === UNFINISHED ? bytes.length : next) - at > MAX_RECORD_BYTES + 2) {
        throw badLine(name, this.#line, `${TOO_LONG} Perhaps ${UNCLOSED}`);
      }
      if (next === UNFINISHED) break;
      if (this.#line >= this.#layout.firstDataLine) this.#readRow(at, next);
      this.#line += row.lines;
      at = next;
    }
    return bytes.subarray(at);
  }

  async finish(unfinished: Buffer): Promise<void> {
    if (unfinished.length > 0) {
      this.#refuseBlanks();
      this.#badRows.add(this.#source.split.name, this.#line, UNCLOSED, unfinished, countLineEnds(unfinished));
    } else if (this.#blanks && (await hasRowsAfter(this.#source, this.#layout.dialect))) this.#refuseBlanks();
  }

  /** Deals with the record that the tokenizer has just read, from `start` to `end` of its bytes. */
  #readRow(start: number, end: number): void {
    const { bytes, fields, malformed, lines } = this.#row;
    if (this.#isBlank()) {
      const { blankRows, columns } = this.#layout;
      if (blankRows === "skipped" || fields === 0 || fields !== columns.length) return;
      if (blankRows === "ambiguous") {
        this.#blanks ??= { firstLine: this.#line, bytes: bytes.subarray(start, end), rows: 0 };
        this.#blanks.rows++;
        return;
      }
    }
    this.#refuseBlanks();
    const problem = this.#takeRow();
    if (!problem) return;
    this.#badRows.add(this.#source.split.name, this.#line, problem, bytes.subarray(start, end), malformed ? lines : 1);
  }

  #refuseBlanks(): void {
    if (!this.#blanks) return;
    const { firstLine, bytes, rows } = this.#blanks;
    this.#blanks = undefined;
    this.#badRows.add(this.#source.split.name, firstLine, AMBIGUOUS_BLANK, bytes, rows);
  }

  /** A comment, a line of spaces, or nothing but delimiters. */
  #isBlank(): boolean {
    const { fields, starts, ends, kinds, bytes } = this.#row;
    for (let field = 0; field < fields; field++) {
      if (kinds[field] !== BARE) return false;
      if (fields > 1 && ends[field] !== starts[field]) return false;
      for (let at = starts[field]!; at < ends[field]!; at++) if (bytes[at]! > SPACE) return false;
    }
    return true;
  }

  #takeRow(): string | undefined {
    const row = this.#row;
    const width = this.#layout.columns.length;
    if (row.malformed) return MISPLACED;
    if (row.fields < width || (row.fields > width && this.#source.options.extraColumns !== "ignore")) {
      return this.#describeWidth(row.fields, width);
    }
    if (this.#layout.spaced || this.#nullBytes) for (let field = 0; field < width; field++) this.#tidy(field);
    return this.#visit(row);
  }

  #tidy(field: number): void {
    const { starts, ends, kinds, bytes } = this.#row;
    const nullBytes = this.#nullBytes;
    let start = starts[field]!;
    if (this.#layout.spaced && field > 0 && kinds[field] === BARE && bytes[start] === SPACE) starts[field] = ++start;
    if (ends[field]! - start !== nullBytes?.length || (kinds[field] !== BARE && !this.#layout.quotesNulls)) return;
    for (let at = 0; at < nullBytes.length; at++) if (bytes[start + at] !== nullBytes[at]) return;
    ends[field] = start;
    kinds[field] = BARE;
  }

  #describeWidth(found: number, width: number): string {
    const { headerLine, dialect } = this.#layout;
    const delimiter = JSON.stringify(String.fromCharCode(dialect.delimiter));
    const expected =
      headerLine === undefined ? `there are ${width} columns` : `the header on line ${headerLine} has ${width}`;
    const advice = found > width ? ', or pass `extraColumns: "ignore"`' : "";
    return (
      `split at ${delimiter} it has ${found} value${found === 1 ? "" : "s"}, but ${expected}. ` +
      `Check \`delimiter\`, \`comment\` and \`skipRows\`${advice}.`
    );
  }
}
