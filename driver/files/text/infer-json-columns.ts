import { FlashoverError } from "../../../function/protocol/errors.js";
import { MAX_COLUMNS, MAX_STRUCT_MEMBERS, mergeNumbers, type JsonShape } from "../../../function/protocol/survey.js";
import type { Member, TextColumn, ValueType } from "../../../function/protocol/text-scan.js";
import { uniqueNames } from "../../../function/protocol/unique-names.js";
import { numberType, dataTypeOf, TEXT } from "./value-types.js";

interface Inferred {
  readonly type: ValueType;
  readonly verbatim: boolean;
}

/** Columns in the order in which they first appear. A place that holds values of several kinds holds their JSON text. */
export function inferJsonColumns(shapes: readonly JsonShape[]): TextColumn[] {
  const { members, freeKeys } = shapes.reduce(merge);
  if (freeKeys) {
    throw new FlashoverError(
      "BAD_DATA",
      `The JSON records have more than ${MAX_COLUMNS} different keys. Pass a \`schema\` with those that you need.`,
    );
  }
  return inferMembers(members ?? []).map((member) => ({ ...member, dataType: dataTypeOf(member.type) }));
}

function either<T>(a: T | null, b: T | null, both: (a: T, b: T) => T): T | null {
  return a && b ? both(a, b) : (a ?? b);
}

function merge(a: JsonShape, b: JsonShape): JsonShape {
  const members = either(a.members, b.members, (first, second) => {
    const all = new Map(first);
    for (const [key, shape] of second) all.set(key, either(all.get(key) ?? null, shape, merge) ?? shape);
    return [...all];
  });
  const freeKeys = a.freeKeys || b.freeKeys || (members?.length ?? 0) > MAX_COLUMNS;
  return {
    booleans: a.booleans || b.booleans,
    strings: a.strings || b.strings,
    freeKeys,
    numbers: either(a.numbers, b.numbers, mergeNumbers),
    items: either(a.items, b.items, merge),
    members: freeKeys ? null : members,
  };
}

function inferMembers(members: NonNullable<JsonShape["members"]>): (Member & Inferred)[] {
  const names = uniqueNames(members.map(([key]) => key));
  return members.map(([key, shape], at) => {
    const { type, verbatim } = infer(shape);
    const name = names[at] ?? key;
    return { name, key, type, verbatim: verbatim && name === key };
  });
}

function infer({ booleans, strings, freeKeys, numbers, items, members }: JsonShape): Inferred {
  const asJsonText = { type: TEXT, verbatim: false };
  if (freeKeys || [booleans, strings, numbers, items, members].filter(Boolean).length > 1) return asJsonText;
  if (booleans) return { type: { kind: "boolean" }, verbatim: true };
  if (numbers) return { type: numberType(numbers), verbatim: numbers.fitBigint || numbers.fitDouble };
  if (items) {
    const { type: item, verbatim } = infer(items);
    return { type: { kind: "list", item }, verbatim };
  }
  if (!members) return { type: TEXT, verbatim: true };
  if (members.length === 0 || members.length > MAX_STRUCT_MEMBERS) return asJsonText;
  const inferred = inferMembers(members);
  return { type: { kind: "struct", members: inferred }, verbatim: inferred.every(({ verbatim }) => verbatim) };
}
