package dev.silt.internal.util;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.InvalidValueException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkersTest {
  private final Workers workers = new Workers(3);

  @Test
  void nestedLoopsFinishAndKeepOrder() {
    List<Integer> numbers = IntStream.range(0, 50).boxed().toList();
    assertThat(workers.map(numbers, outer -> workers.map(numbers, inner -> outer).size() * outer))
        .isEqualTo(numbers.stream().map(i -> i * 50).toList());
  }

  @Test
  void aFailureIsThrownOnlyOnceAllWorkHasStopped() {
    AtomicInteger running = new AtomicInteger();
    assertThatThrownBy(
            () ->
                workers.forEach(
                    1000,
                    i -> {
                      running.incrementAndGet();
                      try {
                        if (i == 20) {
                          throw new InvalidValueException("twenty");
                        }
                        Thread.onSpinWait();
                      } finally {
                        running.decrementAndGet();
                      }
                    }))
        .hasMessage("twenty");
    assertThat(running).hasValue(0);
    assertThat(Thread.currentThread().isInterrupted()).isFalse();
  }
}
