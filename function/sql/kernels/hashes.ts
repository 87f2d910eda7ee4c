// Spark's Murmur3 and XXH64. Both hash a row by hashing each value in turn, with the hash so far as the seed.

/**
 * A value as the driver's SQL hands it over. A number is hashed as 32 bits and a bigint as 64. The parts of an array or
 * a struct are hashed in turn, and a null is skipped.
 */
export type Hashable = null | number | bigint | string | Uint8Array | readonly Hashable[] | WideDecimal;

/** The digits of a decimal that 64 bits might not hold. */
interface WideDecimal {
  readonly unscaled: bigint | null;
}

interface Algorithm<Hash> {
  int(value: number, seed: Hash): Hash;
  long(value: bigint, seed: Hash): Hash;
  bytes(value: Buffer, seed: Hash): Hash;
}

const SPARK_SEED = 42;

export const murmur3 = (...values: Hashable[]): number => hashValue(MURMUR3, values, SPARK_SEED);
export const xxhash64 = (...values: Hashable[]): bigint =>
  BigInt.asIntN(64, hashValue(XXH64, values, BigInt(SPARK_SEED)));

function hashValue<Hash>(algorithm: Algorithm<Hash>, value: Hashable, seed: Hash): Hash {
  if (value === null) return seed;
  if (typeof value === "number") return algorithm.int(value, seed);
  if (typeof value === "bigint") return algorithm.long(value, seed);
  if (typeof value === "string") return algorithm.bytes(Buffer.from(value), seed);
  if (value instanceof Uint8Array) return algorithm.bytes(Buffer.from(value), seed);
  if ("unscaled" in value)
    return value.unscaled === null ? seed : algorithm.bytes(twosComplement(value.unscaled), seed);
  let hash = seed;
  for (const part of value) hash = hashValue(algorithm, part, hash);
  return hash;
}

/** The fewest bytes that hold a number and its sign, highest first. */
function twosComplement(value: bigint): Buffer {
  let size = 1;
  while (BigInt.asIntN(8 * size, value) !== value) size++;
  return Buffer.from(
    BigInt.asUintN(8 * size, value)
      .toString(16)
      .padStart(2 * size, "0"),
    "hex",
  );
}

export const MURMUR3: Algorithm<number> = {
  int: (value, seed) => murmurFinish(murmurStep(seed, value), 4),
  long(value, seed) {
    const [low, high] = [Number(BigInt.asIntN(32, value)), Number(BigInt.asIntN(32, value >> 32n))];
    return murmurFinish(murmurStep(murmurStep(seed, low), high), 8);
  },
  bytes(bytes, seed) {
    let [hash, at] = [seed, 0];
    for (; at + 4 <= bytes.length; at += 4) hash = murmurStep(hash, bytes.readInt32LE(at));
    // Unlike the standard algorithm, Spark's takes each byte that is left over for a whole word.
    for (; at < bytes.length; at++) hash = murmurStep(hash, bytes.readInt8(at));
    return murmurFinish(hash, bytes.length);
  },
};

const rotate32 = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));

function murmurStep(hash: number, word: number): number {
  const mixed = Math.imul(rotate32(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593);
  return (Math.imul(rotate32(hash ^ mixed, 13), 5) + 0xe6546b64) | 0;
}

function murmurFinish(state: number, sizeBytes: number): number {
  let hash = state ^ sizeBytes;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

const PRIME_1 = 0x9e3779b185ebca87n;
const PRIME_2 = 0xc2b2ae3d27d4eb4fn;
const PRIME_3 = 0x165667b19e3779f9n;
const PRIME_4 = 0x85ebca77c2b2ae63n;
const PRIME_5 = 0x27d4eb2f165667c5n;
const STRIPE_BYTES = 32;

const XXH64: Algorithm<bigint> = {
  int: (value, seed) => xxFinish(xxAddInt(u64(seed + PRIME_5 + 4n), value)),
  long: (value, seed) => xxFinish(xxAddLong(u64(seed + PRIME_5 + 8n), u64(value))),
  bytes(bytes, seed) {
    let at = bytes.length - (bytes.length % STRIPE_BYTES);
    let hash = u64((at > 0 ? xxStripes(bytes, at, seed) : seed + PRIME_5) + BigInt(bytes.length));
    for (; at + 8 <= bytes.length; at += 8) hash = xxAddLong(hash, bytes.readBigUInt64LE(at));
    for (; at + 4 <= bytes.length; at += 4) hash = xxAddInt(hash, bytes.readInt32LE(at));
    for (; at < bytes.length; at++) hash = u64(rotate64(u64(hash ^ (BigInt(bytes[at]!) * PRIME_5)), 11n) * PRIME_1);
    return xxFinish(hash);
  },
};

const u64 = (value: bigint): bigint => BigInt.asUintN(64, value);
const rotate64 = (word: bigint, bits: bigint): bigint => u64((word << bits) | (word >> (64n - bits)));
const xxRound = (lane: bigint, word: bigint): bigint => u64(rotate64(u64(lane + word * PRIME_2), 31n) * PRIME_1);

function xxAddLong(hash: bigint, word: bigint): bigint {
  return u64(rotate64(u64(hash ^ xxRound(0n, word)), 27n) * PRIME_1 + PRIME_4);
}

function xxAddInt(hash: bigint, word: number): bigint {
  return u64(rotate64(u64(hash ^ (BigInt(word >>> 0) * PRIME_1)), 23n) * PRIME_2 + PRIME_3);
}

/** Long input goes through four lanes, which take its words in turn. */
function xxStripes(bytes: Buffer, end: number, seed: bigint): bigint {
  const lanes = [seed + PRIME_1 + PRIME_2, seed + PRIME_2, seed, seed - PRIME_1].map(u64);
  for (let word = 0; word < end / 8; word++)
    lanes[word % 4] = xxRound(lanes[word % 4]!, bytes.readBigUInt64LE(8 * word));
  const sum = [1n, 7n, 12n, 18n].reduce((total, bits, i) => u64(total + rotate64(lanes[i]!, bits)), 0n);
  return lanes.reduce((hash, lane) => u64((hash ^ xxRound(0n, lane)) * PRIME_1 + PRIME_4), sum);
}

function xxFinish(state: bigint): bigint {
  let hash = u64((state ^ (state >> 33n)) * PRIME_2);
  hash = u64((hash ^ (hash >> 29n)) * PRIME_3);
  return u64(hash ^ (hash >> 32n));
}
