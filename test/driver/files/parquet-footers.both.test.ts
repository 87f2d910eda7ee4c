import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deserializeTCompactProtocol } from "hyparquet/src/thrift.js";
import { beforeAll, expect, test } from "vitest";
import "flashover";
import { failureOf, folderWith, newLocalFolder, useContext } from "../../support/context.js";
import { plainDuckDb } from "../../support/plain-duckdb.js";

const sc = useContext();

const QUERY = "SELECT 'v' || i % 25 AS s, i * 7919 + 1e15::BIGINT AS n, [i % 3, 1] AS xs FROM range(4096) t(i)";
let file: Buffer;
let rows: { s: string; n: number; xs: number[] }[];
beforeAll(async () => {
  const duckDb = await plainDuckDb({ threads: "1" });
  const path = join(newLocalFolder(), "a.parquet");
  await duckDb.rows(`COPY (${QUERY}) TO '${path}' (ROW_GROUP_SIZE 2048, COMPRESSION uncompressed)`);
  file = readFileSync(path);
  rows = (await duckDb.rows(QUERY)).map(([s, n, xs]) => ({ s, n, xs })) as typeof rows;
});

/** The numbers in parquet.thrift of a chunk's size, dictionary page and bloom filter's length. */
const [SIZE, DICTIONARY_PAGE, FILTER_SIZE] = ["field_7", "field_11", "field_15"];
/** The header of a 32-bit field whose number no reader knows. */
const UNKNOWN_FIELD = 0x95;

/** A copy of the file in which one number of each chunk's description is changed, in as many bytes, or left out. */
function withChunks(field: string, change: (value: number) => number | undefined): Buffer {
  const copy = Buffer.from(file);
  const footer = copy.subarray(-8 - copy.readUInt32LE(copy.length - 8), -8);
  const parse = () =>
    deserializeTCompactProtocol({ view: new DataView(footer.buffer, footer.byteOffset, footer.length), offset: 0 })
      .field_4.flatMap((group) => group.field_1)
      .map((chunk) => chunk.field_3);
  const original = parse();
  original.forEach((chunk, index) => {
    if (chunk[field] === undefined) return;
    const [before, wanted] = [varInt(Number(chunk[field])), change(Number(chunk[field]))];
    // The same bytes may stand for other numbers too, so each place is tried.
    for (let at = footer.indexOf(before); at >= 0; at = footer.indexOf(before, at + 1)) {
      const untouched = Buffer.from(footer);
      if (wanted === undefined) footer[at - 1] = UNKNOWN_FIELD;
      else varInt(wanted, before.length).copy(footer, at);
      if (String(parse()[index][field]) === String(wanted)) return;
      untouched.copy(footer);
    }
    throw new Error(`Cannot change ${field}.`);
  });
  return copy;
}

function varInt(value: number, length = Math.ceil((value * 2).toString(2).length / 7)): Buffer {
  return Buffer.from(Array.from({ length }, (_, i) => (((value * 2) >> (7 * i)) & 0x7f) | (i < length - 1 ? 0x80 : 0)));
}

const read = async (bytes: Buffer) => sc().read.parquet(await folderWith({ "a.parquet": bytes }));

test.each<[string, (size: number) => number]>([
  ["by a header", (size) => size - 15],
  ["as nothing", () => 0],
])("a footer that understates each chunk %s gives the right rows", async (_, change) => {
  const frame = await read(withChunks(SIZE, change));
  const columns = ["s", "n", "xs"] as const;
  const found = await Promise.all(columns.map((name) => frame.select(name).collect()));
  expect(found).toEqual(columns.map((name) => rows.map((row) => ({ [name]: row[name] }))));
});

test("a bloom filter of no stated length rules out no row", async () => {
  const frame = await read(withChunks(FILTER_SIZE, () => undefined));
  expect(await frame.filter("s = 'v7'").count()).toBe(rows.filter(({ s }) => s === "v7").length);
});

test.each<[string, (offset: number) => number]>([
  ["at another chunk's", () => 4],
  ["inside a page", (offset) => offset + 3],
])("a dictionary offset that points %s is refused", async (_, change) => {
  const frame = await read(withChunks(DICTIONARY_PAGE, change));
  const error = await failureOf(frame.select("s").collect());
  expect(error).toMatchObject({ code: "BAD_DATA", message: expect.stringMatching(/Cannot read .*a\.parquet/) });
});

test("read.parquet reads every path that it is given", async () => {
  const paths = await Promise.all([1, 2, 3].map(() => folderWith({ "a.parquet": file })));
  const { read } = sc();
  expect(await read.parquet(paths[0], paths.slice(1)).count()).toBe(3 * rows.length);
  expect(await paths.map((...call) => read.parquet(...(call as unknown as [string])))[1].count()).toBe(rows.length);
});
