import { randomUUID } from "node:crypto";
import { DOUBLE_DIGITS, factsOf, parseNumber } from "../../protocol/text-values/parse-number.js";
import { JSON_STRING } from "./json-framing.js";

// JSON.parse rounds every number to a double. One that this would change is first turned into a string: a prefix that
// no file can hold, then the number as it was written.

const EXACT = `\ue000${randomUUID()}:`;
const EXACT_STRING = new RegExp(`"${EXACT}([^"]*)"`, "g");
/** Spelled out, this is ten times faster than with a count in braces. */
const LONG_RUN = new RegExp("[\\d.]".repeat(DOUBLE_DIGITS + 1));
const LARGE_EXPONENT = /\d[eE][+-]?\d\d\d/;
const NUMBER = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/.source;
const NUMBER_AS_VALUE = new RegExp(`[:,[]\\s*(${NUMBER})`, "g");
const STRING_OR_NUMBER = new RegExp(`${JSON_STRING.source}|NaN|-?Infinity|${NUMBER}`, "g");

function isLarge(text: string): boolean {
  return LONG_RUN.test(text) || LARGE_EXPONENT.test(text);
}

function survives(token: string): boolean {
  if (!isLarge(token)) return true;
  if (token.includes(".") && String(Number(token)) === token) return true;
  const number = parseNumber(token);
  return number !== undefined && factsOf(number).fitDouble;
}

/** A quick test, which may also take something inside a string for a number. */
export function mayLoseDigits(json: string): boolean {
  return isLarge(json) && [...json.matchAll(NUMBER_AS_VALUE)].some(([, token = ""]) => !survives(token));
}

export function protectNumbers(json: string): string {
  return json.replace(STRING_OR_NUMBER, (token) => {
    const isInvalid = /^-?0\d/.test(token);
    const staysAsItIs = token.startsWith('"') || isInvalid || (/\d/.test(token) && survives(token));
    return staysAsItIs ? token : `"${EXACT}${token}"`;
  });
}

/** The digits of a protected number, or undefined for a real string. */
export function exactNumber(value: string): string | undefined {
  return value.charCodeAt(0) === 0xe000 && value.startsWith(EXACT) ? value.slice(EXACT.length) : undefined;
}

/** JSON text in which protected numbers are numbers again. */
export function stringify(value: unknown): string {
  return JSON.stringify(value).replace(EXACT_STRING, "$1");
}
