package dev.silt.internal.parquet;

import dev.silt.internal.util.ByteSink;
import dev.silt.internal.util.Reservation;

/** The buffers that a thread needs to encode a page. */
final class Scratch implements AutoCloseable {
  /** Buffers for a larger page serve only that page. */
  static final int REUSED_BYTES = 2 << 20;

  private final Reservation held;
  private ByteSink page = new ByteSink();
  private ByteSink packed = new ByteSink();
  private int[] numbers = {};

  Scratch(Reservation held) {
    this.held = held;
  }

  /** Waits until the thread may hold so many bytes. */
  void require(long bytes) {
    if (bytes > held.bytes()) {
      held.require(bytes);
    }
  }

  /** Empties the buffers for a page of about so many bytes. */
  void start(long bytes) {
    require(bytes * 9 / 4);
    page.clear();
    packed.clear();
  }

  ByteSink page() {
    return page;
  }

  ByteSink packed() {
    return packed;
  }

  int[] numbers(int count) {
    numbers = numbers.length < count ? new int[count] : numbers;
    return numbers;
  }

  @Override
  public void close() {
    page = new ByteSink();
    packed = new ByteSink();
    numbers = new int[0];
    held.close();
  }
}
