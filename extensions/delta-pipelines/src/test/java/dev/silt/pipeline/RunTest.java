package dev.silt.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.Rows;
import dev.silt.errors.OperationInterruptedException;
import dev.silt.internal.sql.Ddl;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.Vectors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RunTest extends PipelineFixture {
  private static final String TWO =
      "CREATE STREAMING TABLE a AS SELECT * FROM STREAM s; CREATE MATERIALIZED VIEW b AS SELECT sum(id) AS total FROM a;";

  @BeforeEach
  void makeSource() {
    run("CREATE TABLE s AS SELECT 1 AS id");
  }

  @Test
  void javaDeclaresInLoopsWithParametersAndFunctions() {
    Pipeline pipeline = pipeline();
    List<String> names = List.of("it's", "\\' OR true --");
    for (int i = 0; i < names.size(); i++) {
      pipeline
          .streamingTable("t" + i)
          .query(
              "SELECT id, ? AS name, ? AS at FROM STREAM(s) WHERE id IN (?)",
              names.get(i),
              Instant.EPOCH,
              List.of(1L, 2L));
    }
    StructType doubled = Ddl.columns("twice BIGINT");
    pipeline
        .materializedView("f")
        .query("SELECT id FROM t0")
        .expect("small", "twice < 2")
        .transform(
            "twice BIGINT",
            batch ->
                new Batch(
                    doubled,
                    batch.size(),
                    List.of(
                        Vectors.of(
                            Primitive.LONG,
                            IntStream.range(0, batch.size())
                                .mapToObj(row -> 2 * batch.column(0).getLong(row))
                                .toArray()))));
    assertThat(pipeline.update().execute().table("f").expectations())
        .containsExactly(new TableResult.Quality("f", "small", 0, 1));
    assertThat(table("t1").scan().toList())
        .hasToString("[{id=1, name=\\' OR true --, at=1970-01-01 00:00:00}]");
    assertThat(rows("f")).isEqualTo("[2]");
  }

  @Test
  void aFailureStopsOnlyItsDependantsAndShowsAsText() throws IOException {
    Pipeline pipeline =
        pipeline(
            TWO
                + """
        CREATE LIVE TABLE bad (CONSTRAINT `<img src=x>` EXPECT (false) ON VIOLATION FAIL UPDATE) AS SELECT '</pre><script>' AS x FROM a;
        CREATE LIVE VIEW v AS SELECT * FROM bad; CREATE LIVE TABLE after AS SELECT * FROM v""");
    PipelineResult result =
        Assertions.catchThrowableOfType(PipelineException.class, () -> pipeline.update().execute())
            .result();
    assertThat(result.tables())
        .extracting(table -> table.name() + " " + table.state())
        .containsExactly(
            "a RECOMPUTED", "b RECOMPUTED", "bad FAILED", "v BLOCKED", "after BLOCKED");
    assertThat(Files.readString(Path.of(result.report())))
        .contains("&lt;script&gt;", "&lt;img src=x&gt;")
        .doesNotContain("<script", "<img");
    assertThat(
            run(
                "SELECT event_type, origin.flow_name FROM p_event_log WHERE level = 'ERROR' AND error LIKE '%<script>%'"))
        .isEqualTo("[flow_progress,bad] [update_progress,null]");
    assertThat(
            root.resolve("warehouse/bad")
                .toFile()
                .list((folder, name) -> name.endsWith(".parquet")))
        .isEmpty();
  }

  @Test
  void chosenTablesAreRefreshedAndAShieldedOneIsNeverReset() {
    update(TWO);
    run("INSERT INTO s VALUES (2)");
    assertThat(pipeline(TWO).update().refresh("A").execute().table("b").state())
        .isEqualTo(TableResult.State.NOT_RUN);
    assertThat(rows("a") + rows("b")).isEqualTo("[1] [2][1]");
    run("DELETE FROM a WHERE id = 1");
    pipeline(TWO.replace("TABLE a", "TABLE a TBLPROPERTIES (pipelines.reset.allowed = false)"))
        .update()
        .fullRefresh()
        .execute();
    assertThat(rows("a") + rows("b")).isEqualTo("[2][2]");
    pipeline(TWO).update().fullRefresh().execute();
    assertThat(rows("b")).isEqualTo("[3]");
    assertThatThrownBy(() -> pipeline(TWO).update().refresh("c").execute())
        .hasMessageContaining("no table `c`");
    assertThatThrownBy(
            () -> Pipeline.named("other", root + "/warehouse").sql("o", TWO).update().execute())
        .hasMessageContaining("belongs to the pipeline p");
    refused("CREATE LIVE TABLE a AS SELECT 1 AS id", "another kind");
  }

  @Test
  void independentTablesRunSideBySide() {
    config = config.withParallelism(2);
    CyclicBarrier both = new CyclicBarrier(2);
    Pipeline pipeline = pipeline();
    for (String name : List.of("a", "b")) {
      pipeline
          .materializedView(name)
          .query("SELECT id FROM s")
          .transform(
              "id INT",
              batch -> {
                Assertions.assertThatCode(() -> both.await(1, TimeUnit.MINUTES))
                    .doesNotThrowAnyException();
                return batch;
              });
    }
    assertThat(pipeline.update().execute().tables()).allMatch(table -> table.rows() == 1);
  }

  @Test
  void aContinuousRunTakesNewRowsKeepsOthersOutAndStops() {
    PipelineUpdate update =
        pipeline("SET pipelines.trigger.interval = 10 milliseconds;" + TWO).update().continuous();
    AtomicInteger next = new AtomicInteger(2);
    PipelineResult result =
        update
            .onProgress(
                table -> {
                  if (table.name().equals("b")
                      && table.state() != TableResult.State.RUNNING
                      && table.rows() == next.get() - 1) {
                    refused(TWO, "Another run");
                    if (next.get() == 4) {
                      update.stop();
                    } else {
                      run("INSERT INTO s VALUES (" + next.getAndIncrement() + ")");
                    }
                  }
                })
            .execute();
    assertThat(result.table("a").rows()).isEqualTo(3);
    assertThat(rows("b")).isEqualTo("[6]");
    assertThat(update(TWO).table("a").state()).isEqualTo(TableResult.State.UNCHANGED);
  }

  @Test
  void whereThereIsNoLockTheOlderRunStopsWriting() {
    Pipeline pipeline = pipeline();
    pipeline
        .streamingTable("a")
        .query("SELECT * FROM STREAM s")
        .transform(
            "id INT",
            batch -> {
              table("p_event_log")
                  .append(Rows.ofMaps(List.of(Map.of("message", "A newer run"))))
                  .idempotent("silt.pipeline.run", 2)
                  .execute();
              return batch;
            });
    assertThatThrownBy(() -> pipeline.update().execute()).hasMessageContaining("Another run");
    assertThat(rows("a")).isEmpty();
  }

  @Test
  void anInterruptEndsTheRunAndFreesTheLock() {
    Thread caller = Thread.currentThread();
    assertThatThrownBy(
            () ->
                pipeline(TWO)
                    .update()
                    .continuous()
                    .onProgress(
                        table -> {
                          if (table.rows() > 0) {
                            caller.interrupt();
                          }
                        })
                    .execute())
        .isInstanceOf(OperationInterruptedException.class);
    assertThat(Thread.interrupted()).isTrue();
    update(TWO);
    assertThat(rows("b")).isEqualTo("[1]");
  }

  @Test
  void lostProgressIsAnErrorAndNeverRepeatsRows() throws IOException {
    update(TWO);
    run("CREATE DATABASE copy; CREATE TABLE copy.a CLONE a; CREATE TABLE copy.s CLONE s");
    assertThatThrownBy(() -> pipeline(TWO).database("copy").update().execute())
        .hasMessageContaining("no record of what it has read");
    Files.move(root.resolve("warehouse/a/_pipeline"), root.resolve("moved"));
    refused(TWO, "progress.json", "refresh the table fully");
    pipeline(TWO).update().fullRefresh().execute();
    assertThat(rows("a")).isEqualTo("[1]");
  }
}
