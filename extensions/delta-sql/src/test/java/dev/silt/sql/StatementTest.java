package dev.silt.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.internal.sql.Ddl;
import dev.silt.internal.types.Types;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

class StatementTest extends SqlFixture {
  @Test
  void createsTablesWithAllTheirClauses() {
    run(
        """
        CREATE TABLE t (id BIGINT GENERATED ALWAYS AS IDENTITY, day DATE NOT NULL COMMENT 'when', y INT GENERATED ALWAYS AS (year(day)),
          CONSTRAINT recent CHECK (y > 2000))
        USING DELTA PARTITIONED BY (y) COMMENT 'days' TBLPROPERTIES (delta.enableChangeDataFeed = true, 'own' 'x');
        INSERT INTO t (day) VALUES ('2024-01-02')""");
    assertThat(run("SELECT * FROM t")).isEqualTo("[1,2024-01-02,2024]");
    assertThat(run("DESCRIBE t")).isEqualTo("[day,DATE,when] [id,BIGINT,null] [y,INT,null]");
    assertThat(run("SHOW TBLPROPERTIES t (own)")).isEqualTo("[own,x]");
    assertThat(run("DESCRIBE DETAIL t")).contains(",days,", "[y]");
    refused("INSERT INTO t (day) VALUES ('1999-01-01')", "recent");
    refused("CREATE TABLE t (a INT)", "already exists");
    run(
        "CREATE TABLE IF NOT EXISTS t (a INT); CREATE OR REPLACE TABLE u CLUSTER BY (n) AS SELECT count(*) AS n FROM t");
    assertThat(run("CREATE OR REPLACE TABLE u AS SELECT n + 1 AS m FROM u; SELECT m FROM u"))
        .isEqualTo("[2]");
    assertThat(run("SHOW COLUMNS FROM u")).isEqualTo("[m]");
    refused("CREATE TABLE v USING csv", "USING csv is not supported");
  }

  @Test
  void insertsAndOverwrites() {
    assertThat(
            run(
                "CREATE TABLE t (a INT, m DECIMAL(4,1)) PARTITIONED BY (p STRING); INSERT INTO t VALUES (1, 1.25, 'x'), (2, 2, 'y')"))
        .isEqualTo("[2,2]");
    run(
        "INSERT INTO t BY NAME SELECT 'z' AS p, 3 AS a; INSERT OVERWRITE t PARTITION (p = 'y') VALUES (4, 4)");
    assertThat(run("SELECT * FROM t")).isEqualTo("[1,1.3,x] [3,null,z] [4,4.0,y]");
    run(
        "INSERT INTO t REPLACE WHERE a > 2 VALUES (5, 5, 'w'); SET spark.sql.sources.partitionOverwriteMode = dynamic; INSERT OVERWRITE t VALUES (6, 6, 'w')");
    assertThat(run("SELECT a FROM t")).isEqualTo("[1] [6]");
    refused("INSERT INTO t VALUES (1)", "has 1 columns, but 3");
    refused("INSERT INTO t VALUES ('x', 1, 'p')", "`a`", "'x'");
    assertThat(run("TRUNCATE TABLE t; SELECT * FROM t")).isEmpty();
  }

  @Test
  void changesRows() {
    run("CREATE TABLE t AS SELECT id, 'n' || id AS name FROM range(5)");
    assertThat(run("UPDATE t AS x SET x.name = upper(x.name) || ? WHERE x.id < ?", "'; --", 1))
        .isEqualTo("[1]");
    assertThat(run("DELETE FROM t WHERE t.id IN (?)", List.of(4, 9))).isEqualTo("[1]");
    assertThat(
            run(
                """
                MERGE INTO t USING (SELECT * FROM VALUES (1, 'a'), (2, NULL), (7, 'b') v(id, name)) s ON t.id = s.id
                WHEN MATCHED AND s.name IS NULL THEN DELETE
                WHEN MATCHED THEN UPDATE SET *
                WHEN NOT MATCHED THEN INSERT (id, name) VALUES (s.id, s.name || ?)
                WHEN NOT MATCHED BY SOURCE AND t.id = 3 THEN UPDATE SET t.name = 'old'""",
                "!"))
        .isEqualTo("[4,2,1,1]");
    assertThat(run("SELECT * FROM t")).isEqualTo("[0,N0'; --] [1,a] [3,old] [7,b!]");
    run(
        "CREATE TEMP VIEW more AS SELECT 8L AS id, 'c' AS name, 1 AS extra; MERGE WITH SCHEMA EVOLUTION INTO t USING more ON t.id = more.id WHEN NOT MATCHED THEN INSERT *");
    assertThat(run("SELECT extra FROM t WHERE id = 8")).isEqualTo("[1]");
    assertThat(table("t").history(4).get(2).parameters().get("predicate")).contains("id IN (4, 9)");
    refused("DELETE FROM t WHERE id IN (SELECT 1)", "subquery", "MERGE");
    refused("MERGE INTO t USING more ON true WHEN MATCHED THEN INSERT *", "does not fit together");
  }

