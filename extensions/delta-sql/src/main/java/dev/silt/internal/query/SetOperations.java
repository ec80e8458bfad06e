package dev.silt.internal.query;

import static java.util.stream.Collectors.joining;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.dialect.StatementParser.CombinedContext;
import dev.silt.internal.dialect.StatementParser.TermContext;
import dev.silt.internal.expr.Casts;
import dev.silt.internal.expr.Lengths;
import dev.silt.types.DataType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** UNION, INTERSECT and EXCEPT. Silt runs a UNION ALL of plain inputs without DuckDB. */
final class SetOperations {
  private SetOperations() {}

  static Relation of(CombinedContext combined, Env env) {
    String operator = operator(combined);
    // Programs write long chains, which must not nest.
    Deque<TermContext> terms = new ArrayDeque<>(combined.term());
    while (operator.equals("UNION ALL")
        && terms.getFirst() instanceof CombinedContext first
        && operator(first).equals(operator)) {
      terms.removeFirst();
      terms.addFirst(first.term(1));
      terms.addFirst(first.term(0));
    }
    List<Relation> sides = terms.stream().map(term -> Queries.term(term, env)).toList();
    List<Named> columns = columns(sides, operator, env.plan);
    for (Relation side : sides) {
      List<Named> own = side.visible();
      IntStream.range(0, own.size())
          .forEach(i -> env.plan.files.takes(columns.get(i).value(), own.get(i).value()));
    }
    if (operator.equals("UNION ALL") && sides.stream().allMatch(side -> side.only() != null)) {
      StructType schema = Plan.schema(columns);
      return env.plan.derive(
          Input.union(sides.stream().map(side -> side.as(schema)).toList()), columns);
    }
    return new Relation(
        sides.stream()
                .map(side -> select(side, columns, env.plan))
                .collect(joining(" " + operator + " ", "(", ") "))
            + env.plan.alias(),
        columns,
        List.of(),
        null);
  }

  private static String operator(CombinedContext combined) {
    return combined.operator.getText().toUpperCase(Locale.ROOT).replace("MINUS", "EXCEPT")
        + (combined.all == null ? "" : " ALL");
  }

  /** The names are the first side's, and the types hold the values of all. */
  private static List<Named> columns(List<Relation> sides, String operator, Plan plan) {
    List<Named> first = sides.get(0).visible();
    List<DataType> types = new ArrayList<>(Collections.nCopies(first.size(), Primitive.VOID));
    for (Relation side : sides) {
      List<Named> own = side.visible();
      if (own.size() != first.size()) {
        throw new InvalidExpressionException(
            "The sides of %s have %s and %s columns. Select the same number in both."
                .formatted(operator, first.size(), own.size()));
      }
      IntStream.range(0, own.size())
          .forEach(
              i -> types.set(i, Queries.common(types.get(i), own.get(i).value().type(), operator)));
    }
    if (!operator.equals("UNION ALL")) {
      types.forEach(type -> Queries.checkComparable(type, operator));
    }
    return IntStream.range(0, first.size())
        .mapToObj(
            i ->
                new Named(
                    first.get(i).name(),
                    plan.column(first.get(i).name(), types.get(i)).with(lengths(sides, i))))
        .toList();
  }

  /** A column stays a CHAR or a VARCHAR if it is the same one on all sides. */
  private static Lengths lengths(List<Relation> sides, int column) {
    List<Lengths> all =
        sides.stream()
            .map(side -> Lengths.of(side.visible().get(column).value()))
            .distinct()
            .toList();
    return all.size() == 1 ? all.get(0) : Lengths.NONE;
  }

  private static String select(Relation side, List<Named> columns, Plan plan) {
    List<Named> own = side.visible();
    return IntStream.range(0, columns.size())
        .mapToObj(
            i ->
                plan.sql(Casts.cast(own.get(i).value(), columns.get(i).value().type()))
                    + " AS "
                    + plan.sql(columns.get(i).value()))
        .collect(joining(", ", "SELECT ", " FROM " + side.sql()));
  }
}
