package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.ConflictException;
import dev.silt.errors.DeltaException;
import dev.silt.errors.OperationInterruptedException;
import dev.silt.errors.StorageException;
import dev.silt.log.Commit;
import dev.silt.log.VacuumStart;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** VACUUM on a disk that is full or failing. */
class VacuumFailureTest extends TableFixture {
  private final FaultyStorage storage = new FaultyStorage();
  private final List<String> calls = new ArrayList<>();
  private DeltaTable table;

  @BeforeEach
  void replaceFiveFiles() {
    table = DeltaTable.create(folder).rows(items(0, 1)).execute();
    for (int i = 1; i <= 5; i++) {
      table.overwrite(items(i, i + 1)).execute();
    }
  }

  private VacuumResult vacuum() {
    return vacuumAll(DeltaTable.open(folder.toString(), storage.config()));
  }

  /** Refuses commits until so many files are deleted. */
  private void refuseCommits(String message, int deletions) {
    storage.before =
        (verb, path) -> {
          if (verb.equals("put") && calls.size() < deletions) {
            throw new StorageException("Cannot write", new IOException(message));
          }
          if (verb.equals("delete") || (verb.equals("put") && path.endsWith(".json"))) {
            calls.add(verb);
          }
        };
  }

  private void assertEndedAndRestorable() {
    Commit last = table.history(1).get(0);
    assertThat(last.operation()).isEqualTo("VACUUM END");
    assertThat(last.parameters()).containsEntry("status", "FAILED");
    table.restore().toVersion(4).execute();
    assertThat(text(table)).isEqualTo("[4,n4]");
  }

  @Test
  void aFullDiskIsFreedWithAsFewFilesUnannouncedAsItTakes() {
    refuseCommits("No space left on device", 1);
    assertThat(vacuum().filesDeleted()).isEqualTo(5);
    assertThat(calls)
        .containsExactly("delete", "put", "delete", "delete", "delete", "delete", "put");
    assertThat(text(table)).isEqualTo("[5,n5]");
  }

  @Test
  void aDiskThatStaysFullLosesAllItsGarbage() {
    refuseCommits("Disk quota exceeded", Integer.MAX_VALUE);
    assertThat(vacuum().filesDeleted()).isEqualTo(5);
    assertThat(storedFiles()).hasSize(1);
  }

  @Test
  void anyOtherFailureToAnnounceDeletesNothing() {
    refuseCommits("Permission denied", 1);
    assertThatThrownBy(this::vacuum).isInstanceOf(StorageException.class);
    assertThat(storedFiles()).hasSize(6);
  }

  @Test
  void aRestoreThatTakesTheRoomJustMadeIsNotPassedOver() {
    refuseCommits("No space left on device", 1);
    FaultyStorage.Hook full = storage.before;
    storage.before =
        (verb, path) -> {
          if (verb.equals("delete") && calls.isEmpty()) {
            for (int version = 0; !path.endsWith(files(table).get(0).path()); version++) {
              table.restore().toVersion(version).execute();
            }
          }
          full.on(verb, path);
        };
    assertThatThrownBy(this::vacuum)
        .isInstanceOf(ConflictException.class)
        .hasMessageContaining("check()");
  }

  @Test
  void aFailedDeletionEndsTheVacuumInTheLog() {
    storage.before =
        (verb, path) -> {
          if (verb.equals("delete")) {
            throw new IOException("Permission denied");
          }
        };
    assertThatThrownBy(this::vacuum).hasMessageContaining("Permission denied");
    assertEndedAndRestorable();
  }

  @Test
  void soDoesAnInterrupt() {
    storage.before =
        (verb, path) -> {
          if (verb.equals("delete")) {
            Thread.currentThread().interrupt();
            throw new IOException();
          }
        };
    assertThatThrownBy(this::vacuum).isInstanceOf(OperationInterruptedException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertEndedAndRestorable();
  }

  @Test
  void soDoesAStartWhoseOutcomeIsUnknown() {
    AtomicBoolean failsNext = new AtomicBoolean();
    storage.after =
        (verb, path) -> {
          if (failsNext.getAndSet(verb.equals("put") && path.endsWith("6.json"))
              || failsNext.get()) {
            throw new IOException("Read timed out");
          }
        };
    assertThatThrownBy(this::vacuum).isInstanceOf(DeltaException.class);
    assertEndedAndRestorable();
  }

  @Test
  void oneVacuumsEndDoesNotEndAnother() {
    for (boolean starts : List.of(true, false)) {
      VacuumStart vacuum = new VacuumStart(Duration.ZERO, null, false, 0, 0);
      table.log().begin().commit(starts ? vacuum.operation() : vacuum.end(false, 0, 0));
    }
    assertThatThrownBy(() -> table.restore().toVersion(4).execute())
        .hasMessageContaining("A VACUUM is running");
  }

  @Test
  void aChangeOfTheSchemaDoesNotKeepItFromEnding() {
    storage.before =
        (verb, path) -> {
          if (verb.equals("put") && path.endsWith("7.json") && table.version() == 6) {
            table.alter().addColumns("more INT").execute();
          }
        };
    assertThat(vacuum().version()).isEqualTo(8);
  }
}
