package dev.silt.internal.keys;

import dev.silt.internal.util.Bytes;
import dev.silt.internal.util.Lazy;
import dev.silt.internal.util.Selections;
import dev.silt.internal.util.Workers;
import dev.silt.vector.BytesVector;
import dev.silt.vector.ListVector;
import dev.silt.vector.LongVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that have a given key of one or more columns: the hash table under joins, IN lists
 * and partitioning. NULL equals NULL here. Safe to probe from several threads.
 */
public final class KeyIndex {
  /** The most memory that an index takes for a row, while it is made. */
  public static final int BYTES_PER_ROW = 32;

  /** About this many rows are one thread's unit of work, whose slots stay in its cache. */
  private static final int UNIT_ROWS = 1 << 15;

  private static final int MAX_REGIONS = 256;

  private final List<Vector> keys;
  private final long[] hashes;

  /** For each region of the hashes: one more than the first row of a key, or 0 for a free slot. */
  private final int[][] slots;

  /** One bit a hash: small enough to stay in the cache, and it settles most misses. */
  private final long[] present;

  /** A region has consecutive words of {@link #present}, two to the power of this. */
  private final int regionShift;

  /** One more than the next row with the same key, so that most rows need no write. */
  private final int[] next;

  private final int distinct;
  private final Lazy<int[]> firstRows = new Lazy<>(this::findFirstRows);

  /** Made by the calling thread. */
  public KeyIndex(List<Vector> keys, int size) {
    this(keys, size, null);
  }

  /** Made by the workers, each of which fills regions of its own. */
  public KeyIndex(List<Vector> keys, int size, @Nullable Workers workers) {
    this.keys = keys;
    hashes = new long[size];
    next = new int[size];
    present = new long[Integer.highestOneBit(Math.max(size, 8)) / 2];
    slots = new int[Math.min(MAX_REGIONS, Integer.highestOneBit(size / UNIT_ROWS | 1))][];
    regionShift = Integer.numberOfTrailingZeros(present.length / slots.length);
    int[][][] members = new int[size / UNIT_ROWS + 1][][];
    forEach(workers, members.length, unit -> members[unit] = hashUnit(unit * UNIT_ROWS));
    int[] counts = new int[slots.length];
    forEach(workers, slots.length, region -> counts[region] = fill(region, members));
    distinct = Arrays.stream(counts).sum();
  }

  private static void forEach(@Nullable Workers workers, int count, IntConsumer action) {
    if (workers == null) {
      IntStream.range(0, count).forEach(action);
    } else {
      workers.forEach(count, action);
    }
  }

  /** Returns the unit's rows by their region. */
  private int[][] hashUnit(int from) {
    int count = Math.min(UNIT_ROWS, hashes.length - from);
    long[] own = hash(keys.stream().map(key -> key.slice(from, count)).toList(), count);
    System.arraycopy(own, 0, hashes, from, count);
    return Selections.group(
        from, from + count, slots.length, row -> word(hashes[row]) >> regionShift);
  }

  /** Returns the region's number of distinct keys. */
  private int fill(int region, int[][][] members) {
    int size = Arrays.stream(members).mapToInt(unit -> unit[region].length).sum();
    int[] own = new int[(int) Math.min(1 << 30, Long.highestOneBit(Math.max(size, 8)) * 4)];
    slots[region] = own;
    int count = 0;
    // Backwards, so that each chain lists its rows in ascending order.
    for (int unit = members.length - 1; unit >= 0; unit--) {
      int[] rows = members[unit][region];
      for (int i = rows.length - 1; i >= 0; i--) {
        int row = rows[i];
        int slot = slot(own, hashes[row], keys, row);
        if (own[slot] == 0) {
          present[word(hashes[row])] |= bit(hashes[row]);
          count++;
        } else {
          next[row] = own[slot];
        }
        own[slot] = row + 1;
      }
    }
    return count;
  }

  /** The number of distinct keys. */
  public int distinct() {
    return distinct;
  }

  /** The first row of each distinct key, ascending. */
  public int[] firstRows() {
    return firstRows.get();
  }

  private int[] findFirstRows() {
    boolean[] follows = new boolean[next.length + 1];
    for (int row : next) {
      follows[row] = true;
    }
    return Selections.where(next.length, row -> !follows[row + 1]);
  }

  /** The next row with the same key, or -1. */
  public int next(int row) {
    return next[row] - 1;
  }

  /** All rows with the key of {@code firstRow}. */
  public int[] rowsFrom(int firstRow) {
    return IntStream.iterate(firstRow, row -> row >= 0, this::next).toArray();
  }

  /** Returns for each probe row the first indexed row with its key, or -1. */
  public int[] find(List<Vector> probes, int size) {
    long[] probeHashes = hash(probes, size);
    int[] found = new int[size];
    for (int row = 0; row < size; row++) {
      long hash = probeHashes[row];
      int word = word(hash);
      if ((present[word] & bit(hash)) == 0) {
        found[row] = -1;
      } else {
        int[] region = slots[word >> regionShift];
        found[row] = region[slot(region, hash, probes, row)] - 1;
      }
    }
    return found;
  }

  private int word(long hash) {
    return (int) (hash >>> 32) & (present.length - 1);
  }

  private static long bit(long hash) {
    return 1L << (hash >>> 58);
  }

  private int slot(int[] region, long hash, List<Vector> columns, int row) {
    int mask = region.length - 1;
    for (int slot = (int) hash & mask; ; slot = (slot + 1) & mask) {
      int first = region[slot] - 1;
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
