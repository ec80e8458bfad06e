package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.action.AddFile;
import dev.silt.errors.StorageException;
import dev.silt.internal.util.Bytes;
import dev.silt.log.DeltaLog;
import dev.silt.log.Operation;
import dev.silt.log.SiltConfig;
import dev.silt.log.Transaction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs that are several times as large as the heap, each in a JVM of its own. */
class MemoryTest extends TableFixture {
  /** About 400 MB in memory, against a heap of 128 MiB. */
  private static final int ROWS = 3_000_000;

  private static Rows large() {
    return Rows.of(
        Item.class,
        LongStream.range(0, ROWS)
            .mapToObj(id -> new Item(id, Long.toHexString(Bytes.mix(id + 1)).repeat(7))));
  }

  private static long checksum(Rows rows) {
    try (Stream<Item> items = rows.as(Item.class)) {
      return items.mapToLong(item -> Bytes.mix(item.id() * 31 + item.name().hashCode())).sum();
    }
  }

  /** Runs the named job in the given folder, and fails if its result is wrong. */
  public static void main(String[] arguments) {
    Create create =
        DeltaTable.create(arguments[1], SiltConfig.defaults().withParallelism(2))
            .property("delta.targetFileSize", "4mb");
    switch (arguments[0]) {
      case "edit" -> edit(create.rows(large()).execute());
      case "full disk" -> {
        DeltaTable table =
            DeltaTable.open(arguments[1], SiltConfig.defaults().withMemoryBudget(1 << 20));
        assertThatThrownBy(() -> table.upsert(large(), "id").execute())
            .isInstanceOf(StorageException.class)
            .hasMessageContainingAll("Cannot spill", "free some space");
      }
      case "partitions" -> {
        DeltaTable table =
            create
                .schema("id BIGINT, name STRING, part INT GENERATED ALWAYS AS (id % 10000)")
                .partitionBy("part")
                .execute();
        assertThat(table.append(large()).execute().filesAdded()).isEqualTo(10_000);
        assertThat(checksum(table.scan())).isEqualTo(checksum(large()));
      }
      default -> checkpoint(create.schema(Item.class).execute().log());
    }
  }

  private static void edit(DeltaTable table) {
    assertThat(table.upsert(items(5, 6), "id").execute().filesRemoved()).isEqualTo(1);
    Scan changed = table.scan().versionAsOf(0).withColumn("id", "id + 1000");
    MergeResult merge =
        table
            .merge(changed, "t.id = s.id")
            .whenMatched()
            .updateAll()
            .whenNotMatched()
            .insertAll()
            .whenNotMatchedBySource()
            .delete()
            .execute();
    assertThat(List.of(merge.rowsUpdated(), merge.rowsInserted(), merge.rowsDeleted()))
        .containsExactly(ROWS - 1000L, 1000L, 1000L);
    table.optimize().zOrderBy("name", "id").execute();
    assertThat(checksum(table.scan())).isEqualTo(checksum(changed));
  }

  private static void checkpoint(DeltaLog log) {
    for (long commit = 0; commit < 50; commit++) {
      Transaction transaction = log.begin();
      LongStream.range(commit * 20_000, (commit + 1) * 20_000)
          .forEach(
              id ->
                  transaction.add(
                      new AddFile(
                          "part-" + UUID.randomUUID() + ".parquet",
                          Map.of(),
                          1,
                          1,
                          "{\"numRecords\":1,\"minValues\":{\"id\":"
                              + id
                              + "},\"maxValues\":{\"id\":"
                              + id
                              + "}}")));
      transaction.commit(new Operation("WRITE"));
    }
    assertThat(log.checkpoint()).isEqualTo(50);
    assertThat(log.snapshot().files("id = 777777")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"edit, 128", "partitions, 128", "checkpoint, 512"})
  void finishesInASmallHeap(String job, int heap) {
    Jvms.run(MemoryTest.class, List.of("-Xmx" + heap + "m"), job, folder.toString());
  }

  /** A limit on the size of files stands in for the disk's end. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void aFullSpillDiskIsAClearErrorAndLeavesNothingBehind()
      throws IOException, InterruptedException {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 10)).execute();
    Path spill = Files.createDirectory(root.resolve("spill"));
    ProcessBuilder jvm =
        Jvms.of(
            MemoryTest.class.getName(),
            List.of("-Djava.io.tmpdir=" + spill),
            "full disk",
            folder.toString());
    jvm.command().addAll(0, List.of("sh", "-c", "ulimit -f 8000; exec \"$@\"", "sh"));
    assertThat(jvm.redirectOutput(ProcessBuilder.Redirect.DISCARD).start().waitFor()).isZero();
    assertThat(table.version()).isZero();
    assertThat(storedFiles()).hasSize(1);
    assertThat(spill.toFile().list()).noneMatch(name -> name.endsWith(".spill"));
  }

  @Test
  void aSpillThatFailsChangesNothing() {
    DeltaTable.create(folder).rows(items(0, 10_000)).execute();
    DeltaTable table =
        DeltaTable.open(
            folder.toString(),
            SiltConfig.defaults()
                .withMemoryBudget(1000)
                .withSpillDirectory(root.resolve("absent")));
    assertRefused(
        () -> table.upsert(items(0, 10_000), "id").execute(),
        StorageException.class,
        "Cannot spill",
        "absent");
    assertRefused(
        () -> table.optimize().zOrderBy("id").execute(),
        StorageException.class,
        "withSpillDirectory");
  }
}
