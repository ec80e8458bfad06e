package dev.silt.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.InvalidValueException;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Titles, headers and the ends of rows. */
class CsvLayoutTest extends TextFixture {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "Lakes|",
        "Lakes,,|,,|",
        "Lakes,,|",
        "Source,Survey,||Updated,2020-05-01,||",
        "Source,Survey|Updated,today|",
        "Lakes,of,Finland||",
        "Lakes,of,Finland,and,Sweden,too|",
        "Lakes,of,Finland,and,Sweden,too||",
        "a: 1|b: 2|c: 3|d: 4|e: 5|f: 6|g: 7|h: 8|i: 9|j: 10|k: 11|l: 12|",
        "Account,123,|Period,March,|,,|",
        "\"Lakes,|large\"||Printed; 2024||",
        "Lakes\r|\r|"
      })
  void titlesOfAnyWidthArePassedOverAndNamed(String title) throws IOException {
    csv("a", title + "lake,kind,area|Saimaa,fresh,4400|Inari,cold,1040");
    assertThat(load()).contains("a.csv", "passed over as a title");
    assertThat(contents())
        .isEqualTo("lake STRING, kind STRING, area INT: [Inari,cold,1040] [Saimaa,fresh,4400]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '~',
      textBlock =
          """
          "Source","Survey",||"Updated","2020-05-01",||"Land","2019","2020",|"A","1.5","",| => Land STRING, 2019 DOUBLE, 2020 STRING: [A,1.5,null]
          Land,2000,2005,2010|A,1,2,3 => Land STRING, 2000 INT, 2005 INT, 2010 INT: [A,1,2,3]
          Staff||name,town|Ann,Rome|Bob,Oslo => name STRING, town STRING: [Ann,Rome] [Bob,Oslo]
          ~# Staff|name,town|Ann,Rome~ => name STRING, town STRING: [Ann,Rome]
          Counts||n|1|2 => n INT: [1] [2]
          Report, 2024|By, me||a;b|x;1,5|y;2,5 => a STRING, b DOUBLE: [x,1.5] [y,2.5]
          sep=;|a,b;c|x,y;z => a_b STRING, c STRING: [x,y,z]
          name,n||Ann,n/a|Bob,1|Cy,2 => name STRING, n STRING: [Ann,n/a] [Bob,1] [Cy,2]
          name,n|Ann,1||Bob,some|Cy,2|Di,3 => name STRING, n STRING: [Ann,1] [Bob,some] [Cy,2] [Di,3]
          name,n||Ann,some||Bob,1||Cy,2 => name STRING, n STRING: [Ann,some] [Bob,1] [Cy,2]
          item,|bolt,4|nut,5 => item STRING, _c1 INT: [bolt,4] [nut,5]
          a,b,|1,x,|2,y,z => a INT, b STRING, _c2 STRING: [1,x,null] [2,y,z]
          a,b,|1,x|2,y,z => a INT, b STRING, _c2 STRING: [1,x,null] [2,y,z]
          a,b,,,|1,x,,,|2,y,,z, => a INT, b STRING, _c3 STRING: [1,x,null] [2,y,z]
          a,b,|1,x,|2,y, => a INT, b STRING: [1,x] [2,y]
          a,b|1,x,|2,y,, => a INT, b STRING: [1,x] [2,y]
          a, b, |1, x, |2, y, => a INT, b STRING: [1,x] [2,y]
          ,a|0,x|1,y => _c0 INT, a STRING: [0,x] [1,y]
          """)
  void everyRowAndColumnLoads(String text, String expected) throws IOException {
    csv("a", text);
    load();
    assertThat(contents()).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "item|bolt, large|nut, small|washer, flat",
        "item|bolt|nut, small|washer, flat|pin, long",
        "item||bolt, large|nut, small|washer, flat",
        "item|bolt, large|nut, 5|washer, 6",
        "name,town,land|Ann,Rome,IT|Bob,Oslo,NO||key,n|a,1|b,2",
        "item|bolt;large",
        "item||bolt||nut, small||pin, long||rod, thin",
        "item,,|bolt,large,steel|nut,small,brass",
        "a,b,c|x,y|z,5",
        "Report||1,2|3,4",
        "Account,Main|Period,March||day,amount|2024-01-02,1|2024-01-03,2",
        "a,b|1,2|3,4||c,d,e|1,2,3|4,5,6|7,8,9|1,1,1"
      })
  void aTitleThatCouldBeTheHeaderIsRefused(String text) throws IOException {
    csv("a", text);
    assertThatThrownBy(this::load)
        .isInstanceOf(InvalidValueException.class)
        .hasMessageContainingAll("a.csv, line 1", "may be the header, or a title", "skipRows");
    refused("SELECT * FROM read_files('${root}/in')", "may be the header, or a title");
  }

  @Test
  void theOptionsThatTheErrorNamesLoadTheFile() throws IOException {
    csv("a", "Staff|name,town|Ann,Rome");
    assertThatThrownBy(this::load).hasMessageContaining("skipRows to 1 and header to true");
    copy().option("skipRows", "1").option("header", "true").execute();
    assertThat(contents()).isEqualTo("name STRING, town STRING: [Ann,Rome]");
  }

  @Test
  void theOptionHeaderMeansTheFirstRowUnlessThatIsSetApartAndCannotBeIt() throws IOException {
    String query = "SELECT * FROM read_files('${root}/in', header => true";
    csv("a", "Source,Survey,||Land,Code,2019,2020,|A,a,1,2,");
    assertThat(run(query + ")")).isEqualTo("[A,a,1,2,null]");
    refused(query + ", skipRows => 0)", "line 3: the row has 5 cells");
    csv("a", "Source,Survey||town,rain|A,1|B,2");
    assertThat(run(query + ")")).isEqualTo("[A,1,null] [B,2,null] [town,rain,null]");
    csv("a", "item|bolt,large|nut,5");
    refused(query + ")", "line 2: the row has 2 cells");
  }

  @Test
  void theTablesColumnsTellTheHeader() throws IOException {
    run("CREATE TABLE t (name STRING, town STRING, `2024` STRING)");
    csv("a", "Name|Name,Town,2024|Ann,Rome,x");
    csv("b", "Staff,of,ours||name,town,2024|Bob,Oslo,y");
    assertThat(run(COPY + "; SELECT * FROM t")).isEqualTo("[Ann,Rome,x] [Bob,Oslo,y]");
    csv("c", "Cy,Bern,z|name,town,2024|Di,Riga,z");
    refused(COPY, "c.csv, line 1", "'Cy,Bern,z' may be the header, or a title");
  }

  @Test
  void aFooterThatNamesAColumnIsNoHeader() throws IOException {
    csv("a", "item,kind,total|bolt,x,1|nut,y,2||Total,,");
    assertThat(run("SELECT * FROM read_files('${root}/in', schema => 'total INT')"))
        .isEqualTo("[1] [2] [null]");
  }

  @Test
  void aSecondRowThatLooksLikeAHeaderIsKeptAndNamed() throws IOException {
    csv("a", "time,speed|s,km/h|1,5|2,6");
    assertThat(load()).contains("line 2 was loaded as a row", "skipRows to 1");
    assertThat(run("SELECT * FROM t")).isEqualTo("[1,5] [2,6] [s,km/h]");
  }

  @Test
  void aRepeatedHeaderIsKeptAndNamed() throws IOException {
    csv("a", "name,city|Ada,city|name,Rome");
    assertThat(load()).isEmpty();
    csv("b", "name,city|Ada,Paris|\uFEFFname,city|Bo,Rome");
    assertThat(load()).contains("b.csv: the header is repeated", "`city` is 'city'");
    assertThat(run("SELECT count(*) FROM t")).isEqualTo("[5]");
  }

  @Test
  void aLastRowThatLooksLikeATotalIsKeptAndNamed() throws IOException {
    csv("a", "item,n|Total,1|bolt,2");
    assertThat(load()).isEmpty();
    csv("b", "item,n|nut,3|Grand total:,3|,||");
    assertThat(load()).contains("b.csv", "starts with 'Grand total:'");
    assertThat(run("SELECT count(*) FROM t")).isEqualTo("[4]");
  }

  @Test
  void aValueInAnUnnamedColumnIsNeverLost() throws IOException {
    run("CREATE TABLE t (a INT, b STRING)");
    csv("a", "a,b,|1,x,");
    run(COPY);
    csv("b", "a,b,|" + "2,y,|".repeat(500) + "3,z,late");
    refused(COPY, "b.csv, line 502", "`_c2`", "mergeSchema");
    load();
    csv("c", "a,b,|4,w,more");
    assertThat(run(COPY + "; SELECT * FROM t WHERE a <> 2"))
        .isEqualTo("[1,x,null] [3,z,late] [4,w,more]");
    csv("d", "a,b,|5,v,|6,one,two,");
    refused(COPY, "d.csv, line 3: the row has 4 cells where the first has 3");
  }

  @Test
  void aFileWithoutAHeaderMayEndItsRowsWithASeparator() throws IOException {
    csv("a", "1,,|2,y,");
    assertThat(
            run(
                "CREATE TABLE t (a INT, b STRING);"
                    + COPY
                    + "FORMAT_OPTIONS (header = false); SELECT * FROM t"))
        .isEqualTo("[1,null] [2,y]");
  }

  @Test
  void rowsOfAnotherWidthAreCountedWhereAModeAllowsThem() throws IOException {
    csv("a", "Report,,|,,|a,b,c|1,2,3|4|5,6,7,8|9,9,9|0,0,0");
    CopyResult dropping = copy().option("mode", "DROPMALFORMED").execute();
    assertThat(dropping.rowsLoaded()).isEqualTo(3);
    assertThat(dropping.report().rowsDropped()).isEqualTo(2);
    CopyResult keeping = copy().option("mode", "PERMISSIVE").force().execute();
    assertThat(keeping.rowsLoaded()).isEqualTo(5);
    assertThat(keeping.report().rowsNulled()).isEqualTo(2);
  }
}
