package dev.silt.peers;

import dev.silt.DeltaTable;
import dev.silt.Rows;
import dev.silt.internal.util.Failures;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What the corners start from, at one size. Silt makes each when it is first needed. */
final class CornerTables {
  static final String COLUMNS =
      "id BIGINT, account INT, kind STRING, note STRING, amount DECIMAL(12,2), at TIMESTAMP";
  static final String JSON =
      "concat('{\"id\":', id, ',\"kind\":\"', kind, '\",\"tags\":[', account, ',2]}')";
  private static final String NEW = "CREATE TABLE @new ";
  private static final String COPY = "AS SELECT * FROM @events";
  private static final String ON = "TBLPROPERTIES (delta.%s = true) ";

  /** A row of {@code events}. */
  record Event(long id, int account, String kind, String note, BigDecimal amount, Instant at) {}

  private CornerTables() {}

  /** The statements that make a table {@code @new}. */
  private static List<String> statements(String name) {
    return switch (name) {
      case "events" ->
          List.of(
              NEW
                  + """
          AS SELECT id, int(id * 7919 % ($rows div 10)) AS account, concat('kind ', id * 31 % 20) AS kind,
            substr(md5(string(id)), 1, 8 + int(id % 17)) AS note, CAST(id * 104729 % 99991 / 100 AS DECIMAL(12,2)) AS amount,
            timestamp_seconds(1700000000 + id * 3) AS at FROM range($rows)""");
      case "target" -> List.of(NEW + COPY);
      case "empty" -> List.of(NEW + "(" + COLUMNS + ")");
      case "changes" ->
          List.of(
              NEW
                  + "AS SELECT if(id % 100 = 3, id, -id) AS id, account, 'new' AS kind, note, amount, at + INTERVAL 400 DAYS AS at FROM @events WHERE id % 100 IN (3, 4)");
      case "accounts" ->
          List.of(
              NEW
                  + "AS SELECT int(id) AS account, concat('owner ', id) AS owner FROM range($rows div 10)");
      case "bands" ->
          List.of(
              NEW
                  + "AS SELECT id * 5000 AS low, id * 5000 + 9 AS high FROM range($rows div 5000 + 1)");
      case "checked" ->
          List.of(
              NEW
                  + "("
                  + COLUMNS
                      .replace("BIGINT", "BIGINT NOT NULL")
                      .replace("note STRING", "note VARCHAR(30)")
                  + ")",
              "ALTER TABLE @new ADD CONSTRAINT sane CHECK (amount >= 0 AND kind LIKE 'kind%')");
      case "generated" ->
          List.of(
              NEW
                  + "("
                  + COLUMNS
                  + ", month STRING GENERATED ALWAYS AS (date_format(at, 'yyyy-MM')), venue STRING DEFAULT 'X')");
      case "numbered" ->
          List.of(NEW + "(" + COLUMNS + ", serial BIGINT GENERATED ALWAYS AS IDENTITY)");
      case "indexed" ->
          List.of(
              NEW + "(" + COLUMNS + ")",
              "CREATE BLOOMFILTER INDEX ON TABLE @new FOR COLUMNS (note)",
              "INSERT INTO @new SELECT * FROM @events");
      case "fed" ->
          List.of(
              NEW + ON.formatted("enableChangeDataFeed") + COPY,
              "UPDATE @new SET amount = 0 WHERE id % 10 = 1");
      case "marked" ->
          List.of(
              NEW + ON.formatted("enableDeletionVectors") + COPY,
              "DELETE FROM @new WHERE id % 10 = 1");
      case "tracked" -> List.of(NEW + ON.formatted("enableRowTracking") + COPY);
      case "mapped" -> List.of(NEW + "TBLPROPERTIES (delta.columnMapping.mode = 'name') " + COPY);
      case "clustered" -> List.of(NEW + "CLUSTER BY (account, note) " + COPY);
      case "parts" ->
          List.of(
              NEW + "PARTITIONED BY (part) AS SELECT *, int(id div 10000) AS part FROM @events");
      case "replaced" ->
          List.of(
              NEW + "PARTITIONED BY (part) AS SELECT * FROM @parts",
              "DELETE FROM @new WHERE part % 2 = 0");
      case "nested" ->
          List.of(
              NEW
                  + "AS SELECT id, struct(kind, amount) AS info, array(id, account, 7) AS list, map(kind, note) AS tags FROM @events");
      case "variants" -> List.of(NEW + "AS SELECT id, parse_json(" + JSON + ") AS v FROM @events");
      case "versions" ->
          List.of(
              NEW
                  + "AS SELECT id, kind, at AS since, CAST(NULL AS TIMESTAMP) AS until FROM @events");
      default -> List.of();
    };
  }

  /** Makes a table in the site, and those that it comes from. Other names stay free. */
  static void make(Site site, String name) {
    Path folder = site.folder().resolve(name);
    if (Files.exists(folder)) {
      return;
    }
    Datasets.delete(site.folder().resolve("new"));
    if (!name.equals("events")) {
      make(site, "events");
    }
    List<String> statements = statements(name);
    statements.stream()
        .flatMap(sql -> Corner.tables(sql).stream())
        .filter(table -> !table.equals("new"))
        .forEach(table -> make(site, table));
    statements.forEach(site::sql);
    switch (name) {
      case "csv", "json", "parquet" ->
          site.spark(
              "sql",
              "INSERT OVERWRITE DIRECTORY '#new' USING "
                  + name
                  + " OPTIONS (header true) SELECT * FROM @events");
      case "log" -> longLog(site);
      default -> {}
    }
    Path made = site.folder().resolve("new");
    if (Files.exists(made)) {
      Failures.io("move", made.toString(), () -> Files.move(made, folder));
    }
  }

  /** One commit for every 1,000 rows of the other tables, a minute apart. */
  private static void longLog(Site site) {
    site.sql(
        NEW
            + "(id BIGINT) TBLPROPERTIES (delta.checkpointInterval = 100, delta.enableChangeDataFeed = true, delta.logRetentionDuration = '9999 weeks', delta.deletedFileRetentionDuration = '9999 weeks')");
    DeltaTable table = site.table("new");
    long last = site.rows() / 1000 + 2L;
    for (long id = 1; id <= last; id++) {
      table.append(Rows.ofMaps(List.of(Map.of("id", id)))).execute();
    }
    for (long version = 0; version <= last; version++) {
      Path commit =
          site.folder().resolve(String.format(Locale.ROOT, "new/_delta_log/%020d.json", version));
      FileTime time =
          FileTime.from(
              Instant.parse("2024-01-01T00:00:00Z").plusSeconds(60 * (version - last / 2)));
      Failures.io("date", commit.toString(), () -> Files.setLastModifiedTime(commit, time));
    }
  }
}
