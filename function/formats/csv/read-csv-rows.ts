import { MAX_RECORD_BYTES } from "../../protocol/files.js";
import type { FilePiece } from "../../protocol/text-scan.js";
import type { BadRows } from "../bad-rows.js";
import { countLineEnds } from "../text/line-ends.js";
import { withText } from "../text/open-text.js";
import { badLine, TOO_LONG } from "../text/text-errors.js";
import { validLines } from "../text/whole-lines.js";
import { readCsvLayout, type CsvLayout, type CsvSource } from "./csv-layout.js";
import { BARE, CsvTokenizer, SPACE, UNFINISHED, withLineEnd } from "./csv-tokenizer.js";

/** Takes a well-formed row, in which a null is a bare, empty field. It returns what is wrong with it, if anything. */
export type RowVisitor = (row: CsvTokenizer) => string | undefined;

type PieceSource = CsvSource & { readonly split: FilePiece };

const UNCLOSED = 'a quote opens a value, but none closes it. If quotes mean nothing in this file, pass `quote: ""`.';
const MISPLACED =
  'text follows a closing quote. Pass `escape: "\\\\"` if quotes are escaped with a backslash, as Spark does, ' +
  'or `quote: ""` if they mean nothing.';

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
    reader.finish(reader.readAll(Buffer.concat(pending)));
  });
}

class RowReader {
  readonly #source: PieceSource;
  readonly #layout: CsvLayout;
  readonly #badRows: BadRows;
  readonly #visit: RowVisitor;
  readonly #row: CsvTokenizer;
  readonly #nullBytes: Buffer | undefined;
  #line: number;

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
      const problem = this.#line < this.#layout.firstDataLine || this.#isSkipped() ? undefined : this.#takeRow();
      if (problem)
        this.#badRows.add(name, this.#line, problem, bytes.subarray(at, next), row.malformed ? row.lines : 1);
      this.#line += row.lines;
      at = next;
    }
    return bytes.subarray(at);
  }

  finish(unfinished: Buffer): void {
    if (unfinished.length === 0) return;
    this.#badRows.add(this.#source.split.name, this.#line, UNCLOSED, unfinished, countLineEnds(unfinished));
  }

  #isSkipped(): boolean {
    const { fields, starts, ends, kinds, bytes } = this.#row;
    for (let field = 0; field < fields; field++) {
      if (kinds[field] !== BARE) return false;
      if (fields > 1 && ends[field] !== starts[field]) return false;
      for (let at = starts[field]!; at < ends[field]!; at++) if (bytes[at]! > SPACE) return false;
    }
    return !(this.#layout.keepsBlankRows && fields > 0 && fields === this.#layout.columns.length);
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
