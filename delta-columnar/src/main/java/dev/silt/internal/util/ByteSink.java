package dev.silt.internal.util;

import java.io.OutputStream;
import java.util.Arrays;

/** A growing byte array that encoders fill in place. */
public final class ByteSink extends OutputStream {
  private byte[] array = new byte[64];
  private int size;

  public byte[] array() {
    return array;
  }

  public int size() {
    return size;
  }

  public void clear() {
    size = 0;
  }

  /** Returns the array with room for {@code count} more bytes, and eight to spare. */
  public byte[] reserve(long count) {
    array = Bytes.grow(array, size + count + 8);
    return array;
  }

  /** Counts bytes that were put into the reserved room. */
  public void advance(int count) {
    size += count;
  }

  public void writeInt(int value) {
    Bytes.putInt(reserve(4), size, value);
    size += 4;
  }

  @Override
  public void write(int value) {
    reserve(1)[size++] = (byte) value;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    System.arraycopy(bytes, offset, reserve(length), size, length);
    size += length;
  }

  public byte[] toArray() {
    return Arrays.copyOf(array, size);
  }
}
