import type { FileSink } from "../../function/protocol/file-sink.js";
import type { WrittenFile } from "../../function/protocol/files.js";
import type { Job } from "../engine.js";
import type { StoredPartitions } from "../stored-partitions.js";
import type { Field, Query, Source } from "./query.js";

/**
 * Runs queries on a context. A query that does not bind fails with INVALID_QUERY before any task runs. The order of a
 * source or an ORDER BY survives projections, filters and limits, as in one DuckDB. Each call that takes a job credits
 * the udfs' accumulators once, when it succeeds.
 */
export interface QueryRunner {
  /** Names are as DuckDB gives them, so two may be the same. */
  schema(query: Query): Promise<readonly Field[]>;
  /** The size that the planner compares with its broadcast threshold. */
  sizeInBytes(query: Query): Promise<number>;
  /** The plan. Once this very `query` object has run, it is the final plan, with what changed on the way. */
  explain(query: Query): Promise<string>;
  /** Each row is an array in the order of `schema`. Fails with RESULT_TOO_LARGE past `maxResultBytes`. */
  collect(query: Query, job: Job): Promise<unknown[][]>;
  /** The same rows in batches, of any total size. */
  stream(query: Query, job: Job): AsyncIterable<unknown[][]>;
  /** Rows as objects, for an RDD. Call it within a SharedResult, which decides how long they stay in the store. */
  store(query: Query, job: Job): Promise<StoredPartitions>;
  write(query: Query, job: Job, sink: FileSink): Promise<WrittenFile[]>;
  /** Drops what a `cache` source holds. It is computed again if it is read again. */
  unpersist(source: Source): void;
}
