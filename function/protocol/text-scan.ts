import type { DataType, Field } from "./data-type.js";
import type { FileSplit } from "./files.js";
import type { TextFormat } from "./text-format.js";

/** The types that text can be read as. CSV has no nested ones. */
export type ValueType =
  | { readonly kind: "text" | "boolean" | "date" | "timestamp" | "timestamp_ntz" | "time" | "uuid" | "json" }
  | { readonly kind: "integer" | "float"; readonly bits: number }
  | { readonly kind: "decimal"; readonly width: number; readonly scale: number }
  | { readonly kind: "list" | "map"; readonly item: ValueType }
  | { readonly kind: "struct"; readonly members: readonly Member[] };

/** A column, or a field of a struct. */
export interface Member {
  readonly name: string;
  /** What the files call it. Two keys may differ only in case, but two names may not. */
  readonly key: string;
  readonly type: ValueType;
}

/** How a column's numbers and dates are written, where there is more than one way. */
export interface Spelling {
  /** Without it, numbers have a decimal point and no groups. */
  readonly decimal?: "." | ",";
  /** Without it, a date such as 01/02/2024 is not understood. */
  readonly dateOrder?: "dayFirst" | "monthFirst";
}

export interface TextColumn extends Member, Spelling {
  readonly dataType: DataType;
  /** Every value is known to be one that DuckDB reads right as it stands in a JSON file. */
  readonly verbatim?: boolean;
}

/** Whole records of a file: it begins and ends between two. */
export interface FilePiece extends FileSplit {
  readonly firstLine: number;
}

export interface PartitionedPiece extends FilePiece {
  /** The file's values for the plan's `partitionFields`. */
  readonly partition: readonly (string | null)[];
}

/** Reading CSV or JSON. */
export interface TextScan {
  readonly plan: {
    readonly format: TextFormat;
    /** All the columns in the files, since a bad value in any of them makes a row bad. */
    readonly columns: readonly TextColumn[];
    readonly partitionFields: readonly Field[];
    /** For timestamps that name no zone. */
    readonly timeZone: string;
    readonly selected: readonly string[];
    /** "inferred" types are known to fit every value. With "clean", no row was malformed either. */
    readonly schema: "declared" | "inferred" | "clean";
  };
  readonly split: readonly PartitionedPiece[];
}