  @Test
  void anInsertThatReadsItsOwnTableSeesTheCommitsBeforeIt() {
    run("CREATE TABLE t AS VALUES 1");
    AtomicBoolean raced = new AtomicBoolean();
    sql.onProgress(
        (done, total) -> {
          if (!raced.getAndSet(true)) {
            run("INSERT INTO t SELECT max(col1) + 1 FROM t");
          }
        });
    assertThat(run("INSERT INTO t SELECT max(col1) + 1 FROM t; SELECT * FROM t"))
        .isEqualTo("[1] [2] [3]");
  }

  @Test
  void addsPlainColumnsInTheirOrder() {
    run(
        """
        CREATE TABLE t (a INT);
        ALTER TABLE t ADD COLUMNS (c DECIMAL(4, 1) COMMENT 'x, y' -- a remark
          , b STRUCT<x: INT, y: INT>);
        INSERT INTO t VALUES (1, 2, NULL)
        """);
    assertThat(run("SELECT a, c, b.y FROM t")).isEqualTo("[1,2.0,null]");
  }

  @Test
  void altersTables() {
    run(
        """
        CREATE TABLE t (a INT, s STRUCT<x: INT>, gone INT) TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.enableTypeWidening' = 'true', 'k' = 'v');
        ALTER TABLE t ADD COLUMNS (b STRING FIRST, s.y INT);
        ALTER TABLE t RENAME COLUMN a TO c;
        ALTER TABLE t DROP COLUMN gone;
        ALTER TABLE t ALTER COLUMN c TYPE BIGINT;
        ALTER TABLE t ALTER COLUMN c AFTER s;
        ALTER TABLE t ALTER COLUMN c SET NOT NULL;
        ALTER TABLE t ALTER b COMMENT 'note';
        ALTER TABLE t ADD CONSTRAINT positive CHECK (c > 0);
        ALTER TABLE t DROP CONSTRAINT IF EXISTS other;
        ALTER TABLE t UNSET TBLPROPERTIES IF EXISTS ('k', 'absent');
        ALTER TABLE t SET TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported');
        ALTER TABLE t ALTER b SET DEFAULT 'd';
        ALTER TABLE t CLUSTER BY (c);
        CREATE BLOOMFILTER INDEX ON TABLE t FOR COLUMNS (b OPTIONS (fpp = 0.01)) OPTIONS (numItems = 50, maxExpectedFpp = 0.5)""");
    assertThat(Types.plain(table("t").schema()))
        .isEqualTo(Ddl.type("STRUCT<b: STRING, s: STRUCT<x: INT, y: INT>, c: BIGINT>"));
    assertThat(table("t").schema().field("b").metadata())
        .containsEntry("delta.bloomFilter.fpp", 0.01)
        .containsEntry("comment", "note");
    assertThat(table("t").detail().clusteringColumns()).containsExactly("c");
    assertThat(run("INSERT INTO t (c) VALUES (1); SELECT b FROM t")).isEqualTo("[d]");
    refused("INSERT INTO t (c) VALUES (0)", "positive");
    run("DROP BLOOMFILTER INDEX ON t");
    assertThat(table("t").schema().field("b").metadata())
        .doesNotContainKey("delta.bloomFilter.fpp");
  }

