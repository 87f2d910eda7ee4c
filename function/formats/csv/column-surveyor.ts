import { mergeNumbers, noNumbers, type CsvColumnSurvey, type NumberFacts } from "../../protocol/survey.js";
import type { CsvOptions } from "../../protocol/text-format.js";
import { BOOLEAN } from "../../protocol/text-values/convert-text.js";
import { dateParser, type DateParser } from "../../protocol/text-values/date-parser.js";
import {
  DOUBLE_DIGITS,
  factsOf,
  looksLikeCode,
  NOT_FINITE,
  parseNumber,
} from "../../protocol/text-values/parse-number.js";
import { plainDateKind, plainDigits, scaleOf, wholeDigitsOf } from "./plain-values.js";
import type { CsvTokenizer } from "./csv-tokenizer.js";

/** No number or date is longer, and the patterns are spared text of any length. */
const MAX_TYPED_BYTES = 400;

/** Narrows down a column's type, one value at a time. */
export class ColumnSurveyor {
  readonly survey: CsvColumnSurvey;
  readonly #parseDate: DateParser;
  /** What the values so far have left of the possibilities. It decides which shortcut is safe. */
  #state: "open" | "numbers" | "dates" | "text" = "open";

  constructor(name: string, named: boolean, { decimal, dateFormat }: CsvOptions) {
    this.#parseDate = dateParser(dateFormat);
    this.survey = {
      name,
      named,
      filled: false,
      booleans: true,
      withPoint: decimal === "," ? null : noNumbers(),
      withComma: decimal === "." ? null : noNumbers(),
      hasDigit: false,
      hasPoint: false,
      hasComma: false,
      dayFirst: true,
      monthFirst: true,
      orderMatters: false,
      hasTime: false,
    };
  }

  see(row: CsvTokenizer, field: number): void {
    const start = row.starts[field]!;
    const end = row.ends[field]!;
    if (this.#state === "text" || start === end) return;
    if (this.#state === "numbers" && this.#seePlainNumber(plainDigits(row.bytes, start, end))) return;
    const dateKind = this.#state === "dates" ? plainDateKind(row.bytes, start, end) : undefined;
    if (dateKind) this.survey.hasTime ||= dateKind === "timestamp";
    else this.#seeText(end - start > MAX_TYPED_BYTES ? "..." : row.text(field).trim());
  }

  #seePlainNumber(digits: number): boolean {
    const { withPoint, withComma } = this.survey;
    const whole = wholeDigitsOf(digits);
    const scale = scaleOf(digits);
    if (digits === 0 || whole + scale > DOUBLE_DIGITS || !withPoint || (scale > 0 && withComma)) return false;
    if (withComma && whole > withComma.wholeDigits) withComma.wholeDigits = whole;
    if (whole > withPoint.wholeDigits) withPoint.wholeDigits = whole;
    if (scale > withPoint.scale) withPoint.scale = scale;
    if (scale > 0) withPoint.fitBigint = false;
    return true;
  }

  #seeText(text: string): void {
    if (text === "") return;
    const { survey } = this;
    survey.filled = true;
    survey.booleans &&= BOOLEAN.test(text);
    survey.withPoint &&= widen(survey.withPoint, text, ".");
    survey.withComma &&= widen(survey.withComma, text, ",");
    survey.hasDigit ||= /\d/.test(text);
    survey.hasPoint ||= text.includes(".");
    survey.hasComma ||= text.includes(",");
    this.#seeDate(text);
    const numbers = Boolean(survey.withPoint ?? survey.withComma);
    const dates = survey.dayFirst || survey.monthFirst;
    if (survey.booleans || (numbers && (dates || !survey.hasDigit))) this.#state = "open";
    else this.#state = numbers ? "numbers" : dates ? "dates" : "text";
  }

  #seeDate(text: string): void {
    const { survey } = this;
    const dayFirst = survey.dayFirst ? this.#parseDate(text, "dayFirst") : undefined;
    const monthFirst = survey.monthFirst ? this.#parseDate(text, "monthFirst") : undefined;
    survey.dayFirst = dayFirst?.truncated === false;
    survey.monthFirst = monthFirst?.truncated === false;
    survey.orderMatters ||= dayFirst?.date !== monthFirst?.date;
    survey.hasTime ||= (dayFirst ?? monthFirst)?.time !== undefined;
  }
}

function widen(facts: NumberFacts, text: string, decimal: "." | ","): NumberFacts | null {
  if (NOT_FINITE.test(text)) return { ...facts, wholeDigits: Infinity, fitBigint: false };
  const number = parseNumber(text, decimal);
  return number && !looksLikeCode(number) ? mergeNumbers(facts, factsOf(number)) : null;
}
