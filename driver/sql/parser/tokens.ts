import { otherDialect } from "../dialect.js";
import { invalidAt, type Place } from "../place.js";

export interface Token {
  readonly kind: "word" | "quotedName" | "string" | "number" | "parameter" | "symbol" | "hint" | "end";
  /** As it is written. */
  readonly text: string;
  /** What the grammar compares: a word in upper case, or a symbol. Any other token has none. */
  readonly key: string;
  readonly start: number;
}

/** Each group is a kind of token, and the first that matches wins. `open` is a quote that nothing closes. */
const TOKEN = new RegExp(
  [
    String.raw`(?<string>[rR]'[^']*'|[rR]"[^"]*"|'[^'\\]*(?:(?:\\[^]|'')[^'\\]*)*'|"[^"\\]*(?:(?:\\[^]|"")[^"\\]*)*")`,
    "(?<quotedName>`[^`]*(?:``[^`]*)*`)",
    String.raw`(?<number>(?:\d+\.?\d*|(?<![\w)\]\x60])\.\d+)(?:[eE][+-]?\d+)?(?:[bB][dD]|[lLsSyYdDfF])?(?![\p{L}\p{N}_]))`,
    String.raw`(?<word>[\p{L}\p{N}_][\p{L}\p{M}\p{N}_]*)`,
    String.raw`(?<parameter>\?|\$[\p{L}\p{N}_]+)`,
    "(?<open>['\"`])",
    String.raw`(?<symbol><=>|>>>|<>|!=|<=|>=|==|!<|!>|<<|>>|\|\||\|>|->|=>|::|[^])`,
  ].join("|"),
  "uy",
);
const KINDS = ["string", "quotedName", "number", "word", "parameter", "open", "symbol"] as const;
const SPACE = /(?:\s+|--[^\r\n]*)*/y;

function tokenise(text: string): Token[] {
  const tokens: Token[] = [];
  for (let start = 0; ;) {
    SPACE.lastIndex = start;
    SPACE.test(text);
    start = SPACE.lastIndex;
    if (start >= text.length) return [...tokens, { kind: "end", text: "", key: "", start }];
    if (text.startsWith("/*", start)) {
      const comment = text.slice(start, endOfComment(text, start));
      if (comment[2] === "+" && tokens.at(-1)?.key.match(/^SELECT$|^\*\/$/)) {
        tokens.push({ kind: "hint", text: "/*+", key: "/*+", start });
        for (const token of tokenise(comment.slice(3, -2)).slice(0, -1))
          tokens.push({ ...token, start: start + 3 + token.start });
        tokens.push({ kind: "hint", text: "*/", key: "*/", start: start + comment.length - 2 });
      }
      start += comment.length;
      continue;
    }
    TOKEN.lastIndex = start;
    const match = TOKEN.exec(text)!;
    const kind = KINDS.find((each) => match.groups![each] !== undefined)!;
    if (kind === "open") throw invalidAt({ text, offset: start }, "This quote is never closed.");
    const key = kind === "word" ? match[0].toUpperCase() : kind === "symbol" ? match[0] : "";
    tokens.push({ kind, text: match[0], key, start });
    start += match[0].length;
  }
}

/** Comments nest. */
function endOfComment(text: string, start: number): number {
  let depth = 0;
  for (const mark of text.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return start + mark.index + 2;
  }
  throw invalidAt({ text, offset: start }, "This comment is never closed.");
}

/** What only DuckDB's dialect would have where Spark's grammar is stuck. */
const DUCKDB_SYNTAX = new Set(["[", "{", "ASOF", "POSITIONAL", "EXCLUDE", "REPLACE", "SAMPLE", "SUMMARIZE", "GLOB"]);

/** The tokens of some SQL text, and how far the parser has read them. */
export class Tokens {
  readonly text: string;
  readonly #tokens: readonly Token[];
  /** For the position of each opening bracket, that of its partner. */
  readonly #closings = new Map<number, number>();
  /** Setting it back lets the parser try another reading. */
  position = 0;

  constructor(text: string) {
    this.text = text;
    this.#tokens = tokenise(text);
    const open: number[] = [];
    this.#tokens.forEach(({ key }, i) => {
      if (key === "(") open.push(i);
      if (key === ")" && open.length > 0) this.#closings.set(open.pop()!, i);
    });
  }

  peek(ahead = 0): Token {
    return this.#tokens[this.position + ahead] ?? this.#tokens.at(-1)!;
  }

  next(): Token {
    const token = this.peek();
    this.position++;
    return token;
  }

  get place(): Place {
    return { text: this.text, offset: this.peek().start };
  }

  /** The text from a place to the end of the last token that was read. */
  since({ offset }: Place): string {
    const last = this.peek(-1);
    return this.text.slice(offset, last.start + last.text.length);
  }

  /** Whether these words or symbols come next, in this order. */
  sees(...keys: readonly string[]): boolean {
    return keys.every((key, i) => this.peek(i).key === key);
  }

  accept(...keys: readonly string[]): boolean {
    const isNext = this.sees(...keys);
    if (isNext) this.position += keys.length;
    return isNext;
  }

  acceptAny<const Key extends string>(...keys: readonly Key[]): Key | undefined {
    return keys.find((key) => this.accept(key));
  }

  expect(...keys: readonly string[]): void {
    for (const key of keys) if (!this.accept(key)) this.unexpected(/^\w/.test(key) ? key : `"${key}"`);
  }

  expectAny<const Key extends string>(...keys: readonly Key[]): Key {
    return this.acceptAny(...keys) ?? this.unexpected(keys.join(" or "));
  }

  seesName(ahead = 0): boolean {
    return this.peek(ahead).kind === "word" || this.peek(ahead).kind === "quotedName";
  }

  name(): string {
    if (!this.seesName()) this.unexpected("a name");
    const [place, { kind, text }] = [this.place, this.next()];
    if (text === "``" || text.includes("\0")) throw invalidAt(place, "A name cannot be empty, or hold a NUL.");
    return kind === "word" ? text : text.slice(1, -1).replaceAll("``", "`");
  }

  /** Names with dots between them. */
  path(): string[] {
    const path = [this.name()];
    while (this.sees(".") && this.seesName(1) && this.accept(".")) path.push(this.name());
    return path;
  }

  /** One or more, with commas between them. */
  list<T>(read: () => T): T[] {
    const items = [read()];
    while (this.accept(",")) items.push(read());
    return items;
  }

  bracketed<T>(read: () => T): T {
    this.expect("(");
    const result = read();
    this.expect(")");
    return result;
  }

  bracketedList<T>(read: () => T): T[] {
    return this.bracketed(() => this.list(read));
  }

  /** How far ahead the token is that follows the bracket which opens `ahead` tokens from here. */
  pastBrackets(ahead = 0): number {
    return (this.#closings.get(this.position + ahead) ?? this.#tokens.length) + 1 - this.position;
  }

  unexpected(wanted: string): never {
    const { kind, text, key } = this.peek();
    const found = kind === "end" ? "the end of the text" : JSON.stringify(text.slice(0, 40));
    const message = `Expected ${wanted}, but found ${found}.`;
    if (text.startsWith('"')) this.fail(`${message} In Spark's SQL a name is quoted with backticks. ${otherDialect()}`);
    this.fail(DUCKDB_SYNTAX.has(key) ? `${message} ${otherDialect()}` : message);
  }

  fail(message: string): never {
    throw invalidAt(this.place, message);
  }
}
