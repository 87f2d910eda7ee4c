import { FlashoverError } from "../../function/protocol/errors.js";
import { type Field, identifier, sql, type Sql, trustedSql } from "../../function/protocol/sql-text.js";
import { MAX_DECIMAL_WIDTH } from "./expressions/sql-types.js";
import { listNames, nearestNames } from "./nearest-names.js";

/** DuckDB's name for each simple type, and its other spellings, Spark's among them. */
const SPELLINGS = {
  BOOLEAN: ["bool"],
  TINYINT: ["byte"],
  SMALLINT: ["short"],
  INTEGER: ["int"],
  BIGINT: ["long"],
  HUGEINT: [],
  FLOAT: ["real"],
  DOUBLE: [],
  VARCHAR: ["string", "text", "char"],
  BLOB: ["binary"],
  DATE: [],
  TIME: [],
  TIMESTAMP: ["timestamp_ntz", "datetime"],
  "TIMESTAMP WITH TIME ZONE": ["timestamptz", "timestamp_ltz"],
  INTERVAL: [],
  UUID: [],
  JSON: [],
};

const SIMPLE_TYPES = new Map(
  Object.entries(SPELLINGS).flatMap(([type, others]) =>
    [type.toLowerCase(), ...others].map((spelling) => [spelling, trustedSql(type)] as const),
  ),
);

const TOKEN = /`(?:[^`]|``)*`|"(?:[^"]|"")*"|timestamp with time zone\b|not\s+null\b|[\p{L}\p{N}_]+|\S/giu;

/** Reads `"id bigint, tags array<string>"`. Types may be in Spark's spelling or DuckDB's, and come out in DuckDB's. */
export function parseSchema(text: string): Field[] {
  const parser = new TypeParser(text);
  return parser.end(parser.fields());
}

/** Reads one type, such as `"decimal(10,2)"` or `"map<string, int>"`. */
export function parseType(text: string): Sql {
  const parser = new TypeParser(text);
  return parser.end(parser.type());
}

export function structType(fields: readonly Field[]): Sql {
  return sql`STRUCT(${fields.map(({ name, type }) => sql`${identifier(name)} ${type}`)})`;
}

class TypeParser {
  readonly #text: string;
  readonly #tokens: string[];

  constructor(text: string) {
    this.#text = text;
    this.#tokens = typeof text === "string" ? (text.match(TOKEN) ?? []) : this.#fail("it is not a string");
  }

  fields(): Field[] {
    const fields: Field[] = [];
    do {
      const name = this.#name();
      this.#accept(":");
      fields.push({ name, type: this.type() });
      this.#accept("not null");
    } while (this.#accept(","));
    return fields;
  }

  type(): Sql {
    let type = this.#baseType();
    while (this.#accept("[")) {
      this.#expect("]");
      type = sql`${type}[]`;
    }
    return type;
  }

  end<T>(result: T): T {
    return this.#tokens.length === 0 ? result : this.#unexpected("the end");
  }

  #baseType(): Sql {
    if (this.#accept("array")) return this.#bracketed(() => sql`${this.type()}[]`);
    if (this.#accept("struct")) return this.#bracketed(() => structType(this.fields()));
    if (this.#accept("map")) {
      return this.#bracketed(() => {
        const key = this.type();
        this.#expect(",");
        return sql`MAP(${key}, ${this.type()})`;
      });
    }
    if (this.#accept("decimal") || this.#accept("numeric")) return this.#decimal();
    const word = this.#tokens.shift() ?? this.#unexpected("a type");
    const type = SIMPLE_TYPES.get(word.toLowerCase());
    if (!type) {
      const nearest = nearestNames(word, [...SIMPLE_TYPES.keys(), "decimal", "array", "map", "struct"]);
      this.#fail(`"${word}" is not a type (nearest: ${listNames(nearest)})`);
    }
    if (type === "VARCHAR" && this.#tokens[0] === "(") this.#bracketed(() => this.#number());
    return type;
  }

  #decimal(): Sql {
    if (this.#tokens[0] !== "(") return sql`DECIMAL(10,0)`;
    const [width, scale] = this.#bracketed(() => [this.#number(), this.#accept(",") ? this.#number() : 0] as const);
    if (width < 1 || width > MAX_DECIMAL_WIDTH || scale > width) {
      this.#fail(`a decimal has 1 to ${MAX_DECIMAL_WIDTH} digits, its scale among them`);
    }
    return sql`DECIMAL(${width},${scale})`;
  }

  #bracketed<T>(read: () => T): T {
    const close = this.#accept("<") ? ">" : this.#accept("(") ? ")" : this.#unexpected('"<" or "("');
    const result = read();
    this.#expect(close);
    return result;
  }

  #name(): string {
    if (!/^(?:[`"].|[\p{L}\p{N}_])/su.test(this.#tokens[0] ?? "")) this.#unexpected("a name");
    const token = this.#tokens.shift()!;
    const quote = token[0]!;
    return '`"'.includes(quote) ? token.slice(1, -1).replaceAll(quote + quote, quote) : token;
  }

  #number(): number {
    return /^\d+$/.test(this.#tokens[0] ?? "") ? Number(this.#tokens.shift()) : this.#unexpected("a number");
  }

  #accept(token: string): boolean {
    return this.#tokens[0]?.toLowerCase() === token && this.#tokens.shift() !== undefined;
  }

  #expect(token: string): void {
    if (!this.#accept(token)) this.#unexpected(`"${token}"`);
  }

  #unexpected(wanted: string): never {
    this.#fail(`expected ${wanted}, but found ${this.#tokens.length > 0 ? `"${this.#tokens[0]}"` : "the end"}`);
  }

  #fail(reason: string): never {
    throw new FlashoverError(
      "INVALID_ARGUMENT",
      `Cannot read the schema or type ${JSON.stringify(this.#text)}: ${reason}. ` +
        'A schema looks like "id bigint, price decimal(10,2), tags array<string>".',
    );
  }
}
