package dev.silt.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.DeltaTable;
import dev.silt.RowForm;
import dev.silt.pipeline.Pipeline;
import dev.silt.pipeline.SharedPipelines;
import dev.silt.pipeline.Workshop;
import dev.silt.sql.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("peers")
class SparkPipelineTest {
  private static final String DRIPS =
      "CREATE STREAMING TABLE puddle AS SELECT * FROM STREAM drips WITH (maxFilesPerTrigger = 1)";

  @TempDir static Path home;
  private static SparkCluster cluster;

  @TempDir Path root;
  private int runs;

  @BeforeAll
  static void startCluster() throws IOException {
    cluster = new SparkCluster(home);
  }

  @AfterAll
  static void stopCluster() throws IOException {
    try (SparkCluster stopped = cluster) {
      assertThat(stopped.busyWorkers()).isEqualTo(2);
    }
  }

  private String onSpark(Path file) {
    return cluster.submit(
        "pipeline",
        "run",
        file.toString(),
        "--engine",
        "spark",
        "--name",
        "p",
        "--warehouse",
        root + "/warehouse",
        "--set",
        "input=" + root + "/data",
        "--set",
        "root=" + root);
  }

  /** The run that has nothing to do is made on both engines. */
  private String inTurn(Path file) {
    if (++runs == 2) {
      Pipeline.named("p", root + "/warehouse")
          .set("input", root + "/data")
          .sql(file)
          .update()
          .execute();
    }
    return onSpark(file);
  }

  @Test
  void loansGiveTheirFigures() {
    SharedPipelines.loans(root, this::inTurn);
  }

  @Test
  void retailGivesItsFigures() {
    SharedPipelines.retail(root, this::inTurn);
  }

  @Test
  void theEnginesShareStateAndAgreeOnAllTypes() throws IOException {
    SqlSession sql = SqlSession.open(root + "/warehouse");
    sql.execute(
        """
        CREATE TABLE all_types AS SELECT true AS a, 1Y AS b, 2S AS c, 3 AS d, 4L AS e, 1.5F AS f, -2.5D AS g, 1.25BD AS h, -12345678901234567890.5BD AS i,
        'é${x}' AS j, X'00FF' AS k, DATE '1500-01-02' AS l, TIMESTAMP '1500-01-02 03:04:05.678901' AS m, TIMESTAMP_NTZ '2024-01-02 03:04:05' AS n,
        array(named_struct('x', DATE '2024-01-02', 'y', array('a', NULL)), NULL) AS o, map('k', 1.5BD, 'n', NULL) AS p, parse_json('{"v":[1]}') AS q"""
            .replace("${x}", "$' '{x}"));
    sql.execute("INSERT INTO all_types (d) VALUES (NULL)");
    sql.execute("CREATE TABLE drips (id INT)");
    sql.execute("CREATE TABLE codes (code CHAR(3))");
    sql.execute("INSERT INTO codes VALUES ('ab'), ('abc')");
    Path file =
        Files.writeString(
            root.resolve("p.sql"),
            Workshop.SQL
                + "; CREATE STREAMING TABLE copy AS SELECT * FROM STREAM all_types; "
                + "CREATE STREAMING TABLE padded AS SELECT * FROM STREAM codes WHERE code = 'ab'; "
                + "CREATE STREAMING TABLE sieved AS SELECT * FROM STREAM read_files('${root}/odd.csv', schema => 'id INT', mode => 'DROPMALFORMED'); "
                + DRIPS);
    Files.writeString(root.resolve("odd.csv"), "id\n1\nx\n");
    for (int round = 0; round < 3; round++) {
      Workshop.deliver(root, round);
      Workshop.pipeline(root, root + "/local").update().execute();
      if (round == 1) {
        // One file short of a compaction.
        IntStream.range(0, 49).forEach(id -> sql.execute("INSERT INTO drips VALUES (?)", id));
        Workshop.pipeline(root, root + "/warehouse").sql("drips", DRIPS).update().execute();
        sql.execute("INSERT INTO drips VALUES (49)");
      } else {
        assertThat(onSpark(file)).isEmpty();
      }
      assertThat(Workshop.contents(root + "/warehouse"))
          .isEqualTo(Workshop.contents(root + "/local"));
    }
    assertThat(RowForm.lines(sql.execute("SELECT * FROM copy")))
        .hasSize(2)
        .isEqualTo(RowForm.lines(sql.execute("SELECT * FROM all_types")));
    assertThat(
            RowForm.lines(
                sql.execute(
                    "SELECT sum(CAST(get_json_object(details, '$.flow_progress.files.dropped_records') AS INT)) FROM p_event_log")))
        .containsExactly("[1]");
    assertThat(sql.execute("SELECT * FROM padded").count()).isEqualTo(1);
    assertThat(DeltaTable.open(sql.location("puddle")).log().snapshot().files()).hasSize(1);
    assertThat(sql.execute("SELECT DISTINCT id FROM puddle").count()).isEqualTo(50);
    Stream.of("silver", "latest", "p_event_log")
        .forEach(
            table -> assertThat(Engines.agreed(root.resolve("warehouse/" + table))).isNotEmpty());
  }
}
