import pLimit from "p-limit";
import { FlashoverError } from "../../function/protocol/errors.js";
import type { ListedFile } from "../../function/protocol/files.js";
import { copyInto } from "../../function/storage/copy-into.js";
import { isS3 } from "../../function/storage/location.js";
import { notFound } from "../../function/storage/store-errors.js";
import type { Engine } from "../engine.js";
import { findFiles, type FoundFile } from "./listing/path-search.js";
import { TableProbe } from "./listing/table-formats.js";
import { resolvePath } from "./resolve-path.js";

const PARALLEL_PATHS = 16;
const PARALLEL_UPLOADS = 8;

export interface InputFile extends ListedFile {
  /** Its path from the last folder that the user spelled out. The `key=value` folders in it are partitions. */
  readonly relativePath: string;
  /** The version of the file at `name`. `version` is that of the copy, if tasks read one. */
  readonly listedVersion: string;
}

/** What some paths held when a dataset listed them. A write checks this against its folder before it commits. */
export interface Listing {
  readonly paths: readonly string[];
  readonly files: readonly InputFile[];
  /** Picks the files that a scan's filters on partition columns let through. Without it, any file would be read. */
  readonly prune?: (files: readonly InputFile[]) => Promise<readonly InputFile[]>;
}

type Lister = Pick<Engine, "store" | "scratch">;

/** The files under each path in turn, sorted by name. Tasks on Lambda get a copy of each local one. */
export async function listInput(engine: Lister, paths: string | readonly string[]): Promise<InputFile[]> {
  const locations = [paths].flat().map(resolvePath);
  if (locations.length === 0) throw new FlashoverError("INVALID_ARGUMENT", "The list of paths to read is empty.");
  const probe = new TableProbe(engine.store);
  const found = await pLimit(PARALLEL_PATHS).map(locations, (path) => findFiles(engine.store, path, probe));
  const files = found.flat();
  if (!isS3(engine.scratch.folder)) return files.map((file) => inputFile(file));
  return pLimit(PARALLEL_UPLOADS).map(files, (file) =>
    isS3(file.location) ? inputFile(file) : copyToScratch(engine, file),
  );
}

/** A found file, to be read where it is or from a copy. */
export function inputFile(
  file: FoundFile,
  { location, version, sizeBytes }: Omit<ListedFile, "name"> = file,
): InputFile {
  return {
    name: file.location,
    relativePath: file.relativePath,
    listedVersion: file.version,
    location,
    version,
    sizeBytes,
  };
}

/** A file that has not changed is copied once for each context. */
const copies = new WeakMap<Lister["scratch"], Map<string, Omit<ListedFile, "name">>>();

async function copyToScratch({ store, scratch }: Lister, file: FoundFile): Promise<InputFile> {
  const known = copies.get(scratch) ?? new Map<string, Omit<ListedFile, "name">>();
  copies.set(scratch, known);
  const key = `${file.version} ${file.location}`;
  let copy = known.get(key);
  if (!copy) {
    const location = `${scratch.newFolder("input")}/file`;
    await copyInto(store.upload(location), store.stream(file.location, { version: file.version }));
    copy = await store.stat(location);
    if (!copy) throw notFound(location);
    known.set(key, copy);
  }
  return inputFile(file, copy);
}
