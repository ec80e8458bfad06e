package dev.silt.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The columns of a table that a load makes. */
class FirstLoadTest extends TextFixture {
  @ParameterizedTest
  @ValueSource(strings = {"false", "true"})
  void anotherFilesHeaderTellsATitle(String screened) throws IOException {
    csv("a", "Staff list,|name,city|Bo,Rome");
    csv("b", "name,city|Ada,Paris");
    assertThat(copy().option("ignoreCorruptFiles", screened).execute().report().notes())
        .singleElement()
        .asString()
        .contains("a.csv", "title");
    assertThat(contents()).isEqualTo("name STRING, city STRING: [Ada,Paris] [Bo,Rome]");
  }

  @Test
  void aTitleAsWideAsAnotherFilesHeaderMakesNoColumns() throws IOException {
    csv("a", "Report,March|name,city|Cy,Oslo");
    csv("b", "name,city|Ada,Paris");
    assertThatThrownBy(this::load).hasMessageContainingAll("a.csv", "skipRows");
  }

  @Test
  void namesThatWouldBeRenamedAlikeKeepAColumnEach() throws IOException {
    csv("a", "Total (EUR),Total EUR|1,2");
    load();
    csv("b", "Total EUR,Total (EUR)|4,3");
    csv("c", "Total (EUR)|5");
    copy().execute();
    assertThat(contents())
        .isEqualTo("Total_x20_x28EUR_x29 INT, Total_EUR INT: [1,2] [3,4] [5,null]");
  }

  @Test
  void soDoKeysAtAnyDepth() throws IOException {
    write("in/a.json", "{\"a b\":1,\"a_b\":2,\"s\":{\"e f\":3,\"e_f\":4}}");
    load();
    write("in/b.json", "{\"a_b\":6,\"a b\":5,\"s\":{\"e f\":7}}");
    load();
    assertThat(run("SELECT a_x20b, a_b, s.e_x20f, s.e_f FROM t"))
        .isEqualTo("[1,2,3,4] [5,6,7,null]");
  }
}
