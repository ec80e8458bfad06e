package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.ConflictException;
import dev.silt.internal.util.Workers;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConcurrencyTest extends TableFixture {
  @Test
  void appendsFromThreadsAllLandOnce() {
    DeltaTable table = DeltaTable.create(folder).schema(Item.class).execute();
    new Workers(6).forEach(150, id -> table.append(items(id, id + 1)).execute());
    assertThat(table.version()).isEqualTo(150);
    assertThat(text(DeltaTable.open(folder))).isEqualTo(text(items(0, 150)));
  }

  @Test
  @Tag("long")
  void manyProcessesGiveTheResultOfASerialReplay() {
    Stress.run(folder.toString(), List.of(), Jvms.size(200, 10_000));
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
  void aDeleteThatConflictsRunsAgain(String vectors) {
    DeltaTable table =
        define("id BIGINT, name STRING", "enableDeletionVectors", vectors)
            .rows(items(0, 3))
            .execute();
    assertThat(
            table
                .delete()
                .where("id = 0")
                .onProgress(meanwhile(() -> table.delete().where("id = 1").execute()))
                .execute()
                .version())
        .isEqualTo(2);
    assertThat(text(table)).isEqualTo("[2,n2]");
    assertThat(files(table)).hasSize(1);
    assertThat(storedFiles()).hasSize(3);
  }

  @Test
  void anOperationGivesUpAfterTenConflicts() {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 1)).execute();
    Set<Long> runs = new HashSet<>();
    ProgressListener rival =
        (done, total) -> {
          if (done == total) {
            runs.add(table.update().set("id", "id + 1").execute().version());
          }
        };
    assertThatThrownBy(() -> table.update().set("name", "'late'").onProgress(rival).execute())
        .isInstanceOf(ConflictException.class);
    assertThat(runs).hasSize(10);
    assertThat(text(table)).isEqualTo("[10,n0]");
  }

  @Test
  void anUpsertRunsAgainOnlyIfItsSourceCanBeReadAgain() {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 1)).execute();
    Supplier<Rows> once =
        () -> {
          Iterator<Item> items = List.of(new Item(5, "mine")).iterator();
          return Rows.of(Item.class, () -> items);
        };
    table
        .upsert(once.get(), "id")
        .onProgress(meanwhile(() -> table.append(items(10, 11)).execute()))
        .execute();
    assertThatThrownBy(
            () ->
                table
                    .upsert(once.get(), "id")
                    .onProgress(meanwhile(() -> table.delete().where("id = 5").execute()))
                    .execute())
        .isInstanceOf(ConflictException.class);
    MergeResult again =
        table
            .upsert(rows("id BIGINT, name STRING", 6, "mine"), "id")
            .onProgress(meanwhile(() -> table.append(items(6, 7)).execute()))
            .execute();
    assertThat(again.rowsUpdated()).isEqualTo(1);
    assertThat(text(table)).isEqualTo("[0,n0] [10,n10] [6,mine]");
  }

  @Test
  void aSourceThatReadsItsOwnTableSeesTheCommitsBeforeIt() {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 1)).execute();
    table
        .append(table.scan().where("id < 10").withColumn("id", "id + 10"))
        .onProgress(meanwhile(() -> table.append(items(1, 2)).execute()))
        .execute();
    assertThat(text(table)).isEqualTo("[0,n0] [1,n1] [10,n0] [11,n1]");
  }

  @Test
  void twoInstancesOfOneApplicationConflict() {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 1)).execute();
    assertThatThrownBy(
            () ->
                table
                    .append(items(6, 7))
                    .idempotent("app", 6)
                    .onProgress(
                        meanwhile(() -> table.append(items(5, 6)).idempotent("app", 5).execute()))
                    .execute())
        .isInstanceOf(ConflictException.class);
    assertThat(text(table)).isEqualTo("[0,n0] [5,n5]");
  }

  @Test
  void anOperationNeverRunsAgainOnATableThatWasMadeAnew() {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 2)).execute();
    Follower follower = table.follow();
    long offset = follower.next(0).orElseThrow().offset();
    Runnable replace =
        () -> {
          assertThat(folder.toFile().renameTo(root.resolve("old").toFile())).isTrue();
          DeltaTable.create(folder).rows(items(0, 3)).execute().append(items(3, 4)).execute();
        };
    ProgressListener atTheEnd =
        (done, total) -> (done == total ? replace : (Runnable) () -> {}).run();
    assertThatThrownBy(() -> table.delete().where("id = 0").onProgress(atTheEnd).execute())
        .hasMessageContaining("deleted or replaced");
    assertThat(text(table)).isEqualTo(text(items(0, 4)));
    assertThatThrownBy(() -> follower.next(offset)).hasMessageContaining("made anew");
  }

  @Test
  void racingCreatorsShareOneTable() {
    List<String> ids =
        new Workers(4)
            .map(List.of(1, 2, 3, 4), i -> define("id INT").ifNotExists().execute().detail().id());
    assertThat(Set.copyOf(ids)).hasSize(1);
  }
}
