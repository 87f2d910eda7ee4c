import { createReadStream } from "node:fs";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createContext, type DataFrame } from "../index.js";
import { oneOf, parse, UsageError, wholeNumber, type Command } from "./command.js";
import { filesInQuery } from "./files-in-query.js";

const INPUT_FORMATS = ["csv", "json", "parquet"] as const;
type InputFormat = (typeof INPUT_FORMATS)[number];

const EXTENSIONS: Readonly<Record<InputFormat, RegExp>> = {
  csv: /\.[ct]sv(\.gz)?$/i,
  json: /\.(json|jsonl|ndjson)(\.gz)?$/i,
  parquet: /\.parquet$/i,
};

export const sql: Command = {
  help: `Usage: flashover sql "<query>" [options]

Runs a query over the files, folders or globs that it names in single quotes, local or on S3:

  flashover sql "SELECT status, count(*) FROM 's3://logs/2026/*.csv' GROUP BY status"

  --format <name>     table, csv or json (one object on each line). Default: table
  --rows <number>     How many rows a table shows. The other formats print them all. Default: 100
  --input <name>      csv, json or parquet, for paths whose extension does not say. Default: parquet
  --options <json>    Options for reading CSV and JSON, such as '{"header": false}'
  --function <name>   The executor. Default: FLASHOVER_FUNCTION, or this machine
  --requester-pays <bucket>
                      Agree to pay for the requests to a Requester Pays bucket. Repeat it for more`,

  async run(args) {
    const { values, positionals } = parse(
      args,
      {
        format: { type: "string", default: "table" },
        rows: { type: "string" },
        input: { type: "string", default: "parquet" },
        options: { type: "string", default: "{}" },
        function: { type: "string" },
        "requester-pays": { type: "string", multiple: true },
      },
      1,
    );
    const [query] = positionals;
    if (!query) throw new UsageError("Give the query, in quotes.");
    const format = oneOf("format", values.format, ["table", "csv", "json"]);
    const rows = wholeNumber("rows", values.rows, 1, 1_000_000) ?? 100;
    const otherwise = oneOf("input", values.input, INPUT_FORMATS);
    const options = parseOptions(values.options);

    const { text, views } = await filesInQuery(query);
    await using sc = await createContext({
      appName: "flashover sql",
      functionName: values.function,
      aws: { requesterPays: values["requester-pays"] },
      ui: false,
    });
    for (const [path, view] of views) {
      const input = INPUT_FORMATS.find((each) => EXTENSIONS[each].test(path)) ?? otherwise;
      const table = input === "parquet" ? sc.read.parquet(path) : sc.read[input](path, options);
      table.createOrReplaceTempView(view);
    }
    const result = sc.sql(text);
    await (format === "table" ? result.show(rows) : print(result, format));
  },
};

function parseOptions(json: string): object {
  try {
    if (json.trimStart().startsWith("{")) return JSON.parse(json) as object;
  } catch {
    // Reported below, with an example.
  }
  throw new UsageError(`--options takes a JSON object such as '{"delimiter": ";"}', not ${json}`);
}

/** Rows go through the file writers, which keep every digit of a decimal and every microsecond. */
async function print(result: DataFrame, format: "csv" | "json"): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "flashover-sql-"));
  try {
    const output = join(folder, "rows");
    await (format === "csv" ? result.write.csv(output, { header: false }) : result.write.json(output));
    const header = format === "csv" ? `${(await result.schema()).map(({ name }) => csvField(name)).join(",")}\n` : "";
    const files = (await readdir(output)).filter((name) => !name.startsWith("_")).sort();
    await pipeline(async function* () {
      yield header;
      for (const name of files) yield* createReadStream(join(output, name));
    }, process.stdout);
  } catch (error) {
    // A reader such as `head` has all that it wants.
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw error;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function csvField(text: string): string {
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
