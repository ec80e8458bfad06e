package dev.silt.peers;

import static dev.silt.peers.Payloads.checksum;
import static dev.silt.peers.Payloads.rows;
import static dev.silt.peers.SiltJobs.expect;

import dev.silt.DeltaTable;
import dev.silt.log.SiltConfig;
import dev.silt.peers.Payloads.Item;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What {@link MemoryBenchmark} runs in a small heap, and the rows that each job must leave. */
enum MemoryJob {
  APPEND,
  SCAN,
  DELETE,
  UPDATE,
  UPSERT,
  OPTIMIZE,
  ZORDER,
  /** Four copies of one table at once. */
  COPIES,
  /** Two MERGEs whose source has just one key, which the first finds and the second does not. */
  SKEW,
  /** Many tables, all open, that are written in turn. */
  TABLES;

  /** The rows that each of {@link #TABLES} gets in each of its two turns. */
  static final int TURN_ROWS = 500;

  private static final int AT_ONCE = 4;
  private static final int LIMIT_MINUTES = 2;

  /**
   * Does a job with default settings, and prints its seconds, its peak and what it read. The
   * arguments are the job, a folder, and the bytes and number of the rows.
   */
  public static void main(String[] arguments) {
    CompletableFuture.delayedExecutor(LIMIT_MINUTES, TimeUnit.MINUTES)
        .execute(
            () -> {
              System.out.print("no end after " + LIMIT_MINUTES + " minutes");
              System.out.flush();
              Runtime.getRuntime().halt(1);
            });
    Payloads data = new Payloads(Integer.parseInt(arguments[2]), Long.parseLong(arguments[3]));
    long start = System.nanoTime();
    long read = valueOf(arguments[0]).run(Path.of(arguments[1]), data);
    System.out.print(
        (System.nanoTime() - start) / 1e9
            + " "
            + SiltConfig.defaults().memoryUsage().peak()
            + " "
            + read);
  }

  /** Whether {@link #table} must have all the rows, in several files, before the job starts. */
  boolean needsTable() {
    return this != APPEND && this != SKEW && this != TABLES;
  }

  static Path table(Path folder) {
    return folder.resolve("table");
  }

  /** Returns the checksum of a scan, and otherwise 0. */
  private long run(Path folder, Payloads data) {
    DeltaTable table =
        needsTable()
            ? DeltaTable.open(table(folder))
            : DeltaTable.create(table(folder)).schema(Item.class).execute();
    switch (this) {
      case APPEND -> table.append(rows(data.items())).execute();
      case SCAN -> {
        return checksum(table.scan().as(Item.class));
      }
      case DELETE -> table.delete().where("id % 5 = 1").execute();
      case UPDATE -> table.update().set("text", "concat('x', text)").where("id % 2 = 1").execute();
      case UPSERT -> table.upsert(rows(changes(data)), "id").execute();
      case OPTIMIZE -> expect("compacting", true, table.optimize().execute().filesRemoved() > 1);
      case ZORDER ->
          expect(
              "reordering",
              true,
              table.optimize().zOrderBy("amount", "id").execute().filesRemoved() > 1);
      case COPIES ->
          results(folder, data).stream()
              .map(
                  copy ->
                      CompletableFuture.runAsync(
                          () -> DeltaTable.create(copy).rows(table.scan()).execute(),
                          task -> new Thread(task).start()))
              .toList()
              .forEach(CompletableFuture::join);
      case SKEW -> {
        table.append(rows(data.items(0, 100, 1))).execute();
        table.merge(rows(oneKey(data)), "t.id = s.id").whenMatched().delete().execute();
        table
            .merge(rows(oneKey(data)), "t.id = s.id")
            .whenMatched()
            .updateAll()
            .whenNotMatched()
            .insertAll()
            .execute();
      }
      case TABLES -> inTurn(results(folder, data), data);
    }
    return 0;
  }

  /** As many rows as the table has, half of them new. */
  private static Stream<Item> changes(Payloads data) {
    return data.items(data.count() / 2, data.count() / 2 + data.count(), 1);
  }

  private static Stream<Item> oneKey(Payloads data) {
    return data.items().map(item -> new Item(0, item.amount(), item.text()));
  }

  private static void inTurn(List<Path> folders, Payloads data) {
    List<DeltaTable> tables =
        folders.stream().map(each -> DeltaTable.create(each).schema(Item.class).execute()).toList();
    for (long turn = 0; turn < 2L * tables.size(); turn++) {
      tables
          .get((int) (turn % tables.size()))
          .append(rows(data.items(turn * TURN_ROWS, (turn + 1) * TURN_ROWS, 0)))
          .execute();
    }
  }

  private List<Path> results(Path folder, Payloads data) {
    return this == COPIES || this == TABLES
        ? LongStream.range(0, this == COPIES ? AT_ONCE : data.count() / (2 * TURN_ROWS))
            .mapToObj(i -> folder.resolve("result-" + i))
            .toList()
        : List.of(table(folder));
  }

  /** The checksum of what a job has left, or of what a scan has {@code read}. */
  long found(Path folder, Payloads data, long read) {
    return this == SCAN
        ? read
        : results(folder, data).stream()
            .mapToLong(table -> checksum(DeltaTable.open(table).scan().as(Item.class)))
            .sum();
  }

  /** What {@link #found} must be, worked out without Silt. */
  long expected(Payloads data) {
    return switch (this) {
      case DELETE -> checksum(data.items().filter(item -> item.id() % 5 != 1));
      case UPDATE ->
          checksum(
              data.items()
                  .map(
                      item ->
                          item.id() % 2 == 1
                              ? new Item(item.id(), item.amount(), "x" + item.text())
                              : item));
      case UPSERT -> checksum(data.items(0, data.count() / 2, 0)) + checksum(changes(data));
      case COPIES -> AT_ONCE * checksum(data.items());
      case SKEW -> checksum(data.items(1, 100, 1)) + checksum(oneKey(data));
      default -> checksum(data.items());
    };
  }
}
