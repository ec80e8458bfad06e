package dev.silt.internal.util;

import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Makes the items of several lanes side by side, ahead of one consumer and as far as memory allows.
 * A consumer that stops reading holds no thread that could work. Items that are {@link
 * AutoCloseable} are closed if they are never taken.
 */
public final class Ahead<T> implements AutoCloseable {
  private final Lanes<T> lanes;

  /** Some consecutive items. Threads take turns at it, so it should open in its first call. */
  public interface Lane<T> extends AutoCloseable {
    /** Returns null at the end. */
    @Nullable T next();

    /** What the lane holds from the start, to be counted until its last item is taken. */
    default long bytes() {
      return 0;
    }

    @Override
    default void close() {}
  }

  /** The order in which the consumer gets the items. */
  public enum Sequence {
    /** Lane after lane. */
    IN_ORDER,
    /** A few of each lane in turn, which keeps threads busy with little memory. */
    INTERLEAVED
  }

  /**
   * Starts at the first {@link #next()}.
   *
   * @param lanes gives null at the end, and is called on the consumer's thread only
   * @param bytes what an item holds that no reservation of its own covers
   * @param width the most lanes that are under way at once
   */
  public Ahead(
      Supplier<@Nullable Lane<T>> lanes,
      ToLongFunction<T> bytes,
      Workers workers,
      int width,
      Sequence sequence) {
    this.lanes = new Lanes<>(this, lanes, bytes, workers, width, sequence);
  }

  /** Applies a function to items, and keeps their order. A result counts as large as its item. */
  public static <S, T> Ahead<T> map(
      Supplier<@Nullable S> items,
      ToLongFunction<S> bytes,
      Function<S, T> function,
      Workers workers) {
    return new Ahead<>(
        () -> {
          S item = items.get();
          return item == null ? null : once(item, bytes.applyAsLong(item), function);
        },
        result -> 0,
        workers,
        2 * workers.parallelism(),
        Sequence.IN_ORDER);
  }

  private static <S, T> Lane<T> once(S item, long bytes, Function<S, T> function) {
    Queue<S> left = new ArrayDeque<>(List.of(item));
    return new Lane<>() {
      @Override
      public @Nullable T next() {
        return left.isEmpty() ? null : function.apply(left.remove());
      }

      @Override
      public long bytes() {
        return bytes;
      }
    };
  }

  /** Returns null at the end. A lane's failure is thrown in its place among the items. */
  public @Nullable T next() {
    try {
      return lanes.next();
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Returns once no thread works on a lane, and all are closed. */
  @Override
  public void close() {
    lanes.close();
  }
}
