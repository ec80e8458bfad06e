package dev.silt.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dates and numbers as people write them. */
class SpellingTest extends TextFixture {
  /** A file with semicolons whose column {@code v} has the values between the bars. */
  private void column(String name, String values) throws IOException {
    csv(name, "k;v|x;" + values.replace("|", "|x;"));
  }

  private String values() {
    return table("t").schema().field("v").type()
        + " "
        + run("SELECT CAST(v AS STRING) FROM t").replace("] [", "|");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '~',
      textBlock =
          """
          02/04/2024|25/03/2024 => DATE [2024-03-25|2024-04-02]
          2/4/2024|3/25/2024 => DATE [2024-02-04|2024-03-25]
          02-04-2024|25-03-2024|2024-05-06 => DATE [2024-03-25|2024-04-02|2024-05-06]
          02.04.2024|04/04/2024 => DATE [2024-04-02|2024-04-04]
          2024/4/2|2024.04.03|2024-4-4 => DATE [2024-04-02|2024-04-03|2024-04-04]
          2-APR-2024|3 April 2024|Apr 4, 2024 => DATE [2024-04-02|2024-04-03|2024-04-04]
          02/04/2024 8:05|25/03/2024 => TIMESTAMP [2024-03-25 00:00:00|2024-04-02 08:05:00]
          4/2/2024 12:05 AM|3/25/2024 2:30:15 pm => TIMESTAMP [2024-03-25 14:30:15|2024-04-02 00:05:00]
          1.234|88,00 => DOUBLE [1234.0|88.0]
          88,00|7|1.234 => DOUBLE [1234.0|7.0|88.0]
          1,234|0,125 => DOUBLE [0.125|1.234]
          1,234|2.5 => DOUBLE [1234.0|2.5]
          1.234|0.125 => DOUBLE [0.125|1.234]
          1.200|-1.500.000|15 => INT [-1500000|1200|15]
          1,200|3,000,000,000 => BIGINT [1200|3000000000]
          1 200|15 => INT [1200|15]
          1'234.5|12,34,567.5|1 234.25 => DOUBLE [1234.25|1234.5|1234567.5]
          −1 234,5|−3 => DOUBLE [-1234.5|-3.0]
          1,5E+03|-0,5 => DOUBLE [-0.5|1500.0]
          -1.234,5|+0,5 => DOUBLE [-1234.5|0.5]
          +0.25|+3|-1.5 => DOUBLE [-1.5|0.25|3.0]
          612.345.678|5 => INT [5|612345678]
          007,5|1,5 => STRING [007,5|1,5]
          31/02/2024|25/03/2024 => STRING [25/03/2024|31/02/2024]
          02/04/24|25/03/24 => STRING [02/04/24|25/03/24]
          02/04/2024|soon => STRING [02/04/2024|soon]
          02/04/2024|5 => STRING [02/04/2024|5]
          0,1234567890123456789|1,5 => STRING [0,1234567890123456789|1,5]
          """)
  void aNewColumnWithOneReadingGetsItsType(String values, String expected) throws IOException {
    column("a", values);
    assertThat(load()).isEmpty();
    assertThat(values()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '~',
      textBlock =
          """
          02/04/2024|03/04/2024 => '02/04/2024' may have its day or its month first. Say which with the option dateFormat
          02/04/2024 10:00|2024-03-25 => option timestampFormat
          02/04/2024|25.03.2024 => day or its month first
          03/25/2024|25/03/2024 => '25/03/2024' has the day first, but '03/25/2024' has the month first
          1,234|15 => option decimalSeparator
          1.234|15 => option decimalSeparator
          1,5|2.5 => '1,5' has a decimal comma, but '2.5' has a decimal point
          10.100.200.123|192.168.100.200 => may be a number or a code
          +44|+49 => '+44' may be a number or a code
          +0.5|+1.5550100123 => '+1.5550100123' may be a number or a code
          612 345 678|698 765 432 => may be a number or a code
          """)
  void aNewColumnWithTwoReadingsStaysTextAndSaysWhy(String values, String note) throws IOException {
    column("a", values);
    assertThat(load()).contains("`v` stays text", note);
    assertThat(values()).isEqualTo("STRING [" + values + "]");
  }

  @Test
  void optionsSettleWhatTheColumnDoesNot() throws IOException {
    csv("a", "d;n;x|02/04/2024;1.234;1,234");
    copy().option("dateFormat", "d/M/yyyy").option("decimalSeparator", ",").execute();
    assertThat(contents()).isEqualTo("d DATE, n INT, x DOUBLE: [2024-04-02,1234,1.234]");
  }

  @Test
  void aPointMarksDecimalsInAFileAsProgramsWriteIt() throws IOException {
    csv("a", "k,v|a,1.234");
    csv("b", "k;v;w|b;2.345;0.5");
    csv("c", "k\tv|c\t3.456");
    assertThat(load()).isEmpty();
    assertThat(values()).isEqualTo("DOUBLE [1.234|2.345|3.456]");
  }

  @Test
  void aDecimalCommaBesideItMakesAPointDoubtfulWithAnySeparator() throws IOException {
    csv("a", "v,w,x|1.200,2.000,\"3,50\"|15,\"1,5\",1");
    assertThat(load()).contains("`v` stays text");
    assertThat(contents())
        .isEqualTo("v STRING, w DOUBLE, x DOUBLE: [1.200,2000.0,3.5] [15,1.5,1.0]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          02/04/2024 => 25/03/2024 => DATE [2024-03-25|2024-04-02]
          02/04/2024|03/25/2024 => 02/04/2024|26/03/2024 => DATE [2024-02-04|2024-03-25|2024-03-26|2024-04-02]
          2.000 => 1,5 => DOUBLE [1.5|2000.0]
          2.000|0.5 => 1,5 => DOUBLE [0.5|1.5|2.0]
          """)
  void aFileIsSettledByItselfOrElseByTheOthers(String a, String b, String expected)
      throws IOException {
    column("a", a);
    column("b", b);
    load();
    assertThat(values()).isEqualTo(expected);
    run("CREATE OR REPLACE TABLE t (k STRING, v %s); ".formatted(expected.split(" ", 2)[0]) + COPY);
    assertThat(values()).isEqualTo(expected);
  }

  @Test
  void aPointThatOnlyTheSeparatorSuggestsYieldsToOtherFiles() throws IOException {
    csv("a", "k,v|x,\"1.234,5\"");
    csv("b", "k,v|y,2.500");
    assertThat(load()).contains("a decimal comma", "a.csv");
    csv("c", "k,v|z,3.000");
    assertThat(load()).contains("a decimal comma", "a.csv");
    assertThat(values()).isEqualTo("DOUBLE [1234.5|2500.0|3000.0]");
    csv("d", "k,v|z,4.000|z,0.5");
    csv("e", "k,v|z,5.000");
    csv("f", "k,v|z,\"6,0\"");
    refused(COPY, "e.csv, line 2", "decimalSeparator");
  }

  @Test
  void aLaterWholeNumberIsSettledByTheFilesBefore() throws IOException {
    csv("a", "k,v|x,1.234.567");
    load();
    csv("b", "k,v|y,2.000");
    load();
    assertThat(values()).isEqualTo("INT [1234567|2000]");
  }

  @Test
  void pairsOfIdsDoNotBecomeNumbersWithoutAWord() throws IOException {
    csv("a", "tags,price,sure|\"1,2\",\"12,50\",\"1,2\"|\"3,14\",\"3,75\",\"3,0\"|7,1,1");
    assertThat(load())
        .contains("`tags` stays text: '1,2' may be a number or a list", "`price` has numbers")
        .doesNotContain("`sure`");
    assertThat(contents())
        .isEqualTo(
            "tags STRING, price DOUBLE, sure DOUBLE: [1,2,12.5,1.2] [3,14,3.75,3.0] [7,1.0,1.0]");
  }

  @Test
  void filesThatDisagreeSettleNoOther() throws IOException {
    column("a", "25/03/2024");
    column("b", "03/25/2024");
    column("c", "02/04/2024");
    assertThat(load()).contains("`v` stays text");
    run("CREATE OR REPLACE TABLE t (k STRING, v DATE)");
    refused(COPY, "c.csv, line 2, column `v`", "dateFormat");
  }

  @Test
  void aLaterLoadIsSettledByTheFilesThatCameBefore() throws IOException {
    csv("a", "d;n|25/03/2024;1.500.000");
    load();
    csv("b", "d;n|02/04/2024;2.000");
    assertThat(load()).contains("`d`", "the day first", "`n`", "a decimal comma", "a.csv");
    assertThat(run("SELECT * FROM t")).isEqualTo("[2024-03-25,1500000] [2024-04-02,2000]");

    write("other/c.csv", "d;n\n02/04/2024;1");
    refused("COPY INTO t FROM '${root}/other'", "dateFormat");
    write("other/c.csv", "d;n\n2024-04-02;2.000");
    refused("COPY INTO t FROM '${root}/other'", "c.csv, line 2, column `n`", "decimalSeparator");
  }

  @Test
  void aCorruptFileBesideThemIsNoObstacle() throws IOException {
    column("a", "25/03/2024");
    column("b", "02/04/2024");
    csv("c", "k;v|x;\"open");
    Files.write(write("in/d.csv.gz", ""), new byte[] {0x1f, (byte) 0x8b, 8});
    run("CREATE TABLE t (k STRING, v DATE)");
    copy().option("ignoreCorruptFiles", "true").option("quietPeriod", "0 seconds").execute();
    column("e", "03/04/2024");
    copy().option("ignoreCorruptFiles", "true").option("quietPeriod", "0 seconds").execute();
    assertThat(values()).isEqualTo("DATE [2024-03-25|2024-04-02|2024-04-03]");
  }

  @Test
  void aTypedColumnIsSettledByAValueFarBelow() throws IOException {
    csv("a", "d;n|" + "02/04/2024;2.000|".repeat(20_000) + "25/03/2024;0,50");
    assertThat(
            run("CREATE TABLE t (d DATE, n DECIMAL(9,2));" + COPY + "; SELECT DISTINCT * FROM t"))
        .isEqualTo("[2024-03-25,0.50] [2024-04-02,2000.00]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          DATE => 25/03/2024|02/04/2024|03/25/2024
          DOUBLE => 1,5|2.125|2.5
          DOUBLE => 2.5|2.125|1,5
          """)
  void aReadingThatProvesWrongFailsInAnyMode(String type, String values) throws IOException {
    column("a", values);
    run("CREATE TABLE t (k STRING, v %s)".formatted(type));
    refused(COPY + "FORMAT_OPTIONS (mode = 'PERMISSIVE')", "a.csv, column `v`", "seemed to have");
  }

  @Test
  void aLateDecimalCommaInAFileThatSeemedPlainIsNotMissed() throws IOException {
    csv("a", "k,v|" + "x,2.000|".repeat(200) + "y,\"1,5\"");
    assertThat(load()).contains("`v` stays text");
    run("CREATE OR REPLACE TABLE t (k STRING, v DOUBLE)");
    refused(COPY, "decimalSeparator");
  }

  @Test
  void stringsInJsonAreSettledTooButItsNumbersAreNeverRespelled() throws IOException {
    write(
        "in/a.json",
        "{\"s\":{\"d\":\"02/04/2024\"},\"n\":2.125}\n{\"s\":{\"d\":\"25/03/2024\"},\"n\":\"1,5\"}");
    assertThat(
            run(
                "CREATE TABLE t (s STRUCT<d: DATE>, n DOUBLE);"
                    + COPY
                    + "FORMAT_OPTIONS (decimalSeparator = ','); SELECT s.d, n FROM t"))
        .isEqualTo("[2024-03-25,1.5] [2024-04-02,2.125]");
  }

  @Test
  void aQueryKeepsSparksTypes() throws IOException {
    csv("a", "d;n;x|25.03.2024;1.234,50;1.200");
    assertThat(
            run(
                "SELECT to_date(d, 'dd.MM.yyyy'), replace(n, '.', ''), x FROM read_files('${root}/in')"))
        .isEqualTo("[2024-03-25,1234,50,1.2]");
    run(
        "CREATE TABLE t; COPY INTO t FROM (SELECT * FROM '${root}/in') FORMAT_OPTIONS (inferSchema = true) COPY_OPTIONS (mergeSchema = true)");
    assertThat(contents()).startsWith("d STRING, n STRING, x DOUBLE");
  }

  @Test
  void aFileOfAnyLocaleLoadsAsItsCleanTwin() throws IOException {
    List<String> dates =
        List.of("yyyy-MM-dd", "dd.MM.yyyy", "M/d/yyyy", "dd/MM/yyyy", "d MMM yyyy", "yyyy/MM/dd");
    List<Locale> locales =
        List.of(Locale.ROOT, Locale.GERMANY, Locale.US, Locale.FRANCE, Locale.ITALY, Locale.UK);
    String clean = null;
    for (int twin = 0; twin < dates.size(); twin++) {
      Random random = new Random(7);
      StringBuilder text = new StringBuilder("day;price;count");
      for (int row = 0; row < 300; row++) {
        text.append(
            String.format(
                locales.get(twin),
                twin == 0 ? "|%s;%.3f;%d" : "|%s;%,.3f;%,d",
                LocalDate.ofEpochDay(random.nextInt(30_000))
                    .format(DateTimeFormatter.ofPattern(dates.get(twin), Locale.US)),
                random.nextGaussian() * Math.pow(10, random.nextInt(8)),
                (long) (random.nextGaussian() * Math.pow(10, random.nextInt(8)))));
      }
      csv("a", text.toString());
      run("CREATE OR REPLACE TABLE t");
      assertThat(load()).isEmpty();
      clean = clean == null ? contents() : clean;
      assertThat(contents()).startsWith("day DATE, price DOUBLE, count INT").isEqualTo(clean);
    }
  }
}
