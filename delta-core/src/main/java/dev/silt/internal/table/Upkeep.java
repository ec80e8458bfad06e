package dev.silt.internal.table;

import dev.silt.errors.OperationInterruptedException;
import org.slf4j.LoggerFactory;

/** Runs work that follows a commit. The commit has landed, so a failure is only logged. */
public final class Upkeep {
  private Upkeep() {}

  public static void quietly(String table, Runnable step) {
    try {
      step.run();
    } catch (OperationInterruptedException expected) {
      // The thread was told to stop, and still is.
    } catch (RuntimeException | OutOfMemoryError e) {
      LoggerFactory.getLogger(Upkeep.class)
          .warn("Upkeep of {} failed; the table is intact", table, e);
    }
  }
}
