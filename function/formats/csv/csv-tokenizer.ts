import { MAX_COLUMNS } from "../../protocol/survey.js";
import type { CsvOptions } from "../../protocol/text-format.js";
import { afterLineEnd, CR, LF } from "../text/line-ends.js";

/** Each is a byte, or -1 for none. */
export interface Dialect {
  readonly delimiter: number;
  readonly quote: number;
  readonly escape: number;
  readonly comment: number;
}

export function dialectOf(delimiter: string, { quote = '"', escape = quote, comment = "" }: CsvOptions): Dialect {
  const byte = (character: string): number => character.codePointAt(0) ?? -1;
  return { delimiter: byte(delimiter), quote: byte(quote), escape: byte(escape), comment: byte(comment) };
}

export const SPACE = 0x20;
/** Nearly every byte is above it, so one comparison rules out both line ends. */
const HIGHEST_LINE_END = Math.max(CR, LF);

/** How a field was written. `ESCAPED` is quoted, with an escape inside. */
export const BARE = 0;
const QUOTED = 1;
export const ESCAPED = 2;

/** `read` met the end of its bytes inside a quoted value. */
export const UNFINISHED = -1;

/**
 * Finds the fields of one record at a time, without copying them. A quote opens a value only at its start, so `5" disk`
 * is plain text. This is the only code that knows where a record ends, whether it is being read, sniffed or cut.
 */
export class CsvTokenizer {
  readonly dialect: Dialect;
  readonly starts = new Int32Array(MAX_COLUMNS);
  readonly ends = new Int32Array(MAX_COLUMNS);
  readonly kinds = new Uint8Array(MAX_COLUMNS);
  bytes: Buffer = Buffer.alloc(0);
  /** The number of fields, which is 0 for a comment. Only the first MAX_COLUMNS are kept. */
  fields = 0;
  /** The line ends that were passed. */
  lines = 0;
  /** Text follows the closing quote of some field. */
  malformed = false;

  constructor(dialect: Dialect) {
    this.dialect = dialect;
  }

  /** Reads the record at `from`, and returns where the next begins. `bytes` must end with a line end. */
  read(bytes: Buffer, from: number, startsInQuotes = false): number {
    const { delimiter, quote, comment } = this.dialect;
    const { starts, ends, kinds } = this;
    this.bytes = bytes;
    this.fields = 0;
    this.lines = 0;
    this.malformed = false;
    if (bytes[from] === comment && !startsInQuotes) return this.#endLine(afterLineEnd(bytes, from) - 1);

    let at = from;
    for (let field = 0, resuming = startsInQuotes; ; field++, at++, resuming = false) {
      let start = at;
      let end = -1;
      let kind = BARE;
      if (delimiter !== SPACE && !resuming) while (bytes[at] === SPACE) at++;
      if (resuming || bytes[at] === quote) {
        start = resuming ? at : at + 1;
        const closing = this.#findClosingQuote(start);
        if (closing === UNFINISHED) return UNFINISHED;
        end = closing >> 1;
        kind = closing & 1 ? ESCAPED : QUOTED;
        at = end + 1;
        if (delimiter !== SPACE) while (bytes[at] === SPACE) at++;
      }
      const rest = at;
      let byte = bytes[at]!;
      while (byte !== delimiter && (byte > HIGHEST_LINE_END || (byte !== LF && byte !== CR))) byte = bytes[++at]!;
      if (kind === BARE) end = at;
      else if (at > rest) this.malformed = true;
      if (field < MAX_COLUMNS) {
        starts[field] = start;
        ends[field] = end;
        kinds[field] = kind;
      }
      if (byte !== delimiter) {
        this.fields = field + 1;
        return this.#endLine(at);
      }
    }
  }

  /** A field's text, without its quotes and escapes. */
  text(field: number): string {
    const text = this.bytes.toString("utf8", this.starts[field], this.ends[field]);
    if (this.kinds[field] !== ESCAPED) return text;
    const [quote, escape] = [String.fromCharCode(this.dialect.quote), String.fromCharCode(this.dialect.escape)];
    const pieces = text.split(escape + escape);
    return (quote === escape ? pieces : pieces.map((piece) => piece.replaceAll(escape + quote, quote))).join(escape);
  }

  /** Twice the quote's position, plus 1 if an escape came before it. */
  #findClosingQuote(from: number): number {
    const { bytes } = this;
    const { quote, escape } = this.dialect;
    let escaped = 0;
    for (let at = from; at < bytes.length; at++) {
      const byte = bytes[at]!;
      if (byte === escape && (bytes[at + 1] === quote || bytes[at + 1] === escape)) {
        escaped = 1;
        at++;
      } else if (byte === quote) return 2 * at + escaped;
      else if (byte <= HIGHEST_LINE_END && (byte === LF || (byte === CR && bytes[at + 1] !== LF))) this.lines++;
    }
    return UNFINISHED;
  }

  #endLine(at: number): number {
    const { bytes } = this;
    this.lines++;
    return bytes[at] === CR && at + 1 < bytes.length && bytes[at + 1] === LF ? at + 2 : at + 1;
  }
}

/** The last line of a file may lack its end. */
export function withLineEnd(bytes: Buffer): Buffer {
  const last = bytes.at(-1);
  return last === undefined || last === LF || last === CR ? bytes : Buffer.concat([bytes, Buffer.of(LF)]);
}
