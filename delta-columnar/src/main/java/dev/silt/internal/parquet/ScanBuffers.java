package dev.silt.internal.parquet;

import dev.silt.internal.util.Reservation;

/** The memory in which one scan reads its current row group. Not thread-safe. */
final class ScanBuffers {
  /** An array for more bytes than this serves one page only, so a vector may keep it. */
  static final int REUSED_BYTES = 2 << 20;

  private static final byte[] NONE = {};

  private final Reservation held;
  private byte[] stored = NONE;

  ScanBuffers(Reservation held) {
    this.held = held;
  }

  /** Waits until the scan may hold so many more bytes. */
  void require(long bytes) {
    if (bytes > 0) {
      held.require(held.bytes() + bytes);
    }
  }

  boolean tryAdd(long bytes) {
    return held.tryAdd(bytes);
  }

  /** Counts what is already allocated, or gives bytes back. */
  void add(long bytes) {
    if (bytes != 0) {
      held.add(bytes);
    }
  }

  /** Gives up an array for a new one of at least {@code length} bytes. */
  byte[] replace(byte[] old, int length) {
    int size = length > REUSED_BYTES ? length : Math.min(REUSED_BYTES, length + length / 8);
    require(size - old.length);
    return new byte[size];
  }

  /** Returns the array, or an empty one after giving up an array that is too large to reuse. */
  byte[] trim(byte[] array) {
    if (array.length <= REUSED_BYTES) {
      return array;
    }
    add(-array.length);
    return NONE;
  }

  /** Room for a page as it is stored, which all columns share. It lasts until {@link #unpacked}. */
  byte[] stored(int length) {
    if (stored.length < length) {
      stored = replace(stored, length);
    }
    return stored;
  }

  void unpacked() {
    stored = trim(stored);
  }

  /** Gives everything back. Whoever was given an array must have let go of it. */
  void clear() {
    stored = NONE;
    held.close();
  }
}
