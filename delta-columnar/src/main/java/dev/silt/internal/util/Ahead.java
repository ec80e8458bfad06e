package dev.silt.internal.util;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Applies a function to a sequence of items a few ahead on the workers, and keeps their order. */
public final class Ahead<T, R> {
  private final Supplier<@Nullable T> items;
  private final Function<T, R> function;
  private final Workers workers;
  private final Deque<FutureTask<R>> started = new ArrayDeque<>();
  private boolean ended;

  /** {@code items} gives null at the end, and is called on the consumer's thread only. */
  public Ahead(Supplier<@Nullable T> items, Function<T, R> function, Workers workers) {
    this.items = items;
    this.function = function;
    this.workers = workers;
  }

  /** Returns null at the end. */
  public @Nullable R next() {
    while (!ended && started.size() < 2 * workers.parallelism()) {
      T item = items.get();
      ended = item == null;
      if (item != null) {
        started.add(workers.start(() -> function.apply(item)));
      }
    }
    // Rather than wait for the first, do the others.
    for (Iterator<FutureTask<R>> task = started.iterator();
        task.hasNext() && !started.getFirst().isDone(); ) {
      task.next().run();
    }
    return started.isEmpty() ? null : workers.await(started.remove());
  }
}
