package dev.silt.internal.util;

import dev.silt.internal.util.Ahead.Lane;
import dev.silt.internal.util.Ahead.Sequence;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What the consumer of an {@link Ahead} shares with the threads that help it. */
final class Lanes<T> {
  /** How far a lane runs ahead of a consumer that keeps up, and the length of its turn. */
  private static final int TURN_ITEMS = 5;

  private static final long TURN_BYTES = 8 << 20;
  private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** Weak, so that a helper which waits for memory learns that the consumer has gone. */
  private final WeakReference<Object> owner;

  private final Supplier<@Nullable Lane<T>> waiting;
  private final ToLongFunction<T> bytes;
  private final Workers workers;
  private final Memory memory;
  private final Reservation held;
  private final int width;
  private final Sequence sequence;
  private final Deque<Slot> slots = new ArrayDeque<>();
  private final Runnable helper = this::help;
  private Errand consumer = Errand.current();
  private volatile @Nullable Slot first;
  private volatile boolean closed;
  private volatile boolean starved;
  private volatile long starvedSince;
  private boolean exhausted;
  private int helpers;
  private int busyHelpers;
  private int takenInTurn;
  private long lentBytes;

  Lanes(
      Object owner,
      Supplier<@Nullable Lane<T>> waiting,
      ToLongFunction<T> bytes,
      Workers workers,
      int width,
      Sequence sequence) {
    this.owner = new WeakReference<>(owner);
    this.waiting = waiting;
    this.bytes = bytes;
    this.workers = workers;
    this.width = width;
    this.sequence = sequence;
    memory = workers.memory();
    held = memory.work();
  }

  @Nullable T next() {
    held.add(-lentBytes);
    lentBytes = 0;
    starvedSince = System.nanoTime();
    try {
      while (fill()) {
        Workers.checkInterrupt();
        Slot own;
        synchronized (this) {
          consumer = Errand.current();
          Slot slot = slots.getFirst();
          first = slot;
          starved = slot.items.isEmpty() && !slot.ended;
          if (!slot.items.isEmpty()) {
            return take(slot);
          }
          if (slot.ended) {
            retire(slot);
            continue;
          }
          // Rather than wait for the first lane, do the work of the others.
          own = claim();
          recruit();
          if (own == null) {
            wait();
            continue;
          }
        }
        own.step();
        release(own);
      }
      return null;
    } catch (InterruptedException e) {
      throw Workers.interrupted();
    } finally {
      starved = false;
    }
  }

  /** Only the consumer changes the slots, so it may read them with no lock. */
  private boolean fill() {
    while (!exhausted
        && !closed
        && (slots.isEmpty() || (slots.size() < width && memory.hasRoomForWork()))) {
      Lane<T> lane = waiting.get();
      exhausted = lane == null;
      if (lane != null) {
        held.add(lane.bytes());
        synchronized (this) {
          slots.add(new Slot(lane));
          first = slots.getFirst();
          // The consumer is about to take the first lane itself, but may now be fetching for long.
          if (slots.size() > 1) {
            recruit();
          }
        }
      }
    }
    return !slots.isEmpty();
  }

  private T take(Slot slot) {
    Item<T> item = slot.items.remove();
    slot.queuedBytes -= item.bytes;
    lentBytes = item.bytes;
    // While memory is short, a lane is read to its end, so that it gives back what it holds.
    if (sequence == Sequence.INTERLEAVED
        && ++takenInTurn >= TURN_ITEMS
        && memory.hasRoomForWork()) {
      takenInTurn = 0;
      slots.add(slots.remove());
      first = slots.getFirst();
    }
    recruit();
    return item.value;
  }

  private void retire(Slot slot) {
    if (slot.failure != null) {
      throw Workers.rethrow(slot.failure);
    }
    slots.remove();
    takenInTurn = 0;
    held.add(-slot.lane.bytes());
  }

