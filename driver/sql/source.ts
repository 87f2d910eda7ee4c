import type { DataType, Field } from "../../function/protocol/data-type.js";
import type { CopiedRows } from "../../function/protocol/sql-values/copy-columns.js";
import type { Capture } from "../closures/shipper.js";
import type { Job } from "../engine.js";
import type { FileTable } from "../files/file-table.js";
import type { StoredPartitions } from "../stored-partitions.js";
import type { Query } from "./typed-plan.js";

/** Where a query's rows come from. What is stored for a source lasts as long as the source object does. */
export type Source =
  | {
      /** Rows in the driver's memory, by column. */
      readonly kind: "rows";
      readonly fields: readonly Field[];
      readonly rows: CopiedRows;
    }
  | {
      /** The rows of an RDD, in the form that `copyRows` takes. `load` is called once by each job that reads them. */
      readonly kind: "partitions";
      readonly fields: () => Promise<readonly Field[]>;
      readonly load: (job: Job) => Promise<StoredPartitions>;
    }
  | { readonly kind: "files"; readonly open: () => Promise<FileTable> }
  /** A query that is computed by the first job to read it, and then kept. */
  | { readonly kind: "cache"; readonly query: Query };

export type SourceOf<Kind extends Source["kind"]> = Extract<Source, { kind: Kind }>;

/** A JavaScript function that SQL calls as `name(...)`, with any number of arguments of any type. */
export interface Udf {
  /** Lower case, and unique in its context. */
  readonly name: string;
  readonly returnType: DataType;
  readonly capture: Capture;
}

/** Files are listed for this, and an RDD without a schema is computed. */
export async function fieldsOf(source: Source): Promise<readonly Field[]> {
  switch (source.kind) {
    case "rows":
      return source.fields;
    case "partitions":
      return source.fields();
    case "files":
      return (await source.open()).fields;
    case "cache":
      return source.query.fields;
  }
}
