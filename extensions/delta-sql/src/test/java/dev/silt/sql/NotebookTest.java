package dev.silt.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.RowForm;
import dev.silt.errors.InvalidExpressionException;
import dev.silt.errors.UnsupportedFeatureException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NotebookTest extends SqlFixture {
  /** As Databricks exports cells: the first is on line 2, and three lines lie between two. */
  private static String notebook(String... cells) {
    List<String> exported = new ArrayList<>();
    for (String cell : cells) {
      exported.add(cell.startsWith("%") ? cell.replaceAll("(?m)^", "-- MAGIC ") : cell);
    }
    return "-- Databricks notebook source\n"
        + String.join("\n\n-- COMMAND ----------\n\n", exported)
        + "\n";
  }

  private List<String> results(Path file) {
    List<String> rows = new ArrayList<>();
    sql.executeScript(file, result -> rows.addAll(RowForm.lines(result)));
    return rows;
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void cellsEndStatementsAndOnlyTheirSqlRuns(String lineEnd) throws IOException {
    String script =
        notebook(
            "%md-sandbox\nIt's <b>text</b>;\n%run ./nothing",
            "SET env = prod",
            "-- DBTITLE 1,Bob's cell\n-- MAGIC %sql\n-- MAGIC\n-- MAGIC SELECT '${env}';\n-- MAGIC SELECT 7\n-- MAGIC %4",
            "",
            "%skip\n%python\nprint(1)",
            "%python",
            "%SQL SELECT 5",
            "%environment\n\"client\": \"1\"",
            "SELECT 6 -- end");
    assertThat(results(write("n.sql", "\uFEFF" + script.replace("\n", lineEnd))))
        .containsExactly("[\"prod\"]", "[3]", "[5]", "[6]");
  }

  @Test
  void marksInStringsAndCommentsAreText() {
    String text =
        "SELECT '\n\n-- COMMAND ----------\n\n-- MAGIC %sh ls\n' /*\n-- COMMAND ----------\n*/ a";
    assertThat(SqlSession.split(text)).containsExactly(text);
    assertThat(SqlSession.split("-- MAGIC number\nSELECT 1\n-- COMMAND ----------\nSELECT 2"))
        .containsExactly("SELECT 1", "SELECT 2");
    assertThat(SqlSession.split(notebook("SET a = it's", "SELECT 'b'", "%sql SELECT 3")))
        .containsExactly("SET a = it's", "SELECT 'b'", "SELECT 3");
  }

  @Test
  void cellsWithoutSeparatorsAreNotLost() {
    assertThat(
            SqlSession.split(
                "SET a = 1\n-- MAGIC %md x\n\n-- MAGIC %sql SELECT 1;\n\n-- MAGIC %md\n-- COMMAND ---\nSELECT 2"))
        .containsExactly("SET a = 1", "SELECT 1", "SELECT 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"md", "skip"})
  void aPlainLineInACellThatIsPassedOverStopsTheScript(String kind) throws IOException {
    Path file =
        write(
            "n.sql",
            notebook("CREATE TABLE t (id INT)", "-- MAGIC %" + kind + " Old:\nDELETE FROM t"));
    assertThatThrownBy(() -> results(file)).hasMessageContaining("line 7: Cell 2 is not SQL");
    assertThat(run("SHOW TABLES")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"1\n", "\n", "'x' -- note\r", "it's\n"})
  void aSetCannotSwallowTheNextLine(String value) {
    refused("SET a=" + value + "DELETE FROM t WHERE b = 'c'", "SET a", "semicolon");
    assertThat(run("SET a =\n  'x\ny' -- note\n; SELECT length('${a}')")).isEqualTo("[3]");
  }

  @Test
  void oneStatementCannotSwallowACell() {
    assertThatThrownBy(() -> sql.execute(notebook("SET a = 1", "SELECT 1")))
        .hasMessageContaining("executeScript()");
    assertThat(RowForm.lines(sql.execute("-- MAGIC %sql SELECT ?", 1))).containsExactly("[1]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"python", "py", "scala", "r", "sh", "fs", "pip"})
  void anotherLanguageIsRefusedBeforeAnythingRuns(String language) throws IOException {
    write(
        "inner.sql",
        notebook("SELECT 1", "-- DBTITLE 1,Clean up\n-- MAGIC %" + language + " rm x"));
    Path file = write("n.sql", notebook("CREATE TABLE t (id INT)", "%run ./inner"));
    assertThatThrownBy(() -> results(file))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll("inner.sql, line 7: Cell 2 (Clean up) is %" + language);
    assertThat(run("SHOW TABLES")).isEmpty();
    sql.skipOtherLanguages();
    assertThat(results(file)).containsExactly("[1]");
  }

  @Test
  void runIncludesANotebookFromItsCallersFolder() throws IOException {
    write("lib/set up 1.2.sql", notebook("%run\n../lib/inner.sql", "SET b = two"));
    write("lib/inner.sql", "SELECT '${a}', ${n}");
    Path file =
        write(
            "jobs/n.sql",
            notebook(
                "%run \"../lib/set up 1.2\" $a=\"it's; \\\" $n=1",
                "SELECT '${b}'", "%run ../lib/inner $n=2"));
    assertThat(results(file))
        .containsExactly("[\"it's; \\\\\",1]", "[\"two\"]", "[\"it's; \\\\\",2]");
  }

  @Test
  void aRunThatCannotBeFollowedNamesItsCell() throws IOException {
    write("a.sql", notebook("%run ./b"));
    write("b.sql", notebook("SELECT 1", "%run ./a"));
    write("c.py", "# Databricks notebook source\n");
    for (int i = 0; i < 25; i++) {
      write("deep" + i + ".sql", notebook("%run ./deep" + (i + 1)));
      write(
          "wide" + i + ".sql",
          i < 15 ? notebook("%run wide" + (i + 1), "%run wide" + (i + 1)) : "");
    }
    for (List<String> each :
        List.of(
            List.of("./a", "b.sql, line 6: Cell 2 runs ./a, which is already running"),
            List.of("./c", "c.py, which is no SQL notebook"),
            List.of("./deep0", "limit of 20 levels"),
            List.of("./wide0", "1000 in all"),
            List.of("/Repos/me/x", "n.sql, line 2: Cell 1 runs /Repos/me/x, and there is no such"),
            List.of("./b\nDROP TABLE t", "more than a %run"),
            List.of("", "names no notebook"))) {
      Path file = write("n.sql", notebook("%run " + each.get(0)));
      assertThatThrownBy(() -> results(file)).hasMessageContaining(each.get(1));
    }
  }

  @Test
  void failuresGiveTheirRealFileAndLine() throws IOException {
    Path inner = write("inner.sql", notebook("%md\ntext", "%sql\nSELECT 1;\nSELECT\n) 2"));
    Path file = write("n.sql", notebook("SELECT 0", "%run ./inner"));
    assertThatThrownBy(() -> results(file))
        .isInstanceOf(InvalidExpressionException.class)
        .hasMessageStartingWith(inner + ", line 9: ")
        .hasMessageContaining("(line 10,");
    write("inner.sql", "CREATE TABLE t (id INT NOT NULL);\nINSERT INTO t VALUES (NULL)");
    assertThatThrownBy(() -> results(file))
        .hasMessageStartingWith(inner + ", line 2: " + table("t").location());
  }
}
