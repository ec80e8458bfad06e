package dev.silt.internal.util;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The account from which everything that holds rows reserves its bytes. When it is short, caches go
 * first, then buffers are refused and spill, then fewer threads work, and last a thread waits for
 * what it cannot do without. So that waiting never deadlocks, one operation at a time may overdraw.
 */
public final class Memory {
  /** The heap's share that is the default budget. The rest is for copies and for the caller. */
  public static final long DEFAULT_BUDGET = Runtime.getRuntime().maxMemory() / 3;

  /**
   * After this long without a sign of the operation that overdraws, it has left Silt or waits for
   * another, which then may.
   */
  private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final long POLL_MILLIS = 10;

  /** Under a smaller budget buffers spill early, but no thread waits for so little. */
  private static final long MIN_WORK_BYTES = 16 << 20;

  private final long budget;
  private final Map<Use, Long> used = new EnumMap<>(Use.class);
  private final Set<Entry> held = new HashSet<>();

  /** The least recently used first. */
  private final Set<Entry> cached = new LinkedHashSet<>();

  private final ReferenceQueue<Object> abandoned = new ReferenceQueue<>();
  private final Deque<Errand> waiting = new ArrayDeque<>();

  /** The caller whose operation may overdraw, until the account is back where it was. */
  private @Nullable Thread debtor;

  /** The one thread of that operation which does. */
  private @Nullable Thread overdrawing;

  private long usedBeforeOverdraft;
  private long debtorSeen;
  private long peak;

  /** What bytes are held for. */
  public enum Use {
    /** Pages and batches that threads are working on, or have read ahead. */
    WORK,
    /** Rows that can be spilled or written early. */
    BUFFER,
    /** What can be read again. */
    CACHE
  }

  public Memory(long budget) {
    this.budget = budget;
  }

  public long budget() {
    return budget;
  }

  /** The size at which a batch of rows is cut, unless one row is larger. */
  public long batchBytes() {
    return Math.max(256 << 10, Math.min(budget / 64, 4 << 20));
  }

  /** An empty reservation for {@link Use#WORK}. */
  public Reservation work() {
    return new Reservation(this, Use.WORK);
  }

  /** An empty reservation for {@link Use#BUFFER}. */
  public Reservation buffer() {
    return new Reservation(this, Use.BUFFER);
  }

  /** Keeps a value for as long as nothing else needs its bytes. */
  public synchronized <T> Cached<T> cache(T value, long bytes) {
    Cached<T> slot = new Cached<>(this, value);
    if (bytes <= budget - used(Use.WORK) - used(Use.BUFFER) && makeRoom(bytes)) {
      record(slot.entry, bytes);
    } else {
      slot.evict();
    }
    return slot;
  }

  /** Whether another thread should start on a unit of work, or read further ahead. */
  public synchronized boolean hasRoomForWork() {
    return hasRoomForWork(0);
  }

  private boolean hasRoomForWork(long more) {
    return fits(Use.WORK, more) || held(Use.WORK) + more <= MIN_WORK_BYTES / 2;
  }

  public synchronized long used(Use use) {
    for (var gone = abandoned.poll(); gone != null; gone = abandoned.poll()) {
      record((Entry) gone, 0);
    }
    return held(use);
  }

  /** The most that work and buffers have held at once. */
  public synchronized long peak() {
    return peak;
  }

  private long total() {
    return held(Use.WORK) + held(Use.BUFFER) + held(Use.CACHE);
  }

  private long held(Use use) {
    return used.getOrDefault(use, 0L);
  }

  /** Neither use may crowd out the other: buffers leave a quarter, and optional work a half. */
  private boolean fits(Use use, long more) {
    long work = used(Use.WORK);
    long buffers = used(Use.BUFFER);
    return more <= budget - work - buffers
        && (use == Use.BUFFER ? buffers + more <= budget - budget / 4 : work + more <= budget / 2);
  }

