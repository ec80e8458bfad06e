package dev.silt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.silt.internal.expr.Lengths;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/**
 * A case of {@code statements.txt}, which tells how to write one. Silt's outcome is checked by the
 * tests of SQL, and Spark's by those beside the peers.
 */
public record StatementCase(List<String> setup, String script, String silt, String spark) {
  /** A test for each case, whose table {@code maker} prepares in a folder of its own. */
  public static Stream<DynamicTest> tests(
      Path root,
      Consumer<String> maker,
      Consumer<String> engine,
      Function<StatementCase, String> outcome)
      throws IOException {
    return all().stream()
        .map(
            each ->
                dynamicTest(
                    each.script,
                    () ->
                        each.check(
                            Files.createTempDirectory(root, "t"),
                            maker,
                            engine,
                            outcome.apply(each))));
  }

  private static List<StatementCase> all() throws IOException {
    List<StatementCase> cases = new ArrayList<>();
    List<String> setup = new ArrayList<>();
    try (InputStream text = StatementCase.class.getResourceAsStream("/statements.txt")) {
      for (String entry : new String(text.readAllBytes(), UTF_8).split("\n(?! )", -1)) {
        List<String> lines = entry.lines().map(String::strip).toList();
        if (entry.startsWith("TABLE ")) {
          setup.clear();
          setup.add(entry.replaceFirst("TABLE", "CREATE TABLE @"));
        } else if (entry.startsWith("FIRST ")) {
          setup.add(entry.substring("FIRST ".length()));
        } else if (!entry.isBlank() && !entry.startsWith("--")) {
          cases.add(
              new StatementCase(
                  List.copyOf(setup),
                  lines.get(0),
                  lines.get(1),
                  lines.get(lines.size() - 1).replaceFirst("^Spark ", "")));
        }
      }
    }
    return cases;
  }

  /** Makes the table in a folder, runs the script, and compares with one of the outcomes. */
  private void check(Path folder, Consumer<String> maker, Consumer<String> engine, String outcome) {
    setup.forEach(statement -> maker.accept(at(folder, statement)));
    DeltaTable table = DeltaTable.open(folder);
    String columns = columns(table);
    List<String> statements = List.of(at(folder, script).split("; ", -1));
    statements.subList(0, statements.size() - 1).forEach(engine);
    String last = statements.get(statements.size() - 1);
    if (outcome.startsWith("! ")) {
      long version = table.version();
      assertThatThrownBy(() -> engine.accept(last), script)
          .hasMessageContaining(outcome.substring(2));
      assertThat(table.version()).as(script).isEqualTo(version);
    } else {
      engine.accept(last);
      String changed = columns.equals(columns(table)) ? "" : columns(table) + " ";
      assertThat(("= " + changed + String.join(" ", RowForm.lines(table.scan()))).strip())
          .as(script)
          .isEqualTo(outcome.replace('\'', '"'));
    }
  }

  /** A table's columns with their declared types. */
  public static String columns(DeltaTable table) {
    return table.schema().fields().stream()
        .map(column -> column.name() + " " + Lengths.of(column).spell(column.type()))
        .collect(joining(", ", "(", ")"));
  }

  private static String at(Path folder, String sql) {
    return sql.replace("@2", "delta.`" + folder + "-2`").replace("@", "delta.`" + folder + "`");
  }
}
