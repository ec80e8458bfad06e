package dev.silt.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** File streams of dates and numbers as people write them. */
class StreamSpellingTest extends PipelineFixture {
  private static String stream(String select, String options) {
    return "CREATE STREAMING TABLE t AS SELECT %s FROM STREAM read_files('${root}/in'%s)"
        .formatted(select, options);
  }

  @Test
  void everyBatchIsSettledByTheFoldersOtherFiles() {
    write("in/a.csv", "day;amount\n02/04/2024;2.000\n");
    write("in/b.csv", "day;amount\n25/03/2024;1,5\n");
    String script = stream("*", ", maxFilesPerTrigger => 1");
    update(script);
    write("in/c.csv", "day;amount\n03/04/2024;3.000\n");
    update(script);
    assertThat(rows("t"))
        .isEqualTo("[2024-03-25,1.5,null] [2024-04-02,2000.0,null] [2024-04-03,3000.0,null]");
  }

  @Test
  void aDateThatNothingSettlesFailsTheTableAndIsNotMadeNull() throws IOException {
    Path first = write("in/a.csv", "day\n25/03/2024\n");
    update(stream("*", ""));
    Files.delete(first);
    write("in/b.csv", "day\n02/04/2024\n");
    refused(stream("*", ""), "b.csv, line 2", "dateFormat");
    update(stream("*", ", dateFormat => 'd/M/yyyy'"));
    assertThat(rows("t")).isEqualTo("[2024-03-25,null] [2024-04-02,null]");
  }

  @Test
  void aDeclaredStringGetsTheFilesText() {
    write("in/a.csv", "k,n\n1.10,2.50\n");
    String script =
        """
        CREATE STREAMING TABLE t (k STRING, n DOUBLE, _rescued_data STRING)
        AS SELECT * FROM STREAM read_files('${root}/in') WHERE k IS NOT NULL;
        CREATE MATERIALIZED VIEW v (code STRING, twice STRING)
        AS SELECT k AS code, CAST(n * 2 AS STRING) AS twice FROM read_files('${root}/in')""";
    update(script);
    write("in/b.csv", "k,n\n1.20,1\n");
    update(script);
    assertThat(rows("t")).isEqualTo("[1.10,2.5,null] [1.20,1.0,null]");
    assertThat(rows("v")).isEqualTo("[1.10,5.0] [1.20,2.0]");
  }

  @Test
  void theResultSaysWhyAColumnStaysText() {
    write("in/a.csv", "day\n02/04/2024\n");
    assertThat(update(stream("day", "")).tables().get(0).files().notes())
        .singleElement()
        .asString()
        .contains("`day` stays text");
    assertThat(rows("t")).isEqualTo("[02/04/2024]");
  }

  @Test
  void sqlThatParsesTheTextItselfGetsText() {
    write("in/a.csv", "Net Amount;day;rate\n1.234,50;25.03.2024;0.125\n");
    update(
        stream(
                "CAST(replace(replace(net_amount, '.', ''), ',', '.') AS DOUBLE) AS n, day, rate * 2 AS r",
                "")
            + "; CREATE MATERIALIZED VIEW v AS SELECT * FROM read_files('${root}/in')");
    assertThat(rows("t")).isEqualTo("[1234.5,2024-03-25,0.25]");
    assertThat(rows("v")).isEqualTo("[1.234,50,25.03.2024,0.125,null]");
  }
}
