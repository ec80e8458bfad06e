package dev.silt.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.internal.util.Reservation;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CachedFilesTest extends LogFixture {
  private final SiltConfig config = SiltConfig.defaults().withMemoryBudget(16 << 20);

  private DeltaLog withFiles() {
    commit(
        create(),
        transaction -> IntStream.range(0, 2000).forEach(i -> transaction.add(file("a" + i, i, i))));
    return DeltaLog.at(folder.toString(), config);
  }

  private void needAllMemory() {
    try (Reservation job = config.workers().memory().work()) {
      job.resize(config.memoryBudget());
    }
    assertThat(config.memoryUsage().cached()).isZero();
  }

  private void evict(DeltaLog log) {
    WeakReference<Snapshot> kept = new WeakReference<>(log.snapshot());
    needAllMemory();
    for (int i = 0; i < 20 && kept.get() != null; i++) {
      System.gc();
    }
    assertThat(kept.get()).isNull();
  }

  @Test
  void aHandlesFilesAreGivenUpAndReadAgain() throws IOException {
    DeltaLog log = withFiles();
    log.checkpoint();
    DeltaLog fresh = DeltaLog.at(folder.toString(), config);
    fresh.snapshot();
    long before = config.memoryUsage().cached();
    assertThat(fresh.snapshot().files()).hasSize(2000);
    assertThat(config.memoryUsage().cached() - before).isBetween(150_000L, 1_000_000L);

    evict(log);
    append(log, 1);
    assertThat(log.snapshot().files("id >= 1990")).hasSize(10);
    assertThat(log.snapshot().files()).hasSize(2001);

    // The log moves on, and what the evicted version was built from is cleaned up.
    evict(log);
    append(open(), 1);
    open().checkpoint();
    deleteCommits(0, 1);
    Files.delete(logFile(1, ".checkpoint.parquet"));
    assertThat(log.snapshot().files()).hasSize(2002);
    assertThat(log.verifyChecksum()).isEmpty();
  }

  @Test
  void aSnapshotThatWasHandedOutKeepsItsFiles() throws IOException {
    DeltaLog log = withFiles();
    Snapshot held = log.snapshot();
    needAllMemory();
    assertThat(log.snapshot()).isSameAs(held);
    deleteCommits(0, 1);
    assertThat(held.files()).hasSize(2000);
  }
}
