package dev.silt.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the values and records go that a load does not take. */
class RejectsTest extends TextFixture {
  @ParameterizedTest
  @ValueSource(strings = {"in", "in/rejects", "in/a/b"})
  void reportsInsideTheSourceAreNeverLoaded(String folder) throws IOException {
    write("in/a.json", "{\"i\":1}\n{\"i\":\n");
    copy().option("badRecordsPath", root + "/" + folder).execute();
    load();
    assertThat(contents()).isEqualTo("i BIGINT: [1]");
    assertThat(run("SELECT i FROM read_files('${root}/in', badRecordsPath => '${root}/other')"))
        .isEqualTo("[1]");
    assertThat(run("SELECT line FROM read_files('${root}/%s/*/bad_records')".formatted(folder)))
        .isEqualTo("[2]");

    Files.delete(root.resolve("in/a.json"));
    copy().option("badRecordsPath", root + "/" + folder).mergeSchema().execute();
    assertThat(contents()).isEqualTo("i BIGINT: [1]");
    assertThat(run("SELECT line FROM read_files('${root}/%s')".formatted(folder))).isEqualTo("[2]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "t FROM (SELECT id, v FROM '$')",
        "t FROM (SELECT CAST(id AS INT) AS id, lower(v) AS v FROM '$')",
        "t BY POSITION FROM (SELECT * FROM '$')"
      })
  void aBadValueBehindASelectCostsOnlyItsRecord(String form) throws IOException {
    csv("a", "id,v|1,a|x,b|3,c");
    String copy = "COPY INTO " + form.replace("$", "${root}/in");
    refused("CREATE TABLE t (id INT, v STRING);" + copy, "a.csv, line 3, column `id`");
    run(copy + " FORMAT_OPTIONS (badRecordsPath = '${root}/bad')");
    assertThat(run("SELECT * FROM t")).isEqualTo("[1,a] [3,c]");
    assertThat(run("SELECT line, record FROM read_files('${root}/bad')")).isEqualTo("[3,x,b]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"nullif(id, 'x')", "TRY_CAST(id AS INT)", "CASE WHEN v = 'a' THEN id END"})
  void aSelectMayMendABadValue(String id) throws IOException {
    csv("a", "id,v|1,a|x,b");
    run(
        "CREATE TABLE t (id INT, v STRING); COPY INTO t FROM (SELECT %s AS id, v FROM '${root}/in')"
            .formatted(id));
    assertThat(run("SELECT * FROM t")).isEqualTo("[1,a] [null,b]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      value = {
        "a.json => {\"id\":1,\"z\":\"more\"} => INT",
        "a.csv => id,z|1,more => INT",
        "a.csv => id,z|1,more => INT DEFAULT 7"
      })
  void aColumnThatTheTableLacksIsRescued(String name, String text, String type) throws IOException {
    write("in/" + name, text.replace('|', '\n'));
    run(
        "CREATE TABLE t (id INT, n %s, r STRING) TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported')"
            .formatted(type));
    assertThat(copy().option("rescuedDataColumn", "r").execute().report().rowsRescued()).isOne();
    assertThat(run("SELECT id, n, get_json_object(r, '$.z') FROM t"))
        .isEqualTo("[1,%s,more]".formatted(type.equals("INT") ? null : 7));
  }
}
