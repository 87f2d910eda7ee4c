import pLimit from "p-limit";
import {
  arrayOf,
  type DataType,
  type Field,
  mapOf,
  sameType,
  structOf,
  typeName,
} from "../../../../function/protocol/data-type.js";
import { portableType } from "../../../../function/protocol/parquet-types.js";
import type { Location, ObjectStore } from "../../../../function/storage/object-store.js";
import type { InputFile } from "../../list-input.js";
import { parquetSchemas, type SchemaSample } from "../../parquet/parquet-schemas.js";
import { readFooter } from "../../parquet/read-footer.js";
import { canCast, checkedCast, typeClash, type ColumnChange } from "./column-change.js";
import type { FileTypes } from "./fit-to-folder.js";

const PARALLEL_FOOTERS = 64;

/** Holds new Parquet files to the types that a read of the folder gives. New columns and struct members are free. */
export function parquetTypes(store: ObjectStore, folder: Location): FileTypes {
  const schemas = new Map<string, SchemaSample>();
  const mergeWith = async (files: readonly InputFile[]): Promise<readonly Field[]> => {
    await pLimit(PARALLEL_FOOTERS).map(files, async (file) => {
      const { footer } = await readFooter(store, file);
      schemas.set(Buffer.from(footer.schema).toString("base64"), { name: file.name, footer });
    });
    return (await parquetSchemas([...schemas.values()])).fields;
  };
  return {
    async fit(samples, fields) {
      const held = await mergeWith(samples);
      const changes = new Map<string, ColumnChange>();
      let isComplete = true;
      for (const field of fields) {
        const findings = { folder, needsCast: false, isComplete: true };
        const type = fitType(findings, field.name, portableType(field.type), typeAmong(held, field.name));
        isComplete &&= findings.isComplete;
        if (findings.needsCast) changes.set(field.name, { value: checkedCast(folder, field, type) });
      }
      return { changes, isComplete };
    },
    checkTogether: async (others, own) => void (await mergeWith([...others, own])),
  };
}

function typeAmong(fields: readonly Field[], name: string): DataType | undefined {
  return fields.find((field) => field.name.toLowerCase() === name.toLowerCase())?.type;
}

/** `own`, with the folder's type wherever it has one. What it comes across on the way is noted in `findings`. */
function fitType(
  findings: { readonly folder: Location; needsCast: boolean; isComplete: boolean },
  path: string,
  own: DataType,
  inFolder: DataType | undefined,
): DataType {
  if (!inFolder || inFolder.kind === "null") {
    findings.isComplete = false;
    return own;
  }
  if (own.kind === "struct" && inFolder.kind === "struct") {
    const fit = ({ name, type }: Field): DataType =>
      fitType(findings, `${path}.${name}`, type, typeAmong(inFolder.fields, name));
    return structOf(own.fields.map((field) => ({ name: field.name, type: fit(field) })));
  }
  if (own.kind === "map" && inFolder.kind === "map") {
    const key = fitType(findings, `${path}.key`, own.key, inFolder.key);
    return mapOf(key, fitType(findings, `${path}.value`, own.value, inFolder.value));
  }
  if (own.kind === "array" && inFolder.kind === "array")
    return arrayOf(fitType(findings, `${path}[]`, own.item, inFolder.item));
  if (sameType(own, inFolder)) return own;
  if (!canCast(own, inFolder)) throw typeClash(findings.folder, path, typeName(inFolder), typeName(own));
  findings.needsCast = true;
  return inFolder;
}
