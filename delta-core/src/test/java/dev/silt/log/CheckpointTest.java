package dev.silt.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.action.RemoveFile;
import dev.silt.errors.CorruptDataException;
import dev.silt.errors.VersionNotFoundException;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.parquet.Codec;
import dev.silt.internal.parquet.ParquetWriter;
import dev.silt.internal.util.Workers;
import dev.silt.io.FileOutput;
import dev.silt.storage.LocalStorage;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vectors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckpointTest extends LogFixture {
  private static final String CLASSIC = ".checkpoint.parquet";

  @ParameterizedTest
  @CsvSource({"classic, true, false", "classic, false, true", "v2, true, true"})
  void holdsTheWholeState(String policy, String json, String struct) throws IOException {
    DeltaLog log =
        create(
            "checkpointInterval",
            "4",
            "checkpointPolicy",
            policy,
            "checkpoint.writeStatsAsJson",
            json,
            "checkpoint.writeStatsAsStruct",
            struct);
    commit(
        log,
        transaction -> IntStream.range(0, 9000).forEach(i -> transaction.add(file("f" + i, i, i))));
    commit(
        log,
        transaction -> Stream.of("a", "b").forEach(domain -> transaction.setDomain(domain, "{}")));
    commit(log, transaction -> transaction.setDomain("b", null));
    commit(
        log,
        transaction -> {
          transaction.remove(transaction.readFiles("id = 5000").get(0), true);
          transaction.advance("app", 7);
        });
    deleteCommits(0, 3);

    Snapshot loaded = open().snapshot();
    assertThat(loaded.files()).hasSize(8999);
    assertThat(paths(loaded.files("id BETWEEN 4999 AND 5001"))).containsExactly("f4999", "f5001");
    assertThat(loaded.tombstones()).extracting(RemoveFile::path).containsExactly("f5000");
    assertThat(loaded.domains()).containsOnlyKeys("a");
    assertThat(loaded.appVersion("app")).hasValue(7);
    assertThat(loaded.metadata()).isEqualTo(log.snapshot().metadata());
    assertThat(open().verifyChecksum()).isEmpty();
    assertThat(folder.resolve("_delta_log/_last_checkpoint")).content().contains("\"version\":4");
  }

  @Test
  void anAddWithoutItsSizeIsReportedAndNotDropped() throws IOException {
    create();
    StructType schema =
        StructType.of(ActionCodec.ADD).plus(ActionCodec.HEADER.toArray(Field[]::new));
    Object[] rows =
        Stream.concat(
                open().snapshot().header().actions().map(ActionCodec::encode),
                Stream.of(Map.of("add", Map.of("path", "f"))))
            .toArray();
    FileOutput file = new LocalStorage().create(logFile(0, CLASSIC).toString());
    try (ParquetWriter writer =
        new ParquetWriter(
            () -> file, schema, new ParquetWriter.Options(Codec.ZSTD, Map.of(), new Workers(1)))) {
      writer.write(Columns.of(Batch.of((StructVector) Vectors.of(schema, rows))));
      writer.finish();
    }
    assertThatThrownBy(() -> paths(open().snapshot().files()))
        .isInstanceOf(CorruptDataException.class)
        .hasMessageContaining("size");
  }

  @Test
  void aFailureHalfwayLeavesNoCheckpoint() throws IOException {
    append(create("checkpointInterval", "2"), 3);
    Path hint = folder.resolve("_delta_log/_last_checkpoint");
    String before = Files.readString(hint);
    SpyStorage storage = new SpyStorage();
    DeltaLog log = storage.open(folder);
    log.snapshot().files();
    storage.before =
        call -> {
          if (call.equals("open 2" + CLASSIC)) {
            throw new IOException("disk trouble");
          }
        };
    append(log, 1);
    assertThat(open().snapshot().files()).hasSize(4);
    assertThat(logFile(4, CLASSIC)).doesNotExist();
    assertThat(hint).hasContent(before);
  }

  @Test
  void incompleteAndDamagedCheckpointsArePassedOver() throws IOException {
    append(create("checkpointInterval", "3"), 7);
    for (String part : List.of("1", "3")) {
      Files.copy(
          logFile(3, CLASSIC), logFile(5, ".checkpoint.000000000" + part + ".0000000003.parquet"));
    }
    deleteCommits(0, 2);
    assertThat(open().snapshotAt(5).files()).hasSize(5);
    Files.writeString(logFile(6, CLASSIC), "not Parquet at all");
    assertThat(open().snapshot().files()).hasSize(7);
  }

  @Test
  void aHintAtADeletedCheckpointNeverGivesAPartialTable() throws IOException {
    append(create("checkpointInterval", "3"), 7);
    Files.delete(logFile(6, CLASSIC));
    assertThat(open().snapshot().files()).hasSize(7);
    Files.delete(logFile(3, CLASSIC));
    assertThat(open().snapshot().files()).hasSize(7);
    deleteCommits(0, 5);
    assertThatThrownBy(open()::snapshot)
        .isInstanceOf(CorruptDataException.class)
        .hasMessageContaining("gap");
  }

  private void expireUpTo(long last) throws IOException {
    for (long version = 0; version <= last; version++) {
      Files.setLastModifiedTime(
          logFile(version, ".json"), FileTime.from(Instant.now().minus(Duration.ofDays(40))));
    }
  }

  @Test
  void cleanUpKeepsTheCheckpointBeforeTheCutOff() throws IOException {
    append(create(), 22);
    expireUpTo(15);
    open().checkpoint();
    assertThat(logFile(9, ".json")).doesNotExist();
    assertThat(logFile(9, ".crc")).doesNotExist();
    assertThat(List.of(logFile(10, ".json"), logFile(10, CLASSIC))).allMatch(Files::exists);
    assertThat(open().snapshotAt(15).files()).hasSize(15);
    assertThatThrownBy(() -> open().snapshotAt(9))
        .isInstanceOf(VersionNotFoundException.class)
        .hasMessageContainingAll("cleaned up", "from 10 to 22");
  }

  @Test
  void cleanUpDeletesNothingWithoutAnOldCheckpoint() throws IOException {
    append(create(), 9);
    expireUpTo(9);
    append(open(), 1);
    assertThat(logFile(10, CLASSIC)).exists();
    assertThat(open().history(100)).hasSize(11);
  }

  @Test
  void cleanUpRemovesOnlyUnusedSidecars() throws IOException {
    append(create("checkpointInterval", "2", "checkpointPolicy", "v2"), 5);
    DeltaLog later =
        DeltaLog.at(
            folder.toString(),
            SiltConfig.defaults().withClock(Clock.offset(Clock.systemUTC(), Duration.ofDays(40))));
    later.checkpoint();
    try (Stream<Path> sidecars = Files.list(folder.resolve("_delta_log/_sidecars"))) {
      assertThat(sidecars).hasSize(1);
    }
    assertThat(open().snapshot().files()).hasSize(5);
  }

  @Test
  void aCompactionFileStandsForItsCommits() {
    DeltaLog log = create();
    append(log, 3);
    commit(log, transaction -> transaction.remove(file("f1", 0, 1), true));
    commit(log, transaction -> transaction.remove(file("f3", 0, 1), true));
    log.compact(2, 5);
    SpyStorage storage = new SpyStorage();
    assertThat(paths(storage.open(folder).snapshot().files())).containsExactly("f2");
    assertThat(storage.calls).doesNotContain("open 3.json");
    assertThat(paths(open().snapshotAt(4).files())).containsExactly("f2", "f3");
  }
}
