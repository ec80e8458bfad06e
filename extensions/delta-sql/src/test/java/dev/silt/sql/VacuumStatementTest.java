package dev.silt.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** What VACUUM and DROP delete. */
class VacuumStatementTest extends SqlFixture {
  @Test
  void aCloneThatHasMovedOrHasNoRecordStopsADrop() throws IOException {
    run("CREATE TABLE a AS VALUES 1; CREATE TABLE b SHALLOW CLONE a");
    Path renamed = Files.move(root.resolve("warehouse/b"), root.resolve("warehouse/c"));
    refused("DROP TABLE a", renamed + " reads this table's files");
    Path away = Files.move(renamed, root.resolve("away"));
    refused("DROP TABLE a", "no longer there", "_shallow_clones");
    Files.move(away, renamed);
    run("DROP TABLE c; SET silt.clone.unprotected = true; CREATE TABLE d SHALLOW CLONE a");
    refused("DROP TABLE a", "d reads this table's files");
    assertThat(run("DROP TABLE d; DROP TABLE a; SHOW TABLES")).isEmpty();
  }

  @Test
  void otherFilesAreReportedAndDeletedOnRequest() throws IOException {
    run(
        "CREATE TABLE t AS VALUES 1; SET spark.databricks.delta.retentionDurationCheck.enabled = false");
    Path notes = write("warehouse/t/notes.csv", "abc");
    assertThat(run("VACUUM t RETAIN 0 HOURS")).isEqualTo("[0,0,[notes.csv]]");
    assertThat(run("VACUUM t RETAIN 0 HOURS INCLUDING OTHER FILES DRY RUN"))
        .isEqualTo("[notes.csv]");
    assertThat(notes).exists();
    assertThat(run("VACUUM t RETAIN 0 HOURS INCLUDING OTHER FILES")).isEqualTo("[1,3,[]]");
    assertThat(notes).doesNotExist();
  }

  @Test
  void theSourceOfAShallowCloneIsDroppedOnlyAfterItOrWithIt() {
    run("CREATE DATABASE d; CREATE TABLE d.a AS VALUES 1; CREATE TABLE d.b SHALLOW CLONE d.a");
    run("CREATE TABLE c SHALLOW CLONE d.b");
    refused("DROP TABLE d.a", "shallow clone", "nothing was dropped");
    refused("DROP DATABASE d CASCADE", table("c").location());
    assertThat(run("SELECT * FROM c")).isEqualTo("[1]");
    assertThat(run("DROP TABLE c; DROP DATABASE d CASCADE; SHOW DATABASES")).isEqualTo("[default]");
  }

  @Test
  void anUnprotectedCloneWritesNothingToItsSource() {
    run(
        "CREATE TABLE a AS VALUES 1; SET silt.clone.unprotected = true; CREATE TABLE b SHALLOW CLONE a");
    assertThat(root.resolve("warehouse/a/_shallow_clones")).doesNotExist();
    assertThat(run("SELECT * FROM b")).isEqualTo("[1]");
  }
}
