package dev.silt.internal.types;

/** What Java 17 lacks for unsigned words, and for numbers of two of them. */
final class Unsigned {
  private static final long HALF = 0xffffffffL;

  private Unsigned() {}

  /** 1 if {@code a} is below {@code b}, else 0: a carry or a borrow. */
  static long below(long a, long b) {
    return a + Long.MIN_VALUE < b + Long.MIN_VALUE ? 1 : 0;
  }

  static int compare(long aHigh, long aLow, long bHigh, long bLow) {
    return aHigh == bHigh ? Long.compareUnsigned(aLow, bLow) : Long.compareUnsigned(aHigh, bHigh);
  }

  static int leadingZeros(long high, long low) {
    return high == 0 ? 64 + Long.numberOfLeadingZeros(low) : Long.numberOfLeadingZeros(high);
  }

  /** The high word after a shift to the left by up to 127 bits. */
  static long shiftHigh(long high, long low, int bits) {
    return bits < 64 ? high << bits | low >>> 1 >>> (63 - bits) : low << (bits - 64);
  }

  static long shiftLow(long low, int bits) {
    return bits < 64 ? low << bits : 0;
  }

  static long multiplyHigh(long a, long b) {
    return Math.multiplyHigh(a, b) + ((a >> 63) & b) + ((b >> 63) & a);
  }

  /** Divides two words by one that is above the high one, half a word at a time. */
  static long divide(long high, long low, long divisor) {
    if (high == 0) {
      return Long.divideUnsigned(low, divisor);
    }
    int shift = Long.numberOfLeadingZeros(divisor);
    long by = divisor << shift;
    long head = shiftHigh(high, low, shift);
    long tail = low << shift;
    long first = quotientHalf(head, tail >>> 32, by);
    return first << 32 | quotientHalf((head << 32 | tail >>> 32) - first * by, tail & HALF, by);
  }

  /** Guesses by the divisor's upper half, and corrects by its lower one. */
  private static long quotientHalf(long head, long next, long by) {
    long guess = Long.divideUnsigned(head, by >>> 32);
    long rest = head - guess * (by >>> 32);
    while (rest <= HALF && (guess > HALF || below(rest << 32 | next, guess * (by & HALF)) != 0)) {
      guess--;
      rest += by >>> 32;
    }
    return guess;
  }
}
