package dev.silt.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A pipeline's own application versions go with the rows too. */
class RestoredTableTest extends PipelineFixture {
  private static final String SCRIPT =
      """
      CREATE STREAMING TABLE a (CONSTRAINT odd EXPECT (id % 2 = 1) ON VIOLATION DROP ROW)
      TBLPROPERTIES (pipelines.quarantine = 'bad') AS SELECT * FROM STREAM s""";

  private long afterFirstBatch;

  @BeforeEach
  void runThreeBatches() {
    run("CREATE TABLE s (id INT)");
    batch(1);
    afterFirstBatch = table("a").version();
    batch(3);
    batch(5);
  }

  private void batch(int odd) {
    run("INSERT INTO s VALUES (" + odd + "), (" + (odd + 1) + ")");
    update(SCRIPT);
  }

  @Test
  void batchesThatWereTakenBackAreNotPassedOver() {
    table("a").restore().toVersion(afterFirstBatch).execute();
    run("INSERT INTO s VALUES (7), (8)");
    refused(SCRIPT, "RESTORE", "refresh the table fully");
    pipeline(SCRIPT).update().fullRefresh().execute();
    assertThat(rows("a")).isEqualTo("[1] [3] [5] [7]");
    assertThat(run("SELECT id FROM bad")).isEqualTo("[2] [4] [6] [8]");
  }

  @Test
  void undoingAnEditOrRestoringTheEventLogStopsNothing() {
    long version = table("a").version();
    run("DELETE FROM a");
    table("a").restore().toVersion(version).execute();
    table("p_event_log").restore().toVersion(1).execute();
    batch(7);
    assertThat(rows("a")).isEqualTo("[1] [3] [5] [7]");
    assertThat(run("SELECT id FROM bad")).isEqualTo("[2] [4] [6] [8]");
  }
}
