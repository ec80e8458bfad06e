package dev.silt.internal.read;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.util.Ahead;
import dev.silt.internal.util.Workers;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Decodes a source's splits side by side, ahead of their consumer. */
public final class Prefetch {
  /** Small remote files are mostly waited for, so more of them are read at once. */
  private static final int REMOTE_LANES = 16;

  private static final long REMOTE_BYTES = 16 << 20;

  /** What was made of a batch, and about how much memory that holds. */
  record Decoded<T>(T value, long bytes) {}

  private Prefetch() {}

  /** Takes turns among the splits, which keeps every thread busy however long they are. */
  public static Cursor interleaved(Source source, Workers workers) {
    return cursor(of(source, workers, Ahead.Sequence.INTERLEAVED, Prefetch::plain));
  }

  /** Keeps the order of the splits. */
  public static Cursor inOrder(Source source, Workers workers) {
    return cursor(of(source, workers, Ahead.Sequence.IN_ORDER, Prefetch::plain));
  }

  private static Decoded<Columns> plain(Batch rows) {
    return new Decoded<>(Columns.of(rows), rows.byteSize());
  }

  private static Cursor cursor(Ahead<Decoded<Columns>> batches) {
    return Cursor.of(
        () -> {
          Decoded<Columns> rows = batches.next();
          return rows == null ? null : rows.value;
        },
        batches::close);
  }

  /**
   * {@code finish} makes each batch into what the consumer wants, on the thread that decoded it.
   */
  static <T> Ahead<Decoded<T>> of(
      Source source, Workers workers, Ahead.Sequence sequence, Function<Batch, Decoded<T>> finish) {
    List<Source.Split> splits = source.splits();
    boolean remote = splits.stream().anyMatch(Source.Split::remote);
    long bytes = source.bytes();
    int width = 2 * workers.parallelism();
    if (remote) {
      width =
          (int) Math.max(width, Math.min(REMOTE_LANES, REMOTE_BYTES * splits.size() / (bytes + 1)));
    }
    Iterator<Source.Split> waiting = splits.iterator();
    return new Ahead<>(
        () -> waiting.hasNext() ? new Decoding<>(waiting.next(), source.schema(), finish) : null,
        Decoded::bytes,
        // A source of unknown size may be the caller's own iterator, which stays on its thread.
        bytes == 0 ? workers.alone() : workers.orRemote(remote),
        bytes == 0 ? 1 : width,
        sequence);
  }

  private static final class Decoding<T> implements Ahead.Lane<Decoded<T>> {
    private final Cursor rows;
    private final StructType schema;
    private final Function<Batch, Decoded<T>> finish;

    Decoding(Source.Split split, StructType schema, Function<Batch, Decoded<T>> finish) {
      rows = new Source(schema, List.of(split)).sequential();
      this.schema = schema;
      this.finish = finish;
    }

    @Override
    public @Nullable Decoded<T> next() {
      for (Columns some = rows.next(); some != null; some = rows.next()) {
        if (some.size() > 0) {
          return finish.apply(some.toBatch(schema));
        }
        Workers.checkInterrupt();
      }
      return null;
    }

    @Override
    public void close() {
      rows.close();
    }
  }
}
