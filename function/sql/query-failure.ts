import { FlashoverError, type ErrorCode } from "../protocol/errors.js";
import { duckDbMessage } from "../protocol/duckdb-message.js";

/** The first pattern to match DuckDB's message decides. Nothing else that it reports would go better on a retry. */
const CODES: readonly (readonly [RegExp, ErrorCode])[] = [
  [/^(Out of Memory|IO) Error[^]*(max_temp_directory_size|No space left on device)/, "OUT_OF_DISK"],
  [/^Out of Memory Error/, "OUT_OF_MEMORY"],
  [/^IO Error/, "TASK_FAILED"],
  [/^[\w ]+ Error: /, "QUERY_FAILED"],
];

/** Gives an error from DuckDB its code. Any other error is returned as it is. */
export function queryFailure(error: unknown): unknown {
  if (error instanceof FlashoverError) return error;
  const message = duckDbMessage(error);
  const code = CODES.find(([pattern]) => pattern.test(message))?.[1];
  // DuckDB follows these with advice on settings that a user cannot reach.
  const isLimit = code === "OUT_OF_DISK" || code === "OUT_OF_MEMORY";
  return code ? new FlashoverError(code, isLimit ? message.split("\n")[0]! : message, { cause: error }) : error;
}
