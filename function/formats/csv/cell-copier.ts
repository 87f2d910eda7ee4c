import type { TextColumn } from "../../protocol/text-scan.js";
import type { RowFile } from "../text/row-file.js";
import { type Calendar, convertText, describeMismatch } from "../../protocol/text-values/convert-text.js";
import { zoneSuffix } from "../../protocol/text-values/date-parser.js";
import { plainClockMs, plainDateKind, plainDigits, scaleOf, wholeDigitsOf } from "./plain-values.js";
import { BARE, ESCAPED, type CsvTokenizer } from "./csv-tokenizer.js";

const QUOTE = 0x22;
const LETTER_Z = 0x5a;
/** Null in a row file. Text there is always quoted, so nothing else looks like it. */
export const NULL_MARK = "_";
export const NULL_BYTE = NULL_MARK.charCodeAt(0);

/** Checks one column's values, and writes them in the one dialect that DuckDB is asked to read. */
export class CellCopier {
  readonly #column: TextColumn;
  readonly #field: number;
  readonly #calendar: Calendar;
  readonly #dateKind: string;
  /** The most digits that a plain number may have to be sure to fit; -1 if the column takes none. */
  readonly #maxWholeDigits: number = -1;
  readonly #maxScale: number = 0;
  /** What `check` found, so that `copy` need not look again. */
  #wasPlain = false;

  constructor(column: TextColumn, field: number, calendar: Calendar) {
    this.#column = column;
    this.#field = field;
    this.#calendar = calendar;
    const { type } = column;
    this.#dateKind = type.kind === "timestamp_ntz" ? "timestamp" : type.kind;
    if (type.kind === "integer") this.#maxWholeDigits = Math.floor((type.bits - 1) * Math.log10(2));
    if (type.kind === "float") [this.#maxWholeDigits, this.#maxScale] = [38, 38];
    if (type.kind === "decimal") [this.#maxWholeDigits, this.#maxScale] = [type.width - type.scale, type.scale];
    if (column.decimal === ",") this.#maxScale = 0;
  }

  /** What is wrong with the row's value, if anything. */
  check(row: CsvTokenizer): string | undefined {
    this.#wasPlain = this.#isPlain(row);
    if (this.#wasPlain || this.#convert(row) !== undefined) return undefined;
    return describeMismatch(this.#column.name, JSON.stringify(row.text(this.#field)), this.#column.type);
  }

  /** The value has passed `check`, or a survey. */
  copy(row: CsvTokenizer, file: RowFile): void {
    if (this.#column.type.kind === "text") this.#copyText(row, file);
    else if (this.#wasPlain || this.#isPlain(row)) this.#copyPlain(row, file);
    else file.text(this.#convert(row)!);
  }

  #copyPlain({ bytes, starts, ends }: CsvTokenizer, file: RowFile): void {
    const start = starts[this.#field]!;
    const end = ends[this.#field]!;
    file.copy(bytes, start, end);
    if (this.#column.type.kind !== "timestamp" || bytes[end - 1] === LETTER_Z) return;
    const { timeZone } = this.#calendar;
    if (timeZone === "UTC") file.byte(LETTER_Z);
    else file.text(zoneSuffix({ clockMs: plainClockMs(bytes, start), offsetMs: undefined }, timeZone));
  }

  #isPlain({ bytes, starts, ends }: CsvTokenizer): boolean {
    const start = starts[this.#field]!;
    const end = ends[this.#field]!;
    if (this.#maxWholeDigits >= 0) {
      const digits = plainDigits(bytes, start, end);
      return digits !== 0 && wholeDigitsOf(digits) <= this.#maxWholeDigits && scaleOf(digits) <= this.#maxScale;
    }
    return plainDateKind(bytes, start, end) === this.#dateKind;
  }

  #convert(row: CsvTokenizer): string | undefined {
    const text = row.text(this.#field).trim();
    return text === "" ? NULL_MARK : convertText(text, this.#column.type, this.#column, this.#calendar);
  }

  #copyText(row: CsvTokenizer, file: RowFile): void {
    const { bytes, dialect } = row;
    const kind = row.kinds[this.#field];
    const start = row.starts[this.#field]!;
    const end = row.ends[this.#field]!;
    if (kind === BARE && start === end) return file.byte(NULL_BYTE);
    const isStandard = kind !== BARE && dialect.quote === QUOTE && dialect.escape === QUOTE;
    file.byte(QUOTE);
    if (isStandard || (kind !== ESCAPED && !hasQuote(bytes, start, end))) file.copy(bytes, start, end);
    else file.text(row.text(this.#field).replaceAll('"', '""'));
    file.byte(QUOTE);
  }
}

function hasQuote(bytes: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] === QUOTE) return true;
  return false;
}
