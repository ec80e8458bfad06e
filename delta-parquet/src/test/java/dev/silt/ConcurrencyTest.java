package dev.silt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.ConflictException;
import dev.silt.internal.util.Workers;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConcurrencyTest extends TableFixture {
  private static final int APPENDS = 25;

  /** One of several writer processes: appends its own range of ids, one a commit. */
  public static void main(String[] arguments) {
    appendRange(DeltaTable.open(arguments[0]), Integer.parseInt(arguments[1]));
  }

  private static void appendRange(DeltaTable table, int writer) {
    LongStream.range((long) writer * APPENDS, (writer + 1L) * APPENDS)
        .forEach(id -> table.append(items(id, id + 1)).execute());
  }

  @Test
  void appendsFromThreadsAndProcessesAllLandOnce() throws Exception {
    DeltaTable table = DeltaTable.create(folder).schema(Item.class).execute();
    List<Process> processes = new ArrayList<>();
    for (int writer = 0; writer < 3; writer++) {
      processes.add(
          startJvm(
              ConcurrencyTest.class,
              "-XX:TieredStopAtLevel=1",
              folder.toString(),
              Integer.toString(writer)));
    }
    while (table.version() == 0 && processes.get(0).isAlive()) {
      Thread.sleep(5);
    }
    new Workers(3).forEach(3, thread -> appendRange(table, 3 + thread));
    for (Process process : processes) {
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.waitFor()).as(output).isZero();
    }
    assertThat(table.version()).isEqualTo(6 * APPENDS);
    assertThat(text(DeltaTable.open(folder))).isEqualTo(text(items(0, 6 * APPENDS)));
  }

  /** Lets another writer commit while an operation is under way. */
  private static ProgressListener meanwhile(Runnable other) {
    AtomicBoolean done = new AtomicBoolean();
    return (finished, total) -> {
      if (!done.getAndSet(true)) {
        other.run();
      }
    };
  }

  @Test
  void twoOverwritesNeverAddUp() {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 2)).execute();
    assertThatThrownBy(
            () ->
                table
                    .overwrite(items(2, 4))
                    .onProgress(meanwhile(() -> table.overwrite(items(4, 6)).execute()))
                    .execute())
        .isInstanceOf(ConflictException.class);
    assertThat(text(table)).isEqualTo("[4,n4] [5,n5]");
    assertThat(storedFiles()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "true"})
  void twoDeletesInOneFileConflict(String vectors) {
    DeltaTable table =
        define("id BIGINT, name STRING", "enableDeletionVectors", vectors)
            .rows(items(0, 3))
            .execute();
    assertThatThrownBy(
            () ->
                table
                    .delete()
                    .where("id = 0")
                    .onProgress(meanwhile(() -> table.delete().where("id = 1").execute()))
                    .execute())
        .isInstanceOf(ConflictException.class);
    assertThat(text(table)).isEqualTo("[0,n0] [2,n2]");
  }

  @Test
  void anUpsertConflictsOnlyWithAnAppendOfItsKeys() {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 3)).execute();
    table
        .upsert(items(2, 4), "id")
        .onProgress(meanwhile(() -> table.append(items(10, 11)).execute()))
        .execute();
    assertThatThrownBy(
            () ->
                table
                    .upsert(items(5, 6), "id")
                    .onProgress(meanwhile(() -> table.append(items(5, 6)).execute()))
                    .execute())
        .isInstanceOf(ConflictException.class);
    assertThat(text(table.scan().select("id"))).isEqualTo("[0] [10] [1] [2] [3] [5]");
  }

  @Test
  void racingCreatorsShareOneTable() {
    List<String> ids =
        new Workers(4)
            .map(List.of(1, 2, 3, 4), i -> define("id INT").ifNotExists().execute().detail().id());
    assertThat(Set.copyOf(ids)).hasSize(1);
  }
}
