import {
  type DataType,
  type Field,
  isNumeric,
  mapLeaves,
  sameType,
  TIMESTAMP,
  typeName,
} from "../../../function/protocol/data-type.js";
import { FlashoverError } from "../../../function/protocol/errors.js";
import type { SchemaColumn } from "../../../function/protocol/parquet-footer.js";
import { isNanoseconds } from "../../../function/protocol/parquet-types.js";
import { identifier, sql, type Sql } from "../../../function/protocol/sql-text.js";
import { sparkType } from "../../sql/coercion.js";
import { convertParts } from "../../sql/functions/casts/convert-parts.js";
import type { Operand } from "../../sql/functions/operand.js";
import { utcInstant } from "../../sql/functions/time/time-zones.js";
import { parseDuckDbType } from "../../sql/parse-type.js";
import { canCast, type Complaint, exactCast, failUnless } from "../convert-column.js";

// Parquet has two old kinds of instant, and DuckDB takes both for times in no zone. They get types of their own here.

/** What Spark, Hive and Impala write. A scan reads it as a struct of `date` and `time`, which keeps the nanoseconds. */
const INT96: DataType = { kind: "duckdb", name: sql`INT96`, nearest: TIMESTAMP };
/** From before Parquet's timestamps said whether they are instants, when all of them were. */
const LEGACY: DataType = { kind: "duckdb", name: sql`TIMESTAMP`, nearest: TIMESTAMP };

export const NANOSECOND_CLOCK = parseDuckDbType("TIMESTAMP_NS");
export const NANOSECOND_INSTANT = parseDuckDbType("TIMESTAMPTZ_NS");

/** A column of one file. */
export interface StoredField extends Field {
  /** As `type`, but it tells the old kinds of instant apart. */
  readonly stored: DataType;
}

/** `described` is what DuckDB makes of the column. */
export function storedField(described: Field, { timestamps }: SchemaColumn): StoredField {
  let next = 0;
  const stored = mapLeaves(described.type, (leaf) => {
    if (!["timestamp", "timestamp_ntz"].includes(sparkType(leaf).kind)) return leaf;
    const encoding = timestamps[next++];
    return encoding === "int96" ? INT96 : encoding === "legacy" && leaf.kind === "timestamp_ntz" ? LEGACY : leaf;
  });
  const type = mapLeaves(stored, (leaf) => (leaf === INT96 || leaf === LEGACY ? TIMESTAMP : leaf));
  return { name: described.name, type, stored };
}

/** The SQL that reads a file's column as `to`, unless it has that type as it stands. Throws if it cannot be read so. */
export function readAs(file: string, { name, stored }: StoredField, to: DataType, timeZone: string): Sql | undefined {
  if (sameType(stored, to)) return undefined;
  return convertParts({ sql: identifier(name), type: stored }, to, name, (leaf, type, path) => {
    const complaint: Complaint = [
      `The column "${path}" is read as ${typeName(type)}, which cannot hold `,
      ". Give it another type in a `schema`.",
    ];
    const value = decode(leaf, type, path);
    if (sameType(value.type, type)) return value.sql;
    if (!canRead(value.type, type)) {
      throw new FlashoverError(
        "BAD_DATA",
        `The column "${path}" is ${typeName(value.type)} in ${file}, and cannot be read as ${typeName(type)}. ` +
          "Give the `schema` the file's type, and cast the column afterwards.",
      );
    }
    // Programs that store instants without a zone store them in UTC, which is also how Spark reads them.
    const hasDays = value.type.kind === "date" || type.kind === "date";
    return exactCast(value, type, hasDays ? timeZone : "UTC", complaint);
  });
}

/** A schema may ask for any kind of number, as each value is checked, and for a type that is stored as text. */
function canRead(from: DataType, to: DataType): boolean {
  return canCast(from, to) || (isNumeric(from) && isNumeric(to)) || (from.kind === "string" && canCast(to, from));
}

function decode(value: Operand, wanted: DataType, path: string): Operand {
  if (value.type === LEGACY) return { sql: utcInstant(value.sql), type: TIMESTAMP };
  if (value.type !== INT96) return value;
  const [dayMicros, nanos] = [sql`epoch_us((${value})."date")`, sql`epoch_ns((${value})."time")`];
  if (isNanoseconds(wanted)) {
    return { sql: sql`timezone('UTC', make_timestamp_ns(${dayMicros} * 1000 + ${nanos}))`, type: NANOSECOND_INSTANT };
  }
  const instant = failUnless(
    sql`${nanos} % 1000 = 0 OR ${value} IS NULL`,
    sql`make_timestamptz(${dayMicros} + ${nanos} // 1000)`,
    sql`concat((${value})."date", ' ', (${value})."time")`,
    [
      `The column "${path}" has nanoseconds, as in `,
      ", which a timestamp would lose. Declare it timestamptz_ns in a `schema`.",
    ],
  );
  return { sql: instant, type: TIMESTAMP };
}