  private boolean makeRoom(long bytes) {
    while (bytes > budget - total() && !cached.isEmpty()) {
      Entry oldest = cached.iterator().next();
      if (oldest.get() instanceof Cached<?> slot) {
        slot.evict();
      }
      record(oldest, 0);
    }
    return bytes <= budget - total();
  }

  synchronized boolean tryAdd(Entry entry, long more) {
    if (more > 0 && !(fits(entry.use, more) && makeRoom(more))) {
      return false;
    }
    record(entry, entry.bytes + more);
    return true;
  }

  /** Small holders never wait, so that a look-up is not held up by a large job. */
  synchronized void addOrWait(Entry entry, long more) {
    if (more > 0 && entry.bytes + more > budget / 256 && !hasRoomForWork(more)) {
      awaitTurn(Errand.current(), more);
    }
    add(entry, more);
  }

  synchronized void add(Entry entry, long more) {
    makeRoom(more);
    record(entry, Math.max(0, entry.bytes + more));
  }

  synchronized void touch(Entry entry) {
    if (cached.remove(entry)) {
      cached.add(entry);
    }
  }

  /** Hears that this thread has ended its errand. */
  synchronized void leave() {
    if (Thread.currentThread().equals(overdrawing)) {
      overdrawing = null;
      notifyAll();
    }
  }

  private void awaitTurn(Errand errand, long more) {
    waiting.add(errand);
    try {
      while (!hasRoomForWork(more)
          && !(isPressing(errand) && (fitsBudget(more) || overdraws(errand)))) {
        Errand.checkWanted();
        wait(POLL_MILLIS);
      }
    } catch (InterruptedException e) {
      throw Workers.interrupted();
    } finally {
      waiting.remove(errand);
    }
  }

  private static boolean isPressing(Errand errand) {
    return errand.need().get() == Errand.Need.NOW;
  }

  private boolean fitsBudget(long more) {
    return more <= Math.max(budget, MIN_WORK_BYTES) - held(Use.WORK) - held(Use.BUFFER);
  }

  /** Gives this thread the right to overdraw, if it is its turn. */
  private boolean overdraws(Errand errand) {
    Thread self = Thread.currentThread();
    boolean free =
        debtor == null || !debtor.isAlive() || System.nanoTime() - debtorSeen > STALL_NANOS;
    if (free
        && waiting.stream().filter(Memory::isPressing).findFirst().equals(Optional.of(errand))) {
      debtor = errand.caller();
      debtorSeen = System.nanoTime();
      usedBeforeOverdraft = total() - held(Use.CACHE);
      overdrawing = self;
    } else if (errand.caller().equals(debtor)
        // A thread in that state waits for the others of its operation.
        && (overdrawing == null || overdrawing.getState() == Thread.State.WAITING)) {
      overdrawing = self;
    }
    return self.equals(overdrawing);
  }

  private void record(Entry entry, long bytes) {
    long change = bytes - entry.bytes;
    Set<Entry> entries = entry.use == Use.CACHE ? cached : held;
    if (bytes == 0) {
      entries.remove(entry);
    } else if (entry.bytes == 0) {
      entries.add(entry);
    }
    entry.bytes = bytes;
    used.merge(entry.use, change, Long::sum);
    peak = Math.max(peak, total() - held(Use.CACHE));
    if (debtor != null && debtor.equals(Errand.current().caller())) {
      debtorSeen = System.nanoTime();
    }
    if (change < 0 && total() <= Math.max(budget, usedBeforeOverdraft)) {
      debtor = null;
      overdrawing = null;
      if (!waiting.isEmpty()) {
        notifyAll();
      }
    }
  }

  /** One holder's bytes, which come back by themselves if the holder is dropped unclosed. */
  final class Entry extends WeakReference<Object> {
    private final Use use;
    private volatile long bytes;

    Entry(Object holder, Use use) {
      super(holder, abandoned);
      this.use = use;
    }

    long bytes() {
      return bytes;
    }
  }
}
