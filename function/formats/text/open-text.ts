import { canSplit } from "../../protocol/text-options.js";
import { readUtf8 } from "./read-utf8.js";
import type { TextSource } from "./text-source.js";

/** The start of a file's text, from which its layout is worked out. Every piece of the file sees the same. */
export interface Head {
  readonly bytes: Buffer;
  readonly isWholeFile: boolean;
}

export interface OpenText {
  head(maxBytes: number): Promise<Head>;
  /** The split's text. Call it once, after the last `head`. */
  readonly chunks: () => AsyncIterable<Buffer>;
}

/** Runs `use` on a split's text. A whole file is fetched just once, however much of its head is looked at first. */
export async function withText<T>(source: TextSource, use: (text: OpenText) => Promise<T>): Promise<T> {
  const { split, options } = source;
  const isWholeFile = !canSplit(split, options) || (split.start === 0 && split.end === split.sizeBytes);
  const reader = readUtf8(source)[Symbol.asyncIterator]();
  const peeked: Buffer[] = [];
  let peekedBytes = 0;

  async function peek(minBytes: number): Promise<Buffer> {
    for (let next; peekedBytes < minBytes && !(next = await reader.next()).done; peekedBytes += next.value.length) {
      peeked.push(next.value);
    }
    return Buffer.concat(peeked, Math.min(minBytes, peekedBytes));
  }

  try {
    return await use({
      async head(maxBytes) {
        // A byte-order mark takes three bytes, and one more shows whether the file goes on.
        const start = { ...split, start: 0, end: Math.min(split.sizeBytes, maxBytes + 4) };
        const bytes = await (isWholeFile
          ? peek(maxBytes + 1)
          : readAtLeast(maxBytes + 1, readUtf8({ ...source, split: start })));
        return { bytes: bytes.subarray(0, maxBytes), isWholeFile: bytes.length <= maxBytes };
      },
      async *chunks() {
        yield* peeked.splice(0);
        for (let next; !(next = await reader.next()).done;) yield next.value;
      },
    });
  } finally {
    await reader.return?.();
  }
}

/** The start of a file that turns out to be gzip is all of that file, which may not fit in memory. */
async function readAtLeast(minBytes: number, chunks: AsyncIterable<Buffer>): Promise<Buffer> {
  const read: Buffer[] = [];
  let sizeBytes = 0;
  for await (const chunk of chunks) {
    read.push(chunk);
    if ((sizeBytes += chunk.length) >= minBytes) break;
  }
  return Buffer.concat(read);
}
