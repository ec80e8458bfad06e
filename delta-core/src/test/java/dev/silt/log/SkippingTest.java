package dev.silt.log;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.action.AddFile;
import dev.silt.internal.protocol.Locations;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullAndEmptySource;
import org.junit.jupiter.params.provider.ValueSource;

class SkippingTest extends LogFixture {
  private static final String OURS = "a/part-6e17f312-185e-4266-9086-71c9b35b5b8b.zstd.parquet";
  private static final String THEIRS =
      "part-00000-6e17f312-185e-4266-9086-71c9b35b5b8b-c000.snappy.parquet";

  /** Whether a file with one column {@code c} and these statistics is kept for a condition. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      INT | 5 | 9 | 0 | c = 4 OR c > 9 | false
      INT | 5 | 9 | 0 | c IN (1, 7L) | true
      INT | 5 | 9 | 0 | NOT (c >= 5.0) | false
      INT | 5 | 5 | 1 | c <> 5 | false
      INT | 5 | 5 | 1 | NOT c <=> 5 | true
      INT | 5 | 9 | 0 | c IS NULL | false
      INT | null | null | null | c = 1 AND c IS NULL | true
      INT | null | null | 2 | c IS NOT NULL | false
      INT | "x" | [] | {} | c = 1 | true
      DOUBLE | 1.0 | "NaN" | 0 | c > 100 | true
      DOUBLE | NaN | NaN | 0 | c = 1 | true
      FLOAT | 1.1 | 1.1 | 0 | c = 1.1F | true
      DOUBLE | 1.0 | 2.0 | 0 | c > 100 | false
      DECIMAL(38,0) | 1 | 99999999999999999999999999999999999998 | 0 | c = 99999999999999999999999999999999999999 | false
      DECIMAL(38,0) | 1 | 9223372036854775807 | 0 | c > 9223372036854775807 | false
      STRING | "a" | "aaa\uFFFD" | 0 | c = 'aaa\uD83C\uDF3C' | true
      STRING | "ab" | "ad" | 0 | c LIKE 'a%' | true
      STRING | "ab" | "ad" | 0 | c LIKE 'b%' | false
      STRING | "a" | "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\uFFFD" | 0 | c = 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\uD83C\uDF3C' | true
      TIMESTAMP | "2024-01-01T23:59:59.807Z" | "2024-01-01T23:59:59.807Z" | 0 | c = '2024-01-01 23:59:59.807126' | true
      TIMESTAMP | "2024-01-01T23:59:59.807Z" | "2024-01-01T23:59:59.807Z" | 0 | c = '2024-01-01 23:59:59.809' | false
      TIMESTAMP | "1850-01-01T00:53:28.000+00:53" | "1850-01-01T00:53:28.000+00:53" | 0 | c = '1850-01-01 00:00:00' | true
      DATE | "2023-01-01" | "2023-06-01" | 0 | year(c) = 2024 | false
      """)
  void byStatistics(
      String type, String min, String max, String nulls, String condition, boolean kept) {
    assertKept("c " + type, OURS, statistics(min, max, "\"c\":" + nulls), condition, kept);
  }

  /** The bounds are spelled as delta-rs logs them for the values that the condition asks for. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      DECIMAL(20,2) | 1.2345678901234566e+17 | 1.2345678901234566e+17 | c = 123456789012345678.12 | true
      DECIMAL(20,2) | 1.2345678901234566e+17 | 1.2345678901234566e+17 | c = 123456789099999999 | false
      DECIMAL(18,0) | 123456789012345680 | 123456789012345680 | c = 123456789012345678 | true
      DECIMAL(18,0) | -1000000000000000000 | 1000000000000000000 | c = 999999999999999999 | true
      DECIMAL(18,0) | 5 | 9 | c = 3 OR c = 11 | false
      DECIMAL(10,2) | 0.05 | 0.09 | c = 0.04 OR c = 0.1 | false
      DECIMAL(38,0) | 9223372036854775807 | 9223372036854775807 | c = 10000000000000000000000000 | true
      DECIMAL(38,0) | 9223372036854775807 | 9223372036854775807 | c = 5 | false
      DECIMAL(38,0) | -9223372036854775808 | 0 | c < -10000000000000000000000000 | true
      DOUBLE | 1.0 | 2.0 | c > 5 | true
      DOUBLE | 1.0 | 1.0 | c <> 1 | true
      DOUBLE | 1.0 | 2.0 | NOT c < 5 | true
      DOUBLE | 1.0 | 2.0 | c IN (7, DOUBLE('NaN')) | true
      DOUBLE | 1.0 | 2.0 | c BETWEEN 5 AND DOUBLE('NaN') | true
      DOUBLE | 1.0 | 2.0 | NOT c BETWEEN 0 AND 3 | true
      DOUBLE | 1.0 | 2.0 | c > 5 OR c < 0 | true
      FLOAT | 1.0 | 2.0 | c > 5.5D | true
      DOUBLE | 1.0 | 2.0 | c IN (5, 7) | false
      DOUBLE | 1.0 | 2.0 | c BETWEEN 5 AND 7 | false
      FLOAT | 1.0 | 2.0 | c > 5.5D AND c < 7.5D | false
      DOUBLE | 1.0 | 2.0 | c < 1 | false
      """)
  void byAnotherEnginesBounds(String type, String min, String max, String condition, boolean kept) {
    assertKept("c " + type, THEIRS, statistics(min, max, "\"c\":0"), condition, kept);
  }

  /** Spark counts a list's NULLs under its name. delta-rs may count them as those of a column. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      ARRAY<INT> | false | "c":2 | c = 5 | true
      MAP<INT, INT> | false | "c":0 | c IS NULL | true
      ARRAY<INT> | false | "c":0,"other":0 | c IS NULL | false
      ARRAY<INT> | true | "c":0 | c IS NULL | false
      STRUCT<a: ARRAY<INT>> | false | "c":0 | c IS NULL | false
      """)
  void byNullCountsBesideAList(
      String other, boolean ours, String nulls, String condition, boolean kept) {
    assertKept(
        "c INT, other " + other,
        ours ? OURS : THEIRS,
        statistics("5", "5", nulls),
        condition,
        kept);
  }

  private static String statistics(String min, String max, String nulls) {
    return "{\"numRecords\":2,\"minValues\":{\"c\":%s},\"maxValues\":{\"c\":%s},\"nullCount\":{%s}}"
        .formatted(min, max, nulls);
  }

  private void assertKept(
      String schema, String path, String statistics, String condition, boolean kept) {
    DeltaLog log = create(schema, List.of());
    commit(log, transaction -> transaction.add(new AddFile(path, Map.of(), 1, 0, statistics)));
    assertThat(log.snapshot().files(condition)).hasSize(kept ? 1 : 0);
    log.checkpoint();
    assertThat(open().snapshot().files(condition)).hasSize(kept ? 1 : 0);
  }

  @ParameterizedTest
  @NullAndEmptySource
  @ValueSource(
      strings = {
        " ",
        "5",
        "{",
        "{\"minValues\":",
        "{\"a\":\"",
        "[",
        "{} ",
        "{}{\"minValues\":{\"c\":9}}",
        "\0\0"
      })
  void oddStatisticsDoNotSpoilThoseOfOtherFiles(String odd) {
    DeltaLog log = create("c BIGINT", List.of());
    String bounds = "{\"numRecords\":1,\"minValues\":{\"c\":%1$s},\"maxValues\":{\"c\":%1$s}}";
    List<String> all =
        Arrays.asList(bounds.formatted(1), odd, bounds.formatted(2), odd, odd, bounds.formatted(1));
    commit(
        log,
        transaction ->
            IntStream.range(0, all.size())
                .forEach(i -> transaction.add(new AddFile("f" + i, Map.of(), 1, 0, all.get(i)))));
    assertThat(log.snapshot().files("c = 1"))
        .extracting(AddFile::path)
        .containsExactlyInAnyOrder("f0", "f1", "f3", "f4", "f5");
    assertThat(log.snapshot().files("c = 2"))
        .extracting(AddFile::path)
        .containsExactlyInAnyOrder("f1", "f2", "f3", "f4");
  }

  /** The files have no statistics, so only their partition values can rule them out. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      c INT, p DECIMAL(10,2) | 1.5, 1.50, 2 | p = 1.5 | 1.5, 1.50
      c INT, p TIMESTAMP | 2024-03-10 10:00:00, 2024-03-10T10:00:00.123456Z | p > '2024-03-10 10:00:00' | 2024-03-10T10:00:00.123456Z
      c INT, p INT | 0, 1, 20 | c > 0 OR p = 1 | 0, 1, 20
      c INT, p INT | 0, 1, 20 | p <> 0 AND 10 / p > 1 | 1
      c DATE, p INT GENERATED ALWAYS AS (YEAR(c)) | 2022, 2023, 2024 | c >= '2023-12-31' | 2023, 2024
      c DATE, p INT GENERATED ALWAYS AS (YEAR(c)) | 2022, 2023, 2024 | c IN ('2022-01-01', '2024-01-01') | 2022, 2024
      c DATE, p INT GENERATED ALWAYS AS (YEAR(c)) | 2022, 2023, 2024 | NOT c = '2023-01-01' | 2022, 2023, 2024
      c DATE, p INT GENERATED ALWAYS AS (MONTH(c)) | 1, 2, 12 | c > '2023-06-01' | 1, 12, 2
      c TIMESTAMP_NTZ, p DATE GENERATED ALWAYS AS (CAST(c AS DATE)) | 2024-01-01, 2024-01-02 | c < '2024-01-01 23:00:00' | 2024-01-01
      c TIMESTAMP, p DATE GENERATED ALWAYS AS (CAST(c AS DATE)) | 2024-01-01, 2024-01-02, 2024-01-03 | c = '2024-01-01 23:00:00' | 2024-01-01, 2024-01-02
      c DATE, p STRING GENERATED ALWAYS AS (date_format(c, 'yyyy-MM')) | 2024-01, 2024-02, +10000-01 | c > '2024-02-10' | +10000-01, 2024-02
      c DATE, p STRING GENERATED ALWAYS AS (date_format(c, 'MM-yyyy')) | 01-2025, 02-2024 | c > '2024-02-10' | 01-2025, 02-2024
      c TIMESTAMP, p TIMESTAMP GENERATED ALWAYS AS (date_trunc('YEAR', c)) | 2023-01-01 00:00:00, 2024-01-01 00:00:00 | c > '2024-06-01' | 2024-01-01 00:00:00
      c STRING, p STRING GENERATED ALWAYS AS (substring(c, 1, 2)) | aa, ab, b | c >= 'abc' | ab, b
      c STRING, p STRING GENERATED ALWAYS AS (substring(c, 2, 1)) | a, b | c = 'abc' | b
      """)
  void byPartitionValues(String schema, String values, String condition, String kept) {
    DeltaLog log = create(schema, List.of("p"));
    commit(
        log,
        transaction ->
            Stream.of(values.split(", ", -1))
                .forEach(
                    value ->
                        transaction.add(
                            new AddFile(
                                Locations.toLogPath(value), Map.of("p", value), 1, 0, null))));
    assertThat(
            log.snapshot().files(condition).stream()
                .map(file -> file.partitionValues().get("p"))
                .sorted()
                .collect(joining(", ")))
        .isEqualTo(kept);
  }

  @Test
  void byYearMonthDayAndHourTogether() {
    List<String> units = List.of("year", "month", "day", "hour");
    DeltaLog log =
        create(
            "c TIMESTAMP_NTZ, "
                + units.stream()
                    .map(unit -> unit + " INT GENERATED ALWAYS AS (" + unit + "(c))")
                    .collect(joining(", ")),
            units);
    commit(
        log,
        transaction ->
            Stream.of("2023-12-31-22", "2023-12-31-23", "2024-1-1-0", "2024-1-1-1")
                .forEach(
                    hour ->
                        transaction.add(
                            new AddFile(
                                hour,
                                units.stream()
                                    .collect(
                                        Collectors.toMap(
                                            unit -> unit,
                                            unit -> hour.split("-", -1)[units.indexOf(unit)])),
                                1,
                                0,
                                null))));
    assertThat(
            paths(
                log.snapshot().files("c BETWEEN '2023-12-31 23:30:00' AND '2024-01-01 00:10:00'")))
        .containsExactly("2023-12-31-23", "2024-1-1-0");
  }
}
