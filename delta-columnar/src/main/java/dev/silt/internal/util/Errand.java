package dev.silt.internal.util;

import dev.silt.errors.OperationInterruptedException;
import java.util.function.Supplier;

/**
 * For whom a thread works, and how much they need it. The memory account goes by this when it must
 * choose among threads.
 *
 * @param caller the user's thread that runs the operation
 */
record Errand(Thread caller, Supplier<Need> need) {
  private static final ThreadLocal<Errand> CURRENT = new ThreadLocal<>();

  /** From the most to the least pressing. */
  enum Need {
    NOW,
    LATER,
    NEVER
  }

  static Errand current() {
    Errand errand = CURRENT.get();
    return errand != null ? errand : new Errand(Thread.currentThread(), () -> Need.NOW);
  }

  /** Stops work whose result nobody will take. */
  static void checkWanted() {
    Errand errand = CURRENT.get();
    if (errand != null && errand.need.get() == Need.NEVER) {
      throw new OperationInterruptedException("The operation was closed.");
    }
  }

  boolean isPressing() {
    return need.get() == Need.NOW;
  }

  /** A part of this errand, which is needed no more than the whole. */
  Errand part(Supplier<Need> own) {
    return new Errand(
        caller,
        () -> {
          Need ofWhole = need.get();
          Need ofPart = own.get();
          return ofWhole.compareTo(ofPart) > 0 ? ofWhole : ofPart;
        });
  }

  /** Does the errand on a thread of a pool. */
  void run(Memory memory, Runnable work) {
    CURRENT.set(this);
    try {
      work.run();
    } finally {
      CURRENT.remove();
      memory.leave();
    }
  }
}
