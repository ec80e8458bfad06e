package dev.silt.internal.query;

import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.read.Source;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * One use of an {@link Input} in a query, with the columns and conditions that the query hands down
 * to it.
 */
final class Feed {
  final Input input;
  final String name;

  /** The number of the first of its columns among all of the query's. */
  final int first;

  private final List<Expr> conditions = new ArrayList<>();
  private final BitSet used = new BitSet();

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

  void filter(Expr condition) {
    conditions.add(own(condition));
  }

  /** The expression on the input's own columns. */
  Expr own(Expr expression) {
    return Exprs.substitute(
        expression,
        column -> new Expr.Column(column.index() - first, column.name(), column.type()));
  }

  Expr condition() {
    return Predicates.and(conditions);
  }

  /** The used columns under their names in the query. DuckDB needs one at least. */
  Source source() {
    List<Expr> columns =
        used.isEmpty()
            ? List.of(Predicates.TRUE)
            : used.stream()
                .<Expr>mapToObj(column -> Expr.Column.of(input.schema(), column))
                .toList();
    return input
        .opener()
        .open(condition(), used)
        .project(
            new StructType(
                columns.stream()
                    .map(
                        value ->
                            new Field(
                                value instanceof Expr.Column column
                                    ? Plan.name(first + column.index())
                                    : name,
                                value.type()))
                    .toList()),
            columns);
  }
}
