import { TIMESTAMP, TIMESTAMP_NTZ } from "../../../function/protocol/data-type.js";
import { joinSql, sql, type Sql, stringLiteral } from "../../../function/protocol/sql-text.js";
import { invalidArgument } from "../refusals.js";
import type { Operand } from "./operand.js";
import { utcInstant } from "./time-zones.js";

/** Java's pattern letters, which Spark uses, as DuckDB's format specifiers. */
const SPECIFIERS: Readonly<Record<string, string>> = {
  yyyy: "%Y",
  yy: "%y",
  y: "%Y",
  MMMM: "%B",
  MMM: "%b",
  MM: "%m",
  M: "%-m",
  dd: "%d",
  d: "%-d",
  DDD: "%j",
  D: "%-j",
  EEEE: "%A",
  EEE: "%a",
  EE: "%a",
  E: "%a",
  HH: "%H",
  H: "%-H",
  hh: "%I",
  h: "%-I",
  mm: "%M",
  m: "%-M",
  ss: "%S",
  s: "%-S",
  SSS: "%g",
  SSSSSS: "%f",
  a: "%p",
};

/** How each zone pattern writes UTC, and what it puts between the hours and the minutes of an offset. */
const ZONES: Readonly<Record<string, Zone>> = {
  X: { utc: "Z", separator: "", omitsZeroMinutes: true },
  XX: { utc: "Z", separator: "" },
  XXX: { utc: "Z", separator: ":" },
  Z: { utc: "+0000", separator: "" },
  xxx: { utc: "+00:00", separator: ":" },
};

interface Zone {
  readonly utc: string;
  readonly separator: string;
  readonly omitsZeroMinutes?: boolean;
}

/** Cuts a pattern such as `yyyy-MM-dd'T'HH:mmXXX` into DuckDB's formats and the zones between them. */
export function parsePattern(call: string, pattern: string): (string | Zone)[] {
  const pieces: (string | Zone)[] = [""];
  for (const [token, quoted] of pattern.matchAll(/''|'((?:[^']|'')*)'|([A-Za-z])\2*|[^]/g)) {
    const isPlain = token === "''" || quoted !== undefined || !/[A-Za-z[\]']/.test(token);
    const format = isPlain ? (quoted ?? token).replaceAll("''", "'").replaceAll("%", "%%") : SPECIFIERS[token];
    if (format !== undefined) pieces.push((pieces.pop() as string) + format);
    else if (ZONES[token]) pieces.push(ZONES[token], "");
    else {
      const known = [...Object.keys(SPECIFIERS), ...Object.keys(ZONES)].join(" ");
      throw invalidArgument(call, `a pattern of ${known} and text in single quotes`, token);
    }
  }
  return pieces;
}

/** Writes an instant, given what the clock then shows. */
export function formatTime(pattern: string, instant: Operand, clock: Operand): Sql {
  const minutes = sql`((epoch_us(${clock}) - epoch_us(${instant})) // 60000000)`;
  const pieces = parsePattern("dateFormat", pattern).flatMap((piece) => {
    if (typeof piece === "string") return piece === "" ? [] : sql`strftime(${clock}, ${stringLiteral(piece)})`;
    const rest = sql`${stringLiteral(piece.separator)} || printf('%02d', abs(${minutes}) % 60)`;
    const offset = sql`if(${minutes} < 0, '-', '+') || printf('%02d', abs(${minutes}) // 60) ||
      ${piece.omitsZeroMinutes ? sql`if(${minutes} % 60 = 0, '', ${rest})` : rest}`;
    return sql`if(${minutes} = 0, ${stringLiteral(piece.utc)}, ${offset})`;
  });
  return pieces.length === 0 ? sql`left(CAST(${clock} AS VARCHAR), 0)` : sql`(${joinSql(pieces, sql` || `)})`;
}

/** Reads text as an instant if the pattern has a zone, and otherwise as what a clock shows. */
export function readTime(pattern: string, text: Operand, orNull: boolean): Operand {
  const pieces = parsePattern("toTimestamp", pattern);
  const formatWith = (spell: (zone: Zone) => string): string =>
    pieces.map((piece) => (typeof piece === "string" ? piece : spell(piece))).join("");
  const format = formatWith((zone) => zone.utc);
  const clock = sql`${orNull ? sql`try_strptime` : sql`strptime`}(${text}, ${stringLiteral(format)})`;
  // DuckDB's offset does not match "Z", so that is a format of its own.
  const withOffset = sql`try_strptime(${text}, ${stringLiteral(formatWith(() => "%z"))})`;
  const hasZone = pieces.length > 1;
  const read = hasZone ? sql`coalesce(${withOffset}, ${utcInstant(clock)})` : clock;
  // To Spark 85 is 2085, and to DuckDB 1985.
  const hasShortYear = format.replaceAll("%%", "").includes("%y");
  return {
    sql: hasShortYear ? sql`(${read} + to_years(CASE WHEN year(${read}) < 2000 THEN 100 ELSE 0 END))` : read,
    type: hasZone ? TIMESTAMP : TIMESTAMP_NTZ,
  };
}
