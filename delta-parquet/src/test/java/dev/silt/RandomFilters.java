package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.sql.Scope;
import dev.silt.internal.sql.SqlText;
import dev.silt.internal.table.StatisticsColumns;
import dev.silt.internal.util.Names;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.vector.Batch;
import dev.silt.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * Seeded conditions on the values that a table holds, checked against a scan that skips nothing.
 */
public final class RandomFilters {
  private final DeltaTable table;
  private final SplittableRandom random;
  private final List<Batch> rows;
  private final List<List<Integer>> leaves;

  /** The table has a BIGINT column {@code id}. */
  public RandomFilters(DeltaTable table, long seed) {
    this.table = table;
    random = new SplittableRandom(seed);
    try (Stream<Batch> all = table.scan().batches()) {
      rows = all.toList();
    }
    leaves = StatisticsColumns.leaves(table.log().snapshot().layout());
  }

  /** Checks so many conditions, and returns how many files they skipped by statistics. */
  public long check(int count) {
    long skipped = 0;
    for (int i = 0; i < count; i++) {
      List<Object> parameters = new ArrayList<>();
      String condition = condition(parameters);
      Scan scan = table.scan().where(condition, parameters.toArray());
      assertThat(scan.select("id").toList().stream().map(row -> row.getLong(0)).sorted())
          .as("%s with %s", condition, RowForm.of(parameters))
          .isEqualTo(matching(SqlText.of(condition, parameters.toArray())));
      skipped += scan.report().filesSkippedByStatistics();
    }
    return skipped;
  }

  /** The sorted ids of the rows for which a condition is true, found by looking at every row. */
  public List<Long> matching(SqlText condition) {
    return rows.stream()
        .flatMap(
            batch ->
                Arrays.stream(
                        condition.condition(Scope.of(batch.schema())).select(Columns.of(batch)))
                    .mapToObj(batch.column("id")::getLong))
        .sorted()
        .toList();
  }

  private String condition(List<Object> parameters) {
    return switch (random.nextInt(10)) {
      case 0 -> "NOT (" + condition(parameters) + ")";
      case 1 -> "(" + condition(parameters) + " AND " + condition(parameters) + ")";
      case 2 -> "(" + condition(parameters) + " OR " + condition(parameters) + ")";
      default -> test(leaves.get(random.nextInt(leaves.size())), parameters);
    };
  }

  private String test(List<Integer> path, List<Object> parameters) {
    List<Field> fields = Exprs.fields(rows.get(0).schema(), path);
    List<String> names = fields.stream().map(Field::name).toList();
    Field leaf = fields.get(fields.size() - 1);
    List<String> forms = new ArrayList<>(List.of("# IS NULL", "# IS NOT NULL"));
    if (!leaf.type().isNested() && leaf.type() != Primitive.VARIANT) {
      forms.addAll(
          List.of(
              "# = ?",
              "# = ?",
              "# <> ?",
              "# < ?",
              "# <= ?",
              "# > ?",
              "# >= ?",
              "# <=> ?",
              "# IN (?, ?)",
              "# BETWEEN ? AND ?"));
    }
    String form = forms.get(random.nextInt(forms.size()));
    form.chars().filter(c -> c == '?').forEach(c -> parameters.add(storedValue(names)));
    return form.replace("#", Names.quote(names));
  }

  private Object storedValue(List<String> names) {
    Batch batch = rows.get(random.nextInt(rows.size()));
    Vector column = Exprs.resolve(batch.schema(), names).evaluate(Columns.of(batch));
    return column.get(random.nextInt(column.size()));
  }
}
