import type { Field } from "./data-type.js";
import type { ListedFile } from "./files.js";

export interface ParquetScan {
  readonly plan: { readonly fields: readonly Field[] };
  readonly split: readonly ParquetPiece[];
}

/** Some row groups of one file. */
export interface ParquetPiece extends ListedFile {
  readonly footerBytes: number;
  /** The file's own names for columns that DuckDB names otherwise, as it does the second of `id` and `ID`. */
  readonly storedNames: Readonly<Record<string, string>>;
  readonly rowGroups: readonly number[];
  /** The values of the scan's fields that come from the file's folders, by position in the plan. */
  readonly folderValues: Readonly<Record<number, string | null>>;
}
