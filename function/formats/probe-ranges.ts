import type { FileSplit } from "../protocol/files.js";
import type { RangeProbe, RangeReading } from "../protocol/survey.js";
import type { TextFormat } from "../protocol/text-format.js";
import type { ObjectStore } from "../storage/object-store.js";
import { readCsvLayout } from "./csv/csv-layout.js";
import { CsvTokenizer, dialectOf, UNFINISHED, withLineEnd, type Dialect } from "./csv/csv-tokenizer.js";
import { isJsonLines } from "./json/json-framing.js";
import { countLineEnds } from "./text/line-ends.js";
import { withText } from "./text/open-text.js";
import { readRawSplit } from "./text/read-raw-split.js";
import { withoutByteOrderMark } from "./text/read-utf8.js";
import type { TextSource } from "./text/text-source.js";
import { wholeLines } from "./text/whole-lines.js";

/** In JSON Lines every line is a record, as in a CSV file without quotes. */
const EVERY_LINE = dialectOf(",", { quote: "" });

/**
 * A line in the middle of a CSV file may begin a record, or continue a quoted value; only what comes before can tell.
 * So each range is read both ways, and the driver then chains the answers from the top of the file.
 */
export async function probeRanges(
  store: ObjectStore,
  format: TextFormat,
  ranges: readonly FileSplit[],
): Promise<RangeProbe[]> {
  const probes: RangeProbe[] = [];
  const dialects = new Map<string, Dialect | null>();
  for (const split of ranges) {
    const source = { store, split, options: format.options };
    if (!dialects.has(split.location)) dialects.set(split.location, await findDialect(source, format));
    const dialect = dialects.get(split.location);
    probes.push(dialect ? await probeRange(source, dialect) : null);
  }
  return probes;
}

function findDialect(source: TextSource, format: TextFormat): Promise<Dialect | null> {
  return withText(source, async (text) => {
    if (format.kind === "csv") return (await readCsvLayout({ ...source, ...format }, text)).dialect;
    return (await isJsonLines(text)) ? EVERY_LINE : null;
  });
}

async function probeRange(source: TextSource, dialect: Dialect): Promise<RangeProbe> {
  const tokenizer = new CsvTokenizer(dialect);
  let offset: number | undefined;
  async function* chunks(): AsyncGenerator<Buffer> {
    for await (const chunk of readRawSplit(source.store, source.split)) {
      offset ??= chunk.offset;
      yield chunk.bytes;
    }
  }

  let lines = 0;
  let outsideQuotes: RangeReading = { endsInQuotes: false, firstRecord: undefined };
  let insideQuotes: RangeReading = { endsInQuotes: true, firstRecord: undefined };
  for await (const chunk of wholeLines(source, chunks())) {
    const position = { offset: offset ?? 0, linesBefore: lines };
    const bytes = withLineEnd(position.offset === 0 ? withoutByteOrderMark(chunk) : chunk);
    const haveMet = insideQuotes.firstRecord && insideQuotes.endsInQuotes === outsideQuotes.endsInQuotes;
    outsideQuotes = advance(outsideQuotes, tokenizer, bytes, position);
    insideQuotes = haveMet
      ? { ...insideQuotes, endsInQuotes: outsideQuotes.endsInQuotes }
      : advance(insideQuotes, tokenizer, bytes, position);
    lines += countLineEnds(chunk);
    offset = position.offset + chunk.length;
  }
  return { lines, outsideQuotes, insideQuotes };
}

function advance(
  reading: RangeReading,
  tokenizer: CsvTokenizer,
  bytes: Buffer,
  position: NonNullable<RangeReading["firstRecord"]>,
): RangeReading {
  let { firstRecord } = reading;
  if (!reading.endsInQuotes) firstRecord ??= position;
  const { quote } = tokenizer.dialect;
  if (quote === -1 || !bytes.includes(quote)) return { ...reading, firstRecord };
  for (let at = 0, inQuotes = reading.endsInQuotes; at < bytes.length; inQuotes = false) {
    if ((at = tokenizer.read(bytes, at, inQuotes)) === UNFINISHED) return { endsInQuotes: true, firstRecord };
    firstRecord ??= { offset: position.offset + at, linesBefore: position.linesBefore + tokenizer.lines };
  }
  return { endsInQuotes: false, firstRecord };
}
