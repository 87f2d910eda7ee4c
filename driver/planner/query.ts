import type { Field, Sql } from "../../function/protocol/sql-text.js";
import type { Columns } from "../../function/protocol/sql-values/append-rows.js";
import type { Capture } from "../closures/shipper.js";
import type { Job } from "../engine.js";
import type { StoredPartitions } from "../stored-partitions.js";
import type { FileTable } from "./file-table.js";

export type { Field };

/** One SELECT statement without parameters, and all that it names. */
export interface Query {
  readonly sql: Sql;
  /** A source may be listed twice, or go unused. The sources of a source's own query need not be listed. */
  readonly sources: readonly Source[];
  readonly udfs: readonly Udf[];
  /** Some of its constants were passed to `sc.sql` as parameters, and must stay out of the history. */
  readonly hasParameters?: boolean;
}

/**
 * Something that a query reads, as the table `identifier(table)`. The name is unique in its context. What the planner
 * stores for a source lasts as long as the source object does.
 */
export type Source = { readonly table: string } & (
  | {
      /** Rows in the driver's memory. */
      readonly kind: "rows";
      readonly fields: readonly Field[];
      readonly rows: Columns;
    }
  | {
      /** The rows of an RDD, in the form that `appendRows` takes. `load` is called once by each job that reads them. */
      readonly kind: "partitions";
      readonly fields: () => Promise<readonly Field[]>;
      readonly load: (job: Job) => Promise<StoredPartitions>;
    }
  | { readonly kind: "files"; readonly open: () => Promise<FileTable> }
  // Marks that would not survive the optimiser. The column names of `query` must differ from each other.
  | { readonly kind: "broadcast"; readonly query: Query }
  | { readonly kind: "cache"; readonly query: Query }
  | {
      readonly kind: "repartition";
      readonly query: Query;
      readonly partitions: number | undefined;
      /** Column names. With none, rows are dealt out evenly. */
      readonly by: readonly string[];
    }
);

/** A JavaScript function that SQL calls as `name(...)`, with any number of arguments of any type. */
export interface Udf {
  /** Lower case, and unique in its context. */
  readonly name: string;
  readonly returnType: Sql;
  readonly capture: Capture;
}
