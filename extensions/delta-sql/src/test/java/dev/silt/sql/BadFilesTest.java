package dev.silt.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bad files and records, and how a load accounts for them. */
class BadFilesTest extends SqlFixture {
  private static final String COPY = "COPY INTO t FROM '${root}/in' ";
  private static final String ROWS = "; SELECT * FROM t";

  private CopyInto copy() {
    return CopyInto.of(table("t"), root + "/in");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '~',
      textBlock =
          """
          b.csv => id|2|"open => closing quote
          b.csv => id|2|x => 'x' is no INT
          b.csv => id,more|2,3 => `more`
          b.csv => id|2|-1 => positive
          b.csv.gz => id|2 => not gzip
          """)
  void aBadFileIsSkippedWholeAndLoadsOnceMended(String name, String text, String reason)
      throws IOException {
    write("in/a.csv", "id\n1\n");
    Path bad = write("in/" + name, text.replace('|', '\n'));
    run("CREATE TABLE t (id INT); ALTER TABLE t ADD CONSTRAINT positive CHECK (id > 0)");
    refused(COPY, reason);
    for (int run = 0; run < 2; run++) {
      LoadReport report = copy().option("ignoreCorruptFiles", "true").execute().report();
      assertThat(report.corruptFiles()).containsExactly(bad.toString());
      assertThat(report.notes()).singleElement().asString().contains(name, reason);
    }
    assertThat(run(COPY + "FORMAT_OPTIONS (ignoreCorruptFiles = true)"))
        .startsWith("[0,0,1,")
        .contains(name);
    Files.delete(bad);
    write("in/b.csv", "id\n2\n");
    assertThat(run(COPY + ROWS)).isEqualTo("[1] [2]");
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0, true",
    "0, 100000, true",
    "1, 0, false",
    "6, 0, false",
    "12, 0, false",
    "2, 100, false"
  })
  void onlyZerosMayFollowTheLastWholeMemberOfGzip(int kept, int zeros, boolean whole)
      throws IOException {
    ByteArrayOutputStream member = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(member)) {
      gzip.write("{\"id\":1}\n".getBytes(UTF_8));
    }
    try (OutputStream file =
        new BufferedOutputStream(Files.newOutputStream(write("in/a.json.gz", "")))) {
      for (int i = 0; i < 10_000; i++) {
        member.writeTo(file);
      }
      file.write(member.toByteArray(), 0, kept);
      file.write(new byte[zeros]);
    }
    String count = "SELECT count(*) FROM read_files('${root}/in', quietPeriod => '0 seconds')";
    if (whole) {
      assertThat(run(count)).isEqualTo("[10000]");
    } else {
      refused(count, "a.json.gz", "damaged or cut short");
    }
  }

  @Test
  void damagedParquetIsSkippedByLoadsAndQueries() throws IOException {
    run("CREATE TABLE p AS SELECT 1 AS id; CREATE TABLE t");
    write("in/b.parquet", "PAR1 and no more");
    Files.copy(
        Path.of(sql.location("p"), table("p").log().snapshot().files().get(0).path()),
        root.resolve("in/a.parquet"));
    assertThat(
            run(
                COPY
                    + "FORMAT_OPTIONS (badRecordsPath = '${root}/bad') COPY_OPTIONS (mergeSchema = true)"))
        .startsWith("[1,1,1,");
    assertThat(run("SELECT path FROM read_files('${root}/bad/*/bad_files')"))
        .isEqualTo("[" + root + "/in/b.parquet]");
    assertThat(run("SELECT * FROM read_files('${root}/in', ignoreCorruptFiles => true)"))
        .isEqualTo("[1]");
  }

  @Test
  void aBadRedeliveryReplacesNothing() throws IOException {
    write("in/a.csv", "id\n1\n");
    run("CREATE TABLE t (id INT);" + COPY);
    write("in/a.csv", "id\nx\n");
    assertThat(
            run(
                COPY
                    + "FORMAT_OPTIONS (ignoreCorruptFiles = true) COPY_OPTIONS (changedFiles = 'replace')"
                    + ROWS))
        .isEqualTo("[1]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '~',
      textBlock =
          """
          a.csv => id,name|1,a|x,b|3,c,d|4,e => [3,x,b] [4,3,c,d]
          a.json => {"id":1,"name":"a"}|{"id":"x"}||{bad-record|{"id":4,"name":"e"} => [2,{id:x}] [4,{bad-record]
          a.json => {"id":1,"name":"a"}|{"id":2,,|\t"k":[|\t{"id":200}|]}|{"id":4,|"name":"e"} => [2,{id:2,,k:[{id:200}]}]
          a.json => {"id":1,"name":"a"}|{"k":[,|{"id":200},|{"id":201}|]}|{"id":4,"name":"e"} => [2,{k:[,{id:200},{id:201}]}]
          a.json => {"id":2,"k":|{"id":1,"name":"a"}|[1]|{"id":3,|{"id":4,"name":"e"} => [1,{id:2,k:] [3,[1]] [4,{id:3,]
          a.json => [{"id":1,"name":"a"},|{"id":"x"},|{"id":4,"name":"e"}] => [2,{id:x}]
          """)
  void badRecordsAreKeptAside(String name, String text, String records) throws IOException {
    write("in/" + name, text.replace('|', '\n'));
    String copy = COPY + "%s FORMAT_OPTIONS (badRecordsPath = '${root}/in/bad')";
    run("CREATE TABLE t (id INT, name STRING);" + copy.formatted("VALIDATE"));
    assertThat(root.resolve("in/bad")).doesNotExist();
    int bad = records.split("] ", -1).length;
    assertThat(run(copy.formatted(""))).isEqualTo("[2,2,0,%s,0,0,0,null]".formatted(bad));
    assertThat(run(copy.formatted("") + ROWS)).isEqualTo("[1,a] [4,e]");
    assertThat(
            run(
                "SELECT line, regexp_replace(record, '[\"\t\n]', '') FROM read_files('${root}/in/bad/*/bad_records') WHERE path LIKE '%in/a.%' AND reason <> ''"))
        .isEqualTo(records);
  }

  @Test
  void eachModeCountsItsRows() throws IOException {
    write("in/a.csv", "id,name\n1,a\nx,b\ny,c\n4\n");
    run("CREATE TABLE t (id INT, name STRING, rest STRING)");
    assertThat(run(COPY + "FORMAT_OPTIONS (mode = 'DROPMALFORMED')"))
        .isEqualTo("[1,1,0,3,0,0,0,null]");
    String again = " COPY_OPTIONS (force = true)";
    assertThat(run(COPY + "FORMAT_OPTIONS (mode = 'PERMISSIVE')" + again))
        .isEqualTo("[4,4,0,0,3,0,0,null]");
    assertThat(
            run(
                COPY
                    + "FORMAT_OPTIONS (mode = 'DROPMALFORMED', rescuedDataColumn = 'rest')"
                    + again))
        .isEqualTo("[3,3,0,1,0,2,0,null]");
    assertThat(table("t").history().get(0).metrics())
        .containsEntry("numDroppedRows", "1")
        .containsEntry("numRescuedRows", "2");
  }

  @Test
  void aLongRunOfDroppedRowsDoesNotEndTheFile() throws IOException {
    write("in/a.csv", "id,name\n" + ("x," + "n".repeat(1000) + "\n").repeat(5000) + "1,a\n");
    assertThat(
            run(
                "CREATE TABLE t (id INT, name STRING);"
                    + COPY
                    + "FORMAT_OPTIONS (mode = 'DROPMALFORMED')"))
        .isEqualTo("[1,1,0,5000,0,0,0,null]");
  }
}
