package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.action.AddFile;
import dev.silt.errors.ConflictException;
import dev.silt.log.Operation;
import dev.silt.log.Transaction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

class VacuumSafetyTest extends TableFixture {
  private final FaultyStorage storage = new FaultyStorage();

  /** Vacuums with no retention, and lets something happen just before the first call of a kind. */
  private VacuumResult vacuumWith(String wantedVerb, Runnable meanwhile) {
    AtomicBoolean done = new AtomicBoolean();
    storage.before =
        (verb, path) -> {
          if (verb.equals(wantedVerb) && !done.getAndSet(true)) {
            meanwhile.run();
          }
        };
    return vacuumAll(DeltaTable.open(folder.toString(), storage.config()));
  }

  /** A writer whose first file is finished, but not committed. */
  private TableWriter<Item> runningWrite() {
    TableWriter<Item> writer =
        define("id BIGINT, name STRING", "targetFileSize", "1").execute().writer(Item.class);
    LongStream.range(0, 30_000).forEach(id -> writer.add(new Item(id, "")));
    assertThat(storedFiles()).isNotEmpty();
    return writer;
  }

  @Test
  void aRunningWriteKeepsItsFilesUnderTheDefaultRetention() {
    try (TableWriter<Item> writer = runningWrite()) {
      assertThat(DeltaTable.open(folder).vacuum().execute().files()).isEmpty();
      writer.commit();
    }
    assertThat(DeltaTable.open(folder).scan().toList()).hasSize(30_000);
  }

  @Test
  void aWriteThatCommitsBeforeTheVacuumStartsKeepsItsFiles() {
    try (TableWriter<Item> writer = runningWrite()) {
      assertThat(vacuumWith("put", writer::commit).files()).isEmpty();
    }
    assertThat(DeltaTable.open(folder).scan().toList()).hasSize(30_000);
  }

  @Test
  void aWriteThatOutlastsTheRetentionCannotCommitDeletedFiles() {
    try (TableWriter<Item> writer = runningWrite()) {
      vacuumAll(DeltaTable.open(folder));
      assertThatThrownBy(writer::commit)
          .isInstanceOf(ConflictException.class)
          .hasMessageContaining("VACUUM START");
    }
    assertThat(DeltaTable.open(folder).check()).isEmpty();
  }

  @Test
  void restoreAndVacuumNeverBothWin() {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 2)).execute();
    table.overwrite(items(2, 3)).execute();
    vacuumWith("put", () -> table.restore().toVersion(0).execute());
    assertThat(text(table)).isEqualTo(text(items(0, 2)));

    vacuumWith(
        "delete",
        () ->
            assertThatThrownBy(() -> table.restore().toVersion(1).execute())
                .hasMessageContaining("A VACUUM is running"));
    assertThat(text(table)).isEqualTo(text(items(0, 2)));

    long version = table.overwrite(items(3, 4)).execute().version();
    storage.before =
        (verb, path) -> {
          if (verb.equals("put")) {
            vacuumAll(table);
          }
        };
    assertThatThrownBy(
            () ->
                DeltaTable.open(folder.toString(), storage.config())
                    .restore()
                    .toVersion(version - 1)
                    .execute())
        .isInstanceOf(ConflictException.class);
    assertThat(text(table)).isEqualTo("[3,n3]");
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "Links need a privilege there")
  void nothingOutsideTheTableIsDeleted() throws IOException {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 2)).execute();
    Path outside =
        Files.writeString(
            Files.createDirectory(root.resolve("outside")).resolve("file"), "precious");
    Files.createSymbolicLink(folder.resolve("folder-link"), outside.getParent());
    Files.createSymbolicLink(folder.resolve("file-link"), outside);
    DeltaTable nested = DeltaTable.create(folder.resolve("a/nested")).rows(items(5, 6)).execute();
    Transaction transaction = table.log().begin();
    for (String path :
        List.of(
            "../outside/file",
            outside.toUri().toString(),
            "folder-link/file",
            "a/nested/" + files(nested).get(0).path())) {
      transaction.remove(new AddFile(path, Map.of(), 1, 1, null), true);
    }
    transaction.commit(new Operation("DELETE"));

    assertThat(vacuumAll(table).files()).isEmpty();
    assertThat(outside).hasContent("precious");
    assertThat(text(nested)).isEqualTo("[5,n5]");
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "A name loses its last dots there")
  void partitionValuesStayInsideTheTable() {
    String schema = "id INT, `..` STRING";
    DeltaTable table =
        define(schema)
            .partitionBy("..")
            .rows(rows(schema, 1, "../x", 2, "..", 3, "/etc", 4, "a\\..\\b"))
            .execute();
    assertThat(root.toFile().list()).containsExactly("table");
    assertThat(storedFiles()).hasSize(4).allMatch(path -> path.matches("\\.\\.=[^/]*/[^/]*"));
    table.delete().where("id = 1").execute();
    assertThat(vacuumAll(table).files()).hasSize(1);
    assertThat(table.scan().toList()).hasSize(3);
  }

  @Test
  void anOldHandleGetsByWithoutTheCheckpointThatItStartedFrom() throws IOException {
    DeltaTable writer = DeltaTable.create(folder).rows(items(0, 1)).execute();
    writer.log().checkpoint();
    DeltaTable idle = DeltaTable.open(folder);
    writer.append(items(1, 2)).execute();
    writer.log().checkpoint();
    assertThat(idle.version()).isEqualTo(1);
    for (String kind : List.of(".json", ".checkpoint.parquet")) {
      Files.delete(folder.resolve("_delta_log/" + "0".repeat(20) + kind));
    }
    assertThat(text(idle)).isEqualTo(text(items(0, 2)));
  }

  @Test
  void aPathThatIsLiveTwiceIsReported() {
    DeltaTable table =
        define("id BIGINT, name STRING", "enableDeletionVectors", "true")
            .rows(items(0, 2))
            .execute();
    AddFile whole = files(table).get(0);
    table.delete().where("id = 0").execute();
    Transaction transaction = table.log().begin();
    transaction.add(whole);
    transaction.commit(new Operation("WRITE"));
    assertThat(table.check()).singleElement().asString().contains(whole.path(), "twice");
  }
}
