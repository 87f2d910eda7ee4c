import { type DataType, type Field, isNested, isNumeric, typeName } from "../../../function/protocol/data-type.js";
import { FlashoverError } from "../../../function/protocol/errors.js";
import { isMoment } from "../../sql/coercion.js";

const NESTED_NAMES: Readonly<Record<string, string>> = { struct: "a struct", map: "a map", array: "a list" };

/** To merge the schemas of files, DuckDB would turn numbers into text, or round large integers, without a word. */
export function refuseLossyMerge(
  merged: readonly Field[],
  files: readonly { readonly name: string; readonly fields: readonly Field[] }[],
): void {
  const mergedTypes = typesByPath(merged);
  const firstSeen = new Map<string, { readonly file: string; readonly type: DataType; readonly family: string }>();
  for (const { name: file, fields } of files) {
    for (const [path, type] of typesByPath(fields)) {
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
