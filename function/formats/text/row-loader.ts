import { typeSql } from "../../protocol/data-type.js";
import { sql, stringLiteral, type Sql } from "../../protocol/sql-text.js";
import type { FilePiece, TextColumn, TextScan } from "../../protocol/text-scan.js";
import type { ObjectStore } from "../../storage/object-store.js";
import type { BadRows } from "../bad-rows.js";
import type { RowFile } from "./row-file.js";

/** What one scan wants from its files. */
export interface LoadRequest extends Pick<TextScan["plan"], "columns" | "schema" | "timeZone"> {
  readonly store: ObjectStore;
  readonly wanted: readonly TextColumn[];
  readonly badRows: BadRows;
}

/**
 * Gets a format into DuckDB. We parse and check, since DuckDB's readers guess, round and lose count of lines; it gets
 * a file that can be read in only one way.
 */
export interface RowLoader {
  /** Appends a piece's good rows. */
  copy(piece: FilePiece, file: RowFile): Promise<void>;
  /** A table function that reads the wanted columns back. */
  table(file: RowFile): Sql;
}

/** The `columns` argument of DuckDB's readers. */
export function columnTypes(columns: readonly TextColumn[]): Sql {
  return sql`{${columns.map(({ name, dataType }) => sql`${stringLiteral(name)}: ${stringLiteral(typeSql(dataType))}`)}}`;
}
