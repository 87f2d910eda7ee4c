import { readFile, rm } from "node:fs/promises";
import { basename, dirname } from "node:path";
import type { SqlSession } from "../sql/sql-session.js";
import { type Field, typeSql } from "./data-type.js";
import { parseFooter, TRAILER_BYTES } from "./parquet-footer.js";
import type { Block } from "./segment.js";
import { emptyRelation, storedName } from "./sql-relations.js";
import { identifier, sql, stringLiteral, type Sql } from "./sql-text.js";
import { blockType } from "./parquet-types.js";

/** A Parquet file on local disk, on its way to being a block. */
export interface BlockFile {
  readonly path: string;
  readonly partition: number;
  readonly rows: number;
}

export interface BlockOptions {
  /** Must not exist yet. */
  readonly folder: string;
  readonly fields: readonly Field[];
  /** Gives each row's partition. Without it, rows keep their order as long as DuckDB has one thread. */
  readonly partition?: Sql;
}

/** A block is written once and read once, so it gets the cheapest encoding. */
const FORMAT = sql`FORMAT parquet, COMPRESSION lz4_raw, DICTIONARY_SIZE_LIMIT 0, WRITE_BLOOM_FILTER false`;

/** A file ends at 122,880 rows, or sooner if they are wide. */
const ONE_ROW_GROUP = sql`ROW_GROUPS_PER_FILE 1, ROW_GROUP_SIZE_BYTES '16MB'`;

export async function writeBlockFiles(session: SqlSession, select: Sql, options: BlockOptions): Promise<BlockFile[]> {
  const { folder, fields, partition } = options;
  const columns = fields.map(
    ({ name, type }, position) =>
      sql`CAST(${identifier(name)} AS ${typeSql(blockType(type))}) AS ${storedName(position)}`,
  );
  const written = await session.rows(
    sql`COPY (SELECT ${partition ? [...columns, sql`${partition} AS part`] : columns} FROM (${select}))
        TO ${stringLiteral(folder)} (${FORMAT}, ${ONE_ROW_GROUP}, RETURN_STATS
        ${partition ? sql`, PARTITION_BY (part)` : sql``})`,
  );
  // The paths look like `part=3/data_12.parquet`.
  const numberIn = (name: string): number => Number(/\d+/.exec(name)![0]);
  return written
    .map(([path, rows]) => ({ path: path as string, rows: Number(rows) }))
    .filter(({ rows }) => rows > 0)
    .map((file) => ({ ...file, partition: partition ? numberIn(basename(dirname(file.path))) : 0 }))
    .sort((a, b) => a.partition - b.partition || numberIn(basename(a.path)) - numberIn(basename(b.path)));
}

/** Reads a file into memory, and frees its disk. */
export async function takeBlock({ path, partition, rows }: BlockFile): Promise<Block> {
  const payload = await readFile(path);
  await rm(path);
  return { partition, rows, payload };
}

/** Adds what each column of a block takes, uncompressed, to `totals`. */
export function addColumnBytes(totals: number[], { payload }: Block): void {
  const footerEnd = payload.length - TRAILER_BYTES;
  const footerBytes = new DataView(payload.buffer, payload.byteOffset).getUint32(footerEnd, true);
  for (const { chunks } of parseFooter(payload.subarray(footerEnd - footerBytes, footerEnd)).rowGroups) {
    for (const { column, uncompressedBytes } of chunks) {
      const position = Number(column.slice("p".length));
      totals[position] = (totals[position] ?? 0) + uncompressedBytes;
    }
  }
}

/** Selects the rows of block files, in order, as the types that they were written from. */
export function selectBlockFiles(paths: readonly string[], types: readonly Sql[]): Sql {
  if (paths.length === 0) return emptyRelation(types);
  const columns = types.map((type, i) => sql`CAST(${storedName(i)} AS ${type}) AS ${storedName(i)}`);
  return sql`SELECT ${columns} FROM read_parquet([${paths.map(stringLiteral)}], hive_partitioning = false)`;
}
