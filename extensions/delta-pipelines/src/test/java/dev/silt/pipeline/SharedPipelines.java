package dev.silt.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.DeltaTable;
import dev.silt.RowForm;
import dev.silt.SharedFiles;
import dev.silt.internal.util.Failures;
import dev.silt.sql.SqlSession;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Checks the shared pipelines' figures, for any way to run them. That way takes the file, reads the
 * folder {@code data}, writes to {@code warehouse} under the name p, and returns its error or
 * nothing.
 */
public final class SharedPipelines {
  private final Path root;
  private final SqlSession sql;
  private final Path shared = SharedFiles.path("");

  private SharedPipelines(Path root) {
    this.root = root;
    sql = SqlSession.open(root + "/warehouse");
  }

  public static void loans(Path root, Function<Path, String> run) {
    SharedPipelines test = new SharedPipelines(root);
    Path file = test.shared.resolve("pipelines/loans.sql");
    test.copy("lending_club/loans_2011", "");
    assertThat(run.apply(file)).isEmpty();
    Runnable figures =
        () -> {
          assertThat(
                  test.counts(
                      "loans_distinct loan_grades loan_due_dates grade_a grade_b top_loans"))
              .containsExactly(4999L, 7L, 3L, 1240L, 1535L, 20L);
          test.gives("SELECT count(next_pymnt_d) FROM loan_due_dates", "[2]");
          test.gives("SELECT count(*), sum(loan_amnt) FROM top_a_michigan", "[10,193675.00]");
          test.gives("SELECT count(*), sum(loan_amnt) FROM top_b_california", "[10,346000.00]");
          test.gives(
              "SELECT count(*), sum(loan_amnt), sum(id) FROM top_loans_per_state",
              "[715,13007150.00,731277029]");
          test.gives(
              "SELECT string(due.start), loans, loan_total FROM payments_due_closed",
              "[2015-12-31 23:55:00,63,1027575.00] [2016-01-01 00:00:00,63,1027575.00]");
          test.gives(
              "SELECT string(due_until), loans, loan_total FROM payments_due_all",
              "[2016-01-01 00:05:00,63,1027575.00] [2016-01-01 00:10:00,63,1027575.00] [2016-02-01 00:05:00,438,8138550.00] [2016-02-01 00:10:00,438,8138550.00]");
        };
    figures.run();
    assertThat(test.counts("loans_raw")).containsExactly(4999L);
    assertThat(test.details("grade_a")).contains("\"dropped_records\":16");
    assertThat(test.details("grade_b")).contains("\"dropped_records\":37");
    test.writesOnlyTo("", () -> run.apply(file));

    test.copy("lending_club/loans_2011", "again_");
    test.writesOnlyTo("loans_distinct loans_raw", () -> run.apply(file));
    assertThat(test.counts("loans_raw")).containsExactly(2 * 4999L);
    figures.run();
  }

  public static void retail(Path root, Function<Path, String> run) {
    SharedPipelines test = new SharedPipelines(root);
    Path file = test.shared.resolve("pipelines/retail.sql");
    test.copy("retail_org/sales_orders", "");
    test.copy("retail_org/products", "");
    assertThat(run.apply(file)).isEmpty();
    assertThat(test.counts("orders_bronze products_bronze order_lines_silver"))
        .containsExactly(4074L, 98L, 8137L);
    test.gives("SELECT count(*), sum(revenue) FROM category_sales_gold", "[15,10658198]");
    test.gives(
        "SELECT revenue_text FROM category_sales_gold WHERE product_category IN ('Zamaha', 'Conan')",
        "[USD 2,795,745] [USD 51,227]");
    test.writesOnlyTo("", () -> run.apply(file));

    Path orders = root.resolve("data/retail_org/sales_orders");
    String order =
        Failures.io(
            "read",
            "orders",
            () ->
                Files.readAllLines(
                        orders
                            .toFile()
                            .listFiles((folder, name) -> name.endsWith(".json"))[0]
                            .toPath())
                    .get(0));
    Failures.io("write", "orders", () -> Files.writeString(orders.resolve("new.json"), order));
    test.writesOnlyTo(
        "category_sales_gold order_lines_silver orders_bronze", () -> run.apply(file));
    test.gives(
        "SELECT count(*), count_if(source_file = 'new.json') FROM orders_bronze", "[4075,1]");
    test.gives(
        "SELECT (SELECT sum(revenue) FROM category_sales_gold) = sum(unit_price * quantity) FROM order_lines_silver WHERE currency = 'USD'",
        "[true]");

    Failures.io(
        "write",
        "orders",
        () ->
            Files.writeString(
                orders.resolve("unknown.json"), order.replace("\"id\":\"", "\"id\":\"no")));
    long lines = test.counts("order_lines_silver").get(0);
    assertThat(run.apply(file))
        .contains("order_lines_silver failed", "product_in_catalogue", "product_id = 'no");
    assertThat(test.counts("orders_bronze order_lines_silver")).containsExactly(4076L, lines);
  }

  private void copy(String folder, String prefix) {
    for (File file : shared.resolve("data/" + folder).toFile().listFiles()) {
      Failures.io(
          "copy",
          file.toString(),
          () ->
              Files.copy(
                  file.toPath(),
                  Files.createDirectories(root.resolve("data/" + folder))
                      .resolve(prefix + file.getName())));
    }
  }

  private List<Long> counts(String tables) {
    return Stream.of(tables.split(" ", -1))
        .map(table -> sql.execute("SELECT * FROM " + table).count())
        .toList();
  }

  private void gives(String query, String rows) {
    assertThat(String.join(" ", RowForm.lines(sql.execute(query))).replace("\"", ""))
        .as(query)
        .isEqualTo(rows);
  }

  private String details(String table) {
    return sql.execute("SELECT details FROM p_event_log WHERE origin.flow_name = ?", table)
        .toList()
        .toString();
  }

  private void writesOnlyTo(String tables, Supplier<String> run) {
    Map<String, Long> before = versions();
    assertThat(run.get()).isEmpty();
    Map<String, Long> after = versions();
    after.entrySet().removeAll(before.entrySet());
    assertThat(String.join(" ", after.keySet())).isEqualTo(tables);
  }

  private Map<String, Long> versions() {
    Map<String, Long> versions = new TreeMap<>();
    sql.execute("SHOW TABLES")
        .toList()
        .forEach(
            table ->
                versions.put(
                    table.getString("tableName"),
                    DeltaTable.open(sql.location(table.getString("tableName"))).version()));
    versions.remove("p_event_log");
    return versions;
  }
}
