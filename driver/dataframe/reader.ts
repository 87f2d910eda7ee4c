import { isRecord } from "../../function/protocol/sql-values/exact-values.js";
import type { CsvOptions, RecordOptions, TextFormat } from "../../function/protocol/text-format.js";
import { checkArgument } from "../check-argument.js";
import { checkPathOptions, COUNT, FLAG, oneOf, STRING, type Rule } from "../check-options.js";
import type { Engine } from "../engine.js";
import { CHARACTER, DATE_FORMAT, ENCODING } from "../files/option-rules.js";
import { openParquet } from "../files/parquet/open-parquet.js";
import { resolvePath } from "../files/resolve-path.js";
import { openTextTable } from "../files/text/open-text-table.js";
import { once } from "../once.js";
import type { FileTable } from "../planner/file-table.js";
import type { DataFrame } from "./dataframe.js";
import { declaredFields } from "./infer-fields.js";
import { invalidArgument } from "./refusals.js";
import type { Row } from "./row-types.js";

interface SchemaOption {
  /** Such as "id bigint, name string". Without it, the first action reads all the data once more, to infer the types. */
  readonly schema?: string;
}

export interface ReadCsvOptions extends CsvOptions, SchemaOption {}
export interface ReadJsonOptions extends RecordOptions, SchemaOption {}

const JSON_RULES: Record<keyof ReadJsonOptions, Rule> = {
  schema: STRING,
  encoding: ENCODING,
  compression: oneOf(["gzip", "none"]),
  dateFormat: DATE_FORMAT,
  maxBadRows: COUNT,
};

const CSV_RULES: Record<keyof ReadCsvOptions, Rule> = {
  ...JSON_RULES,
  header: FLAG,
  delimiter: CHARACTER,
  quote: [`"" or ${CHARACTER[0]}`, (value) => value === "" || CHARACTER[1](value)],
  escape: CHARACTER,
  comment: CHARACTER,
  nullValue: STRING,
  decimal: oneOf([".", ","]),
  extraColumns: oneOf(["error", "ignore"]),
  skipRows: COUNT,
  skipBlankRows: FLAG,
};

/**
 * `sc.read`. A path is a file, a folder or a glob, local or on S3, or a list of them. It is listed once, by the first
 * action. Files are matched by column name, and `key=value` folders become columns.
 */
export class DataFrameReader {
  readonly #engine: Engine;
  readonly #fromFiles: (open: () => Promise<FileTable>) => DataFrame;

  constructor(engine: Engine, fromFiles: (open: () => Promise<FileTable>) => DataFrame) {
    this.#engine = engine;
    this.#fromFiles = fromFiles;
  }

  /** Reads every path that it is given, as Spark does. It takes no options: schemas are always merged. */
  parquet<R extends object = Row>(
    path: string | readonly string[],
    ...morePaths: readonly (string | readonly string[])[]
  ): DataFrame<R> {
    const others = morePaths.filter((other) => other !== undefined).flat();
    if (others.some(isRecord)) throw invalidArgument("read.parquet", "paths and no options", others.find(isRecord));
    return this.#read([path, others].flat(), (paths) => openParquet(this.#engine, paths));
  }

  /** The delimiter, a title above the header, and the spelling of numbers and dates are recognised, but never guessed. */
  csv<R extends object = Row>(path: string | readonly string[], options: ReadCsvOptions = {}): DataFrame<R> {
    checkPathOptions("read.csv", options, CSV_RULES);
    const { schema, ...rest } = options;
    const { delimiter, quote = '"', escape = quote } = rest;
    const isDistinct = delimiter !== quote && delimiter !== escape;
    checkArgument(isDistinct, "delimiter", "other than `quote` and `escape`", delimiter);
    return this.#readText(path, { kind: "csv", options: rest }, schema);
  }

  /** JSON Lines, an array of objects, or objects one after another. */
  json<R extends object = Row>(path: string | readonly string[], options: ReadJsonOptions = {}): DataFrame<R> {
    checkPathOptions("read.json", options, JSON_RULES);
    const { schema, ...rest } = options;
    return this.#readText(path, { kind: "json", options: rest }, schema);
  }

  #readText<R extends object>(path: string | readonly string[], format: TextFormat, schema?: string): DataFrame<R> {
    const fields = declaredFields(`read.${format.kind}`, schema);
    return this.#read(path, (paths) => openTextTable(this.#engine, paths, format, fields));
  }

  #read<R extends object>(
    path: string | readonly string[],
    open: (paths: string[]) => Promise<FileTable>,
  ): DataFrame<R> {
    const paths = [path].flat().map(resolvePath);
    return this.#fromFiles(once(() => open(paths))).as<R>();
  }
}
