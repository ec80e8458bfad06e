package dev.silt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.CorruptDataException;
import dev.silt.errors.OperationInterruptedException;
import dev.silt.errors.TableNotFoundException;
import dev.silt.internal.util.Bytes;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Workers;
import dev.silt.io.FileInput;
import dev.silt.io.FileOutput;
import dev.silt.storage.Storage;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every storage must do, by itself and under a table. */
public abstract class StorageContract {
  protected String folder;
  protected Storage storage;

  /** A location that nothing has used. */
  protected abstract String newFolder();

  @BeforeEach
  final void chooseFolder() {
    folder = newFolder();
    storage = Storage.of(folder);
  }

  private void put(String name, byte[] content) throws IOException {
    try (FileOutput file = storage.create(folder + "/" + name)) {
      file.write(content);
      file.commit();
    }
  }

  private List<String> names(String directory, String from) throws IOException {
    return storage.list(folder + directory, from).stream()
        .map(entry -> entry.name() + (entry.kind() == Storage.Kind.DIRECTORY ? "/" : ""))
        .toList();
  }

  @Test
  final void listsOneLevelInOrderFromAName() throws IOException {
    for (String name : List.of("b", "a", "ab", "c/x", "c/y/z", "d 50%+=&")) {
      put(name, new byte[3]);
    }
    assertThat(names("", "")).containsExactly("a", "ab", "b", "c/", "d 50%+=&");
    assertThat(names("", "ab")).containsExactly("ab", "b", "c/", "d 50%+=&");
    assertThat(names("", "c")).containsExactly("c/", "d 50%+=&");
    assertThat(names("/c", "")).containsExactly("x", "y/");
    assertThat(names("/absent", "")).isEmpty();
    assertThat(names("/a", "")).isEmpty();
    Storage.Entry listed = storage.list(folder, "d").get(0);
    assertThat(storage.stat(folder + "/d 50%+=&")).hasValue(listed);
    assertThat(listed.size()).isEqualTo(3);
    assertThat(listed.modified())
        .isBetween(System.currentTimeMillis() - 60_000, System.currentTimeMillis());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 300_000, 35_000_000})
  final void readsAnyRange(int size) throws IOException {
    SplittableRandom random = new SplittableRandom(size);
    byte[] content = new byte[size];
    random.nextBytes(content);
    put("file", content);
    assertThat(Arrays.mismatch(storage.read(folder + "/file"), content)).isEqualTo(-1);
    try (FileInput file = storage.open(folder + "/file")) {
      assertThat(file.length()).isEqualTo(size);
      for (int i = 0; i < 10; i++) {
        int from = random.nextInt(size + 1);
        int length = random.nextInt(Math.min(size - from, 300_000) + 1);
        assertThat(file.read(from, length))
            .isEqualTo(Arrays.copyOfRange(content, from, from + length));
      }
      assertThatThrownBy(() -> file.read(size, new byte[1], 0, 1)).isInstanceOf(EOFException.class);
    }
  }

  @Test
  final void aMissingFileIsReportedAsSuch() throws IOException {
    assertThat(storage.stat(folder + "/absent")).isEmpty();
    assertThatThrownBy(() -> storage.open(folder + "/absent"))
        .isInstanceOf(NoSuchFileException.class);
    assertThatThrownBy(() -> storage.read(folder + "/absent"))
        .isInstanceOf(NoSuchFileException.class);
  }

  @Test
  final void anUnfinishedFileChangesNothing() throws IOException {
    put("old", new byte[] {1});
    try (FileOutput created = storage.create(folder + "/new");
        FileOutput replacing = storage.replace(folder + "/old")) {
      created.write(2);
      replacing.write(2);
      assertThat(storage.read(folder + "/old")).containsExactly(1);
    }
    assertThat(names("", "")).containsExactly("old");
    try (FileOutput replacing = storage.replace(folder + "/old")) {
      replacing.write(3);
      replacing.commit();
    }
    assertThat(storage.read(folder + "/old")).containsExactly(3);
  }

  @Test
  final void oneOfManyRacingPutsWins() throws IOException {
    List<Integer> racers = IntStream.range(0, 8).boxed().toList();
    Workers workers = new Workers(racers.size());
    for (int round = 0; round < 10; round++) {
      String path = folder + "/race" + round;
      List<Boolean> won =
          workers.map(
              racers,
              racer ->
                  Failures.io(
                      "write",
                      path,
                      () -> storage.putIfAbsent(path, new byte[] {racer.byteValue()})));
      assertThat(won).containsOnlyOnce(true);
      assertThat(storage.read(path)).containsExactly(won.indexOf(true));
    }
    assertThat(names("", "")).hasSize(10);
  }

  @Test
  final void deletesFilesAndOnlyEmptyFolders() throws IOException {
    for (String name : List.of("a/1", "b/1", "b/2")) {
      put(name, new byte[1]);
    }
    storage.delete(
        Stream.of("/a/1", "/b/1", "/absent", "/a/", "/b/").map(name -> folder + name).toList());
    assertThat(names("", "")).containsExactly("b/");
    assertThat(names("/b", "")).containsExactly("2");
  }

  @Test
  final void holdsATableThroughItsLife() throws IOException {
    String schema = "id BIGINT, part STRING";
    DeltaTable table =
        DeltaTable.create(folder)
            .partitionBy("part")
            .property("delta.enableDeletionVectors", "true")
            .property("delta.checkpointInterval", "3")
            .rows(TableFixture.rows(schema, 1, "a/b", 2, "a/b", 3, "x:y 50%+", 4, "../ü", 5, null))
            .execute();
    table.upsert(TableFixture.rows(schema, 1, "x:y 50%+", 6, "a/b"), "id").execute();
    table.delete().where("id = 4").execute();
    table.optimize().execute();
    String expected = "[1,x:y 50%+] [2,a/b] [3,x:y 50%+] [5,null] [6,a/b]";
    assertThat(TableFixture.text(DeltaTable.open(folder))).isEqualTo(expected);
    assertThat(table.scan().versionAsOf(0).where("id < 5").count()).isEqualTo(4);
    assertThat(table.scan().timestampAsOf(table.history().get(1).timestamp()).count()).isEqualTo(5);
    DeltaTable clone = table.cloneTo(newFolder()).execute();
    assertThat(TableFixture.vacuumAll(table).files()).hasSize(6);
    assertThat(table.check()).isEmpty();
    assertThat(TableFixture.text(table)).isEqualTo(expected).isEqualTo(TableFixture.text(clone));

    deleteLog(clone);
    assertThat(TableFixture.text(Rows.parquet(clone.location()))).isEqualTo(expected);
    assertThat(
            TableFixture.text(
                DeltaTable.convert(clone.location()).partitionBy("part STRING").execute()))
        .isEqualTo(expected);
  }

  private void deleteLog(DeltaTable table) throws IOException {
    String log = table.location() + "/_delta_log";
    storage.delete(storage.list(log, "").stream().map(entry -> log + "/" + entry.name()).toList());
  }

  @Test
  final void aHandleNoticesThatItsTableWasMadeAnew() throws IOException {
    DeltaTable table = DeltaTable.create(folder).schema("a INT").execute();
    deleteLog(table);
    DeltaTable.create(folder).schema("b INT").execute();
    assertThat(table.schema().names()).containsExactly("b");
    deleteLog(table);
    assertThatThrownBy(table::version).isInstanceOf(TableNotFoundException.class);
  }

  @Test
  final void aHandleFailsOnceItsCommitIsReplaced() throws IOException {
    DeltaTable table = DeltaTable.create(folder).rows(TableFixture.items(0, 1)).execute();
    table.append(TableFixture.items(1, 2)).userMetadata("ours").execute();
    String commit = folder + "/_delta_log/00000000000000000001.json";
    String other = new String(storage.read(commit), UTF_8).replace("ours", "else");
    try (FileOutput file = storage.replace(commit)) {
      file.write(other.getBytes(UTF_8));
      file.commit();
    }
    assertThatThrownBy(() -> table.scan().count())
        .isInstanceOf(CorruptDataException.class)
        .hasMessageContainingAll(folder, "replaced the commit of version 1");
    assertThat(DeltaTable.open(folder).version()).isEqualTo(1);
  }

  @Test
  final void anInterruptPreventsACommitOrLetsItReturn() throws Exception {
    DeltaTable table = DeltaTable.create(folder).schema(TableFixture.Item.class).execute();
    AtomicLong ids = new AtomicLong();
    Queue<Long> acknowledged = new ConcurrentLinkedQueue<>();
    for (int round = 0; round < 8; round++) {
      Semaphore commits = new Semaphore(0);
      Callable<Boolean> writer =
          () -> {
            try {
              while (true) {
                long id = ids.incrementAndGet();
                table.append(TableFixture.items(id, id + 1)).execute();
                acknowledged.add(id);
                commits.release();
              }
            } catch (OperationInterruptedException e) {
              return Thread.currentThread().isInterrupted();
            }
          };
      ExecutorService pool = Executors.newFixedThreadPool(4);
      List<Future<Boolean>> writers = Stream.generate(() -> pool.submit(writer)).limit(4).toList();
      assertThat(commits.tryAcquire(2, TimeUnit.MINUTES)).isTrue();
      Workers.backOff(round, 50);
      pool.shutdownNow();
      for (Future<Boolean> stopped : writers) {
        assertThat(stopped.get(2, TimeUnit.MINUTES)).isTrue();
      }
    }
    assertThat(DeltaTable.open(folder).scan().toList(TableFixture.Item.class))
        .map(TableFixture.Item::id)
        .containsExactlyInAnyOrderElementsOf(acknowledged);
  }

  @Test
  final void readsLargeFilesWholeAndInPart() {
    record Wide(long id, String text, List<Long> list, Long sparse) {}
    LongFunction<Wide> row =
        id ->
            new Wide(
                id,
                Long.toHexString(Bytes.mix(id)).repeat(2) + Bytes.mix(-id),
                List.of(id % 7),
                id % 3 == 0 ? id % 100 : null);
    DeltaTable table =
        DeltaTable.create(folder)
            .rows(Rows.of(Wide.class, LongStream.range(0, 300_000).mapToObj(row)))
            .execute();
    assertThat(
            table
                .scan()
                .toList(Wide.class)
                .equals(LongStream.range(0, 300_000).mapToObj(row).toList()))
        .isTrue();
    assertThat(table.scan().where("id IN (99999, 250002)").toList(Wide.class))
        .containsExactly(row.apply(99_999), row.apply(250_002));
    assertThat(table.update().set("sparse", "-1").where("id = 7").execute().rowsUpdated())
        .isEqualTo(1);
    assertThat(table.scan().where("id = 200001").toList(Wide.class))
        .containsExactly(row.apply(200_001));
  }
}
