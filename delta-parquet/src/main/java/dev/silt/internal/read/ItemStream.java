package dev.silt.internal.read;

import dev.silt.internal.util.Ahead;
import dev.silt.internal.util.Workers;
import dev.silt.vector.Batch;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * A source as a Java stream. A parallel stream shares out its batches, and holds only a few at a
 * time.
 */
public final class ItemStream<T> implements Spliterator<T> {
  private final Ahead<Prefetch.Decoded<List<T>>> batches;
  private final Function<Supplier<Boolean>, Boolean> named;
  private Spliterator<T> current = Spliterators.emptySpliterator();

  private ItemStream(
      Ahead<Prefetch.Decoded<List<T>>> batches, Function<Supplier<Boolean>, Boolean> named) {
    this.batches = batches;
    this.named = named;
  }

  /**
   * Streams a source.
   *
   * @param items makes a batch into the stream's elements, on the thread that decoded it
   * @param named runs a read, and names the table in its failure
   */
  public static <T> Stream<T> of(
      Source source,
      Workers workers,
      Function<Batch, List<T>> items,
      Function<Supplier<Boolean>, Boolean> named) {
    // Objects take about twice the room of the vectors that they are made from.
    Ahead<Prefetch.Decoded<List<T>>> batches =
        Prefetch.of(
            source,
            workers,
            Ahead.Sequence.INTERLEAVED,
            rows -> new Prefetch.Decoded<>(items.apply(rows), 2 * rows.byteSize()));
    return StreamSupport.stream(new ItemStream<>(batches, named), false).onClose(batches::close);
  }

  /** Makes sure that an element is at hand. The files are closed at the end, and on failure. */
  private boolean load() {
    boolean more = current.estimateSize() > 0;
    try {
      more = more || named.apply(this::nextBatch);
      return more;
    } finally {
      if (!more) {
        batches.close();
      }
    }
  }

  private boolean nextBatch() {
    for (var items = batches.next(); items != null; items = batches.next()) {
      if (!items.value().isEmpty()) {
        current = items.value().spliterator();
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean tryAdvance(Consumer<? super T> action) {
    return load() && current.tryAdvance(action);
  }

  @Override
  public void forEachRemaining(Consumer<? super T> action) {
    try {
      for (Spliterator<T> some = trySplit(); some != null; some = trySplit()) {
        some.forEachRemaining(action);
      }
    } finally {
      batches.close();
    }
  }

  @Override
  public @Nullable Spliterator<T> trySplit() {
    Spliterator<T> some = load() ? current : null;
    current = Spliterators.emptySpliterator();
    return some;
  }

  @Override
  public long estimateSize() {
    return Long.MAX_VALUE;
  }

  @Override
  public int characteristics() {
    return NONNULL | ORDERED;
  }
}
