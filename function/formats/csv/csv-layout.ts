import { MAX_RECORD_BYTES } from "../../protocol/files.js";
import { MAX_COLUMNS } from "../../protocol/survey.js";
import type { CsvFormat, CsvOptions } from "../../protocol/text-format.js";
import { wholeFile } from "../../protocol/text-options.js";
import { uniqueNames } from "../../protocol/unique-names.js";
import { afterLastLineEnd } from "../text/line-ends.js";
import type { OpenText } from "../text/open-text.js";
import { badLine } from "../text/text-errors.js";
import type { TextSource } from "../text/text-source.js";
import { checkUtf8 } from "../text/whole-lines.js";
import { bestReadings, DELIMITERS, type Reading } from "./choose-delimiter.js";
import { dialectOf, withLineEnd, type Dialect } from "./csv-tokenizer.js";
import { findTitle, isSetAboveHeader, looksLikeData, NO_TITLE } from "./find-header.js";
import { isFilled, sampleRows, type SampleRow } from "./sample-rows.js";

/** The head grows until it holds a few rows. */
const HEAD_SIZES = [64 * 1024, 2 * 1024 * 1024, MAX_RECORD_BYTES + 2];
const MIN_SAMPLE_ROWS = 3;
/** How Flashover, Spark and DuckDB name the files of a folder that they write. */
const JOB_OUTPUT = /\/(part-x?\d{5}[^/]*|data_\d+\.csv(\.gz)?)$/;
const OWN_OUTPUT = /\/part-[\dx-]+-[\da-f]{16}\.csv(\.gz)?$/;

export type CsvSource = TextSource & Omit<CsvFormat, "kind">;

/** How one file is written. */
export interface CsvLayout {
  readonly dialect: Dialect;
  /** One for each field of a row. */
  readonly columns: readonly { readonly name: string; readonly named: boolean }[];
  readonly headerLine: number | undefined;
  readonly firstDataLine: number;
  /** Every delimiter is followed by a space, which is then not part of a value. */
  readonly spaced: boolean;
  readonly keepsBlankRows: boolean;
  /** Flashover quotes a string that is spelled like `nullValue`. Elsewhere, as in ALB logs, a quoted one is null too. */
  readonly quotesNulls: boolean;
}

export async function readCsvLayout(source: CsvSource, text: OpenText): Promise<CsvLayout> {
  const { options, split } = source;
  let best: Reading[] = [];
  for (const size of HEAD_SIZES) {
    const { bytes, isWholeFile } = await text.head(size);
    const lines = isWholeFile ? withLineEnd(bytes) : bytes.subarray(0, afterLastLineEnd(bytes));
    await checkUtf8({ ...source, split: wholeFile(split) }, lines, 0);
    best = bestReadings(readingsOf(lines, options), options.header !== false, source.positions?.length);
    if (isWholeFile || (best[0]?.rows.length ?? 0) >= MIN_SAMPLE_ROWS) break;
  }
  const [reading, rival] = best as [Reading, ...Reading[]];
  if (rival) {
    const choices = `${JSON.stringify(reading.delimiter)} or ${JSON.stringify(rival.delimiter)}`;
    throw badLine(split.name, reading.rows[0]?.line ?? 1, `its delimiter could be ${choices}. Set \`delimiter\`.`);
  }
  return layoutOf(source, reading);
}

function readingsOf(head: Buffer, options: CsvOptions): Reading[] {
  const { delimiter: given, header, skipRows } = options;
  return (given === undefined ? DELIMITERS : [given]).map((delimiter) => {
    const rows = sampleRows(head, dialectOf(delimiter, options), skipRows ?? 0);
    const title = header === false || skipRows !== undefined ? NO_TITLE : findTitle(rows);
    return { delimiter, title, rows: rows.slice(title.rows) };
  });
}

function layoutOf({ split, options, positions }: CsvSource, { delimiter, rows }: Reading): CsvLayout {
  const [first, ...below] = rows;
  const header = options.header === false ? undefined : first;
  const problem = first && findProblem(first, below, options);
  if (problem) throw badLine(split.name, first.line, problem);

  const written = header?.cells.map(({ text, quoted }) => (quoted ? text : text.trim()));
  const names = [...(written ?? positions ?? first?.cells.map(() => "") ?? [])];
  const data = header ? below : rows;
  const hasTrailingDelimiter = ({ cells }: SampleRow): boolean =>
    cells.length === names.length + 1 && !isFilled(cells.at(-1));
  const isSpaced = ({ cells }: SampleRow): boolean =>
    cells.slice(1).every(({ text, quoted }) => quoted || text === "" || text.startsWith(" "));
  const columns = uniqueNames(names).map((name, at) => ({ name, named: names[at] !== "" || !header }));
  if (data.length > 0 && data.every(hasTrailingDelimiter)) columns.push({ name: `_c${names.length}`, named: false });
  // A spreadsheet's blank row is ",,". So is a row of nulls, in a file that a program wrote.
  const writtenByProgram =
    JOB_OUTPUT.test(split.name) || (header ? header.cells.every(({ quoted }) => quoted) : names.length > 1);
  return {
    dialect: dialectOf(delimiter, options),
    columns,
    headerLine: header?.line,
    firstDataLine: header?.nextLine ?? (options.skipRows ?? 0) + 1,
    spaced: header?.cells[1]?.text.startsWith(" ") === true && !header.cells[1].quoted && rows.every(isSpaced),
    keepsBlankRows: options.skipBlankRows === undefined ? writtenByProgram : !options.skipBlankRows,
    quotesNulls: !OWN_OUTPUT.test(split.name),
  };
}

function findProblem(first: SampleRow, below: readonly SampleRow[], options: CsvOptions): string | undefined {
  const { cells } = first;
  if (cells.length >= MAX_COLUMNS) return `it has ${MAX_COLUMNS} columns or more, which is past the limit.`;
  if (options.header === false) return undefined;
  if (cells.some(({ text }) => text.includes("\0"))) {
    return 'its header has NUL bytes, so it is binary or UTF-16. Set `encoding`, such as "utf-16le".';
  }
  if (first.malformed) return "a quote in its header is out of place. Check `delimiter`, `quote` and `skipRows`.";
  if (options.header === undefined && looksLikeData(first, below)) {
    return "this looks like data rather than a header. Pass `header: false` if it is, or else `header: true`.";
  }
  const namesOneOfMany = isFilled(cells[0]) && cells.length > 1 && !cells.slice(1).some(isFilled);
  if (options.skipRows === undefined && namesOneOfMany && below.some((row) => row.cells.slice(1).some(isFilled))) {
    return "this could be a title, or a header that lacks names. Set `skipRows` to the number of lines above the header.";
  }
  if (options.skipRows === undefined && isSetAboveHeader(first, below)) {
    return "this could be a title or the header. Set `skipRows` to the number of lines above the header.";
  }
  return undefined;
}
