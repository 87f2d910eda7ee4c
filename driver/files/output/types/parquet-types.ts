import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { DuckDBType } from "@duckdb/node-api";
import pLimit from "p-limit";
import { identifier, sql, stringLiteral, type Field, type Sql } from "../../../../function/protocol/sql-text.js";
import { portableType } from "../../../../function/protocol/sql-types.js";
import { openSession } from "../../../../function/sql/duckdb.js";
import type { Location, ObjectStore } from "../../../../function/storage/object-store.js";
import type { InputFile } from "../../list-input.js";
import { parquetSchemas, type SchemaSample } from "../../parquet/parquet-schemas.js";
import { readFooter } from "../../parquet/read-footer.js";
import { canCast, checkedCast, nameOfType, parseTypes, typeClash, type ColumnChange } from "./column-change.js";
import type { FileTypes } from "./fit-to-folder.js";

const PARALLEL_FOOTERS = 64;

/** Holds new Parquet files to the types that a read of the folder gives. New columns and struct members are free. */
export function parquetTypes(store: ObjectStore, folder: Location): FileTypes {
  const schemas = new Map<string, SchemaSample>();
  const mergeWith = async (files: readonly InputFile[]): Promise<readonly Field[]> => {
    await pLimit(PARALLEL_FOOTERS).map(files, async (file) => {
      const { footer } = await readFooter(store, file);
      schemas.set(Buffer.from(footer.schema).toString("base64"), { name: file.name, footer });
    });
    return (await parquetSchemas([...schemas.values()])).fields;
  };
  return {
    async fit(samples, fields) {
      const held = await mergeWith(samples);
      let isComplete = true;
      const differing = fields.flatMap((field) => {
        const inFolder = held.find(({ name }) => name.toLowerCase() === field.name.toLowerCase());
        isComplete &&= inFolder !== undefined;
        return inFolder && inFolder.type !== field.type ? [{ field, inFolder }] : [];
      });
      const stored = await asStored(differing.map(({ field }) => field));
      const [own, theirs] = await Promise.all([
        parseTypes(stored),
        parseTypes(differing.map(({ inFolder }) => inFolder)),
      ]);
      const changes = differing.flatMap(({ field }, at): [string, ColumnChange][] => {
        const findings = { folder, needsCast: false, isComplete: true };
        const type = fitType(findings, field.name, own[at]!, theirs[at]);
        isComplete &&= findings.isComplete;
        return findings.needsCast ? [[field.name, { value: checkedCast(folder, field, type) }]] : [];
      });
      return { changes: new Map(changes), isComplete };
    },
    checkTogether: async (others, own) => void (await mergeWith([...others, own])),
  };
}

/** The types that these columns read back as. An ENUM becomes a VARCHAR, for one, and a fixed array a list. */
async function asStored(fields: readonly Field[]): Promise<Field[]> {
  if (fields.length === 0) return [];
  const [session, folder] = await Promise.all([openSession(), mkdtemp(join(tmpdir(), "flashover-schemas-"))]);
  try {
    const file = stringLiteral(join(folder, "empty"));
    const columns = fields.map(({ name, type }) => sql`CAST(NULL AS ${portableType(type)}) AS ${identifier(name)}`);
    await session.run(sql`COPY (SELECT ${columns} LIMIT 0) TO ${file} (FORMAT parquet)`);
    const rows = await session.rows(sql`DESCRIBE FROM read_parquet(${file}, hive_partitioning = false)`);
    return fields.map(({ name, type }, at) => ({ name, type: type.includes('"NULL"') ? type : (rows[at]![1] as Sql) }));
  } finally {
    session.close();
    await rm(folder, { recursive: true, force: true });
  }
}

/** `own`, with the folder's type wherever it has one. What it comes across on the way is noted in `findings`. */
function fitType(
  findings: { readonly folder: Location; needsCast: boolean; isComplete: boolean },
  path: string,
  own: DuckDBType,
  inFolder: DuckDBType | undefined,
): Sql {
  if (!inFolder || nameOfType(inFolder) === '"NULL"') {
    findings.isComplete = false;
    return nameOfType(own);
  }
  if ("entryNames" in own && "entryNames" in inFolder) {
    const others = new Map(inFolder.entryNames.map((name, at) => [name.toLowerCase(), inFolder.entryTypes[at]]));
    const members = own.entryNames.map((name, at) => {
      const type = fitType(findings, `${path}.${name}`, own.entryTypes[at]!, others.get(name.toLowerCase()));
      return sql`${identifier(name)} ${type}`;
    });
    return sql`STRUCT(${members})`;
  }
  if ("keyType" in own && "keyType" in inFolder) {
    const key = fitType(findings, `${path}.key`, own.keyType, inFolder.keyType);
    return sql`MAP(${key}, ${fitType(findings, `${path}.value`, own.valueType, inFolder.valueType)})`;
  }
  if ("valueType" in own && "valueType" in inFolder && !("keyType" in own) && !("keyType" in inFolder)) {
    return sql`${fitType(findings, `${path}[]`, own.valueType, inFolder.valueType)}[]`;
  }
  const [from, to] = [nameOfType(own), nameOfType(inFolder)];
  const isNested = [own, inFolder].some((type) => "valueType" in type || "entryNames" in type);
  if (from !== to && from !== '"NULL"' && (isNested || !canCast(from, to)))
    throw typeClash(findings.folder, path, to, from);
  findings.needsCast ||= from !== to;
  return to;
}
