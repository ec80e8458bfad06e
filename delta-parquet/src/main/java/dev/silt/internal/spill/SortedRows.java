package dev.silt.internal.spill;

import static java.util.Objects.requireNonNull;

import dev.silt.internal.util.Workers;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The result of an {@link ExternalSort}, taken in portions of the caller's choosing. */
public final class SortedRows {
  private final StructType schema;
  private final Iterator<Batch> batches;
  private @Nullable Batch current;
  private int used;

  SortedRows(StructType schema, Iterator<Batch> batches) {
    this.schema = schema;
    this.batches = batches;
  }

  /**
   * Returns some of the next rows, at most {@code count} and none above a key; null if there are
   * none.
   */
  public @Nullable Batch next(int count, long maxKey) {
    if (current == null || used == current.size()) {
      Workers.checkInterrupt();
      current = batches.hasNext() ? batches.next() : null;
      used = 0;
    }
    if (current == null) {
      return null;
    }
    long[] keys = ExternalSort.keys(current);
    int from = used;
    while (used < current.size() && used - from < count && keys[used] <= maxKey) {
      used++;
    }
    return used == from ? null : current.slice(from, used - from);
  }

  /** Passes on all rows up to a key. */
  public void drain(long maxKey, Consumer<Batch> action) {
    for (Batch rows = next(Batch.ROWS, maxKey); rows != null; rows = next(Batch.ROWS, maxKey)) {
      action.accept(rows);
    }
  }

  /** Returns exactly the next {@code count} rows. */
  public Batch exactly(int count) {
    List<Batch> parts = new ArrayList<>();
    for (int left = count; left > 0; left -= parts.get(parts.size() - 1).size()) {
      parts.add(requireNonNull(next(left, Long.MAX_VALUE)));
    }
    return parts.size() == 1 ? parts.get(0) : Batch.concat(schema, parts);
  }

  /**
   * Returns about {@code bytes} of rows, and never only some of those with one key. Empty at the
   * end.
   */
  public Batch about(long bytes) {
    List<Batch> parts = new ArrayList<>();
    long maxKey = Long.MAX_VALUE;
    long taken = 0;
    for (Batch rows = next(Batch.ROWS, maxKey); rows != null; rows = next(Batch.ROWS, maxKey)) {
      // A copy, as a slice counts all the strings that it shares.
      parts.add(Batch.concat(schema, List.of(rows)));
      taken += parts.get(parts.size() - 1).byteSize();
      maxKey = taken >= bytes ? ExternalSort.keys(rows)[rows.size() - 1] : maxKey;
    }
    return Batch.concat(schema, parts);
  }
}
