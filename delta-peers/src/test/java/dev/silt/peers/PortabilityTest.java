package dev.silt.peers;

import static dev.silt.peers.Engines.agreed;
import static dev.silt.peers.Engines.query;
import static dev.silt.peers.Engines.spark;
import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.DeltaTable;
import dev.silt.RowForm;
import dev.silt.Rows;
import dev.silt.sql.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Spark takes what Silt writes as it is meant, whatever Spark's settings and however it was typed.
 */
@Tag("peers")
class PortabilityTest {
  private static final String EARLY_TIMES =
      "SELECT 1 id, DATE '0001-01-01' d, TIMESTAMP '1000-02-03 04:05:06' t, array(DATE '1582-10-04') a";
  private static final String REBASE = "spark.sql.parquet.datetimeRebaseModeIn";

  @TempDir Path root;

  private Rows silt(String sql) {
    return SqlSession.open(root.toString()).execute(sql);
  }

  @Test
  void earlyDatesAreRightInEveryRebaseMode() {
    String ours = Peer.table(root.resolve("ours"));
    String legacy = Peer.table(root.resolve("legacy"));
    silt("CREATE TABLE " + ours + " AS " + EARLY_TIMES);
    try {
      spark().sql("SET " + REBASE + "Write = LEGACY");
      spark().sql("SET spark.sql.parquet.outputTimestampType = TIMESTAMP_MICROS");
      spark().sql("CREATE TABLE " + legacy + " USING delta AS " + EARLY_TIMES);
      for (String table : List.of(ours, legacy)) {
        // This copies the other columns as bytes, if they are in our calendar.
        silt("UPDATE " + table + " SET id = 1");
        silt("INSERT INTO " + table + " " + EARLY_TIMES);
        for (String mode : List.of("LEGACY", "EXCEPTION", "CORRECTED")) {
          spark().sql("SET " + REBASE + "Read = " + mode);
          assertThat(
                  query("SELECT * FROM " + table + " WHERE d = '0001-01-01' AND t < '1000-02-04'"))
              .as(table + " in " + mode)
              .isEqualTo(RowForm.lines(silt(EARLY_TIMES + " UNION ALL " + EARLY_TIMES)));
        }
      }
    } finally {
      Stream.of(REBASE + "Read", REBASE + "Write", "spark.sql.parquet.outputTimestampType")
          .forEach(setting -> spark().sql("RESET " + setting));
    }
  }

  @Test
  void theyOpenATableWhosePropertiesWereTypedLoosely() {
    Path folder = root.resolve("table");
    DeltaTable.create(folder)
        .property("delta.checkpointPolicy", "V2")
        .property("delta.columnMapping.mode", "NAME")
        .property("delta.enableChangeDataFeed", "true ")
        .property("delta.checkpointInterval", " 1")
        .property("delta.logRetentionDuration", "5 WEEKS 1 day")
        .property("delta.dataSkippingStringPrefixLength", "0")
        .rows(Rows.ofMaps(List.of(Map.of("id", 1, "name", "one"))))
        .execute();
    spark().sql("INSERT INTO " + Peer.table(folder) + " (id, name) VALUES (2, 'two')");
    assertThat(agreed(folder)).hasSize(2);
    for (String name : List.of("one", "two")) {
      assertThat(DeltaTable.open(folder).scan().where("name = ?", name).count()).isEqualTo(1);
      assertThat(query("SELECT * FROM " + Peer.table(folder) + " WHERE name = '" + name + "'"))
          .hasSize(1);
    }
  }

  @Test
  void ourManifestsAreThoseThatSparkWouldWrite() throws IOException {
    Path folder = root.resolve("table");
    String table = Peer.table(folder);
    spark()
        .sql(
            "CREATE TABLE %s (id INT, p STRING, d DATE) USING delta PARTITIONED BY (p, d) TBLPROPERTIES ('delta.compatibility.symlinkFormatManifest.enabled' = true)"
                .formatted(table));
    spark()
        .sql(
            "INSERT INTO "
                + table
                + " VALUES (1, 'a b', '2024-01-02'), (2, 'x:y<z', NULL), (3, 'gone', NULL)");
    silt(
        "INSERT INTO "
            + table
            + " VALUES (4, 'a b', '2024-01-02'), (5, '50%', NULL), (6, 'x:y<z', NULL)");
    spark().sql("INSERT INTO " + table + " VALUES (7, '50%', NULL)");
    silt("DELETE FROM " + table + " WHERE id IN (1, 3)");

    Map<Path, List<String>> ours = manifests(folder);
    assertThat(ours).hasSize(3);
    // Hadoop checks each against a checksum file, which must not be that of Spark's older manifest.
    assertThat(
            query(
                "SELECT * FROM text.`"
                    + folder.resolve("_symlink_format_manifest/*/*/manifest")
                    + "`"))
        .hasSize(5);
    spark().sql("GENERATE symlink_format_manifest FOR TABLE " + table);
    assertThat(ours).isEqualTo(manifests(folder));
  }

  private static Map<Path, List<String>> manifests(Path table) throws IOException {
    Map<Path, List<String>> manifests = new TreeMap<>();
    try (Stream<Path> all = Files.walk(table)) {
      for (Path file : all.filter(each -> each.endsWith("manifest")).toList()) {
        manifests.put(file, Files.readAllLines(file).stream().sorted().toList());
      }
    }
    return manifests;
  }
}
