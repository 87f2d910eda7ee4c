import type { OutputTarget } from "./files.js";

export const PARQUET_COMPRESSIONS = ["snappy", "zstd", "gzip", "none"] as const;
export const TEXT_COMPRESSIONS = ["none", "gzip"] as const;

export type OutputFormat =
  | { readonly kind: "parquet"; readonly compression: (typeof PARQUET_COMPRESSIONS)[number] }
  | { readonly kind: "json"; readonly compression: (typeof TEXT_COMPRESSIONS)[number] }
  | CsvOutput;

export interface CsvOutput {
  readonly kind: "csv";
  readonly compression: (typeof TEXT_COMPRESSIONS)[number];
  readonly header: boolean;
  readonly delimiter: string;
  readonly nullValue: string;
}

/** How a query's last tasks write their rows. */
export interface FileSink {
  readonly target: OutputTarget;
  readonly format: OutputFormat;
  /** Columns, spelled as in the query, that go into folder names instead of the files. */
  readonly partitionBy: readonly string[];
}
