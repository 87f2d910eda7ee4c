import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { FlashoverError, messageOf } from "../../protocol/errors.js";
import { canSplit, encodingOf, isGzipped } from "../../protocol/text-options.js";
import { readRawSplit } from "./read-raw-split.js";
import type { TextSource } from "./text-source.js";

const BYTE_ORDER_MARK = Buffer.from("\ufeff");
const GZIP_MAGIC = Buffer.of(0x1f, 0x8b, 0x08);
const INFLATED_CHUNK_BYTES = 128 * 1024;

/**
 * A split's text as UTF-8, without a byte-order mark, in chunks that may end anywhere. Text that was UTF-8 already is
 * not checked here. A file that cannot be split belongs wholly to the split that starts it.
 */
export function readUtf8(source: TextSource): AsyncIterable<Buffer> {
  const { split, options } = source;
  let chunks: AsyncGenerator<Buffer> = readBytes(source);
  if (!isGzipped(split, options)) chunks = options.compression ? chunks : gunzipIfGzip(source, chunks);
  else if (split.start === 0 && split.sizeBytes > 0) chunks = gunzip(chunks, split.name);
  const encoding = encodingOf(options);
  if (encoding !== "utf-8") chunks = transcode(chunks, encoding, split.name);
  return split.start === 0 ? dropByteOrderMark(chunks) : chunks;
}

async function* readBytes({ store, split, options }: TextSource): AsyncGenerator<Buffer> {
  if (canSplit(split, options)) for await (const { bytes } of readRawSplit(store, split)) yield bytes;
  else if (split.start === 0) yield* store.stream(split.location, { version: split.version });
}

/**
 * An object with `Content-Encoding: gzip` keeps its plain name, and a listing does not show that header. So the driver
 * may have cut it, and each split looks at the file's first bytes: the first split reads it all, and the others nothing.
 */
async function* gunzipIfGzip({ store, split }: TextSource, stored: AsyncGenerator<Buffer>): AsyncGenerator<Buffer> {
  const { location, version, name, start, end, sizeBytes } = split;
  const readMagic = (): Promise<Buffer> => store.read(location, { start: 0, end: GZIP_MAGIC.length, version });
  try {
    // The first split has those bytes anyway. Another asks for them while it waits for its own.
    const [first, magic] = await Promise.all([stored.next(), start > 0 ? readMagic() : undefined]);
    if (first.done) return;
    const isTooShort = first.value.length < Math.min(GZIP_MAGIC.length, sizeBytes);
    const head = magic ?? (isTooShort ? await readMagic() : first.value);
    const chunks = prepend(first.value, stored);
    if (!GZIP_MAGIC.equals(head.subarray(0, GZIP_MAGIC.length))) yield* chunks;
    else if (start === 0) yield* gunzip(end === sizeBytes ? chunks : store.stream(location, { version }), name);
  } finally {
    await stored.return(undefined);
  }
}

async function* prepend(first: Buffer, rest: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  yield first;
  yield* rest;
}

async function* gunzip(chunks: AsyncIterable<Buffer>, name: string): AsyncGenerator<Buffer> {
  try {
    // A failure of either stream destroys the last one, whose iterator then throws it.
    yield* pipeline(chunks, createGunzip({ chunkSize: INFLATED_CHUNK_BYTES }), () => undefined);
  } catch (cause) {
    if (cause instanceof FlashoverError) throw cause;
    throw new FlashoverError(
      "BAD_DATA",
      `${name} is not a complete gzip file (${messageOf(cause)}). If it is plain text, pass \`compression: "none"\`.`,
      { cause },
    );
  }
}

async function* transcode(chunks: AsyncIterable<Buffer>, encoding: string, name: string): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder(encoding, { fatal: true, ignoreBOM: true });
  const decode = (bytes?: Buffer): Buffer => {
    try {
      return Buffer.from(decoder.decode(bytes, { stream: bytes !== undefined }));
    } catch (cause) {
      const message = `${name} is not valid ${encoding}. Set \`encoding\` to the one that it was saved in.`;
      throw new FlashoverError("BAD_DATA", message, { cause });
    }
  };
  for await (const chunk of chunks) yield decode(chunk);
  yield decode();
}

async function* dropByteOrderMark(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let head: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of chunks) {
    if (!head) yield chunk;
    else if ((head = Buffer.concat([head, chunk])).length >= BYTE_ORDER_MARK.length) {
      yield withoutByteOrderMark(head);
      head = undefined;
    }
  }
  if (head) yield head;
}

export function withoutByteOrderMark(bytes: Buffer): Buffer {
  return BYTE_ORDER_MARK.equals(bytes.subarray(0, 3)) ? bytes.subarray(3) : bytes;
}
