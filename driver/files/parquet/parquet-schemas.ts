import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Field } from "../../../function/protocol/data-type.js";
import { FlashoverError } from "../../../function/protocol/errors.js";
import { encodeFooter, MAGIC, type Footer } from "../../../function/protocol/parquet-footer.js";
import { duckDbMessage } from "../../../function/protocol/duckdb-errors.js";
import { sql, stringLiteral } from "../../../function/protocol/sql-text.js";
import { openSession, type SqlSession } from "../../../function/sql/duckdb.js";
import { parseDuckDbType } from "../../sql/parse-type.js";
import { mergeFields } from "./merge-fields.js";
import { storedField, type StoredField } from "./stored-types.js";

/** One of the distinct schemas among some files, and the first file to have it. */
export interface SchemaSample {
  readonly name: string;
  readonly footer: Footer;
}

export interface ParquetSchemas {
  /** Every column of every file, matched by name, with a type that holds all of its values. */
  readonly fields: readonly Field[];
  /** For each sample. */
  readonly own: readonly (readonly StoredField[])[];
}

/** Asks DuckDB what it makes of each schema, in a file without rows. With `declared` fields, none are merged. */
export async function parquetSchemas(
  samples: readonly SchemaSample[],
  declared?: readonly Field[],
): Promise<ParquetSchemas> {
  const [session, folder] = await Promise.all([openSession(), mkdtemp(join(tmpdir(), "flashover-schemas-"))]);
  try {
    const paths = samples.map((_, i) => join(folder, String(i)));
    const own: StoredField[][] = [];
    for (const [i, { name, footer }] of samples.entries()) {
      await writeFile(paths[i]!, Buffer.concat([MAGIC, encodeFooter(footer, [])]));
      const described = await describe(session, [paths[i]!], name);
      own.push(described.map((field, at) => storedField(field, footer.columns[at]!)));
    }
    if (declared) return { fields: declared, own };
    if (samples.length === 1) return { fields: own[0]!.map(({ name, type }) => ({ name, type })), own };
    const merged = await describe(session, paths, `${samples[0]!.name} with the other files`);
    const files = samples.map(({ name }, i) => ({ name, fields: own[i]! }));
    return { fields: mergeFields(merged, files), own };
  } finally {
    session.close();
    await rm(folder, { recursive: true, force: true });
  }
}

async function describe(session: SqlSession, paths: readonly string[], name: string): Promise<Field[]> {
  try {
    const files = sql`read_parquet([${paths.map(stringLiteral)}], union_by_name = true, hive_partitioning = false)`;
    const rows = await session.rows(sql`DESCRIBE FROM ${files}`);
    return rows.map(([column, type]) => ({ name: column as string, type: parseDuckDbType(type as string) }));
  } catch (cause) {
    const reason = duckDbMessage(cause).replaceAll(paths[0]!, name);
    throw new FlashoverError("BAD_DATA", `Cannot read ${name}: ${reason}`, { cause });
  }
}
