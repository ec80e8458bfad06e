package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.SchemaMismatchException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A table's definition is stored so that other engines read it, or else is refused. */
class PropertyTest extends TableFixture {
  private Map<String, String> properties() {
    return DeltaTable.open(folder).log().snapshot().metadata().configuration();
  }

  /** Changes the first commit, as if another program had written it. */
  private void forge(String text, String replacement) throws IOException {
    Path commit = folder.resolve("_delta_log/00000000000000000000.json");
    assertThat(commit).content().contains(text);
    Files.writeString(commit, Files.readString(commit).replace(text, replacement));
    Files.deleteIfExists(folder.resolve("_delta_log/00000000000000000000.crc"));
  }

  @ParameterizedTest
  @CsvSource({
    "checkpointPolicy, V2, v2",
    "columnMapping.mode, NAME, name",
    "enableChangeDataFeed, 'True ', true",
    "randomizeFilePrefixes, ' TRUE', true",
    "checkpointInterval, ' +007', 7",
    "isolationLevel, snapshot_isolation, SnapshotIsolation",
    "parquet.compression.codec, SNAPPY, snappy",
    "targetFileSize, 1 MB, 1048576",
    "logRetentionDuration, 60 DAYS, interval 60 days",
    "logRetentionDuration, interval 1 week, interval 1 week",
    "deletedFileRetentionDuration, INTERVAL 1 day 12 hours, interval 36 hours",
    "checkpointRetentionDuration, 0 hours, interval 0 hours"
  })
  void valuesAreStoredInOneSpelling(String key, String typed, String stored) {
    DeltaTable table = define("id INT", key, typed).execute();
    assertThat(properties()).containsEntry("delta." + key, stored);
    table.alter().setProperty("DELTA." + key, typed).execute();
    assertThat(table.version()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "checkpointInterval, 3000000000, at most",
    "randomPrefixLength, two, whole number",
    "randomizeFilePrefixes, yes, 'true, false'",
    "checkpointRetentionDuration, 1 month, weeks",
    "parquet.format.version, v2, 2.12.0"
  })
  void valuesThatSparkCannotParseAreRefused(String key, String value, String wayOut) {
    DeltaTable table = define("id INT").execute();
    assertRefused(
        () -> table.alter().setProperty("delta." + key, value).execute(),
        InvalidOperationException.class,
        key,
        wayOut);
  }

  @Test
  void theNextAlterMendsAStoredSpelling() throws IOException {
    define("id INT", "checkpointPolicy", "v2", "targetFileSize", "1024").execute();
    forge("\"v2\"", "\"V2\"");
    forge("\"1024\"", "\"1kb\"");
    DeltaTable.open(folder).alter().comment("mended").execute();
    assertThat(properties())
        .isEqualTo(Map.of("delta.checkpointPolicy", "v2", "delta.targetFileSize", "1kb"));
  }

  @Test
  void rowTrackingIsNotBothEnabledAndSuspended() {
    DeltaTable table = define("id BIGINT, name STRING", "enableRowTracking", "true").execute();
    assertRefused(
        () -> table.alter().setProperty("delta.rowTrackingSuspended", "true").execute(),
        InvalidOperationException.class,
        "enabled and suspended");
    table
        .alter()
        .setProperty("delta.rowTrackingSuspended", "true")
        .setProperty("delta.enableRowTracking", "false")
        .execute();
    table.append(items(0, 3)).execute();
    assertRefused(
        () -> table.alter().setProperty("delta.enableRowTracking", "true").execute(),
        InvalidOperationException.class,
        "enabled and suspended");
    table
        .alter()
        .setProperty("delta.enableRowTracking", "true")
        .unsetProperty("delta.rowTrackingSuspended")
        .execute();
    assertThat(files(table).get(0).baseRowId()).isZero();
  }

  @Test
  void aClusteredTableNeverBecomesPartitioned() {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 3)).clusterBy("id").execute();
    Runnable replace =
        () -> DeltaTable.create(folder).rows(items(0, 3)).partitionBy("name").orReplace().execute();
    assertRefused(replace, InvalidOperationException.class, "clustered", "new location");
    table.alter().clusterBy().execute();
    assertRefused(replace, InvalidOperationException.class, "clustered");
    assertRefused(
        () -> table.overwrite(items(0, 3)).overwriteSchema().partitionBy("name").execute(),
        InvalidOperationException.class,
        "clustered");
  }

  @Test
  void aPartitionedVersionCanBeRestored() {
    DeltaTable table = DeltaTable.create(folder).rows(items(0, 1)).partitionBy("name").execute();
    DeltaTable.create(folder).rows(items(5, 6)).clusterBy("id").orReplace().execute();
    table.restore().toVersion(0).execute();
    table.alter().comment("still writable").execute();
    assertThat(text(table)).isEqualTo("[0,n0]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "v VARIANT DEFAULT parse_json('1')",
        "v VARIANT GENERATED ALWAYS AS (parse_json(text))",
        "v ARRAY<VARIANT> GENERATED ALWAYS AS (array(parse_json(text)))"
      })
  void aVariantIsNeitherGeneratedNorDefaulted(String column) {
    assertThatThrownBy(() -> define("text STRING, " + column).execute())
        .isInstanceOf(SchemaMismatchException.class)
        .hasMessageContainingAll(folder.toString(), "`v`", "VARIANT");
  }

  @Test
  void aVariantMayDefaultToNullAndKeepsAStoredDefault() throws IOException {
    DeltaTable table = define("id INT, v VARIANT DEFAULT NULL").execute();
    assertRefused(
        () -> table.alter().setDefault("v", "parse_json('1')").execute(),
        SchemaMismatchException.class,
        "`v`");
    forge("\\\"NULL\\\"", "\\\"parse_json('1')\\\"");
    DeltaTable stored = DeltaTable.open(folder);
    stored.alter().addColumns("more INT").execute();
    stored.append(rows("id INT", 5)).execute();
    assertThat(text(stored)).isEqualTo("[5,1,null]");
  }
}
