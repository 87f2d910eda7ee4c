// Nearly every number and date in a file is spelled the plain way. These tests find that out from the bytes alone.

const ZERO = 0x30;
const MINUS = 0x2d;
const POINT = 0x2e;
const COLON = 0x3a;
const DAYS_IN_MONTH = [0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
/** Both counts of digits fit in one small integer. */
const MAX_DIGITS = 255;

function skipDigits(bytes: Buffer, from: number, end: number): number {
  let at = from;
  while (at < end && (bytes[at]! - ZERO) >>> 0 <= 9) at++;
  return at;
}

/** For a number such as -12.50, its digits before and after the point, as 2 * 256 + 2. Otherwise 0. */
export function plainDigits(bytes: Buffer, start: number, end: number): number {
  const first = bytes[start] === MINUS ? start + 1 : start;
  const point = skipDigits(bytes, first, end);
  const whole = point - first;
  if (whole === 0 || (whole > 1 && bytes[first] === ZERO) || end - start > MAX_DIGITS) return 0;
  if (point === end) return whole << 8;
  const isFraction = bytes[point] === POINT && point + 1 < end && skipDigits(bytes, point + 1, end) === end;
  return isFraction ? (whole << 8) | (end - point - 1) : 0;
}

export const wholeDigitsOf = (digits: number): number => digits >> 8;
export const scaleOf = (digits: number): number => digits & 0xff;

/** The value of two digits, or 100. */
function twoDigits(bytes: Buffer, at: number): number {
  const tens = (bytes[at]! - ZERO) >>> 0;
  const ones = (bytes[at + 1]! - ZERO) >>> 0;
  return tens <= 9 && ones <= 9 ? tens * 10 + ones : 100;
}

/** Recognises 2024-01-31, and 2024-01-31T13:05:00.25Z with or without its T, fraction and Z. Leap days are left out. */
export function plainDateKind(bytes: Buffer, start: number, end: number): "date" | "timestamp" | undefined {
  if (end - start < 10 || bytes[start + 4] !== MINUS || bytes[start + 7] !== MINUS) return undefined;
  const century = twoDigits(bytes, start);
  const day = twoDigits(bytes, start + 8);
  if (century === 0 || century > 99 || twoDigits(bytes, start + 2) > 99) return undefined;
  if (day === 0 || day > (DAYS_IN_MONTH[twoDigits(bytes, start + 5)] ?? 0)) return undefined;
  if (end - start === 10) return "date";
  return (bytes[start + 10] === 0x54 || bytes[start + 10] === 0x20) && isPlainTime(bytes, start + 11, end)
    ? "timestamp"
    : undefined;
}

/** The date and whole seconds of a plain timestamp, as if they were in UTC. */
export function plainClockMs(bytes: Buffer, start: number): number {
  const field = (offset: number): number => twoDigits(bytes, start + offset);
  return Date.UTC(field(0) * 100 + field(2), field(5) - 1, field(8), field(11), field(14), field(17));
}

function isPlainTime(bytes: Buffer, start: number, zoneEnd: number): boolean {
  const end = bytes[zoneEnd - 1] === 0x5a ? zoneEnd - 1 : zoneEnd;
  const length = end - start;
  if (length < 8 || bytes[start + 2] !== COLON || bytes[start + 5] !== COLON) return false;
  if (twoDigits(bytes, start) > 23 || twoDigits(bytes, start + 3) > 59 || twoDigits(bytes, start + 6) > 59)
    return false;
  if (length === 8) return true;
  return length > 9 && length <= 15 && bytes[start + 8] === POINT && skipDigits(bytes, start + 9, end) === end;
}
