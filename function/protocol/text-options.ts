import { FlashoverError } from "./errors.js";
import type { FileSplit, ListedFile, TextOptions } from "./files.js";

/** The encoding's standard name: "latin1" is "windows-1252". */
export function encodingOf({ encoding = "utf-8" }: TextOptions): string {
  try {
    return new TextDecoder(encoding).encoding;
  } catch (cause) {
    throw new FlashoverError(
      "INVALID_ARGUMENT",
      `The \`encoding\` ${JSON.stringify(encoding)} is unknown. Use one such as "utf-8", "windows-1252" or "utf-16le".`,
      { cause },
    );
  }
}

export function isGzipped(file: ListedFile, { compression }: TextOptions): boolean {
  return compression ? compression === "gzip" : /\.(gz|gzip)$/i.test(file.name);
}

/** Whether a reader can start in the middle: a line end or a quote must be one byte, and part of no other character. */
export function canSplit(file: ListedFile, options: TextOptions): boolean {
  return !isGzipped(file, options) && /^(utf-8|windows-\d+|iso-8859-\d+)$/.test(encodingOf(options));
}

export function wholeFile({ name, location, version, sizeBytes }: ListedFile): FileSplit {
  return { name, location, version, sizeBytes, start: 0, end: sizeBytes };
}
