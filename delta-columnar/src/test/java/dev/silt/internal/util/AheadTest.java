package dev.silt.internal.util;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.InvalidValueException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class AheadTest {
  private static final long MIB = 1 << 20;

  private final Memory memory = new Memory(64 * MIB);
  private final Workers workers = new Workers(8).with(memory);
  private final AtomicInteger open = new AtomicInteger();

  /** Lanes that count on from each other, and call {@code work} for each number. */
  private Ahead<Integer> counting(
      int lanes, int each, long itemBytes, Ahead.Sequence sequence, IntConsumer work) {
    Iterator<Integer> starts = IntStream.range(0, lanes).map(lane -> lane * each).iterator();
    return new Ahead<>(
        () -> starts.hasNext() ? lane(starts.next(), each, work) : null,
        item -> itemBytes,
        workers,
        16,
        sequence);
  }

  private Ahead.Lane<Integer> lane(int start, int count, IntConsumer work) {
    Iterator<Integer> numbers = IntStream.range(start, start + count).iterator();
    open.incrementAndGet();
    return new Ahead.Lane<>() {
      @Override
      public Integer next() {
        Integer number = numbers.hasNext() ? numbers.next() : null;
        if (number != null) {
          work.accept(number);
        }
        return number;
      }

      @Override
      public void close() {
        open.decrementAndGet();
      }
    };
  }

  private static List<Integer> drain(Ahead<Integer> items) {
    try (items) {
      List<Integer> all = new ArrayList<>();
      for (Integer item = items.next(); item != null; item = items.next()) {
        all.add(item);
      }
      return all;
    }
  }

  private static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  @Test
  void longOrderedLanesRunSideBySideToTheirEnds() {
    // The first item waits until three other lanes have reached their last.
    Phaser meeting = new Phaser(4);
    IntConsumer work =
        number -> {
          if (number == 0 || (number % 100 == 99 && number > 99)) {
            meeting.arriveAndAwaitAdvance();
          }
        };
    assertThat(drain(counting(4, 100, 1, Ahead.Sequence.IN_ORDER, work))).isEqualTo(upTo(400));
    assertThat(open).hasValue(0);
  }

  @Test
  void largeItemsStayWithinTheBudgetAndOneOverdraft() {
    for (Ahead.Sequence sequence : Ahead.Sequence.values()) {
      IntConsumer work =
          number -> {
            try (Reservation page = memory.work()) {
              page.require(50 * MIB);
              LockSupport.parkNanos(100_000);
            }
          };
      assertThat(drain(counting(20, 10, 4 * MIB, sequence, work)))
          .containsExactlyInAnyOrderElementsOf(upTo(200));
    }
    assertThat(memory.peak()).isLessThanOrEqualTo(memory.budget() + 54 * MIB);
    assertThat(memory.used(Memory.Use.WORK)).isZero();
  }

  @Test
  void aFailureComesAfterTheItemsBeforeIt() {
    IntConsumer work =
        number -> {
          if (number >= 25) {
            throw new InvalidValueException("at " + number);
          }
        };
    try (Ahead<Integer> items = counting(10, 10, MIB, Ahead.Sequence.IN_ORDER, work)) {
      assertThat(upTo(25).stream().map(number -> items.next())).isEqualTo(upTo(25));
      assertThatThrownBy(items::next).hasMessage("at 25");
    }
    assertThat(open).hasValue(0);
    assertThat(memory.used(Memory.Use.WORK)).isZero();
  }

  @Test
  void aConsumerThatWalksAwayLeavesNothingReserved() throws InterruptedException {
    IntConsumer work =
        number -> {
          try (Reservation page = memory.work()) {
            page.require(MIB);
            page.require(50 * MIB);
          }
        };
    assertThat(counting(10, 10, MIB, Ahead.Sequence.IN_ORDER, work).next()).isZero();
    while (memory.used(Memory.Use.WORK) > 0) {
      System.gc();
      Thread.sleep(10);
    }
    assertThat(drain(counting(2, 2, MIB, Ahead.Sequence.IN_ORDER, work))).isEqualTo(upTo(4));
  }
}
