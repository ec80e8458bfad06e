package dev.silt.internal.ingest;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;

/**
 * What a load takes on trust so that it reads its files only once: where their records start, and
 * their types. A load commits nothing before it has read all, so it can afford to start again.
 */
final class Guesses {
  private final Queue<BooleanSupplier> checks = new ConcurrentLinkedQueue<>();

  /** {@code holds} is asked once the rows have been read, or have failed. */
  void add(BooleanSupplier holds) {
    checks.add(holds);
  }

  boolean hold() {
    return checks.stream().allMatch(BooleanSupplier::getAsBoolean);
  }
}
