// The decimal digits of a number, for the functions that format one.

/** The size of a number, as 0.`digits` times ten to the `point`: 12.5 is "125" and 2. Zero has no digits. */
export interface Digits {
  /** Without zeros at either end. */
  readonly digits: string;
  readonly point: number;
}

/** From text such as -12.50 or 1.25e+21. The sign is dropped. */
export function digitsOf(text: string): Digits {
  const exponentAt = text.indexOf("e");
  const mantissa = exponentAt < 0 ? text : text.slice(0, exponentAt);
  const pointAt = mantissa.indexOf(".");
  const all = pointAt < 0 ? mantissa : mantissa.slice(0, pointAt) + mantissa.slice(pointAt + 1);
  let [start, end] = [0, all.length];
  while (start < end && all[start]! <= "0") start++;
  while (start < end && all[end - 1] === "0") end--;
  const point = (pointAt < 0 ? all.length : pointAt) - start + (exponentAt < 0 ? 0 : +text.slice(exponentAt + 1));
  return { digits: all.slice(start, end), point: start === end ? 0 : point };
}

/** Keeps the first `count` digits. `roundsTieUp` decides where the rest is exactly a half. */
export function roundDigits(number: Digits, count: number, roundsTieUp: () => boolean = () => true): Digits {
  const { digits, point } = number;
  if (count >= digits.length) return number;
  const rest = count < 0 ? "" : digits.slice(count);
  const goesUp = rest === "5" ? roundsTieUp() : rest > "5";
  let end = Math.max(0, count);
  while (end > 0 && digits[end - 1] === (goesUp ? "9" : "0")) end--;
  if (end === 0) return goesUp ? { digits: "1", point: point + 1 } : { digits: "", point: 0 };
  return { digits: goesUp ? digits.slice(0, end - 1) + (+digits[end - 1]! + 1) : digits.slice(0, end), point };
}

/** The digits before the point. There are none below 1. */
export const wholePart = ({ digits, point }: Digits): string =>
  point > 0 ? digits.slice(0, point).padEnd(point, "0") : "";

export const fractionPart = ({ digits, point }: Digits): string =>
  point >= 0 ? digits.slice(point) : "0".repeat(-point) + digits;

export function withCommas(whole: string, groupSize = 3): string {
  let grouped = whole.slice(0, whole.length % groupSize || groupSize);
  for (let at = grouped.length; at < whole.length; at += groupSize) grouped += `,${whole.slice(at, at + groupSize)}`;
  return grouped;
}

export const isNegative = (value: number): boolean => value < 0 || Object.is(value, -0);

/** Java reads the digits of every script. Unicode keeps each script's ten together. */
export function withAsciiDigits(text: string): string {
  return text.replace(/[\x80-\uffff]/g, (character) => {
    const code = character.charCodeAt(0);
    let first = code + 1;
    while (/\p{Nd}/u.test(String.fromCharCode(first - 1))) first--;
    return first > code ? character : String((code - first) % 10);
  });
}
