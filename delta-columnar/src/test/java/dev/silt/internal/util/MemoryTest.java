package dev.silt.internal.util;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.OperationInterruptedException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class MemoryTest {
  private static final long MIB = 1 << 20;

  private final Memory memory = new Memory(100 * MIB);

  @Test
  void theLeastRecentlyUsedCacheGoesBeforeABufferIsRefused() {
    Cached<String> older = memory.cache("older", 30 * MIB);
    Cached<String> newer = memory.cache("newer", 30 * MIB);
    assertThat(older.get()).isEqualTo("older");
    try (Reservation buffer = memory.buffer()) {
      assertThat(buffer.tryAdd(60 * MIB)).isTrue();
      assertThat(newer.get()).isNull();
      assertThat(older.get()).isEqualTo("older");
      assertThat(buffer.tryAdd(20 * MIB)).as("the quarter that is left for work").isFalse();
      assertThat(buffer.bytes()).isEqualTo(60 * MIB);
      assertThat(memory.cache("too large", 50 * MIB).get()).isNull();
    }
    older.drop();
    assertThat(Stream.of(Memory.Use.values()).map(memory::used)).containsOnly(0L);
  }

  @Test
  void manyOperationsThatEachNeedMoreThanTheBudgetTakeTurns() throws InterruptedException {
    Workers workers = new Workers(8).with(memory);
    Runnable operation =
        () ->
            workers.forEach(
                5,
                unit -> {
                  try (Reservation pages = memory.work()) {
                    for (int page = 1; page <= 12; page++) {
                      pages.require(page * 10L * MIB);
                      LockSupport.parkNanos(100_000);
                    }
                  }
                });
    List<Thread> callers = Stream.generate(() -> new Thread(operation)).limit(16).toList();
    callers.forEach(Thread::start);
    for (Thread caller : callers) {
      caller.join();
    }
    assertThat(memory.peak()).isBetween(120 * MIB, 220 * MIB);
    assertThat(memory.used(Memory.Use.WORK)).isZero();
  }

  @Test
  void anIdleOperationThatHasOverdrawnHoldsNobodyUpForEver() {
    try (Reservation idle = memory.work();
        Reservation other = memory.work()) {
      idle.require(150 * MIB);
      CompletableFuture.runAsync(() -> other.require(10 * MIB)).join();
      assertThat(memory.used(Memory.Use.WORK)).isEqualTo(160 * MIB);
    }
  }

  @Test
  void anInterruptEndsTheWait() {
    try (Reservation large = memory.work();
        Reservation other = memory.work()) {
      large.require(150 * MIB);
      CompletableFuture<Void> waiting =
          CompletableFuture.runAsync(
              () -> {
                Thread.currentThread().interrupt();
                other.require(10 * MIB);
              },
              task -> new Thread(task).start());
      assertThatThrownBy(waiting::join).hasCauseInstanceOf(OperationInterruptedException.class);
      assertThat(other.bytes()).isZero();
    }
  }
}
