package dev.silt.internal.table;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.sql.Syntax;
import dev.silt.internal.util.Names;
import dev.silt.types.DataType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Chooses the columns whose statistics go into the log. */
public final class StatisticsColumns {
  private StatisticsColumns() {}

  /** Returns the {@link Exprs#path} of each such leaf. Those in {@code always} are among them. */
  public static List<List<Integer>> of(Layout layout, List<List<Integer>> always) {
    List<List<Integer>> leaves =
        leaves(layout).stream().filter(path -> !layout.isPartitionColumn(path.get(0))).toList();
    Set<List<Integer>> chosen = new LinkedHashSet<>(always);
    String named = layout.get(TableProperty.STATS_COLUMNS);
    if (named.isEmpty()) {
      long count = layout.get(TableProperty.INDEXED_COLUMNS);
      leaves.stream().limit(count < 0 ? Long.MAX_VALUE : count).forEach(chosen::add);
    }
    for (String name : names(named)) {
      chosen.addAll(named(layout, leaves, parse(name)));
    }
    return leaves.stream().filter(chosen::contains).toList();
  }

  /**
   * The leaves at or below a path. If there are none, those with that name at any depth, which is
   * how delta-rs reads the property. It also allows names that no column has.
   */
  private static List<List<Integer>> named(
      Layout layout, List<List<Integer>> leaves, List<String> path) {
    List<String> wanted = path.stream().map(Names::lower).toList();
    List<List<Integer>> below = new ArrayList<>();
    List<List<Integer>> namesakes = new ArrayList<>();
    for (List<Integer> leaf : leaves) {
      List<String> own =
          Exprs.fields(layout.schema(), leaf).stream()
              .map(field -> Names.lower(field.name()))
              .toList();
      if (Collections.indexOfSubList(own, wanted) == 0) {
        below.add(leaf);
      } else if (own.get(own.size() - 1).equals(String.join(".", wanted))) {
        namesakes.add(leaf);
      }
    }
    return below.isEmpty() ? namesakes : below;
  }

  /** The path that one of the property's {@link #names} spells. One that is not SQL is as it is. */
  public static List<String> parse(String name) {
    try {
      return Syntax.path(name);
    } catch (InvalidExpressionException e) {
      return List.of(name);
    }
  }

  /** Splits the property's value at the commas outside backticks. */
  public static List<String> names(String list) {
    return list.isEmpty()
        ? List.of()
        : Pattern.compile("(?:`[^`]*`|[^,`])+")
            .matcher(list)
            .results()
            .map(match -> match.group().trim())
            .filter(name -> !name.isEmpty())
            .toList();
  }

  /** The paths of all columns, and fields inside them, that are not structs. */
  public static List<List<Integer>> leaves(Layout layout) {
    List<List<Integer>> leaves = new ArrayList<>();
    collect(layout.schema(), List.of(), leaves);
    return leaves;
  }

  private static void collect(DataType type, List<Integer> path, List<List<Integer>> leaves) {
    if (type instanceof StructType struct) {
      for (int i = 0; i < struct.size(); i++) {
        collect(
            struct.field(i).type(), Stream.concat(path.stream(), Stream.of(i)).toList(), leaves);
      }
    } else {
      leaves.add(path);
    }
  }

  /** Whether the log keeps a least and a greatest value for this type. */
  public static boolean hasBounds(DataType type) {
    return type.isNumeric() || type.isTemporal() || type == Primitive.STRING;
  }
}
