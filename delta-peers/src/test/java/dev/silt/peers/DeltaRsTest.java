package dev.silt.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.silt.DeltaTable;
import dev.silt.RandomData;
import dev.silt.RandomFilters;
import dev.silt.RowForm;
import dev.silt.Rows;
import dev.silt.internal.sql.SqlText;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Silt reads and changes what delta-rs writes, and the other way round. */
@Tag("peers")
class DeltaRsTest {
  /** Every type, and the names under which delta-rs logs the NULLs inside lists and maps. */
  private static final String SCHEMA =
      RandomData.ALL_TYPES
          + ", serial DECIMAL(18,0), huge DECIMAL(38,0), fraction DECIMAL(30,30), tags ARRAY<STRING>,"
          + " item STRING, labels MAP<STRING, INT>, key INT, value DOUBLE";

  private static final Map<String, String> ALL_STATISTICS =
      Map.of("delta.dataSkippingNumIndexedCols", "-1");
  private static final int FILES = 12;
  private static final int FILTERS = 600;

  private static DeltaRs deltaRs;

  @TempDir Path root;

  @BeforeAll
  static void start() throws IOException {
    deltaRs = new DeltaRs();
  }

  @AfterAll
  static void stop() {
    if (deltaRs != null) {
      deltaRs.close();
    }
  }

  static LongStream seeds() {
    long first = Long.getLong("silt.seed", 1);
    return LongStream.range(first, first + 3);
  }

  /** A Parquet file, which is how rows reach delta-rs. */
  private Path file(Rows rows) {
    Path folder = root.resolve(UUID.randomUUID().toString());
    return folder.resolve(
        DeltaTable.create(folder).rows(rows).execute().log().snapshot().files().get(0).path());
  }

  private List<String> readByDeltaRs(Path table) {
    Path file = root.resolve(UUID.randomUUID() + ".parquet");
    deltaRs.ask("export", table, file);
    return RowForm.lines(Rows.parquet(file));
  }

  /** Files of one to four rows have many bounds, and many columns that are all NULL or never. */
  private static List<List<Map<String, Object>>> smallFiles(long seed) {
    RandomData data = new RandomData(seed);
    return LongStream.range(0, FILES)
        .mapToObj(file -> data.rows(SCHEMA, 10 * file, 1 + (int) file % 4))
        .toList();
  }

