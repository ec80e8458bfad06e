package dev.silt.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.silt.RowForm;
import dev.silt.Rows;
import dev.silt.errors.DeltaException;
import dev.silt.internal.types.Types;
import dev.silt.internal.util.Names;
import dev.silt.sql.SqlSession;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Compares the types and the rows, or the failure, of queries with Spark's. */
@Tag("peers")
class QueryParityTest {
  @TempDir static Path warehouse;
  private static SqlSession sql;

  @BeforeAll
  static void makeTables() throws IOException {
    sql = SqlSession.open(warehouse.toString());
    SqlSession.split(Engines.resource("tables.sql")).forEach(sql::execute);
    Tpch.generate(warehouse, 0.02);
    Tpch.show(Engines.spark(), warehouse);
    // Spark would otherwise replay each table's log for each query.
    List.of("a", "b", "n").forEach(table -> Engines.spark().sql("CACHE TABLE " + table));
  }

  @TestFactory
  Stream<DynamicTest> smallQueriesAgree() throws IOException {
    return Engines.resource("queries.sql")
        .lines()
        .filter(line -> !line.isBlank() && !line.startsWith("--"))
        .map(query -> dynamicTest(query, () -> compare(query)));
  }

  @TestFactory
  Stream<DynamicTest> tpchAgrees() {
    return IntStream.rangeClosed(1, Tpch.QUERIES)
        .mapToObj(
            number ->
                dynamicTest(
                    "query " + number, () -> assertThat(compare(Tpch.query(number))).isNotNull()));
  }

  /** Returns the result, or null if both fail. */
  private static String compare(String query) {
    boolean ordered =
        query.matches("(?s).*ORDER BY[^()]*(\\([^()]*\\)[^()]*)*")
            && query.replaceAll("\\([^()]*\\)", "").contains("ORDER BY");
    String theirs = null;
    String why = "";
    try {
      theirs =
          form(
              (List<?>) Engines.spark().ask("types", query).get(0),
              Engines.spark().sql(query),
              ordered);
    } catch (Peer.Failure e) {
      why = e.getMessage().substring(e.getMessage().indexOf("]: ") + 1);
    }
    String ours = null;
    try {
      Rows rows = sql.execute(query);
      ours =
          form(
              rows.schema().fields().stream().map(field -> Types.plain(field.type())).toList(),
              rows.toList(),
              ordered);
    } catch (DeltaException e) {
      // A failure inside DuckDB's binder would mean that the translation is wrong.
      assertThat(e).as(query).hasMessageNotContaining("cannot be run");
      why = e.getMessage();
    }
    assertThat(ours).as("%s: %s", query, why).isEqualTo(theirs);
    if (ours == null) {
      System.out.println("Both refuse " + query);
    }
    return ours;
  }

  /** Sums of floating-point numbers depend on their order, so only 12 digits count. */
  private static String form(List<?> types, List<?> rows, boolean ordered) {
    Stream<String> lines =
        rows.stream()
            .map(RowForm::of)
            .map(
                line ->
                    Pattern.compile(
                            "\"(-?\\d\\.\\d{13,17}(E-?\\d+)?|-?0\\.0*\\d{13,17}|-?[1-9]\\d{1,6}\\.\\d{9,16})\"")
                        .matcher(line)
                        .replaceAll(
                            number ->
                                types.toString().matches("(?i).*double.*")
                                    ? "~"
                                        + new BigDecimal(number.group(1))
                                            .round(new MathContext(12))
                                            .stripTrailingZeros()
                                    : number.group()));
    return Names.lower(types.toString()).replaceAll("[ :`]", "")
        + (ordered ? lines : lines.sorted()).toList();
  }
}
