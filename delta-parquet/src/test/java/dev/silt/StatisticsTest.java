package dev.silt;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The statistics that go into the log, and the filters that they must not defeat. */
class StatisticsTest extends TableFixture {
  private DeltaTable table(String type, Object... values) {
    return define("c " + type).rows(rows("c " + type, values)).execute();
  }

  private void assertFinds(String condition, Object... parameters) {
    assertThat(DeltaTable.open(folder).scan().where(condition, parameters).toList()).hasSize(1);
    DeltaTable.open(folder).log().checkpoint();
    assertThat(DeltaTable.open(folder).scan().where(condition, parameters).toList()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(doubles = {Double.NaN, Double.POSITIVE_INFINITY})
  void valuesAboveAllNumbers(double high) {
    assertThat(files(table("DOUBLE", 1.0, high)).get(0).stats())
        .isEqualTo(
            "{\"numRecords\":2,\"minValues\":{\"c\":1.0},\"nullCount\":{\"c\":0},\"maxValuesIncomplete\":{}}");
    assertFinds("c > 100");
  }

  @Test
  void aMissingBoundHidesTheOthersFromOtherEnginesOnly() {
    String schema = "id INT, c DOUBLE, nothing INT";
    DeltaTable table = define(schema).rows(rows(schema, 1, Double.NaN, null)).execute();
    table.append(rows(schema, 2, 1.0, null)).execute();
    assertThat(files(table))
        .filteredOn(file -> file.stats().contains("\"maxValues\""))
        .singleElement()
        .matches(file -> file.stats().contains("\"id\":2"));
    assertThat(table.log().snapshot().files("id > 1")).hasSize(1);
    assertThat(table.log().snapshot().files("id < 1")).isEmpty();
  }

  @Test
  void aMissingBoundStaysHiddenAfterACheckpointOfStructs() {
    String schema = "id INT, c DOUBLE, nothing INT";
    define(schema, "checkpoint.writeStatsAsStruct", "true", "checkpoint.writeStatsAsJson", "false")
        .rows(rows(schema, 1, Double.NaN, null, 2, 1.0, null))
        .execute()
        .log()
        .checkpoint();
    DeltaTable table = DeltaTable.open(folder);
    assertThat(files(table).get(0).stats())
        .contains("\"minValues\":{\"id\":1,\"c\":1.0}", "\"maxValuesIncomplete\":{\"id\":2}")
        .doesNotContain("\"maxValues\"");
    assertThat(table.log().snapshot().files("id > 2")).isEmpty();
  }

  @Test
  void columnsThatNeedNoBoundsHideNothing() {
    String schema = "id INT, b BOOLEAN, x BINARY, a ARRAY<INT>, m MAP<INT, INT>, n INT, s STRING";
    DeltaTable table =
        define(schema)
            .rows(
                rows(
                    schema,
                    1,
                    true,
                    new byte[] {1},
                    List.of(1),
                    Map.of(1, 1),
                    null,
                    "é".repeat(10_000)))
            .execute();
    assertThat(files(table).get(0).stats())
        .contains("\"minValues\":{\"id\":1,\"s\":", "\"maxValues\":{\"id\":1,\"s\":");
  }

  @Test
  void timestampsAreCutToMillisecondsInUtc() {
    Instant old = Instant.parse("1850-01-01T00:00:00Z");
    Instant fine = Instant.parse("2024-01-01T23:59:59.807126Z");
    assertThat(files(table("TIMESTAMP", old, fine)).get(0).stats())
        .contains("\"1850-01-01T00:00:00.000Z\"", "\"2024-01-01T23:59:59.807Z\"");
    assertFinds("c = ?", old);
    assertFinds("c = ?", fine);
  }

  @Test
  void aShortenedMaximumStillSortsAbove() {
    String value = "a".repeat(32) + "\uD83C\uDF3C";
    assertThat(files(table("STRING", value)).get(0).stats())
        .contains("\"maxValues\":{\"c\":\"" + "a".repeat(31) + "b\"}");
    assertFinds("c = ?", value);
  }

  @Test
  void stringsSortByTheirBytes() {
    assertThat(files(table("STRING", "\uFF5E", "\uD83D\uDE00")).get(0).stats())
        .contains("\"maxValues\":{\"c\":\"\uD83D\uDE00\"}");
    assertFinds("c > '\uFF5E'");
  }

  @Test
  void onlyTheFirst32LeavesHaveStatistics() {
    String schema =
        "s STRUCT<a: INT, b: INT>, "
            + IntStream.rangeClosed(2, 40).mapToObj(i -> "c" + i + " INT").collect(joining(", "));
    DeltaTable table =
        define(schema)
            .rows(Rows.ofMaps(List.of(Map.of("s", Map.of("b", 1), "c31", 1, "c32", 1, "c40", 1))))
            .execute();
    assertThat(files(table).get(0).stats())
        .contains("\"s\":{\"b\":1}", "\"c31\":1")
        .doesNotContain("c32");
    assertFinds("c40 = 1");
    assertThat(table.scan().where("s.b = 2").report().filesSkippedByStatistics()).isEqualTo(1);
  }

  @Test
  void copiedColumnsKeepTheirStatistics() {
    DeltaTable table = DeltaTable.create(folder).rows(items(5, 9)).execute();
    table.update().set("name", "'z'").where("id = 6").execute();
    assertThat(files(table).get(0).stats())
        .contains(
            "\"minValues\":{\"id\":5,\"name\":\"n5\"},\"maxValues\":{\"id\":8,\"name\":\"z\"}");
  }

  @Test
  void ourOwnFilesAreSkippedByEveryStatistic() {
    String schema = "real DOUBLE, huge DECIMAL(38,0), item INT, tags ARRAY<INT>";
    DeltaTable table =
        define(schema).rows(rows(schema, 1.5, new BigDecimal("1e30"), 1, List.of(1))).execute();
    assertThat(
            table
                .scan()
                .where("real > 1.5 OR huge > ? OR item IS NULL", new BigDecimal("1e30"))
                .report()
                .filesSkippedByStatistics())
        .isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"32", "1", "0"})
  void randomFiltersMissNoRow(String prefixLength) {
    DeltaTable table =
        define(RandomData.ALL_TYPES, "dataSkippingStringPrefixLength", prefixLength).execute();
    RandomData data = new RandomData(Long.parseLong(prefixLength));
    for (int file = 0; file < 9; file++) {
      table
          .append(
              Rows.ofMaps(
                  RandomData.ALL_TYPES, data.rows(RandomData.ALL_TYPES, 10L * file, 1 + file % 4)))
          .execute();
    }
    assertThat(new RandomFilters(table, 1).check(200)).isGreaterThan(200);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          x | {"s":{"x":0}}
          gone, S.Y | {"s":{"y":0}}
          "odd name", , s | {"s":{"x":0,"y":0}}
          gone | {}
          """)
  void statisticsColumnsMayNameALeafOrNothing(String names, String nullCounts) {
    DeltaTable table =
        define("id INT, s STRUCT<x: INT, y: INT>", "dataSkippingStatsColumns", names)
            .rows(Rows.ofMaps(List.of(Map.of("id", 1, "s", Map.of("x", 2, "y", 3)))))
            .execute();
    assertThat(files(table).get(0).stats()).endsWith("\"nullCount\":" + nullCounts + "}");
    assertFinds("s.x = 2 AND s.y = 3");
  }

  @Test
  void aWidenedFloatIsStillFound() {
    DeltaTable table = table("FLOAT", 1.1f);
    table
        .alter()
        .setProperty("delta.enableTypeWidening", "true")
        .widenColumn("c", "DOUBLE")
        .execute();
    assertFinds("c = ?", (double) 1.1f);
  }
}
