import { sql, stringLiteral } from "../../protocol/sql-text.js";
import type { CsvFormat, CsvOptions } from "../../protocol/text-format.js";
import type { TextColumn } from "../../protocol/text-scan.js";
import { columnTypes, type LoadRequest, type RowLoader } from "../text/row-loader.js";
import { badLine } from "../text/text-errors.js";
import { dateParser } from "../../protocol/text-values/date-parser.js";
import { CellCopier, NULL_BYTE, NULL_MARK } from "./cell-copier.js";
import type { CsvLayout } from "./csv-layout.js";
import { readCsvRows } from "./read-csv-rows.js";

const COMMA = 0x2c;
const MIN_LINE_LIMIT_BYTES = 2 * 1024 * 1024;

export function csvLoader(
  { store, columns, wanted, schema, timeZone, badRows }: LoadRequest,
  { options, positions }: CsvFormat,
): RowLoader {
  const calendar = { parseDate: dateParser(options.dateFormat), timeZone };
  const declared = schema === "declared";
  return {
    copy: (split, file) =>
      readCsvRows({ store, split, options, positions }, badRows, (layout) => {
        const mismatch = declared ? findMismatch(layout, columns, options) : undefined;
        if (mismatch) throw badLine(split.name, layout.headerLine ?? 1, mismatch);
        const fields = new Map(layout.columns.map(({ name }, field) => [name.toLowerCase(), field]));
        const byName = new Map<string, CellCopier>();
        for (const column of columns) {
          const field = fields.get(column.key.toLowerCase());
          if (field !== undefined) byName.set(column.name, new CellCopier(column, field, calendar));
        }
        const checked = columns.filter(({ type }) => declared && type.kind !== "text");
        const checkers = checked.flatMap(({ name }) => byName.get(name) ?? []);
        const copiers = wanted.map(({ name }) => byName.get(name));
        return (row) => {
          for (const checker of checkers) {
            const problem = checker.check(row);
            if (problem) return problem;
          }
          for (let at = 0; at < copiers.length; at++) {
            if (at > 0) file.byte(COMMA);
            const copier = copiers[at];
            if (copier) copier.copy(row, file);
            else file.byte(NULL_BYTE);
          }
          file.endRow();
          return undefined;
        };
      }),
    table(file) {
      const lineBytes = Math.max(MIN_LINE_LIMIT_BYTES, file.longestRowBytes + 1);
      return sql`read_csv(${stringLiteral(file.path)}, columns = ${columnTypes(wanted)}, auto_detect = false,
        header = false, delim = ',', quote = '"', escape = '"', new_line = '\\n', nullstr = ${stringLiteral(NULL_MARK)},
        allow_quoted_nulls = false, parallel = false, hive_partitioning = false,
        max_line_size = ${lineBytes}, buffer_size = ${2 * lineBytes})`;
    },
  };
}

/** A file may lack some of a schema's columns, or have others. One that does both probably spells a name differently. */
function findMismatch(layout: CsvLayout, columns: readonly TextColumn[], options: CsvOptions): string | undefined {
  const inFile = layout.columns.filter(({ named }) => named).map(({ name }) => name);
  const inSchema = columns.map(({ key }) => key);
  const without = (names: readonly string[], others: readonly string[]): string[] => {
    const known = new Set(others.map((name) => name.toLowerCase()));
    return names.filter((name) => !known.has(name.toLowerCase()));
  };
  const [missing, unknown] = [without(inSchema, inFile), without(inFile, inSchema)];
  const tolerated = options.extraColumns === "ignore" && missing.length < inSchema.length;
  if (missing.length === 0 || unknown.length === 0 || tolerated) return undefined;
  return (
    `its header lacks ${JSON.stringify(missing.slice(0, 10))} of the \`schema\`, and has ` +
    `${JSON.stringify(unknown.slice(0, 10))} instead. Columns are matched by name. Correct the schema; or pass ` +
    '`header: false` to match by position, with `skipRows: 1` if there is a header; or pass `extraColumns: "ignore"`.'
  );
}
