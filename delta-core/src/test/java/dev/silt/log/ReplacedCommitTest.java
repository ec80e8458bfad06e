package dev.silt.log;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.CommitUnknownException;
import dev.silt.errors.CorruptDataException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A writer that does not commit atomically overwrites a commit long after it was made. */
class ReplacedCommitTest extends LogFixture {
  /** Puts a copy of a commit in its place, in which the file that it adds has another name. */
  private void replace(long version, String added) throws IOException {
    Path commit = logFile(version, ".json");
    Files.move(
        Files.writeString(
            folder.resolve("copy"),
            Files.readString(commit).replace("\"f" + version + "\"", "\"" + added + "\"")),
        commit,
        ATOMIC_MOVE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"g2", "another size"})
  void handlesThatWroteOrReadItFailUntilTheTableIsOpenedAgain(String added) throws IOException {
    DeltaLog writer = create();
    DeltaLog following = open();
    following.snapshot();
    append(writer, 2);
    DeltaLog opened = open();
    List<DeltaLog> handles = List.of(writer, following, opened);
    List<Transaction> begun = handles.stream().map(DeltaLog::begin).toList();
    replace(2, added);
    append(open(), 1);

    for (Transaction transaction : begun) {
      assertThatThrownBy(() -> transaction.commit(new Operation("WRITE")))
          .isInstanceOf(CorruptDataException.class)
          .hasMessageContainingAll(folder.toString(), "replaced the commit of version 2");
    }
    for (DeltaLog handle : handles) {
      assertThatThrownBy(handle::snapshot).isInstanceOf(CorruptDataException.class);
      assertThatThrownBy(() -> handle.snapshotAt(2)).isInstanceOf(CorruptDataException.class);
    }
    assertThat(paths(open().snapshot().files())).containsExactlyInAnyOrder("f1", added, "f3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOlderOneIsFoundBeforeACheckpointWouldHideIt(boolean due) throws IOException {
    DeltaLog log = create("checkpointInterval", due ? "4" : "10");
    append(log, 3);
    replace(1, "g1");
    append(log, 1);
    assertThatThrownBy(due ? log::snapshot : log::checkpoint)
        .isInstanceOf(CorruptDataException.class)
        .hasMessageContainingAll(folder.toString(), "replaced the commit of version 1");
    assertThat(logFile(4, ".checkpoint.parquet")).doesNotExist();
    assertThat(paths(open().snapshot().files())).containsExactly("f2", "f3", "f4", "g1");
  }

  @Test
  void aCommitThatWasOnlyCopiedIsNotReplaced() throws IOException {
    DeltaLog log = create();
    append(log, 2);
    replace(2, "f2");
    append(log, 1);
    assertThat(paths(log.snapshot().files())).containsExactly("f1", "f2", "f3");
  }

  @Test
  void aCommitThatIsReplacedAtOnceIsNotAcknowledgedOrSummedUp() {
    create("checkpointInterval", "1");
    SpyStorage storage = new SpyStorage();
    storage.after =
        call -> {
          if (call.equals("put 1.json")) {
            replace(1, "another size");
          }
        };
    assertThatThrownBy(() -> append(storage.open(folder), 1))
        .isInstanceOf(CommitUnknownException.class)
        .hasMessageContaining("replaced");
    assertThat(logFile(1, ".crc")).doesNotExist();
    assertThat(logFile(1, ".checkpoint.parquet")).doesNotExist();
  }
}
