import { INTERVAL } from "../../../function/protocol/data-type.js";
import { literal } from "../constant.js";
import { type Expr, frozen } from "../expr.js";
import { unquote } from "./literals.js";
import type { Tokens } from "./tokens.js";

const UNIT = /^(YEAR|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND|MILLISECOND|MICROSECOND)S?$/;

/** Reads what starts with INTERVAL, unless that is the name of a column. */
export function readInterval(tokens: Tokens): Expr | undefined {
  const [at, start] = [tokens.place, tokens.position];
  tokens.expect("INTERVAL");
  const parts: string[] = [];
  for (;;) {
    const sign = ["-", "+"].includes(tokens.peek().key) ? 1 : 0;
    const amount = tokens.peek(sign);
    if (!["number", "string"].includes(amount.kind) || !UNIT.test(tokens.peek(sign + 1).key)) break;
    const digits = amount.kind === "string" ? unquote(amount.text) : amount.text;
    parts.push(`${tokens.sees("-") ? "-" : ""}${digits} ${tokens.peek(sign + 1).key}`);
    tokens.position += sign + 2;
  }
  if (parts.length === 0 && tokens.peek().kind === "string") parts.push(unquote(tokens.next().text));
  if (parts.length > 0)
    return frozen({ kind: "cast", of: literal(parts.join(" ")), type: INTERVAL, orNull: false, at });
  tokens.position = start;
  return undefined;
}

/** Passes over the `DAY TO SECOND` of a type. */
export function skipIntervalFields(tokens: Tokens): void {
  if (UNIT.test(tokens.peek().key)) tokens.position += tokens.peek(1).key === "TO" ? 3 : 1;
}
