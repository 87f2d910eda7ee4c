// Sentences and words as Java's BreakIterator finds them. Its rules are older than Unicode's, which Intl.Segmenter has:
// "he-man" and "50%" are each one word.

function breakRules(): Record<"sentence" | "word", RegExp> {
  const space = String.raw`[\t\r\f\n\u2028\p{Zs}]`;
  const [stop, period, closing] = ["!?\u3002\uff01\uff1f", ".\uff0e", String.raw`\p{Pe}\p{Pf}"'`];
  const opener = String.raw`[["'\p{Ps}\p{Pi}][^\p{L}\p{N}${space}${closing}${stop}${period},\u2029\u0964\u0965]]`;
  const afterPeriod = `[${period}][${period}${closing}]*`;
  const sentenceEnds = [
    "\u2029",
    `[\u0964\u0965]${space}*`,
    `[${stop}][${stop}${period}${closing}]*${space}*\u2029?`,
    String.raw`${afterPeriod}${space}+(?=[\p{L}--\p{Ll}])`,
    String.raw`${afterPeriod}${space}{2,}(?=\p{L})`,
    String.raw`${afterPeriod}${space}*(?=${opener}+\p{L})`,
    "$",
  ];

  const [kanji, katakana, hiragana] = [
    "\u3005\u4e00-\u9fa5\uf900-\ufa2d",
    "\u30a1-\u30fa\u30fd\u30fe",
    "\u3041-\u3094\u309d\u309e",
  ];
  const kanaMarks = "\u3099-\u309c\u30fb\u30fc";
  const accents = String.raw`[\p{Mn}\p{Me}\p{Cf}]*`;
  const letters = String.raw`(?:[[\p{L}\p{Mc}]--[${kanji}${katakana}${hiragana}${kanaMarks}]]${accents})+`;
  const digits = String.raw`(?:\p{N}${accents})+`;
  const word = String.raw`(?:${letters}(?:[\p{Pd}\p{Pc}\u2027"'.]\p{Cf}*${letters})*[\u0964\u0965]?)`;
  const number = String.raw`(?:${digits}(?:["',\u066b.]\p{Cf}*${digits})*)`;
  const tail = `(?:${number}${word})*(?:${number}[%&\u00a2\u066a\u2030\u2031]?)?`;
  const words = [
    `${word}${tail}`,
    String.raw`(?:[[\p{Sc}#.]--\u00a2]\p{Cf}*)?(?=\p{N})${tail}`,
    `[${kanaMarks}]*[${katakana}][${katakana}${kanaMarks}]*`,
    `[${hiragana}${kanaMarks}]+`,
    `[${kanji}]+`,
    ".",
  ];
  return {
    sentence: new RegExp(`(?!$).*?(?:${sentenceEnds.join("|")})`, "gsv"),
    word: new RegExp(words.join("|"), "gsv"),
  };
}

let rules: ReturnType<typeof breakRules> | undefined;

/** Spark keeps only the words that start with a letter or a digit of the Basic Multilingual Plane. */
export function sentences(text: string | null, language: string | null): string[][] | null {
  if (text === null) return null;
  if (language?.toLowerCase() === "th") throw new Error("Flashover has no dictionary to find the words of Thai with.");
  const { sentence, word } = (rules ??= breakRules());
  return (text.match(sentence) ?? []).map((each) => each.match(word)!.filter((it) => /[\p{L}\p{Nd}]/u.test(it[0]!)));
}
