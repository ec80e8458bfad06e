package dev.silt.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.DeltaTable;
import dev.silt.Jvms;
import dev.silt.errors.ConflictException;
import dev.silt.internal.sql.Ddl;
import dev.silt.internal.util.Failures;
import dev.silt.log.SiltConfig;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CopyIntoTest extends SqlFixture {
  private static final String COPY = "COPY INTO t FROM '${root}/in' ";

  private CopyResult load() {
    return CopyInto.creating(
            sql.location("t"), root.resolve("in").toString(), SiltConfig.defaults())
        .execute();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,full_name,day\n1,\"a, \"\"b\"\"\nc\\\",2024-03-25\n2,,\n",
        "id;full_name;day\r\n1;\"a, \"\"b\"\"\nc\\\";25.03.2024\r\n2;;",
        "\uFEFFID\t Full Name \tDAY\r1\t\"a, \"\"b\"\"\nc\\\"\t3/25/2024\r2\t\t\r",
        "Report, 2024\n\nday,id,FullName\n,,\n25-Mar-2024,1.0,\"a, \"\"b\"\"\nc\\\"\n\n,2,\n\n",
        "Report;;\n;;\nid;full_name;day\n1;\"a, \"\"b\"\"\nc\\\";2024/03/25\n2;;;\n",
        "{\"id\":1,\"full_name\":\"a, \\\"b\\\"\\nc\\\\\",\"day\":\"2024-03-25\"}\n\n{\"ID\":2,\"day\":null}",
        "\uFEFF[\n{\"id\":1,\"Full Name\":\"a, \\\"b\\\"\\nc\\\\\",\"day\":\"2024-03-25\"},\n{\"id\":\"2\"}]"
      })
  void filesAsPeopleSaveThemLoadWithNoOptions(String text) throws IOException {
    Files.createDirectory(root.resolve("in"));
    try (OutputStream gzip =
        new GZIPOutputStream(
            Files.newOutputStream(
                root.resolve(text.contains("{") ? "in/a.json.gz" : "in/a.csv.gz")))) {
      gzip.write(text.getBytes(UTF_8));
    }
    run("CREATE TABLE t (id INT, full_name STRING, day DATE);" + COPY);
    assertThat(sql.execute("SELECT * FROM t").toList())
        .hasToString(
            "[{id=1, full_name=a, \"b\"\nc\\, day=2024-03-25}, {id=2, full_name=null, day=null}]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '~',
      textBlock =
          """
          id,day|1,2021-04-25|2,03/04/2021 => a.csv, line 3, column `day`: '03/04/2021' may have its day or its month first. Say which with the option dateFormat
          id,day||1,|n/a, => line 4, column `id`: 'n/a' is no INT
          id,day|1.5, => line 2, column `id`
          id,day|3000000000, => line 2, column `id`
          id,day|1,2021-02-30 => line 2, column `day`
          id,day|1,2021-02-03 10:00 => has a time
          id,day|1,|2|3, => line 3: the row has 1 cells where the first has 2
          id,day|1,,x|2,,y => line 2: the row has 3 cells
          id,day|a,b,c|d,e,f => line 2: the row has 3 cells
          id,day|1,"open => line 2: Missing closing quote
          1,2021-04-25|2,2021-04-26 => option header
          id,ID|1,2 => twice
          id,day,more|1,,2 => a.csv, line 1: The data has a column `more`
          id,day|é, => option encoding
          """)
  void whatIsAmbiguousOrMalformedLoadsNothing(String text, String message) throws IOException {
    write("in/0.csv", "id,day\n7,2020-01-01");
    Files.write(root.resolve("in/a.csv"), text.replace('|', '\n').getBytes(ISO_8859_1));
    run("CREATE TABLE t (id INT, day DATE)");
    refused(COPY, message);
    assertThat(table("t").version()).isZero();
  }

  @Test
  void optionsMeanWhatTheyDoInSpark() throws IOException {
    Files.write(
        write("in/a.txt", ""),
        "skipped\n# note\n1~'a\\'é'~03/04/2021\nx~NA~NA\n3".getBytes(ISO_8859_1));
    run("CREATE TABLE t (id INT, name STRING, day DATE)");
    String options =
        COPY
            + "FILEFORMAT = CSV FORMAT_OPTIONS (header = false, sep '~', quote = '\\'', escape = '\\\\', encoding = 'ISO-8859-1', skipRows = 1, comment = '#', nullValue = 'NA', dateFormat = 'dd/MM/yyyy'";
    refused(options + ")", "line 4");
    assertThat(run(options + ", mode = 'DROPMALFORMED'); SELECT * FROM t"))
        .isEqualTo("[1,a'é,2021-04-03]");
    assertThat(run(options + ", mode = 'PERMISSIVE') COPY_OPTIONS (force = true)"))
        .isEqualTo("[3,3,0,0,2,0,0,null]");
    refused(COPY + "FORMAT_OPTIONS (seperator = ';')", "no format option");
  }

  @Test
  void numbersAndSeparatorsAsSpreadsheetsWriteThem() throws IOException {
    write("in/a.csv", "name;price;\na;1.234,5;\nb;0,125;\nz;1\u00a0234,5;\n");
    write("in/b.csv", "name, price\nc, \"1,234.25\"\n");
    write("in/c.csv", "");
    assertThat(run("CREATE TABLE t (name STRING, price DOUBLE);" + COPY + "; SELECT * FROM t"))
        .isEqualTo("[a,1234.5] [b,0.125] [c,1234.25] [z,1234.5]");
    write("in/c.csv", "price;name\n1,234; d\n2.000;e");
    refused(COPY, "c.csv, line 2", "decimalSeparator");
    assertThat(
            run(
                COPY
                    + "FORMAT_OPTIONS (decimalSeparator = ','); SELECT * FROM t WHERE name NOT IN ('a', 'b', 'c', 'z')"))
        .isEqualTo("[ d,1.234] [e,2000.0]");
  }

  @Test
  void cellsThatMatchByPositionAreParsedAsTheirColumnsTypes() throws IOException {
    write("in/a.csv", "a;b\n25.03.2024;1,5\n02.04.2024;2.000\n");
    assertThat(
            run(
                "CREATE TABLE t (d DATE, n DOUBLE); COPY INTO t BY POSITION FROM '${root}/in'; SELECT * FROM t"))
        .isEqualTo("[2024-03-25,1.5] [2024-04-02,2000.0]");
    write("more/b.csv", "7,2024-01-01\nx,2024-01-02\n");
    String copy = "COPY INTO t (n, d) FROM '${root}/more' FORMAT_OPTIONS (header = false%s)";
    refused(copy.formatted(""), "b.csv, line 2");
    assertThat(run(copy.formatted(", mode = 'DROPMALFORMED'"))).startsWith("[1,1,0,1,");
  }

  @Test
  void listsInCellsDoNotDecideTheSeparator() throws IOException {
    write("in/a.csv", "id;tags\n1;a, b, c\n2;d, e, f\n");
    assertThat(run("SELECT id, tags FROM read_files('${root}/in')"))
        .isEqualTo("[1,a, b, c] [2,d, e, f]");
    write("in/a.csv", "name;price, EUR\nx;1,5\ny;2,5\n");
    refused("SELECT * FROM read_files('${root}/in')", "option sep");
  }

  @Test
  void jsonKeysThatTheTableLacksAreRefusedAndAbsentOnesGetDefaults() throws IOException {
    write("in/a.json", "{\"id\":1}\n{\"id\":2,\"more\":3}");
    run("CREATE TABLE t (id INT, note STRING)");
    refused(COPY, "a.json, line 2", "`more`", "mergeSchema");
    assertThat(
            run(
                "CREATE OR REPLACE TABLE t (id INT, more INT, note STRING DEFAULT 'n');"
                    + COPY
                    + "; SELECT * FROM t"))
        .isEqualTo("[1,null,n] [2,3,n]");
  }

  @Test
  void jsonKeysComeInAnyOrderAndAnotherEncodingIsNamed() throws IOException {
    write("in/a.json", "{\"a\":1,\"b\":\"é\"}\n{\"b\":true}\n{}\n{\"ab\":1.50,\"b\":null,\"a\":2}");
    assertThat(run("SELECT a, b, ab FROM read_files('${root}/in')"))
        .isEqualTo("[1,é,null] [2,null,1.5] [null,true,null] [null,null,null]");
    Files.write(root.resolve("in/a.json"), "{\"b\":\"café\"}".getBytes(ISO_8859_1));
    refused("SELECT * FROM read_files('${root}/in')", "option encoding");
    assertThat(run("SELECT b FROM read_files('${root}/in', encoding => 'windows-1252')"))
        .isEqualTo("[café]");
  }

  @Test
  void metadataTellsARowsFileAndIsNotInAStar() throws IOException {
    write("in/a.csv", "id\n1");
    write("in/b.csv", "id\n22");
    assertThat(
            run(
                "SELECT f.*, _metadata.file_name, f._metadata.file_size FROM read_files('${root}/in', schema => 'id INT') f"))
        .isEqualTo("[1,a.csv,4] [22,b.csv,5]");
    assertThat(
            run(
                "CREATE TABLE t (id INT, file_name STRING); COPY INTO t FROM (SELECT *, _metadata.file_name FROM '${root}/in'); SELECT * FROM t"))
        .isEqualTo("[1,a.csv] [22,b.csv]");
  }

  @Test
  void aFolderGivesItsValueToTheRecordsThatLackTheColumn() throws IOException {
    write("in/n=7/a.json", "{\"id\":1}\n{\"id\":2,\"N\":8}\n{\"id\":3}");
    write("in/n=__HIVE_DEFAULT_PARTITION__/a.json", "{\"id\":4}");
    assertThat(run("SELECT * FROM read_files('${root}/in', schema => 'id INT, n INT')"))
        .isEqualTo("[1,7] [2,8] [3,7] [4,null]");
  }

  @Test
  void inferenceLosesNothing() throws IOException {
    write(
        "in/region=eu/a.csv",
        "zip,big,mixed,n,x,ok,day,at,loose,code,Total (EUR)\n01234,12345678901234567890,9007199254740993,1,1,true,2024-01-31,2024-01-31,03/04/2021,1e5,\n");
    write(
        "in/region=us/b.csv",
        "zip,big,mixed,n,x,ok,day,at,loose,code,extra\n99999,1,0.5,3000000000,2.5,FALSE,,2024-01-31 10:00:00,,2e3,z\n");
    load();
    assertThat(table("t").schema())
        .isEqualTo(
            Ddl.columns(
                "zip STRING, big STRING, mixed STRING, n BIGINT, x DOUBLE, ok BOOLEAN, day DATE, at TIMESTAMP, loose STRING, code STRING, Total_EUR STRING, region STRING, extra STRING"));
    assertThat(run("SELECT zip, mixed, region FROM t"))
        .isEqualTo("[01234,9007199254740993,eu] [99999,0.5,us]");
  }

  @Test
  void eachFileLoadsOnce() throws IOException {
    write("in/a.csv", "id\n1");
    write("in/_SUCCESS", "");
    assertThat(load()).isEqualTo(new CopyResult(0, 1, 1, 0));
    write("in/b.csv", "id\n2");
    assertThat(load()).isEqualTo(new CopyResult(1, 1, 1, 1));
    run("DELETE FROM t WHERE id = 1; OPTIMIZE t");
    table("t").vacuum().retain(Duration.ZERO).allowShortRetention().execute();
    SiltConfig later =
        SiltConfig.defaults().withClock(Clock.offset(Clock.systemUTC(), Duration.ofDays(400)));
    DeltaTable.open(sql.location("t"), later).log().checkpoint();
    assertThat(table("t").history()).hasSize(1);
    assertThat(run(COPY)).isEqualTo("[0,0,0,0,0,0,0,null]");
    assertThat(run("CREATE OR REPLACE TABLE t (id INT);" + COPY + "FILES = ('b.csv')"))
        .isEqualTo("[1,1,0,0,0,0,0,null]");
    refused(COPY + "FILES = ('c.csv')", "no file c.csv");
  }

  @Test
  void theRecordOfFilesFollowsTheRowsThroughRestoreAndClone() throws IOException {
    write("in/a.csv", "id\n1");
    load();
    write("in/b.csv", "id\n2");
    load();
    assertThat(run("RESTORE t TO VERSION AS OF 0;" + COPY + "; SELECT * FROM t"))
        .isEqualTo("[1] [2]");
    assertThat(
            run(
                "RESTORE t TO VERSION AS OF 0; RESTORE t TO VERSION AS OF 1;"
                    + COPY
                    + "; SELECT * FROM t"))
        .isEqualTo("[1] [2]");
    assertThat(
            run(
                "CREATE TABLE c CLONE t VERSION AS OF 0; COPY INTO c FROM '${root}/in'; SELECT * FROM c"))
        .isEqualTo("[1] [2]");
  }

  @Test
  void concurrentLoadsConflictOnlyOverOneFile() throws IOException {
    List.of("a", "b", "c")
        .forEach(
            name ->
                Failures.io("write", name, () -> write("in/" + name + ".csv", "name\n" + name)));
    run("CREATE TABLE t (name STRING)");
    BiFunction<String, String, CopyResult> race =
        (first, second) ->
            CopyInto.of(table("t"), root + "/in")
                .pattern(first)
                .onProgress(
                    (done, total) ->
                        CopyInto.of(table("t"), root + "/in").pattern(second).execute())
                .execute();
    assertThat(race.apply("a*", "b*").rowsLoaded()).isEqualTo(1);
    assertThatThrownBy(() -> assertThat(race.apply("c*", "*.csv")).isNull())
        .isInstanceOf(ConflictException.class);
    assertThat(run("SELECT * FROM t")).isEqualTo("[a] [b] [c]");
  }

  @Test
  @Tag("long")
  void theRecordHoldsManyFiles() throws IOException {
    int files = Jvms.size(1500, 100_000);
    for (int i = 0; i < files; i++) {
      write("in/" + i + ".json", "{\"id\":" + i + "}");
    }
    assertThat(load().rowsLoaded()).isEqualTo(files);
    table("t").log().checkpoint();
    write("in/new.json", "{\"id\":-1}");
    assertThat(load()).isEqualTo(new CopyResult(1, 1, 1, files));
  }

  @Test
  void selectsValidatesAndEvolves() throws IOException {
    write("in/a.json", "{\"id\":\"1\",\"s\":{\"x\":1}}");
    run("CREATE TABLE t");
    assertThat(run(COPY + "VALIDATE 5 ROWS COPY_OPTIONS (mergeSchema = true)"))
        .isEqualTo("[1,[1]]");
    assertThat(table("t").version()).isZero();
    run(
        "COPY INTO t FROM (SELECT CAST(id AS INT), s FROM '${root}/in') FILEFORMAT = JSON COPY_OPTIONS (mergeSchema = true)");
    write("in/b.json", "{\"id\":2,\"s\":{\"y\":[true]},\"note\":\"n\"}");
    refused(COPY, "mergeSchema");
    assertThat(run(COPY + "COPY_OPTIONS (mergeSchema = true); SELECT * FROM t"))
        .isEqualTo("[1,[1,null],null] [2,[null,[true]],n]");
    write("more/c.csv", "other,names\nx,3");
    assertThat(run("COPY INTO t (note, id) FROM '${root}/more'; SELECT id FROM t WHERE note = 'x'"))
        .isEqualTo("[3]");
    run("CREATE TABLE source AS SELECT 4 AS id");
    Files.copy(
        Path.of(sql.location("source"), table("source").log().snapshot().files().get(0).path()),
        root.resolve("d.parquet"));
    assertThat(run("COPY INTO t FROM '${root}/d.parquet'; SELECT max(id) FROM t")).isEqualTo("[4]");
  }

  @Test
  void readFilesRescuesWhatDoesNotFit() throws IOException {
    Path file = write("in/a.json", "{\"id\":1,\"x\":\"a\"}\n{\"id\":\"two\"}");
    assertThat(run("SELECT * FROM read_files('${root}/in/*.json')"))
        .isEqualTo("[1,a,null] [two,null,null]");
    assertThat(
            sql.execute(
                    "SELECT _rescued_data FROM read_files(?, schemaHints => 'id INT') WHERE id IS NULL",
                    file.toString())
                .toList()
                .get(0)
                .get(0))
        .isEqualTo("{\"id\":\"two\",\"_file_path\":\"" + file + "\"}");
    refused(
        "SELECT * FROM read_files('${root}/in', format => 'json', schema => 'id INT')",
        "line 2, column `id`");
    // Without the rescued data, the value would be lost unseen.
    refused(
        "SELECT id FROM read_files('${root}/in', schemaHints => 'id INT')", "line 2, column `id`");
    assertThat(
            run(
                "SELECT count(*), max(x) FROM read_files('${root}/in', schemaHints => 'id INT') WHERE x = 'a'"))
        .isEqualTo("[1,a]");
    refused(
        "SELECT * FROM read_files('" + write("b.csv", "x,y\n1,2") + "', schema => 'a INT, b INT')",
        "none of the columns");
    refused("SELECT * FROM read_files('${root}/absent')", "does not exist");
  }
}
