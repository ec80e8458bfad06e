package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.CorruptDataException;
import dev.silt.errors.DeltaException;
import dev.silt.errors.InvalidExpressionException;
import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.InvalidValueException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.errors.TableNotFoundException;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.errors.VersionNotFoundException;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ScanTest extends TableFixture {
  enum Side {
    BUY,
    SELL
  }

  record Leg(Side side, BigDecimal price) {}

  record Order(
      int orderKey,
      UUID token,
      Instant placedAt,
      List<Leg> legs,
      Map<String, Long> totals,
      Set<String> tags,
      Leg best) {}

  @Test
  void recordsGoInAndComeOut() {
    Leg leg = new Leg(Side.SELL, new BigDecimal("1.50"));
    List<Order> orders =
        List.of(
            new Order(
                1,
                UUID.randomUUID(),
                Instant.parse("2024-01-02T03:04:05.678901Z"),
                Arrays.asList(leg, null),
                Map.of("a", 2L),
                Set.of("x"),
                leg),
            new Order(2, null, null, List.of(), null, null, null));
    String legType = "STRUCT<side: STRING, price: DECIMAL(5,2), fee: INT>";
    DeltaTable table =
        define(
                "order_key BIGINT, TOKEN STRING, placed_at TIMESTAMP, legs ARRAY<"
                    + legType
                    + ">, totals MAP<STRING, INT>, tags ARRAY<STRING>, best "
                    + legType
                    + ", other INT")
            .rows(Rows.of(Order.class, orders))
            .execute();
    assertThat(table.scan().toList(Order.class)).isEqualTo(orders);

    Row row = table.scan().where("best.side = ?", Side.SELL).toList().get(0);
    assertThat(row.getLong("ORDER_KEY")).isEqualTo(1);
    assertThat(row.getStruct("best").getDecimal("price")).isEqualTo("1.50");
    assertThat(row)
        .isEqualTo(table.scan().limit(1).toList().get(0))
        .hasSameHashCodeAs(table.scan().limit(1).toList().get(0));
    assertThatThrownBy(() -> row.getInt("other"))
        .isInstanceOf(InvalidValueException.class)
        .hasMessageContaining("NULL");
    assertThatThrownBy(() -> row.getString("order_key"))
        .isInstanceOf(SchemaMismatchException.class);
    table.append(Rows.ofMaps(List.of(row.toMap()))).execute();
    assertThat(table.scan().where("order_key = 1").toList(Order.class))
        .containsExactly(orders.get(0), orders.get(0));
  }

  @Test
  void recordsThatDoNotFitAreExplained() {
    record Mistyped(long idd) {}
    record WrongType(LocalDate name) {}
    record Narrow(int id) {}
    DeltaTable table =
        define("id BIGINT, name STRING")
            .rows(rows("id BIGINT, name STRING", 1L << 40, "a", null, "b"))
            .execute();
    assertRefused(
        () -> table.scan().toList(Mistyped.class),
        InvalidExpressionException.class,
        "Did you mean `id`?");
    assertRefused(
        () -> table.scan().toList(WrongType.class),
        SchemaMismatchException.class,
        "`name` is STRING");
    assertRefused(
        () -> table.scan().toList(Narrow.class), InvalidValueException.class, "does not fit INT");
    assertRefused(() -> table.scan().toList(Item.class), InvalidValueException.class, "has a NULL");
    assertRefused(
        () -> table.scan().where("nmae = 'a'").count(),
        InvalidExpressionException.class,
        "Did you mean `name`?");
  }

  @Test
  void aCollatedColumnIsReadButNotCompared() {
    Field name =
        new Field("name", Primitive.STRING)
            .withMetadata("__COLLATIONS", Map.of("name", "spark.UTF8_LCASE"));
    DeltaTable table =
        DeltaTable.create(folder)
            .schema(StructType.of(new Field("id", Primitive.LONG), name))
            .rows(items(0, 2))
            .execute();
    assertThat(text(table.scan().where("id = 1"))).isEqualTo("[1,n1]");
    assertRefused(
        () -> table.scan().where("name = 'N1'").count(),
        UnsupportedFeatureException.class,
        "collations");
  }

  @Test
  void selectsFiltersAndLimits() {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 10_000)).execute();
    Scan some = table.scan().where("id >= ?", 5).where("name LIKE '%7'");
    assertThat(text(some.select("name").withColumn("twice", "id * ?", 2).limit(2)))
        .isEqualTo("[n17,34] [n7,14]");
    assertThat(some.count()).isEqualTo(1000);
    assertThat(table.scan().limit(5000).count()).isEqualTo(5000);
    assertThat(table.scan().limit(0).toList()).isEmpty();
    try (Stream<Batch> batches = table.scan().select("id").batches()) {
      assertThat(
              batches
                  .mapToLong(
                      batch ->
                          IntStream.range(0, batch.size())
                              .mapToLong(batch.column(0)::getLong)
                              .sum())
                  .sum())
          .isEqualTo(49_995_000);
    }
  }

  @Test
  void aSelectiveFilterGivesTheValuesThatAFullScanDoes() {
    List<Map<String, Object>> rows = new RandomData(7).rows(RandomData.ALL_TYPES, 0, 45_000);
    DeltaTable table =
        define(RandomData.ALL_TYPES, "enableDeletionVectors", "true")
            .rows(Rows.ofMaps(RandomData.ALL_TYPES, rows))
            .execute();
    table.delete().where("id % 3 = 0").execute();
    for (int every : List.of(2, 17, 5000)) {
      assertThat(RowForm.lines(table.scan().where("id % ? = 1", every)))
          .isEqualTo(
              RandomData.lines(
                  RandomData.ALL_TYPES,
                  rows.stream()
                      .filter(
                          row -> (long) row.get("id") % 3 != 0 && (long) row.get("id") % every == 1)
                      .toList()));
    }
  }

  @Test
  void longStreamsGiveEachRowOnceInParallelToo() {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 100_000)).execute();
    List<Item> all = LongStream.range(0, 100_000).mapToObj(id -> new Item(id, "n" + id)).toList();
    try (Stream<Item> records = table.scan().as(Item.class);
        Stream<Row> rows = table.scan().rows()) {
      assertThat(records.parallel().toList()).isEqualTo(all);
      assertThat(rows.map(row -> new Item((long) row.get(0), row.getString(1))).toList())
          .isEqualTo(all);
    }
  }

  @Test
  void travelsByVersionAndTime() throws InterruptedException {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 1)).execute();
    Thread.sleep(2);
    Instant between = Instant.now();
    Thread.sleep(2);
    table.append(rows("id BIGINT, extra INT", 1, 1)).mergeSchema().execute();
    assertThat(text(table.scan().versionAsOf(0)))
        .isEqualTo("[0,n0]")
        .isEqualTo(text(table.scan().timestampAsOf(between)));
    assertThat(text(table.scan().timestampAsOf(Instant.now()))).isEqualTo("[0,n0,null] [1,null,1]");
    assertRefused(
        () -> table.scan().versionAsOf(2).count(), VersionNotFoundException.class, "no version 2");
  }

  @Test
  void skipsFilesRowGroupsAndPages() {
    record Reading(long id, int part) {}
    DeltaTable table =
        define("id BIGINT, part INT")
            .partitionBy("part")
            .rows(
                Rows.of(
                    Reading.class,
                    LongStream.range(0, 1_200_000).mapToObj(id -> new Reading(id, 0))))
            .execute();
    table.append(Rows.of(Reading.class, List.of(new Reading(-1, 0), new Reading(5, 1)))).execute();
    ScanReport report = table.scan().where("part = 0 AND id = 1100000").report();
    assertThat(report)
        .usingRecursiveComparison()
        .ignoringFields("pagesSkippedByIndex")
        .isEqualTo(new ScanReport(1, 1, 1, 1, 1, 1, 0, 1, 0));
    assertThat(report.pagesSkippedByIndex()).isPositive();
  }

  @Test
  void aBloomFilterSparesNearlyAllFiles() {
    DeltaTable table = define("id BIGINT, name STRING", "checkpointInterval", "100").execute();
    table.alter().addBloomFilter("name", 0.01, 1_000_000).execute();
    SplittableRandom random = new SplittableRandom(3);
    for (int file = 0; file < 200; file++) {
      table
          .append(
              Rows.of(
                  Item.class, random.longs(850).mapToObj(id -> new Item(id, Long.toHexString(id)))))
          .execute();
    }
    String present =
        table.scan().where("name LIKE '7%'").limit(1).toList().get(0).getString("name");
    for (String wanted : List.of(present, "7777absent")) {
      ScanReport report = table.scan().where("name = ?", wanted).select("name").report();
      assertThat(report.rows()).isEqualTo(wanted.equals(present) ? 1 : 0);
      assertThat(report.pagesRead()).isLessThanOrEqualTo(10);
      assertThat(report.rowGroupsSkippedByBloomFilter()).isGreaterThanOrEqualTo(190);
    }
    assertThat(table.delete().where("name IN (?, 'nothing')", present).execute().rowsDeleted())
        .isEqualTo(1);
    assertThat(table.scan().where("name = ?", present).report().rowGroupsRead())
        .isLessThanOrEqualTo(10);
  }

  @Test
  void damagedFilesAreNamed() throws IOException {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 1000)).execute();
    Path file = folder.resolve(storedFiles().get(0));
    byte[] whole = Files.readAllBytes(file);
    byte[] flipped = whole.clone();
    flipped[200] ^= 1;
    Map<String, byte[]> damage =
        Map.of(
            "checksum",
            flipped,
            "truncated",
            Arrays.copyOf(whole, whole.length / 2),
            "too short",
            new byte[0]);
    for (Map.Entry<String, byte[]> kind : damage.entrySet()) {
      Files.write(file, kind.getValue());
      assertRefused(
          () -> table.scan().toList(), CorruptDataException.class, file.toString(), kind.getKey());
      assertRefused(
          () -> table.delete().where("id = 5").execute(),
          CorruptDataException.class,
          file.toString());
      assertThat(table.check())
          .singleElement()
          .matches(problem -> !problem.missing() && problem.cause().contains(kind.getKey()));
    }
  }

  @Test
  void anyDamagedByteGivesRowsOrAClearError() throws IOException {
    DeltaTable table =
        define(RandomData.ALL_TYPES)
            .rows(Rows.ofMaps(new RandomData(1).rows(RandomData.ALL_TYPES, 0, 20)))
            .execute();
    Path file = folder.resolve(storedFiles().get(0));
    byte[] whole = Files.readAllBytes(file);
    SplittableRandom random = new SplittableRandom(1);
    int refused = 0;
    for (int trial = 0; trial < 1500; trial++) {
      byte[] damaged = whole.clone();
      damaged[random.nextInt(damaged.length)] ^= (byte) random.nextInt(1, 256);
      Files.write(file, damaged);
      try {
        assertThat(RowForm.lines(table.scan().where("id >= 0"))).hasSizeLessThanOrEqualTo(20);
      } catch (DeltaException e) {
        assertThat(e).hasMessageContaining(file.toString());
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(500);
  }

  @Test
  void plainParquetFoldersAreRead() throws IOException {
    define("id BIGINT, city STRING")
        .partitionBy("city")
        .rows(rows("id BIGINT, city STRING", 1, "a/b", 2, null))
        .execute();
    assertThatThrownBy(() -> Rows.parquet(folder).count()).hasMessageContaining("is a Delta table");
    Files.move(folder.resolve("_delta_log"), root.resolve("log"));
    assertThat(text(Rows.parquet(folder))).isEqualTo("[1,a/b] [2,null]");
    assertThatThrownBy(() -> DeltaTable.open(folder))
        .isInstanceOf(TableNotFoundException.class)
        .hasMessageContaining(folder.toString());
    assertThatThrownBy(() -> define("id INT").execute())
        .isInstanceOf(InvalidOperationException.class)
        .hasMessageContaining("DeltaTable.convert");
    assertThatThrownBy(() -> DeltaTable.convert(folder.toString()).execute())
        .isInstanceOf(SchemaMismatchException.class)
        .hasMessageContaining("partitioned by [city]");

    DeltaTable converted =
        DeltaTable.convert(folder.toUri().toString()).partitionBy("city STRING").execute();
    assertThat(text(converted)).isEqualTo("[1,a/b] [2,null]");
    assertThat(converted.scan().where("id = 2").report().filesSkippedByStatistics()).isEqualTo(1);
  }
}
