package dev.silt.internal.edit;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.read.Cursor;
import dev.silt.internal.read.Source;
import dev.silt.internal.spill.ExternalSort;
import dev.silt.internal.util.Cached;
import dev.silt.internal.util.Memory;
import dev.silt.internal.util.Reservation;
import dev.silt.internal.util.Selections;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.LongVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows that were sorted by an address in their last column, each of which is read once. A split of
 * the sort that several readers need is cached until they have all its rows. Thread-safe.
 */
final class AddressedRows implements AutoCloseable {
  private final StructType schema;
  private final Memory memory;
  private final List<Range> ranges = new ArrayList<>();
  private final long[] firsts;

  AddressedRows(ExternalSort sort, Memory memory) {
    this.memory = memory;
    schema = sort.schema();
    List<ExternalSort.Range> sorted = sort.ranges();
    sorted.forEach(range -> ranges.add(new Range(range.split())));
    firsts = sorted.stream().mapToLong(range -> range.firstKey().column(0).getLong(0)).toArray();
  }

  /** The rows from one address up to another. */
  Cursor between(long from, long to) {
    List<Source.Split> splits = new ArrayList<>();
    int found = Arrays.binarySearch(firsts, from);
    for (int i = found >= 0 ? found : Math.max(0, ~found - 1);
        i < firsts.length && firsts[i] < to;
        i++) {
      Range range = ranges.get(i);
      boolean whole = from <= firsts[i] && i + 1 < firsts.length && firsts[i + 1] <= to;
      splits.add(whole ? range.split : new Source.Split(() -> range.between(from, to)));
    }
    return new Source(schema, splits).sequential();
  }

  @Override
  public void close() {
    ranges.forEach(Range::drop);
  }

  private final class Range {
    private final Source.Split split;
    private @Nullable Cached<List<Batch>> cached;
    private long taken;

    Range(Source.Split split) {
      this.split = split;
    }

    Cursor between(long from, long to) {
      Reservation work = memory.work();
      work.require(split.bytes());
      try {
        return Cursor.of(Cursor.of(take(from, to).iterator()), work::close);
      } catch (RuntimeException | Error e) {
        work.close();
        throw e;
      }
    }

    private synchronized List<Columns> take(long from, long to) {
      List<Batch> batches = cached == null ? null : cached.get();
      if (batches == null) {
        List<Batch> read = new ArrayList<>();
        split.cursor().get().drain(rows -> read.add(rows.toBatch(schema)));
        cached = memory.cache(read, split.bytes());
        batches = read;
      }
      List<Columns> chosen = new ArrayList<>();
      for (Batch rows : batches) {
        int first = place(rows, from);
        int count = place(rows, to) - first;
        if (count > 0) {
          chosen.add(Columns.of(rows).filter(Selections.range(first, count)));
          taken += count;
        }
      }
      if (taken == batches.stream().mapToLong(Batch::size).sum()) {
        drop();
      }
      return chosen;
    }

    private int place(Batch rows, long address) {
      long[] addresses = ((LongVector) rows.column(schema.size() - 1)).values();
      int found = Arrays.binarySearch(addresses, 0, rows.size(), address);
      return found >= 0 ? found : ~found;
    }

    synchronized void drop() {
      if (cached != null) {
        cached.drop();
      }
    }
  }
}
