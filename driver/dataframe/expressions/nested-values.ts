import { sql, type Sql, stringLiteral } from "../../../function/protocol/sql-text.js";
import type { Operand } from "./expression.js";
import { itemType, mapTypes, structFields } from "./sql-types.js";

// The parts of a struct, a list or a map, as operands.

export function fieldsOf(struct: Operand): (Operand & { readonly name: string })[] {
  return structFields(struct.type).map((field) => ({
    ...field,
    sql: sql`struct_extract(${struct.sql}, ${stringLiteral(field.name)})`,
  }));
}

/** The list of what `map` makes of each item. */
export function eachItem(list: Operand, map: (item: Operand) => Sql): Sql {
  return sql`list_transform(${list.sql}, lambda "#item": ${map({ sql: sql`"#item"`, type: itemType(list.type) })})`;
}

export function eachEntry(entries: Operand, map: (key: Operand, value: Operand) => Sql): Sql {
  const { key, value } = mapTypes(entries.type);
  const body = map({ sql: sql`"#item"['key']`, type: key }, { sql: sql`"#item"['value']`, type: value });
  return sql`list_transform(map_entries(${entries.sql}), lambda "#item": ${body})`;
}