  /** delta-rs rounds a bound of all nines up past its type, and then cannot open its own table. */
  private static void avoidAllNines(Map<String, Object> row) {
    row.replaceAll(
        (column, value) ->
            value instanceof BigDecimal decimal
                    && decimal.unscaledValue().abs().toString().matches("9{15,}")
                ? new BigDecimal(decimal.unscaledValue().shiftRight(1), decimal.scale())
                : value);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void filtersFindEveryRowThatDeltaRsWrote(long seed) {
    Path folder = root.resolve("table");
    List<Map<String, Object>> all = new ArrayList<>();
    for (List<Map<String, Object>> rows : smallFiles(seed)) {
      rows.forEach(DeltaRsTest::avoidAllNines);
      deltaRs.ask("append", folder, file(Rows.ofMaps(SCHEMA, rows)), List.of(), ALL_STATISTICS);
      all.addAll(rows);
    }
    assertThat(RowForm.lines(DeltaTable.open(folder).scan()))
        .isEqualTo(RandomData.lines(SCHEMA, all));
    assertThat(new RandomFilters(DeltaTable.open(folder), seed).check(FILTERS))
        .isGreaterThan(FILTERS);

    deltaRs.ask("checkpoint", folder);
    assertThat(new RandomFilters(DeltaTable.open(folder), -seed).check(FILTERS))
        .isGreaterThan(FILTERS);

    for (String key :
        List.of("serial", "huge", "fraction", "wide", "real", "item", "key", "value")) {
      for (Map<String, Object> row : all.subList(0, 6)) {
        DeltaTable table = DeltaTable.open(folder);
        table
            .merge(Rows.ofMaps(SCHEMA, List.of(row)), "t.%1$s <=> s.%1$s".formatted(key))
            .whenNotMatched()
            .insertAll()
            .execute();
        assertThat(table.scan().count()).as("rows after a MERGE by " + key).isEqualTo(all.size());
      }
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void deltaRsReadsFiltersAndChangesWhatSiltWrote(long seed) {
    Path folder = root.resolve("table");
    DeltaTable table =
        DeltaTable.create(folder)
            .schema(SCHEMA)
            .property("delta.dataSkippingNumIndexedCols", "-1")
            .execute();
    for (List<Map<String, Object>> rows : smallFiles(seed)) {
      rows.forEach(DeltaRsTest::avoidAllNines);
      table.append(Rows.ofMaps(SCHEMA, rows)).execute();
    }
    table.update().set("whole", "7").where("id % 3 = 0").execute();
    List<String> before = RowForm.lines(table.scan());
    long version = table.version();
    assertThat(readByDeltaRs(folder)).isEqualTo(before);

    RandomFilters filters = new RandomFilters(table, seed);
    for (String condition :
        List.of(
            "whole = 7",
            "big < 0",
            "money > 0.5",
            "long_money <= -0.001",
            "wide > 1",
            "serial >= 50",
            "huge < 0",
            "text >= 'b'",
            "text LIKE 'a%'",
            "item IS NULL",
            "key IS NOT NULL",
            "day < DATE '1970-01-01'",
            "instant >= '2000-01-01T00:00:00Z'",
            "local < '2000-01-01 00:00:00'",
            "point.x > 0",
            "flag")) {
      assertThat(
              ((List<?>) deltaRs.ask("ids", folder, condition))
                  .stream().map(id -> ((Number) id).longValue()).sorted())
          .as(condition)
          .isEqualTo(filters.matching(SqlText.of(condition)));
    }

    // Each of these logs the statistics of Silt's files again.
    deltaRs.ask("delete", folder, "id % 4 = 1");
    assertThat(table.scan().where("id % 4 = 1").count()).isZero();
    deltaRs.ask("optimize", folder);
    assertThat(RowForm.lines(table.scan())).isEqualTo(readByDeltaRs(folder));
    deltaRs.ask("restore", folder, version);
    deltaRs.ask("checkpoint", folder);
    assertThat(RowForm.lines(DeltaTable.open(folder).scan())).isEqualTo(before);
    assertThat(new RandomFilters(DeltaTable.open(folder), seed).check(FILTERS))
        .isGreaterThan(FILTERS);
  }

  @Test
  void partitionValuesGoBothWays() {
    String schema =
        "id BIGINT, flag BOOLEAN, big BIGINT, real DOUBLE, text STRING, day DATE, instant TIMESTAMP, local TIMESTAMP_NTZ";
    List<String> partitions = List.of("flag", "big", "real", "text", "day", "instant", "local");
    Rows rows = Rows.ofMaps(schema, new RandomData(3).rows(schema, 0, 30));
    DeltaTable ours =
        DeltaTable.create(root.resolve("ours"))
            .partitionBy(partitions.toArray(String[]::new))
            .rows(rows)
            .execute();
    List<String> expected = RowForm.lines(ours.scan());
    assertThat(readByDeltaRs(root.resolve("ours"))).isEqualTo(expected);

    deltaRs.ask("append", root.resolve("theirs"), file(ours.scan()), partitions, Map.of());
    DeltaTable theirs = DeltaTable.open(root.resolve("theirs"));
    assertThat(RowForm.lines(theirs.scan())).isEqualTo(expected);
    new RandomFilters(theirs, 3).check(FILTERS);
  }

  @Test
  void siltReadsPyarrowsBrotliTimesAndHalves() {
    Path file = root.resolve("sample.parquet");
    deltaRs.ask("sample", file);
    assertThat(Rows.parquet(file).toList())
        .extracting(
            row -> row.get(0),
            row -> row.get(1),
            row -> row.get(2),
            row -> row.getString(3).length())
        .containsExactly(
            tuple("00:00:01", "00:00:00.000000001", 65504f, 5_000_000),
            tuple(null, "23:59:59.999999999", -0x1p-24f, 1));
  }

  @Test
  void pyarrowFindsTheRowsOfFilesWithoutABound() {
    Path folder = root.resolve("table");
    DeltaTable table = DeltaTable.create(folder).schema("id INT, x DOUBLE").execute();
    for (double odd : List.of(Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY)) {
      table
          .append(Rows.ofMaps(List.of(Map.of("id", 1, "x", 1.5), Map.of("id", 2, "x", odd))))
          .execute();
    }
    assertThat(deltaRs.ask("equal", folder, "x", 1.5)).hasToString("3");
    table.log().checkpoint();
    assertThat(deltaRs.ask("equal", folder, "x", 1.5)).hasToString("3");
    assertThat(deltaRs.ask("equal", folder, "id", 2)).hasToString("3");
  }

  @Test
  void deltaRsHonoursOurRetentionHoweverItWasTyped() {
    Path folder = root.resolve("table");
    DeltaTable.create(folder)
        .schema("id INT")
        .property("delta.deletedFileRetentionDuration", "4 WEEKS 2 days")
        .execute();
    assertThatThrownBy(() -> deltaRs.ask("vacuum", folder, 29 * 24))
        .hasMessageContaining("720 hours");
  }

  @Test
  void siltWritesUnderThePropertiesThatDeltaRsAllows() {
    Path folder = root.resolve("table");
    String schema = "id BIGINT, s STRUCT<x: INT>";
    Rows rows = Rows.ofMaps(schema, List.of(Map.of("id", 1, "s", Map.of("x", 5))));
    deltaRs.ask(
        "append",
        folder,
        file(rows),
        List.of(),
        Map.of(
            "delta.isolationLevel",
            "SnapshotIsolation",
            "delta.dataSkippingStatsColumns",
            "x,gone"));
    DeltaTable table = DeltaTable.open(folder);
    table.append(rows).execute();
    table.update().set("id", "2").execute();
    table.alter().addColumns("more INT").execute();
    assertThat(readByDeltaRs(folder)).containsExactly("[2,[5],null]", "[2,[5],null]");
    assertThat(table.scan().where("s.x = 6").report().filesSkippedByStatistics()).isEqualTo(2);
  }
}
