package dev.silt.engines;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Measures the most heap that a job keeps alive, by collecting all garbage again and again. That
 * slows the job, so a measured run is not timed.
 */
public final class HeapPeak {
  private static final AtomicLong PEAK = new AtomicLong();
  private static volatile boolean running;
  private static CompletableFuture<Void> sampler = CompletableFuture.completedFuture(null);

  private HeapPeak() {}

  public static synchronized void start() {
    PEAK.set(0);
    running = true;
    sampler = CompletableFuture.runAsync(HeapPeak::sample, task -> new Thread(task).start());
  }

  /** Returns the peak since {@link #start()}, in MiB. */
  public static synchronized long stop() {
    running = false;
    sampler.join();
    return PEAK.get() >> 20;
  }

  private static void sample() {
    do {
      long start = System.nanoTime();
      System.gc();
      PEAK.accumulateAndGet(
          ManagementFactory.getMemoryPoolMXBeans().stream()
              .filter(pool -> pool.getType() == MemoryType.HEAP)
              .mapToLong(pool -> pool.getCollectionUsage().getUsed())
              .sum(),
          Math::max);
      LockSupport.parkNanos(3 * (System.nanoTime() - start));
    } while (running);
  }
}
