import { messageOf } from "./errors.js";

/** DuckDB's message, without what it quotes from SQL that the user never wrote. */
export function duckDbMessage(error: unknown): string {
  return messageOf(error)
    .replace(/\s*\nLINE \d+:[^]*$/, "")
    .replace(/ when casting from source column (#|p|temp_)\S+/, "");
}
