import { messageOf } from "./errors.js";

// DuckDB's errors are only text, whose wording it does not promise. Both the driver and tasks meet them, so this is the
// one undocumented use of it outside driver/sql/duckdb/.

/** The first that matches decides. */
const KINDS = [
  ["outOfDisk", /^(Out of Memory|IO) Error[^]*(max_temp_directory_size|No space left on device)/],
  ["outOfMemory", /^Out of Memory Error/],
  ["io", /^IO Error/],
  ["interrupted", /^INTERRUPT Error/],
  ["notImplemented", /^Not implemented Error/],
  ["tooDeep", /^(Parser|Binder) Error: Max expression depth/],
  ["other", /^[\w ]+ Error: /],
] as const;

export type DuckDbErrorKind = (typeof KINDS)[number][0];

/** There is none for an error that is not DuckDB's. */
export function duckDbErrorKind(error: unknown): DuckDbErrorKind | undefined {
  return KINDS.find(([, pattern]) => pattern.test(messageOf(error)))?.[0];
}

/** The text that SQL gave to `error()`, or else DuckDB's message as it is. */
export function raisedText(message: string): string {
  return message.replace(/^Invalid Input Error: /, "");
}

/** DuckDB's message, without what it quotes from SQL that the user never wrote. */
export function duckDbMessage(error: unknown): string {
  return messageOf(error)
    .replace(/\s*\nLINE \d+:[^]*$/, "")
    .replace(/ when casting from source column (#|p|temp_)\S+/, "");
}
