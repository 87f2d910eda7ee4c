import { FlashoverError } from "../../function/protocol/errors.js";
import { PARQUET_COMPRESSIONS, TEXT_COMPRESSIONS, type OutputFormat } from "../../function/protocol/file-sink.js";
import type { Field, Sql } from "../../function/protocol/sql-text.js";
import { blockType, portableType } from "../../function/protocol/sql-types.js";
import { checkOptions, FLAG, oneOf, STRING, type Rule } from "../check-options.js";
import type { ActionOptions, Engine } from "../engine.js";
import { CHARACTER } from "../files/option-rules.js";
import { conflictIfChanged } from "../files/output/write-conflict.js";
import { WRITE_MODES } from "../files/output/write-mode.js";
import { resolvePath } from "../files/resolve-path.js";
import { writeOutput, type OutputOptions, type WriteResult } from "../files/write-output.js";
import { waitAs } from "../jobs/waiting-job.js";
import type { QueryRunner } from "../planner/query-runner.js";
import type { Query } from "../planner/query.js";
import { listNames, nearestNames } from "./nearest-names.js";

export interface WriteOptions extends Omit<OutputOptions, "partitionBy">, ActionOptions {
  /** Columns whose values become `key=value` folders, and are left out of the files. */
  readonly partitionBy?: string | readonly string[];
}

export interface WriteParquetOptions extends WriteOptions {
  /** The default is "snappy". */
  readonly compression?: (typeof PARQUET_COMPRESSIONS)[number];
}

export interface WriteJsonOptions extends WriteOptions {
  /** The default is "none". */
  readonly compression?: (typeof TEXT_COMPRESSIONS)[number];
}

export interface WriteCsvOptions extends WriteJsonOptions {
  /** The default is true. */
  readonly header?: boolean;
  /** The default is a comma. */
  readonly delimiter?: string;
  /** The default is nothing at all; an empty string is written as `""`. */
  readonly nullValue?: string;
}

const JSON_RULES: Record<keyof WriteJsonOptions, Rule> = {
  mode: oneOf(WRITE_MODES),
  partitionBy: ["a column's name, or a list of them", (value) => [value].flat().every(STRING[1])],
  replaceAll: FLAG,
  signal: ["an AbortSignal", (value) => value instanceof AbortSignal],
  compression: oneOf(TEXT_COMPRESSIONS),
};
const PARQUET_RULES = { ...JSON_RULES, compression: oneOf(PARQUET_COMPRESSIONS) };
const CSV_RULES = { ...JSON_RULES, header: FLAG, delimiter: CHARACTER, nullValue: STRING };

/** Lists, structs and bytes have no text that reads back as they were. */
const NOT_TEXT = /^(STRUCT|MAP|UNION)\(|\]$|^BLOB$/;

/** `df.write`. Each method is an action that fills a folder, local or on S3. Readers see all of its files, or none. */
export class DataFrameWriter {
  readonly #engine: Engine;
  readonly #runner: QueryRunner;
  readonly #query: () => Promise<Query>;

  constructor(engine: Engine, runner: QueryRunner, query: () => Promise<Query>) {
    this.#engine = engine;
    this.#runner = runner;
    this.#query = query;
  }

  async parquet(path: string, options: WriteParquetOptions = {}): Promise<WriteResult> {
    checkOptions("write.parquet", options, PARQUET_RULES);
    return await this.#write(path, options, { kind: "parquet", compression: options.compression ?? "snappy" });
  }

  async csv(path: string, options: WriteCsvOptions = {}): Promise<WriteResult> {
    checkOptions("write.csv", options, CSV_RULES);
    const { compression = "none", header = true, delimiter = ",", nullValue = "" } = options;
    if (delimiter === '"' || /["\r\n]/.test(nullValue) || nullValue.includes(delimiter)) {
      throw invalid("`delimiter` cannot be a quote, and `nullValue` cannot hold a quote, a line end or the delimiter.");
    }
    return await this.#write(path, options, { kind: "csv", compression, header, delimiter, nullValue });
  }

  /** JSON Lines. */
  async json(path: string, options: WriteJsonOptions = {}): Promise<WriteResult> {
    checkOptions("write.json", options, JSON_RULES);
    return await this.#write(path, options, { kind: "json", compression: options.compression ?? "none" });
  }

  #write(path: string, options: WriteOptions, format: OutputFormat): Promise<WriteResult> {
    return this.#engine.runJob(`write.${format.kind}`, { signal: options.signal }, async (job) => {
      const query = await waitAs(job, () => this.#query()).catch(conflictIfChanged(resolvePath(path)));
      const fields = await this.#runner.schema(query);
      const partitionBy = partitionColumns([options.partitionBy ?? []].flat(), fields);
      checkTypes(fields, partitionBy, format);
      return writeOutput(
        this.#engine,
        job,
        path,
        { ...options, partitionBy, table: { format, fields } },
        (target, fitting) => {
          const sql = fitting?.select(query.sql) ?? query.sql;
          const sink = { target, format, partitionBy: fitting?.partitionBy ?? partitionBy };
          return this.#runner.write(sql === query.sql ? query : { ...query, sql }, job, sink);
        },
      );
    });
  }
}

/** The names as the DataFrame spells them. */
function partitionColumns(wanted: readonly string[], fields: readonly Field[]): string[] {
  const names = fields.map(({ name }) => name);
  const columns = wanted.map((name) => {
    const column = names.find((each) => each.toLowerCase() === name.toLowerCase());
    if (column !== undefined) return column;
    throw invalid(
      `There is no column "${name}" to partition by. The nearest are ${listNames(nearestNames(name, names))}.`,
    );
  });
  if (new Set(columns).size < columns.length) throw invalid("`partitionBy` names a column twice.");
  if (columns.length === names.length)
    throw invalid("`partitionBy` names every column, so none is left for the files.");
  return columns;
}

function checkTypes(fields: readonly Field[], partitionBy: readonly string[], { kind }: OutputFormat): void {
  for (const { name, type } of fields) {
    if (partitionBy.includes(name)) {
      if (NOT_TEXT.test(type)) throw invalid(`Cannot partition by "${name}": a folder's name cannot hold ${type}.`);
    } else if (kind === "csv" && NOT_TEXT.test(type)) {
      throw invalid(`CSV cannot hold "${name}", which is ${type}. Turn it into a string, or write Parquet or JSON.`);
    } else if (kind === "parquet" && losesInParquet(type)) {
      throw invalid(`Parquet cannot hold "${name}" exactly, which is ${type}. Turn it into a string or a number.`);
    }
  }
}

/** Parquet drops an interval's microseconds and a time's offset, which is why blocks store those as text. */
function losesInParquet(type: Sql): boolean {
  return blockType(portableType(type)) !== portableType(type);
}

function invalid(message: string): FlashoverError {
  return new FlashoverError("INVALID_ARGUMENT", message);
}
