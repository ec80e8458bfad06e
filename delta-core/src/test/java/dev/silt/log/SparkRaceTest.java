package dev.silt.log;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.ConflictException;
import dev.silt.internal.util.Workers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The test takes Delta Spark's steps: a temporary file, a check, and a rename that replaces. */
@Timeout(120)
class SparkRaceTest extends LogFixture {
  /** What Silt knows of the log when Spark's file appears. */
  enum History {
    SHORT,
    LONG_AND_NEVER_LISTED,
    LONG_AND_WATCHED,
    LONG_WITH_NOTICES_LOST
  }

  private DeltaLog create(History history, String... properties) throws IOException {
    DeltaLog log = create(properties);
    if (history != History.SHORT) {
      addNames();
    }
    if (history == History.LONG_AND_WATCHED || history == History.LONG_WITH_NOTICES_LOST) {
      commit(log, transaction -> transaction.setAppVersion("first", 1));
    }
    if (history == History.LONG_WITH_NOTICES_LOST) {
      addNames();
    }
    return log;
  }

  private void addNames() throws IOException {
    for (int i = 0; i < 600; i++) {
      Files.createFile(folder.resolve("_delta_log/.other-" + UUID.randomUUID()));
    }
  }

  /** Writes Spark's temporary file for a commit that adds one file. */
  private Path stage(long version, String added) throws IOException {
    Path commit = logFile(version, ".json");
    return Files.write(
        commit.resolveSibling("." + commit.getFileName() + "." + UUID.randomUUID() + ".tmp"),
        ActionCodec.lines(List.of(ActionCodec.encode(file(added, 0, 1))).stream()));
  }

  private static <T> CompletableFuture<T> start(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
  }

  private static long add(DeltaLog log, String name) {
    return commit(log, transaction -> transaction.add(file(name, 0, 1)));
  }

  private void awaitCommit(long version) {
    while (!Files.exists(logFile(version, ".json"))) {
      Workers.backOff(2, 4);
    }
  }

  private static void assertWaits(CompletableFuture<?>... work) {
    assertThatThrownBy(() -> CompletableFuture.anyOf(work).get(300, MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
  }

  @ParameterizedTest
  @EnumSource
  void nobodyReliesOnACommitThatSparkReplaces(History history) throws IOException {
    DeltaLog log = create(history, "checkpointInterval", "1");
    DeltaLog following = open();
    long version = following.snapshot().version() + 1;
    Path spark = stage(version, "spark");
    CompletableFuture<Long> first = start(() -> add(log, "first"));
    awaitCommit(version);
    CompletableFuture<Long> second = start(() -> add(open(), "second"));
    CompletableFuture<Snapshot> reader = start(following::snapshot);
    assertWaits(first, second, reader);
    assertThat(logFile(version + 1, ".json")).doesNotExist();
    assertThat(logFile(version, ".crc")).doesNotExist();
    assertThat(logFile(version, ".checkpoint.parquet")).doesNotExist();

    Files.move(spark, logFile(version, ".json"), ATOMIC_MOVE);
    assertThat(List.of(first.join(), second.join()))
        .containsExactlyInAnyOrder(version + 1, version + 2);
    assertThat(paths(reader.join().files())).contains("spark");
    assertThat(paths(open().snapshotAt(version).files())).containsExactly("spark");
    for (DeltaLog handle : List.of(log, following, open())) {
      assertThat(paths(handle.snapshot().files())).containsExactly("first", "second", "spark");
      assertThat(handle.verifyChecksum()).isEmpty();
    }
  }

  @Test
  void aReplacedCommitIsCheckedForConflictsAnew() throws IOException {
    DeltaLog log = create();
    Path spark = stage(1, "spark");
    CompletableFuture<Long> writing =
        start(
            () ->
                commit(
                    log,
                    transaction -> {
                      transaction.readFiles();
                      transaction.add(file("silt", 0, 1));
                    }));
    awaitCommit(1);
    Files.move(spark, logFile(1, ".json"), ATOMIC_MOVE);
    assertThatThrownBy(writing::join).hasCauseInstanceOf(ConflictException.class);
    assertThat(paths(open().snapshot().files())).containsExactly("spark");
  }

  @Test
  void theCommitStandsIfSparkSeesItAndAnInterruptDoesNotEndTheWait() throws IOException {
    DeltaLog log = create();
    Path spark = stage(1, "spark");
    CompletableFuture<String> outcome = new CompletableFuture<>();
    Thread writer =
        new Thread(() -> outcome.complete(add(log, "silt") + " " + Thread.interrupted()));
    writer.start();
    awaitCommit(1);
    writer.interrupt();
    assertWaits(outcome);
    Files.delete(spark);
    assertThat(outcome.join()).isEqualTo("1 true");
  }

  @Test
  void theCommitOfAKilledWriterIsConfirmedByTheNext() throws IOException {
    create();
    Path killed = Files.move(stage(1, "killed"), folder.resolve("_delta_log/.killed.tmp"));
    Path spark = stage(1, "spark");
    Files.createLink(logFile(1, ".json"), killed);
    CompletableFuture<Long> next = start(() -> add(open(), "next"));
    assertWaits(next);
    Files.move(spark, logFile(1, ".json"), ATOMIC_MOVE);
    assertThat(next.join()).isEqualTo(2);
    assertThat(paths(open().snapshot().files())).containsExactly("next", "spark");
  }

  @Test
  void theFileOfADeadSparkIsDeletedSoThatItCannotWakeAndRename() throws IOException {
    DeltaLog log = create();
    Path fresh = stage(1, "spark");
    Path old = stage(2, "spark");
    Files.setLastModifiedTime(old, FileTime.from(Instant.EPOCH));
    Path later = stage(9, "spark");
    // Its clock may be ahead of ours.
    Files.setLastModifiedTime(fresh, FileTime.from(Instant.now().plusSeconds(3600)));
    assertThat(List.of(add(log, "a"), add(log, "b"))).containsExactly(1L, 2L);
    assertThat(fresh).doesNotExist();
    assertThat(old).doesNotExist();
    assertThat(later).exists();
  }

  @ParameterizedTest
  @EnumSource(names = {"SHORT", "LONG_AND_WATCHED"})
  void noAcknowledgedCommitIsLostBesideARivalThatNeverRests(History history) throws IOException {
    DeltaLog log = create(history, "checkpointInterval", "1000");
    List<CompletableFuture<List<String>>> writers = new ArrayList<>();
    for (DeltaLog handle : List.of(log, log, open())) {
      writers.add(
          start(
              () -> {
                List<String> names = new ArrayList<>();
                while (names.size() < 10) {
                  names.add(UUID.randomUUID().toString());
                  add(handle, names.get(names.size() - 1));
                }
                return names;
              }));
    }
    List<String> acknowledged = new ArrayList<>();
    for (long version = 1; !writers.stream().allMatch(CompletableFuture::isDone); version++) {
      Path spark = stage(version, "spark" + version);
      if (Files.exists(logFile(version, ".json"))) {
        Files.deleteIfExists(spark);
      } else {
        Workers.backOff(4, 16);
        Files.move(spark, logFile(version, ".json"), ATOMIC_MOVE);
        acknowledged.add("spark" + version);
        Workers.backOff(5, 32);
      }
    }
    writers.forEach(writer -> acknowledged.addAll(writer.join()));
    assertThat(paths(open().snapshot().files())).containsExactlyInAnyOrderElementsOf(acknowledged);
  }
}
