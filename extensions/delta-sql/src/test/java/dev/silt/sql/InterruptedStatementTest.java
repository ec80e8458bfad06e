package dev.silt.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.FaultyStorage;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InterruptedStatementTest extends SqlFixture {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO t VALUES (3)",
        "INSERT INTO t SELECT id + 2 FROM t",
        "INSERT OVERWRITE t VALUES (3)",
        "UPDATE t SET id = 3 WHERE id = 1",
        "DELETE FROM t WHERE id = 1",
        "MERGE INTO t USING (SELECT 3 AS id) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *",
        "COPY INTO t FROM '${root}/in' FILEFORMAT = JSON",
        "OPTIMIZE t",
        "RESTORE TABLE t TO VERSION AS OF 1",
        "ALTER TABLE t ADD COLUMNS (name STRING)",
        "CREATE OR REPLACE TABLE t AS SELECT 3 AS id",
        "CREATE TABLE u AS SELECT * FROM t",
        "CREATE TABLE u (id INT) LOCATION '${root}/elsewhere'",
        "CREATE TABLE u CLONE t"
      })
  void aStatementReturnsOnceItHasCommitted(String statement) throws IOException {
    run("CREATE TABLE t (id BIGINT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)");
    write("in/a.json", "{\"id\": 3}\n");
    FaultyStorage storage = new FaultyStorage();
    AtomicBoolean committed = new AtomicBoolean();
    // As a remote storage does, this one refuses every call of an interrupted thread.
    storage.before =
        (verb, path) -> {
          if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException();
          }
        };
    storage.after =
        (verb, path) -> {
          if (verb.equals("put") && path.matches(".*\\d\\.json") && !committed.getAndSet(true)) {
            Thread.currentThread().interrupt();
          }
        };
    SqlSession session =
        SqlSession.open(root.resolve("warehouse").toString(), storage.config())
            .set("root", root.toString());
    try {
      session.execute(statement);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(run("SELECT count(*) >= 0 FROM " + (statement.contains(" u ") ? "u" : "t")))
        .isEqualTo("[true]");
  }
}
