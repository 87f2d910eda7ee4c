/** Goes between a bigint and its halves faster than shifts and masks do. */
const SCRATCH = new DataView(new ArrayBuffer(8));

/** 64 bits, with arithmetic that wraps around. It is several times faster than the same on bigints. */
export class Word {
  declare readonly high: number;
  declare readonly low: number;

  constructor(high: number, low: number) {
    this.high = high | 0;
    this.low = low | 0;
  }

  static of(value: bigint): Word {
    SCRATCH.setBigInt64(0, value);
    return new Word(SCRATCH.getInt32(0), SCRATCH.getInt32(4));
  }

  toSigned(): bigint {
    SCRATCH.setInt32(0, this.high);
    SCRATCH.setInt32(4, this.low);
    return SCRATCH.getBigInt64(0);
  }

  plus(other: Word): Word {
    const low = (this.low >>> 0) + (other.low >>> 0);
    return new Word(this.high + other.high + (low > 0xffffffff ? 1 : 0), low);
  }

  times(other: Word): Word {
    const low = Math.imul(this.low, other.low);
    // As a double, the product of the low halves is wrong only far below its own high half.
    const carry = Math.round(((this.low >>> 0) * (other.low >>> 0) - (low >>> 0)) / 2 ** 32);
    return new Word(carry + Math.imul(this.high, other.low) + Math.imul(this.low, other.high), low);
  }

  xor(other: Word): Word {
    return new Word(this.high ^ other.high, this.low ^ other.low);
  }

  /** By 1 to 31 bits. */
  rotateLeft(bits: number): Word {
    const { high, low } = this;
    return new Word((high << bits) | (low >>> (32 - bits)), (low << bits) | (high >>> (32 - bits)));
  }

  /** By 1 to 63 bits, filling with zeros. */
  shiftRight(bits: number): Word {
    const { high, low } = this;
    return bits < 32
      ? new Word(high >>> bits, (low >>> bits) | (high << (32 - bits)))
      : new Word(0, high >>> (bits - 32));
  }
}
