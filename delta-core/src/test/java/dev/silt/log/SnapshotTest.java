package dev.silt.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.action.AddFile;
import dev.silt.action.DeletionVector;
import dev.silt.errors.ConflictException;
import dev.silt.errors.CorruptDataException;
import dev.silt.errors.TableNotFoundException;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.errors.VersionNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnapshotTest extends LogFixture {
  @Test
  void refreshReadsOnlyTheNewCommits() {
    DeltaLog writer = create();
    append(writer, 3);
    SpyStorage storage = new SpyStorage();
    DeltaLog reader = storage.open(folder);
    assertThat(reader.snapshot().files()).hasSize(3);

    append(writer, 1);
    storage.calls.clear();
    assertThat(paths(reader.snapshot().files())).containsExactly("f1", "f2", "f3", "f4");
    assertThat(storage.calls)
        .containsExactly("stat 3.json", "stat 4.json", "stat 5.json", "open 4.json");
  }

  @Test
  void noticesThatTheTableWasMadeAnew() throws IOException {
    DeltaLog old = create();
    append(old, 1);
    Transaction stale = old.begin();
    deleteCommits(0, 1);
    append(create("other STRING", List.of()), 2);

    assertThat(old.snapshot().schema().names()).containsExactly("other");
    stale.add(file("late", 0, 0));
    assertThatThrownBy(() -> stale.commit(new Operation("WRITE")))
        .isInstanceOf(ConflictException.class)
        .hasMessageContaining("replaced");
  }

  @Test
  void findsVersionsByTimeEvenIfFileTimesGoBack() throws IOException {
    append(create(), 2);
    long[] times = {1000, 3000, 2000};
    for (int version = 0; version < times.length; version++) {
      Files.setLastModifiedTime(logFile(version, ".json"), FileTime.fromMillis(times[version]));
    }
    DeltaLog log = open();
    assertThat(
            LongStream.of(1000, 2999, 3000, 3001, 9000)
                .map(time -> log.snapshotAt(Instant.ofEpochMilli(time)).version()))
        .containsExactly(0L, 0L, 1L, 2L, 2L);
    assertThatThrownBy(() -> log.snapshotAt(Instant.ofEpochMilli(999)))
        .isInstanceOf(VersionNotFoundException.class)
        .hasMessageContaining("1970-01-01T00:00:01Z");
    assertThatThrownBy(() -> log.snapshotAt(Instant.now().plusSeconds(60)))
        .hasMessageContaining("future");
    assertThatThrownBy(() -> log.snapshotAt(3))
        .isInstanceOf(VersionNotFoundException.class)
        .hasMessageContaining("from 0 to 2");
  }

  @Test
  void inCommitTimestampsOutliveFileTimes() throws IOException {
    DeltaLog log = create();
    append(log, 1);
    commit(
        log,
        transaction ->
            transaction.setMetadata(
                transaction.metadata().withProperty("delta.enableInCommitTimestamps", "true")));
    append(log, 2);
    List<Instant> times = log.history(3).stream().map(Commit::timestamp).toList();
    for (int version = 0; version <= 4; version++) {
      Files.setLastModifiedTime(
          logFile(version, ".json"), FileTime.from(Instant.now().plusSeconds(1000)));
    }
    assertThat(times.stream().map(time -> open().snapshotAt(time).version()))
        .containsExactly(4L, 3L, 2L);
    assertThat(open().snapshot().metadata().configuration())
        .containsEntry("delta.inCommitTimestampEnablementVersion", "2")
        .containsEntry(
            "delta.inCommitTimestampEnablementTimestamp",
            Long.toString(times.get(2).toEpochMilli()));
  }

  @Test
  void brokenLogsAreNamed() throws IOException {
    assertThatThrownBy(open()::snapshot)
        .isInstanceOf(TableNotFoundException.class)
        .hasMessageContaining(folder.toString());
    append(create(), 3);
    byte[] whole = Files.readAllBytes(logFile(2, ".json"));
    for (int length : new int[] {0, whole.length - 20}) {
      Files.write(logFile(2, ".json"), Arrays.copyOf(whole, length));
      assertThatThrownBy(open()::snapshot)
          .isInstanceOf(CorruptDataException.class)
          .hasMessageContaining(logFile(2, ".json") + " is damaged");
    }
    deleteCommits(2, 2);
    assertThatThrownBy(open()::snapshot)
        .isInstanceOf(CorruptDataException.class)
        .hasMessageContainingAll("gap", "02.json");
    assertThat(open().snapshotAt(1).files()).hasSize(1);
  }

  @Test
  void unknownActionsAreIgnoredAndUnknownFeaturesRefused() throws IOException {
    create();
    writeCommit(
        1,
        "{'future':{'a':1}}",
        "{'protocol':{'minReaderVersion':1,'minWriterVersion':7,'writerFeatures':['icebergCompatV2'],'more':1}}");
    assertThat(open().snapshot().version()).isEqualTo(1);
    assertThatThrownBy(open()::begin)
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll("cannot write", "icebergCompatV2");
    assertThatThrownBy(open()::checkpoint).isInstanceOf(UnsupportedFeatureException.class);
    writeCommit(
        2,
        "{'protocol':{'minReaderVersion':3,'minWriterVersion':7,'readerFeatures':['catalogManaged'],'writerFeatures':['catalogManaged']}}");
    assertThatThrownBy(open()::snapshot)
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll("cannot read", "catalogManaged");
  }

  @Test
  void aFileIsKnownByItsPathAndDeletionVector() throws IOException {
    create("enableDeletionVectors", "true");
    String file =
        "'path':'f','partitionValues':{},'size':1,'modificationTime':1,'dataChange':true,'deletionVector':{'storageType':'i','sizeInBytes':1,'cardinality':1,'pathOrInlineDv':";
    writeCommit(1, "{'add':{" + file + "'old'}}}");
    writeCommit(2, "{'add':{" + file + "'new'}}}", "{'remove':{" + file + "'old'}}}");
    open().checkpoint();
    deleteCommits(0, 1);
    assertThat(open().snapshot().files())
        .extracting(AddFile::deletionVector)
        .containsExactly(new DeletionVector("i", "new", null, 1, 1));
  }

  @Test
  void spellingsOfOnePathReconcile() throws IOException {
    DeltaLog log = create();
    commit(
        log,
        transaction -> Stream.of("a%20b", "c").forEach(path -> transaction.add(file(path, 0, 1))));
    writeCommit(2, "{'remove':{'path':'" + folder.toUri() + "a%20b','dataChange':true}}");
    assertThat(paths(log.snapshot().files())).containsExactly("c");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      id BIGINT | appendOnly | false | {"minReaderVersion":1,"minWriterVersion":2}
      id BIGINT | enableChangeDataFeed | true | {"minReaderVersion":1,"minWriterVersion":4}
      id BIGINT | columnMapping.mode | name | {"minReaderVersion":2,"minWriterVersion":5}
      id BIGINT DEFAULT 1 | appendOnly | false | {"minReaderVersion":1,"minWriterVersion":7,"writerFeatures":["appendOnly","invariants","allowColumnDefaults"]}
      t TIMESTAMP_NTZ | appendOnly | false | {"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["timestampNtz"],"writerFeatures":["appendOnly","invariants","timestampNtz"]}
      """)
  void newTablesGetTheLowestProtocol(
      String schema, String property, String value, String protocol) {
    create(schema, List.of(), property, value);
    assertThat(logFile(0, ".json")).content().contains("{\"protocol\":" + protocol + "}");
  }
}
