package dev.silt.internal.edit;

import static java.util.Objects.requireNonNull;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.read.Cursor;
import dev.silt.internal.spill.ExternalSort;
import dev.silt.internal.util.Workers;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.LongVector;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The result of an {@link ExternalSort}, taken in portions of the caller's choosing. */
final class SortedRows {
  private final StructType schema;
  private final Cursor batches;
  private @Nullable Batch current;
  private int used;

  SortedRows(ExternalSort sort) {
    schema = sort.schema();
    batches = sort.sorted().sequential();
  }

  static long[] keys(Batch rows) {
    return ((LongVector) rows.column(rows.columns().size() - 1)).values();
  }

  /**
   * Returns some of the next rows, at most {@code count} and none above a key; null if there are
   * none.
   */
  public @Nullable Batch next(int count, long maxKey) {
    if (current == null || used == current.size()) {
      Workers.checkInterrupt();
      Columns rows = batches.next();
      current = rows == null ? null : rows.toBatch(schema);
      used = 0;
    }
    if (current == null) {
      return null;
    }
    long[] keys = keys(current);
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
      maxKey = taken >= bytes ? keys(rows)[rows.size() - 1] : maxKey;
    }
    return Batch.concat(schema, parts);
  }
}
