package dev.silt.internal.parquet;

import dev.silt.internal.util.Bytes;
import java.io.OutputStream;
import java.util.Arrays;

/** A growing byte array that encoders fill in place. */
final class Sink extends OutputStream {
  private byte[] array = new byte[64];
  private int size;

  byte[] array() {
    return array;
  }

  int size() {
    return size;
  }

  void clear() {
    size = 0;
  }

  /** Returns the array with room for {@code count} more bytes, and eight to spare. */
  byte[] reserve(long count) {
    array = Bytes.grow(array, size + count + 8);
    return array;
  }

  /** Counts bytes that were put into the reserved room. */
  void advance(int count) {
    size += count;
  }

  void writeInt(int value) {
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

  byte[] toArray() {
    return Arrays.copyOf(array, size);
  }
}
