package dev.silt.internal.table;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.sql.Syntax;
import dev.silt.internal.util.Json;
import dev.silt.internal.util.Names;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The clustering columns, which a table keeps in a metadata domain under their physical names. */
public final class Clustering {
  public static final String DOMAIN = "delta.clustering";

  private static final String COLUMNS = "clusteringColumns";
  private static final int MAX_COLUMNS = 4;

  private Clustering() {}

  /** Returns the {@link Exprs#path} of each clustering column. */
  public static List<List<Integer>> parse(Layout layout, @Nullable String configuration) {
    if (configuration == null
        || !(Json.parse(configuration).get(COLUMNS) instanceof List<?> columns)) {
      return List.of();
    }
    return columns.stream()
        .map(
            column ->
                column instanceof List<?> names && !names.isEmpty()
                    ? names.stream().map(String::valueOf).toList()
                    : List.of(String.valueOf(column)))
        .map(names -> requireNonNull(Exprs.path(Exprs.resolve(layout.physicalSchema(), names))))
        .toList();
  }

  /** Checks the named columns, and returns the domain's configuration. */
  public static String format(Layout layout, List<String> names) {
    if (!names.isEmpty() && layout.partitionColumns().length > 0) {
      throw new InvalidOperationException(
          "A table is either partitioned or clustered. Choose one.");
    }
    if (names.size() > MAX_COLUMNS) {
      throw new InvalidOperationException(
          "A table can have at most "
              + MAX_COLUMNS
              + " clustering columns. Keep those that are filtered most.");
    }
    MetadataRules.checkDistinct(names);
    for (String name : names) {
      DataType type = Exprs.resolve(layout.schema(), Syntax.path(layout.schema(), name)).type();
      if (!StatisticsColumns.hasBounds(type)
          || !StatisticsColumns.of(layout, List.of()).contains(layout.path(name))) {
        throw new InvalidOperationException(
            "Column `%s` has no statistics to cluster by. Choose a number, date, timestamp or string, and list it in delta.dataSkippingStatsColumns if it is not among the first 32."
                .formatted(name));
      }
    }
    return Json.write(
        Json.of(
            COLUMNS,
            names.stream().map(name -> layout.physicalPath(layout.path(name))).toList(),
            "domainName",
            DOMAIN));
  }

  /** The columns' names as users know them. */
  public static List<String> names(Layout layout, List<List<Integer>> columns) {
    return columns.stream()
        .map(
            path ->
                Names.quote(Exprs.fields(layout.schema(), path).stream().map(Field::name).toList()))
        .toList();
  }
}
