package dev.silt.internal.ingest;

import dev.silt.internal.util.Bytes;

/**
 * Searches text eight bytes at a time. A search gives a word of hits, of which only the first is
 * sure.
 */
final class Words {
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = ONES << 7;

  private Words() {}

  /** A byte in each place of a word. */
  static long of(int value) {
    return ONES * (value & 0xff);
  }

  /** Finds the bytes that a word shares with another. */
  static long equal(long word, long wanted) {
    return below(word ^ wanted, 1);
  }

  /** As {@link #equal}, but each hit is sure. */
  static long allEqual(long word, long wanted) {
    long difference = word ^ wanted;
    return ~(((difference & ~HIGH_BITS) + ~HIGH_BITS) | difference) & HIGH_BITS;
  }

  /** Finds the bytes below a bound of up to 128. */
  static long below(long word, int bound) {
    return (word - ONES * bound) & ~word & HIGH_BITS;
  }

  /** Returns a place up to which a range is ASCII. It may stop a little short. */
  static int skipAscii(byte[] text, int from, int to) {
    int at = from;
    while (at <= to - 32
        && ((Bytes.getLong(text, at)
                    | Bytes.getLong(text, at + 8)
                    | Bytes.getLong(text, at + 16)
                    | Bytes.getLong(text, at + 24))
                & HIGH_BITS)
            == 0) {
      at += 32;
    }
    return at;
  }

  /** Packs the hits into the lowest eight bits. */
  static long toBits(long hits) {
    return (hits * 0x0002040810204081L) >>> 56;
  }

  /** How many bytes come before the first hit. */
  static int first(long hits) {
    return Long.numberOfTrailingZeros(hits) >>> 3;
  }
}
