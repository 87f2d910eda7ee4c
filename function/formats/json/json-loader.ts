import { sql, stringLiteral } from "../../protocol/sql-text.js";
import type { RecordOptions } from "../../protocol/text-format.js";
import type { RowFile } from "../text/row-file.js";
import { columnTypes, type LoadRequest, type RowLoader } from "../text/row-loader.js";
import { dateParser } from "../../protocol/text-values/date-parser.js";
import { parseRecord } from "./parse-record.js";
import { readJsonRecords } from "./read-json-records.js";
import { Mismatch, RecordConverter } from "./record-converter.js";

const MIN_OBJECT_LIMIT_BYTES = 2 * 1024 * 1024;

export function jsonLoader(
  { store, columns, wanted, schema, timeZone, badRows }: LoadRequest,
  options: RecordOptions,
): RowLoader {
  const converter = new RecordConverter({ parseDate: dateParser(options.dateFormat), timeZone }, schema === "declared");
  const checked = schema === "declared" ? columns : wanted;
  const needsParsing = schema !== "clean" || !wanted.every(({ verbatim }) => verbatim);

  function copyRecord(file: RowFile, bytes: Buffer, start: number, end: number): string | undefined {
    const record = needsParsing ? parseRecord(bytes.toString("utf8", start, end)) : undefined;
    if (typeof record === "string") return record;
    const converted = record && !converter.isVerbatim(record, checked) ? converter.convert(record, checked) : undefined;
    if (converted instanceof Mismatch) return converted.problem;
    if (converted !== undefined) file.text(converted);
    else if (wanted.length > 0) file.copy(bytes, start, end);
    file.endRow();
    return undefined;
  }

  return {
    copy: (split, file) =>
      readJsonRecords({ store, split, options }, badRows, (bytes, start, end) => copyRecord(file, bytes, start, end)),
    table: (file) =>
      sql`read_json(${stringLiteral(file.path)}, columns = ${columnTypes(wanted)}, format = 'newline_delimited',
        records = true, hive_partitioning = false,
        maximum_object_size = ${Math.max(MIN_OBJECT_LIMIT_BYTES, file.longestRowBytes + 1)})`,
  };
}
