package dev.silt.internal.query;

import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.read.Source;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One use of an {@link Input} in a query, with the columns and conditions that the query hands down
 * to it.
 */
final class Feed {
  /**
   * Functions that are much faster here than in DuckDB, and that fail on no value: rows that the
   * query drops later must not fail it.
   */
  private static final Set<String> AHEAD =
      Set.of(
          "upper",
          "lower",
          "initcap",
          "trim",
          "ltrim",
          "rtrim",
          "substring",
          "right",
          "replace",
          "instr",
          "substring_index",
          "concat",
          "concat_ws",
          "like",
          "md5",
          "day",
          "dayofweek",
          "weekday",
          "weekofyear",
          "hour",
          "minute",
          "lookup",
          "array_contains");

  final Input input;
  final String name;

  /** The number of the first of its columns among all of the query's. */
  final int first;

  private final List<Expr> conditions = new ArrayList<>();
  private final BitSet used = new BitSet();
  private final List<Expr> computed = new ArrayList<>();

  /** Whether an outer join may put NULLs in place of its rows. */
  boolean optional;

  Feed(Input input, int number, int first) {
    this.input = input;
    this.name = "feed" + number + "_";
    this.first = first;
  }

  boolean has(int column) {
    return column >= first && column < first + input.schema().size();
  }

  /** Whether an expression reads no other columns than these. */
  boolean covers(Expr expression) {
    return Exprs.columns(expression).stream().allMatch(this::has);
  }

  void use(int column) {
    used.set(column - first);
  }

  /** Computes a call as one more column if that is safe, and returns the column's name. */
  @Nullable String compute(Expr.Call call) {
    if (optional || !AHEAD.contains(call.name()) || !covers(call) || !cannotFail(call)) {
      return null;
    }
    computed.add(own(call));
    return computedName(computed.size() - 1);
  }

  private String computedName(int number) {
    return "x" + first + "_" + number;
  }

  private static boolean cannotFail(Expr value) {
    return !(value instanceof Expr.Call call)
        || ((AHEAD.contains(call.name())
                || call.name().startsWith("map_")
                || (call.name().equals("cast")
                    && (call.type() == Primitive.STRING
                        || (call.type() == Primitive.DATE && call.child(0).type().isTimestamp()))))
            && call.children().stream().allMatch(Feed::cannotFail));
  }

  void filter(Expr condition) {
    conditions.add(own(condition));
  }

  /** The expression on the input's own columns. */
  Expr own(Expr expression) {
    return Exprs.substitute(expression, column -> column.at(column.index() - first));
  }

  Expr condition() {
    return Predicates.and(conditions);
  }

  /** The used columns under their names in the query. DuckDB needs one at least. */
  Source source() {
    Map<String, Expr> columns = new LinkedHashMap<>();
    used.stream()
        .forEach(
            column ->
                columns.put(Plan.name(first + column), Expr.Column.of(input.schema(), column)));
    IntStream.range(0, computed.size()).forEach(i -> columns.put(computedName(i), computed.get(i)));
    if (columns.isEmpty()) {
      columns.put(name, Predicates.TRUE);
    }
    return input
        .opener()
        .open(condition(), Exprs.columns(columns.values()))
        .project(
            new StructType(
                columns.entrySet().stream()
                    .map(column -> new Field(column.getKey(), column.getValue().type()))
                    .toList()),
            List.copyOf(columns.values()));
  }
}
