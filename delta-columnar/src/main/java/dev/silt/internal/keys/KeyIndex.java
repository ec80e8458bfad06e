package dev.silt.internal.keys;

import dev.silt.internal.util.Bytes;
import dev.silt.internal.util.Selections;
import dev.silt.vector.BytesVector;
import dev.silt.vector.ListVector;
import dev.silt.vector.LongVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Finds the rows that have a given key of one or more columns: the hash table under joins, IN lists
 * and partitioning. NULL equals NULL here. Safe to probe from several threads.
 */
public final class KeyIndex {
  private final List<Vector> keys;
  private final long[] hashes;

  /** One more than the first row of a key, or 0 for a free slot. */
  private final int[] slots;

  /** One bit a hash: small enough to stay in the cache, and it settles most misses. */
  private final long[] present;

  private final int[] next;
  private final int[] firstRows;

  public KeyIndex(List<Vector> keys, int size) {
    this.keys = keys;
    hashes = hash(keys, size);
    slots = new int[(int) Math.min(1 << 30, Long.highestOneBit(Math.max(size, 8)) * 4)];
    present = new long[slots.length / 8];
    next = new int[size];
    // Backwards, so that each chain lists its rows in ascending order.
    for (int row = size - 1; row >= 0; row--) {
      int slot = slot(hashes[row], keys, row);
      next[row] = slots[slot] - 1;
      slots[slot] = row + 1;
      present[word(hashes[row])] |= bit(hashes[row]);
    }
    boolean[] follows = new boolean[size];
    for (int row : next) {
      if (row >= 0) {
        follows[row] = true;
      }
    }
    firstRows = Selections.where(size, row -> !follows[row]);
  }

  /** The first row of each distinct key, ascending. */
  public int[] firstRows() {
    return firstRows;
  }

  /** The next row with the same key, or -1. */
  public int next(int row) {
    return next[row];
  }

  /** All rows with the key of {@code firstRow}. */
  public int[] rowsFrom(int firstRow) {
    return IntStream.iterate(firstRow, row -> row >= 0, row -> next[row]).toArray();
  }

  /** Returns for each probe row the first indexed row with its key, or -1. */
  public int[] find(List<Vector> probes, int size) {
    long[] probeHashes = hash(probes, size);
    int[] found = new int[size];
    for (int row = 0; row < size; row++) {
      long hash = probeHashes[row];
      found[row] = (present[word(hash)] & bit(hash)) == 0 ? -1 : slots[slot(hash, probes, row)] - 1;
    }
    return found;
  }

  private int word(long hash) {
    return (int) (hash >>> 32) & (present.length - 1);
  }

  private static long bit(long hash) {
    return 1L << (hash >>> 58);
  }

  private int slot(long hash, List<Vector> columns, int row) {
    int mask = slots.length - 1;
    for (int slot = (int) hash & mask; ; slot = (slot + 1) & mask) {
      int first = slots[slot] - 1;
      if (first < 0 || (hashes[first] == hash && Order.compare(keys, first, columns, row) == 0)) {
        return slot;
      }
    }
  }

  /** Hashes each row so that rows which {@link Order} finds equal hash alike. */
  public static long[] hash(List<Vector> columns, int size) {
    long[] hashes = new long[size];
    for (Vector column : columns) {
      long[] own = hash(column);
      for (int row = 0; row < size; row++) {
        hashes[row] = Bytes.mix(hashes[row] * 31 + (column.isNull(row) ? 1 : own[row]));
      }
    }
    return hashes;
  }

  private static long[] hash(Vector vector) {
    if (vector instanceof LongVector longs) {
      return Order.keys(longs);
    }
    if (vector instanceof StructVector struct) {
      return hash(struct.fields(), vector.size());
    }
    long[] hashes = new long[vector.size()];
    if (vector instanceof ListVector list) {
      long[] elements = hash(List.of(list.elements()), list.elements().size());
      for (int row = 0; row < hashes.length; row++) {
        for (int i = list.offsets()[row]; i < list.offsets()[row + 1]; i++) {
          hashes[row] = hashes[row] * 31 + elements[i];
        }
      }
      return hashes;
    }
    BytesVector bytes = (BytesVector) vector;
    int[] ids = bytes.ids();
    if (ids != null && bytes.dictionary().size() < hashes.length) {
      long[] entries = hash(bytes.dictionary());
      Arrays.setAll(hashes, row -> entries[ids[row]]);
    } else {
      Arrays.setAll(hashes, row -> Bytes.hash(bytes.data(), bytes.start(row), bytes.length(row)));
    }
    return hashes;
  }
}
