// Reads a schema string at compile time, as sql/parse-type.ts does at run time.

type Space = " " | "\n" | "\t" | "\r";
type Trimmed<Text> = Text extends `${Space}${infer Rest}` | `${infer Rest}${Space}` ? Trimmed<Rest> : Text;

type Occurrences<Text, Mark extends string, Seen extends 1[] = []> = Text extends `${string}${Mark}${infer Rest}`
  ? Occurrences<Rest, Mark, [...Seen, 1]>
  : Seen["length"];

type IsBalanced<Text> = [Occurrences<Text, "<">, Occurrences<Text, "(">] extends [
  Occurrences<Text, ">">,
  Occurrences<Text, ")">,
]
  ? true
  : false;

/** Cuts at the commas that are not inside brackets. */
type Split<Text, Begun extends string = "", Parts extends string[] = []> = Text extends `${infer Head},${infer Rest}`
  ? IsBalanced<`${Begun}${Head}`> extends true
    ? Split<Rest, "", [...Parts, `${Begun}${Head}`]>
    : Split<Rest, `${Begun}${Head},`, Parts>
  : [...Parts, `${Begun}${Text & string}`];

type FirstWord<Text, Breaks = [" ", ":", "\n", "\t"]> = Breaks extends [infer Break extends string, ...infer Others]
  ? FirstWord<Text extends `${infer Word}${Break}${string}` ? Word : Text, Others>
  : Text;

type NameAndRest<Text> = Text extends `\`${infer Name}\`${infer Rest}` | `"${infer Name}"${infer Rest}`
  ? [Name, Rest]
  : Text extends `${FirstWord<Text> & string}${infer Rest}`
    ? [FirstWord<Text>, Rest]
    : never;

type WithoutColon<Text> = Trimmed<Text> extends `:${infer Rest}` ? Trimmed<Rest> : Trimmed<Text>;

/** Only a column's NOT NULL is checked, so a field of a struct may be null regardless. */
type FieldType<Text, IsColumn> = Text extends `${infer Type}${"not null" | "NOT NULL"}`
  ? TypeFrom<Type> | (IsColumn extends true ? never : null)
  : TypeFrom<Text> | null;

type FieldsFrom<Text, IsColumn> = {
  [Field in Split<Text>[number] as NameAndRest<Trimmed<Field>>[0] & string]: FieldType<
    WithoutColon<NameAndRest<Trimmed<Field>>[1]>,
    IsColumn
  >;
} & {};

interface SimpleTypes {
  number:
    | `${"u" | ""}${"tinyint" | "smallint" | "integer" | "bigint" | "hugeint"}`
    | "byte"
    | "short"
    | "int"
    | "long"
    | "float"
    | "real"
    | "double"
    | `${"decimal" | "numeric"}${string}`;
  string: "string" | "text" | `${"varchar" | "char"}${string}` | "time" | "uuid" | "json" | "variant";
  Date: "date" | "datetime" | `timestamp${string}`;
}

type Simple<Name> = Name extends SimpleTypes["number"]
  ? number
  : Name extends SimpleTypes["string"]
    ? string
    : Name extends SimpleTypes["Date"]
      ? Date
      : Name extends "boolean" | "bool"
        ? boolean
        : Name extends "binary" | "blob"
          ? Uint8Array
          : unknown;

type Inside<Text, Word extends string> = Text extends
  `${Word | Uppercase<Word>}<${infer Parts}>` | `${Word | Uppercase<Word>}(${infer Parts})`
  ? Parts
  : undefined;

/** The JavaScript type of a type such as `"array<int>"`, apart from null. */
export type TypeFrom<Text, Type = Trimmed<Text>> = string extends Text
  ? unknown
  : Type extends `${infer Item}[]`
    ? (TypeFrom<Item> | null)[]
    : Inside<Type, "array"> extends infer Item extends string
      ? (TypeFrom<Item> | null)[]
      : Inside<Type, "struct"> extends infer Fields extends string
        ? FieldsFrom<Fields, false>
        : Inside<Type, "map"> extends infer Parts extends string
          ? Map<TypeFrom<Split<Parts>[0]>, TypeFrom<Split<Parts>[1]> | null>
          : Simple<Lowercase<Type & string>>;

/** The row of a schema such as `"id int not null, name string"`. */
export type RowOfSchema<Text extends string> = string extends Text ? Record<string, unknown> : FieldsFrom<Text, true>;

/** For `fromJson`, which takes either. */
export type StructOrType<Text extends string> = string extends Text
  ? unknown
  : Lowercase<Text> extends "variant"
    ? string
    : Inside<Trimmed<Text>, "array" | "map" | "struct"> extends string
      ? TypeFrom<Text>
      : FieldsFrom<Text, false>;
