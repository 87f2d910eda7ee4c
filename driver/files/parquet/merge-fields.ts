import {
  arrayOf,
  type DataType,
  DATE,
  type Field,
  isNested,
  isNumeric,
  mapOf,
  structOf,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  typeName,
} from "../../../function/protocol/data-type.js";
import { FlashoverError } from "../../../function/protocol/errors.js";
import { isNanoseconds } from "../../../function/protocol/parquet-types.js";
import { isMoment, sparkType } from "../../sql/coercion.js";
import { NANOSECOND_CLOCK, NANOSECOND_INSTANT } from "./stored-types.js";

const NESTED_NAMES: Readonly<Record<string, string>> = { struct: "a struct", map: "a map", array: "a list" };

interface FileFields {
  readonly name: string;
  readonly fields: readonly Field[];
}

/** Checks and corrects the columns that DuckDB `merged` from those of these files. */
export function mergeFields(merged: readonly Field[], files: readonly FileFields[]): Field[] {
  const own = files.map(({ name, fields }) => ({ name, types: typesByPath(fields) }));
  refuseLossyMerge(merged, own);
  const correct = (path: string, type: DataType): DataType => {
    switch (type.kind) {
      case "struct":
        return structOf(
          type.fields.map((it) => ({ ...it, type: correct(`${path}.${it.name.toLowerCase()}`, it.type) })),
        );
      case "map":
        return mapOf(correct(`${path}.key`, type.key), correct(`${path}.value`, type.value));
      case "array":
        return arrayOf(correct(`${path}[]`, type.item));
      default:
        return isMoment(type) ? commonMoment(own.flatMap(({ types }) => types.get(path) ?? [])) : type;
    }
  };
  return merged.map(({ name, type }) => ({ name, type: correct(name.toLowerCase(), type) }));
}

/** An instant if any of them is, in the finest of their units. DuckDB would take instants and nanoseconds for a clock. */
function commonMoment(types: readonly DataType[]): DataType {
  const has = (kind: DataType["kind"]): boolean => types.some((type) => sparkType(type).kind === kind);
  if (types.some(isNanoseconds)) return has("timestamp") ? NANOSECOND_INSTANT : NANOSECOND_CLOCK;
  return has("timestamp") ? TIMESTAMP : has("timestamp_ntz") ? TIMESTAMP_NTZ : DATE;
}

/** DuckDB would turn numbers into text, or round large integers, without a word. */
function refuseLossyMerge(
  merged: readonly Field[],
  files: readonly { name: string; types: ReadonlyMap<string, DataType> }[],
): void {
  const mergedTypes = typesByPath(merged);
  const firstSeen = new Map<string, { readonly file: string; readonly type: DataType; readonly family: string }>();
  for (const { name: file, types } of files) {
    for (const [path, type] of types) {
      if (type.kind === "null") continue;
      const family = familyOf(type, mergedTypes.get(path));
      const first = firstSeen.get(path) ?? { file, type, family };
      firstSeen.set(path, first);
      if (first.family === family) continue;
      throw new FlashoverError(
        "BAD_DATA",
        `The column "${path}" is ${describe(first.type)} in ${first.file}, but ${describe(type)} in ${file}. ` +
          "Read those files apart, cast the column, and union them.",
      );
    }
  }
}

/** Types of one family widen to each other, as INTEGER does to BIGINT. */
function familyOf(type: DataType, merged: DataType | undefined): string {
  if (!isNumeric(type)) return isMoment(type) ? "moment" : describe(type);
  const isRounded =
    merged?.kind === "float" && (type.kind === "decimal" || (type.kind === "integer" && type.bits >= merged.bits));
  return isRounded ? "exact" : "number";
}

function describe(type: DataType): string {
  return isNested(type) ? NESTED_NAMES[type.kind]! : typeName(type);
}

/** The type of every column and of everything inside one, under paths such as `items[].price`. */
function typesByPath(fields: readonly Field[]): Map<string, DataType> {
  return new Map(fields.flatMap(({ name, type }) => partsOf(name.toLowerCase(), type)));
}

function partsOf(path: string, type: DataType): [path: string, type: DataType][] {
  switch (type.kind) {
    case "struct":
      return [
        [path, type],
        ...type.fields.flatMap((field) => partsOf(`${path}.${field.name.toLowerCase()}`, field.type)),
      ];
    case "map":
      return [[path, type], ...partsOf(`${path}.key`, type.key), ...partsOf(`${path}.value`, type.value)];
    case "array":
      return [[path, type], ...partsOf(`${path}[]`, type.item)];
    default:
      return [[path, type]];
  }
}
