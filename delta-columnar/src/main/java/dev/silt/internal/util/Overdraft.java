package dev.silt.internal.util;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The right to exceed a {@link Memory}'s budget. One operation has it at a time, and one thread of
 * that operation uses it. The others wait in line. Guarded by the account's lock.
 */
final class Overdraft {
  /** An operation that is idle for this long has left Silt, or waits for one that is in line. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** The same once half of the heap is held, when letting one more in might exhaust it. */
  private static final long LAST_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(15);

  private final Deque<Errand> line = new ArrayDeque<>();
  private @Nullable Thread debtor;
  private @Nullable Thread spender;
  private long debtorSeen;

  void join(Errand errand) {
    line.add(errand);
  }

  void quit(Errand errand) {
    line.remove(errand);
  }

  boolean isAwaited() {
    return !line.isEmpty();
  }

  /** Gives this thread the right, if it is its turn. {@code held} is all that the account holds. */
  boolean take(Errand errand, long held) {
    Thread self = Thread.currentThread();
    if (!errand.isPressing()) {
      putDown();
      return false;
    }
    long patience =
        held < Runtime.getRuntime().maxMemory() / 2 ? PATIENCE_NANOS : LAST_PATIENCE_NANOS;
    boolean free = debtor == null || !debtor.isAlive() || System.nanoTime() - debtorSeen > patience;
    if (free && line.stream().filter(Errand::isPressing).findFirst().equals(Optional.of(errand))) {
      debtor = errand.caller();
      debtorSeen = System.nanoTime();
      spender = self;
    } else if (errand.caller().equals(debtor)
        // A thread in that state waits for the others of its operation.
        && (spender == null || spender.getState() == Thread.State.WAITING)) {
      spender = self;
    }
    return self.equals(spender);
  }

  /** Lets another thread of the operation have the right, if this one has it. */
  void putDown() {
    if (Thread.currentThread().equals(spender)) {
      spender = null;
    }
  }

  /** Hears that this thread is at work. Returns its caller if that is the debtor. */
  @Nullable Thread noteWork() {
    if (debtor == null || !debtor.equals(Errand.current().caller())) {
      return null;
    }
    debtorSeen = System.nanoTime();
    return debtor;
  }

  void end() {
    debtor = null;
    spender = null;
  }
}