  private void recruit() {
    if (helpers < workers.parallelism() - 1) {
      boolean room = memory.hasRoomForWork();
      long due = slots.stream().filter(slot -> !slot.running && slot.wantsMore(room)).count();
      for (; helpers < Math.min(busyHelpers + due, workers.parallelism() - 1); helpers++) {
        workers.offer(helper);
      }
    }
  }

  private @Nullable Slot claim() {
    boolean room = memory.hasRoomForWork();
    for (Slot slot : slots) {
      if (!slot.running && slot.wantsMore(room)) {
        slot.running = true;
        slot.thread = Thread.currentThread();
        return slot;
      }
    }
    return null;
  }

  private synchronized void release(Slot slot) {
    slot.running = false;
    slot.ended = slot.spent;
    notifyAll();
  }

  private void help() {
    while (true) {
      Slot slot;
      Errand errand;
      synchronized (this) {
        slot = claim();
        if (slot == null) {
          helpers--;
          return;
        }
        busyHelpers++;
        errand = consumer.part(slot::need);
      }
      errand.run(memory, slot::steps);
      synchronized (this) {
        busyHelpers--;
        release(slot);
      }
    }
  }

  void close() {
    closed = true;
    synchronized (this) {
      for (int i = 0; i < helpers; i++) {
        workers.withdraw(helper);
      }
      boolean interrupted = false;
      while (slots.stream().anyMatch(slot -> slot.running)) {
        try {
          wait();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
      slots.forEach(Slot::discard);
      slots.clear();
    }
    held.close();
  }

  private record Item<T>(T value, long bytes) {}

  /** One lane that is under way, with the items that wait for the consumer. */
  private final class Slot {
    private final Lane<T> lane;
    private final Deque<Item<T>> items = new ArrayDeque<>();
    private volatile @Nullable Thread thread;
    private @Nullable Throwable failure;
    private long queuedBytes;
    private boolean running;
    private boolean ended;

    /** As {@code ended}, but known only to the thread that runs the lane until it is released. */
    private boolean spent;

    Slot(Lane<T> lane) {
      this.lane = lane;
    }

    /** A consumer that waits for ordered items gains only from threads that go far ahead. */
    boolean wantsMore(boolean room) {
      return !ended
          && !closed
          && !owner.refersTo(null)
          && (room || (equals(first) && starved && items.isEmpty()))
          && ((items.size() < TURN_ITEMS && queuedBytes < TURN_BYTES)
              || (starved && sequence == Sequence.IN_ORDER));
    }

    Errand.Need need() {
      Slot head = first;
      if (closed || owner.refersTo(null)) {
        return Errand.Need.NEVER;
      }
      return starved && head != null && (equals(head) || head.isStuck())
          ? Errand.Need.NOW
          : Errand.Need.LATER;
    }

    /** It may be waiting for a lock that a later lane holds. */
    private boolean isStuck() {
      Thread runner = thread;
      return runner != null
          && System.nanoTime() - starvedSince > STUCK_NANOS
          && (runner.getState() == Thread.State.BLOCKED
              || runner.getState() == Thread.State.WAITING);
    }

    /** A thread stays with a lane while it can, as the lane's pages are in its cache. */
    void steps() {
      for (boolean more = true; more; ) {
        step();
        synchronized (Lanes.this) {
          more = !spent && wantsMore(memory.hasRoomForWork());
        }
      }
    }

    void step() {
      try {
        T value = lane.next();
        if (value == null) {
          spent = true;
          lane.close();
          return;
        }
        Item<T> item = new Item<>(value, bytes.applyAsLong(value));
        held.add(item.bytes);
        synchronized (Lanes.this) {
          items.add(item);
          queuedBytes += item.bytes;
          Lanes.this.notifyAll();
        }
      } catch (RuntimeException | Error e) {
        failure = e;
        spent = true;
        Failures.closeQuietly(lane);
      }
    }

    void discard() {
      if (!ended) {
        Failures.closeQuietly(lane);
      }
      for (Item<T> item : items) {
        if (item.value instanceof AutoCloseable resource) {
          Failures.closeQuietly(resource);
        }
      }
    }
  }
}
