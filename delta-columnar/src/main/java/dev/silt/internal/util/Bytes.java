package dev.silt.internal.util;

import dev.silt.errors.InvalidValueException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.CRC32;

/** Reads and writes numbers at any position of a byte array. Little-endian unless stated. */
public final class Bytes {
  /** The largest array that every JVM allocates. */
  public static final int MAX_ARRAY = Integer.MAX_VALUE - 16;

  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Bytes() {}

  public static int getInt(byte[] bytes, int at) {
    return (int) INT.get(bytes, at);
  }

  public static long getLong(byte[] bytes, int at) {
    return (long) LONG.get(bytes, at);
  }

  public static void putInt(byte[] bytes, int at, int value) {
    INT.set(bytes, at, value);
  }

  public static void putLong(byte[] bytes, int at, long value) {
    LONG.set(bytes, at, value);
  }

  /** Copies the buffer's remaining bytes without moving it. */
  public static byte[] copy(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(buffer.position(), bytes);
    return bytes;
  }

  /** Returns up to the first eight bytes of a range, zero-filled. */
  public static long head(byte[] bytes, int at, int length) {
    if (at + 8 <= bytes.length) {
      // Two shifts, since one by 64 bits would be by none. A branch is often mispredicted here.
      int half = Math.min(length, 8) * 4;
      return getLong(bytes, at) & ~(-1L << half << half);
    }
    long word = 0;
    for (int i = 0; i < length; i++) {
      word |= (bytes[at + i] & 0xffL) << (i * 8);
    }
    return word;
  }

  /** Orders two ranges as unsigned bytes, which for UTF-8 is the order of code points. */
  public static int compare(byte[] a, int aAt, int aLength, byte[] b, int bAt, int bLength) {
    long aHead = head(a, aAt, aLength);
    long bHead = head(b, bAt, bLength);
    if (aHead != bHead) {
      return Long.compareUnsigned(Long.reverseBytes(aHead), Long.reverseBytes(bHead));
    }
    if (aLength == 16 && bLength == 16) {
      // Wide decimals, which mostly differ in their second word alone.
      return Long.compareUnsigned(
          Long.reverseBytes(getLong(a, aAt + 8)), Long.reverseBytes(getLong(b, bAt + 8)));
    }
    return aLength <= 8 || bLength <= 8
        ? aLength - bLength
        : Arrays.compareUnsigned(a, aAt, aAt + aLength, b, bAt, bAt + bLength);
  }

  public static long hash(byte[] bytes, int at, int length) {
    long hash = length;
    for (int i = 0; i < length; i += 8) {
      hash = mix(hash * 31 + head(bytes, at + i, length - i));
    }
    return hash;
  }

  /** Whether a range holds an ASCII character other than NUL, looking at eight bytes at a time. */
  public static boolean contains(byte[] bytes, int at, int length, char wanted) {
    long ones = 0x0101010101010101L;
    long found = 0;
    for (int i = 0; i < length; i += 8) {
      long difference = head(bytes, at + i, length - i) ^ (ones * wanted);
      found |= (difference - ones) & ~difference;
    }
    return (found & (ones << 7)) != 0;
  }

  /** The CRC-32 of a range. */
  public static int checksum(byte[] bytes, int start, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, start, length);
    return (int) crc.getValue();
  }

  /** Spreads every input bit over the result. */
  public static long mix(long value) {
    long mixed = (value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L;
    return mixed ^ (mixed >>> 29);
  }

  /** Returns the array, or a longer copy, with room for {@code needed} bytes. */
  public static byte[] grow(byte[] bytes, long needed) {
    if (needed <= bytes.length) {
      return bytes;
    }
    return Arrays.copyOf(
        bytes, Math.max(checkedSize(needed), (int) Math.min(MAX_ARRAY, bytes.length * 2L)));
  }

  public static int checkedSize(long size) {
    if (size > MAX_ARRAY) {
      throw new InvalidValueException(
          "One column needs more than 2 GiB in memory at once. Work on fewer rows at a time.");
    }
    return (int) size;
  }
}
