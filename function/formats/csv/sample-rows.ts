import { MAX_COLUMNS } from "../../protocol/survey.js";
import { BOOLEAN } from "../../protocol/text-values/convert-text.js";
import { dateParser } from "../../protocol/text-values/date-parser.js";
import { parseNumber } from "../../protocol/text-values/parse-number.js";
import { BARE, CsvTokenizer, UNFINISHED, type Dialect } from "./csv-tokenizer.js";

const SAMPLE_ROWS = 50;

export interface SampleCell {
  readonly text: string;
  readonly quoted: boolean;
}

/** A row near the top of a file, as one dialect reads it. It is neither blank nor a comment. */
export interface SampleRow {
  readonly line: number;
  readonly nextLine: number;
  readonly cells: readonly SampleCell[];
  readonly malformed: boolean;
}

export function sampleRows(head: Buffer, dialect: Dialect, skipLines: number): SampleRow[] {
  const tokenizer = new CsvTokenizer(dialect);
  const rows: SampleRow[] = [];
  for (let at = 0, line = 1; at < head.length && rows.length < SAMPLE_ROWS; line += tokenizer.lines) {
    if ((at = tokenizer.read(head, at)) === UNFINISHED) break;
    const cells = Array.from({ length: Math.min(tokenizer.fields, MAX_COLUMNS) }, (_, field) => ({
      text: tokenizer.text(field),
      quoted: tokenizer.kinds[field] !== BARE,
    }));
    const { malformed, lines } = tokenizer;
    if (line > skipLines && cells.some((cell) => cell.quoted || isFilled(cell))) {
      rows.push({ line, nextLine: line + lines, cells, malformed });
    }
  }
  return rows;
}

export function isFilled(cell: SampleCell | undefined): cell is SampleCell {
  return cell !== undefined && cell.text.trim() !== "";
}

const parseDate = dateParser(undefined);

export type CellKind = "number" | "date" | "boolean" | "text";

export function kindOf(cell: SampleCell): CellKind {
  const text = cell.text.trim();
  if (parseNumber(text, ".") ?? parseNumber(text, ",")) return "number";
  if (parseDate(text, "dayFirst") ?? parseDate(text, "monthFirst")) return "date";
  return BOOLEAN.test(text) ? "boolean" : "text";
}

/** The kind that all of a column's values share, or undefined if it has none. */
export function columnKind(rows: readonly SampleRow[], column: number): CellKind | undefined {
  const cells = rows.map((row) => row.cells[column]).filter(isFilled);
  const kind = cells[0] && kindOf(cells[0]);
  return kind === "text" || cells.every((cell) => kindOf(cell) === kind) ? kind : "text";
}
