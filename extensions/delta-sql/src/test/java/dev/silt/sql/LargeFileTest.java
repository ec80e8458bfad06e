package dev.silt.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.Rows;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that are parsed in pieces. */
class LargeFileTest extends SqlFixture {
  private static final int ROWS = 40_000;
  private static final String FILLER = "x".repeat(1000);

  private void write(String name, String header, IntFunction<String> row) throws IOException {
    try (BufferedWriter out = Files.newBufferedWriter(write("in/" + name, ""))) {
      out.write(header);
      for (int id = 0; id < ROWS; id++) {
        out.write(row.apply(id));
      }
    }
  }

  @Test
  void lineBreaksInQuotesAndStrayQuotesDoNotMoveTheCuts() throws IOException {
    write(
        "a.csv",
        "\uFEFF\"size;\";id;text\r\n",
        id ->
            (id % 1001 == 0 ? "5\" disk;" : ";")
                + id
                + ";\""
                + "\"\"\n;1;\n".repeat(150)
                + "\"\r\n");
    Rows rows = sql.execute("SELECT id, text FROM read_files('${root}/in')");
    assertThat(rows.open().splits()).hasSizeGreaterThan(1);
    assertThat(rows.toList())
        .hasSize(ROWS)
        .allMatch(row -> row.getString("text").equals("\"\n;1;\n".repeat(150)))
        .extracting(row -> row.get("id"))
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "json"})
  void aFailureInALaterPieceHasItsLineInTheFile(String format) throws IOException {
    boolean csv = format.equals("csv");
    write(
        "a." + format,
        csv ? "id,text\n" : "\n",
        row -> {
          String id = row == ROWS - 1 ? "1.5" : "" + row;
          return csv
              ? id + "," + FILLER + "\n"
              : "{\"id\":" + id + ",\"text\":\"" + FILLER + "\"}\n";
        });
    run("CREATE TABLE t (id INT, text STRING)");
    refused("COPY INTO t FROM '${root}/in'", "line " + (ROWS + 1) + ", column `id`");
    assertThat(run("SELECT count(DISTINCT id), max(id) FROM read_files('${root}/in')"))
        .isEqualTo("[40000,39998.0]");
  }
}
