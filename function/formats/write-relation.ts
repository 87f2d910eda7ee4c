import { createReadStream } from "node:fs";
import { rm } from "node:fs/promises";
import type { Field } from "../protocol/data-type.js";
import type { FileSink, OutputFormat } from "../protocol/file-sink.js";
import type { WrittenFile } from "../protocol/files.js";
import { partitionFolder } from "../protocol/partition-folder.js";
import { identifier, sql, stringLiteral, type Sql } from "../protocol/sql-text.js";
import type { SqlSession } from "../sql/duckdb.js";
import type { Task } from "../task.js";
import { csvHeader } from "./csv/csv-header.js";
import { createOutputFile } from "./output-file.js";

export interface Relation {
  /** It is run exactly once. */
  readonly select: Sql;
  readonly fields: readonly Field[];
  /** The task's place among those of its write. */
  readonly order: readonly number[];
}

type Writer = Pick<Task, "store" | "metrics" | "newTempPath">;

const UPLOAD_CHUNK_BYTES = 1024 * 1024;
/** A small file is mostly waiting for S3, and a task may write one for each of a thousand partitions. */
const PARALLEL_UPLOADS = 4;

/** Writes a task's rows, in order: one file, or one for each partition that has any. */
export async function writeRelation(
  task: Writer,
  session: SqlSession,
  sink: FileSink,
  relation: Relation,
): Promise<WrittenFile[]> {
  const fields = relation.fields.filter(({ name }) => !sink.partitionBy.includes(name));
  const parts = sink.partitionBy.length > 0 ? partitionsOf(session, sink, relation) : [{ select: relation.select }];
  const columns = fields.map(({ name }) => identifier(name));
  const options = copyOptions(sink.format, fields);
  const uploads: Promise<WrittenFile>[] = [];
  try {
    for await (const part of parts) {
      const path = task.newTempPath();
      const rows = await session.run(
        sql`COPY (SELECT ${columns} FROM (${part.select})) TO ${stringLiteral(path)} (${options})`,
      );
      // The first task writes even an empty file, so that a result without rows still has its columns.
      if (rows === 0 && relation.order.some((position) => position > 0)) continue;
      const uploading = upload(task, sink, { ...part, path, rows, fields, order: relation.order });
      uploading.catch(() => undefined);
      uploads.push(uploading);
      await uploads.at(-PARALLEL_UPLOADS);
    }
  } finally {
    await Promise.allSettled(uploads);
  }
  return Promise.all(uploads);
}

/** DuckDB's own PARTITION_BY shuffles the rows of a file. So sort them by partition, and take each run in turn. */
async function* partitionsOf(
  session: SqlSession,
  { partitionBy }: FileSink,
  { select, fields }: Relation,
): AsyncGenerator<{ select: Sql; folder: string }> {
  const table = session.newName();
  const columns = fields.map((_, at) => sql`c${at}`);
  const keys = partitionBy.map((name) => sql`CAST(c${fields.findIndex((field) => field.name === name)} AS VARCHAR)`);
  await session.run(sql`CREATE TEMP TABLE ${table} AS
    SELECT ${columns} FROM (SELECT *, row_number() OVER () AS position FROM (${select}) AS rows(${columns}))
    ORDER BY ${keys}, position`);
  const runs = await session.rows(sql`SELECT min(rowid), max(rowid), ${keys} FROM ${table} GROUP BY ALL ORDER BY 1`);
  const named = fields.map(({ name }, at) => sql`c${at} AS ${identifier(name)}`);
  for (const [first, last, ...values] of runs) {
    yield {
      select: sql`SELECT ${named} FROM (FROM ${table} WHERE rowid BETWEEN ${Number(first)} AND ${Number(last)})`,
      folder: partitionFolder(partitionBy.map((name, at) => [name, values[at] as string | null])),
    };
  }
  await session.run(sql`DROP TABLE ${table}`);
}

function copyOptions(format: OutputFormat, fields: readonly Field[]): Sql {
  switch (format.kind) {
    case "parquet": {
      const codec = format.compression === "none" ? "uncompressed" : format.compression;
      return sql`FORMAT parquet, COMPRESSION ${stringLiteral(codec)}`;
    }
    case "json":
      return sql`FORMAT json`;
    case "csv": {
      // With one column, no delimiter shows that "a;b" is one value.
      const quoting = fields.length === 1 && fields[0]?.type.kind === "string" ? sql`, FORCE_QUOTE *` : sql``;
      return sql`FORMAT csv, HEADER false, DELIMITER ${stringLiteral(format.delimiter)},
        NULLSTR ${stringLiteral(format.nullValue)}${quoting}`;
    }
  }
}

interface LocalFile extends Omit<Relation, "select"> {
  readonly path: string;
  readonly rows: number;
  readonly folder?: string;
}

async function upload(task: Writer, { target, format }: FileSink, local: LocalFile): Promise<WrittenFile> {
  const file = createOutputFile(task, target, {
    extension: format.kind,
    compression: format.kind === "parquet" ? "none" : format.compression,
    partitionFolder: local.folder,
    order: local.order,
  });
  try {
    const names = local.fields.map(({ name }) => name);
    if (format.kind === "csv" && format.header) await file.write(await csvHeader(names, format, local.path));
    for await (const chunk of createReadStream(local.path, { highWaterMark: UPLOAD_CHUNK_BYTES })) {
      await file.write(chunk as Buffer);
    }
    return await file.finish(local.rows);
  } catch (error) {
    await file.abort();
    throw error;
  } finally {
    await rm(local.path, { force: true });
  }
}