  @Test
  void travelsRestoresClonesAndCleansUp() throws IOException {
    run(
        "CREATE TABLE t (a INT) TBLPROPERTIES (delta.enableChangeDataFeed = true); INSERT INTO t VALUES 1; INSERT INTO t VALUES 2");
    assertThat(run("SELECT * FROM t VERSION AS OF 1")).isEqualTo("[1]");
    assertThat(
            run("SELECT x.a FROM t TIMESTAMP AS OF ? x", table("t").history().get(1).timestamp()))
        .isEqualTo("[1]");
    assertThat(run("SELECT a, _change_type FROM table_changes('t', 2)")).isEqualTo("[2,insert]");
    assertThat(run("OPTIMIZE t ZORDER BY (a)")).startsWith("[3,1,2,");
    assertThat(run("CREATE TABLE c SHALLOW CLONE t VERSION AS OF 1; SELECT * FROM c"))
        .isEqualTo("[1]");
    assertThat(
            run("RESTORE TABLE t TO VERSION AS OF 1; REORG TABLE t APPLY (PURGE); SELECT * FROM t"))
        .isEqualTo("[1]");
    assertThat(run("DESCRIBE HISTORY t LIMIT 1")).contains("RESTORE");
    refused("VACUUM t RETAIN 0 HOURS", "retentionDurationCheck");
    assertThat(
            run("SET spark.databricks.delta.retentionDurationCheck.enabled = false; VACUUM t RETAIN 0 HOURS DRY RUN")
                .split(" ", -1))
        .hasSize(2);
    assertThat(run("VACUUM t RETAIN 0 HOURS")).startsWith("[2,");
    String file = table("t").log().snapshot().files().get(0).path();
    Files.move(
        Path.of(table("t").location(), file),
        Files.createDirectory(root.resolve("plain")).resolve(file));
    assertThat(run("FSCK REPAIR TABLE t")).isEqualTo("[" + file + "]");
    assertThat(run("CONVERT TO DELTA parquet.`${root}/plain`; SELECT * FROM delta.`${root}/plain`"))
        .isEqualTo("[1]");
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "Links need a privilege there")
  void dropDeletesOnlyWhatTheWarehouseOwns() throws IOException {
    run(
        "CREATE DATABASE sales; USE sales; CREATE TABLE own AS VALUES 1; CREATE TABLE outside LOCATION '${root}/outside' AS VALUES 2; CREATE TABLE default.t AS VALUES 3");
    Files.createSymbolicLink(Path.of(sql.location("own"), "link"), root.resolve("outside"));
    assertThat(run("SHOW TABLES")).isEqualTo("[sales,outside,false] [sales,own,false]");
    assertThat(run("SHOW DATABASES")).isEqualTo("[default] [sales]");
    assertThat(run("SELECT * FROM Sales.OUTSIDE")).isEqualTo("[2]");
    refused("DROP DATABASE sales", "CASCADE");
    refused("DROP TABLE delta.`${root}/outside`", "only the warehouse's own");
    refused("DROP TABLE `../outside`", "cannot name a table");
    refused("SELECT * FROM onw", "no table onw", "own");
    run("DROP DATABASE sales CASCADE; DROP TABLE IF EXISTS absent");
    assertThat(root.resolve("warehouse").toFile().list()).containsExactly("t");
    assertThat(run("CREATE TABLE again LOCATION '${root}/outside'; SELECT * FROM again"))
        .isEqualTo("[2]");
  }

  @Test
  void settingsStayText() {
    sql.set("name", "x' OR '1'='1\\").set("n", "2");
    assertThat(sql.execute("SELECT '<${name}>' AS `${name}`, ${n} -- ${absent}").toList())
        .hasToString("[{x' OR '1'='1\\=<x' OR '1'='1\\>, 2=2}]");
    refused("SELECT ${name}", "more than a name or a number");
    refused("SELECT '${absent}'", "${absent} has no value");
    refused("SET spark.sql.session.timeZone = CET", "no Spark setting");
    assertThat(run("SET a.b = c d; SET a.b")).isEqualTo("[a.b,c d]");
    assertThat(SqlSession.split("-- a;\nSELECT ';' /* ; */;; SELECT 2 -- end"))
        .containsExactly("SELECT ';' /* ; */", "SELECT 2 -- end");
  }

  @Test
  void defaultStandsForAColumnsDefault() {
    run("CREATE TABLE t (id INT, note STRING DEFAULT 'none', n INT)");
    run("INSERT INTO t VALUES (1, '\uD83D\uDE00', DEFAULT), (?, default, 5)", 2);
    assertThat(run("UPDATE t SET note = DEFAULT WHERE id = 1; SELECT * FROM t"))
        .isEqualTo("[1,none,null] [2,none,5]");
    assertThat(
            run(
                """
        MERGE INTO t USING (SELECT 2 AS id UNION ALL SELECT 3) s ON t.id = s.id
        WHEN MATCHED THEN UPDATE SET t.n = DEFAULT WHEN NOT MATCHED THEN INSERT (id, note) VALUES (s.id, DEFAULT);
        SELECT * FROM t"""))
        .isEqualTo("[1,none,null] [2,none,null] [3,none,null]");
  }
}
