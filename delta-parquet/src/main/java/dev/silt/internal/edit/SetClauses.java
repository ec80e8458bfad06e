package dev.silt.internal.edit;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.expr.Assignments;
import dev.silt.internal.expr.Conditionals;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.sql.Scope;
import dev.silt.internal.sql.SqlText;
import dev.silt.internal.sql.Syntax;
import dev.silt.types.DataType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.StructVector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Binds assignments such as {@code price = price * 2} or {@code address.city = ?}. */
public final class SetClauses {
  private SetClauses() {}

  /** One assignment as the caller gave it. */
  public record Assignment(String column, SqlText value) {
    /** The names of the column or field, without a qualifier. */
    List<String> path(StructType schema, List<String> qualifiers) {
      List<String> names = Syntax.path(schema, column);
      boolean qualified =
          names.size() > 1
              && (schema.indexOf(names.get(0)) < 0
                  ? qualifiers.stream().anyMatch(names.get(0)::equalsIgnoreCase)
                  : !qualifiers.isEmpty()
                      && Scope.qualifies(qualifiers.get(0), schema, names.get(0), names.get(1)));
      return qualified ? names.subList(1, names.size()) : names;
    }
  }

  /** One of the conversions of {@link Assignments}. */
  interface Conversion {
    Expr apply(Expr value, DataType to, String column);
  }

  /**
   * Returns the new value of each assigned column. A struct keeps its other fields.
   *
   * @param qualifiers the names that may precede a column's, the table's own first
   * @param inserting whether there is no old row, so that only whole columns can be given
   */
  public static Map<Integer, Expr> bind(
      StructType schema,
      List<String> qualifiers,
      List<Assignment> assignments,
      Scope scope,
      Assignments.Match match,
      boolean inserting) {
    Map<Integer, Expr> values = new TreeMap<>();
    List<List<Integer>> assigned = new ArrayList<>();
    for (Assignment assignment : assignments) {
      List<String> names = assignment.path(schema, qualifiers);
      Expr target = Exprs.resolve(schema, names);
      List<Integer> path = requireNonNull(Exprs.path(target));
      if (assigned.stream()
          .anyMatch(
              other ->
                  Collections.indexOfSubList(other, path) == 0
                      || Collections.indexOfSubList(path, other) == 0)) {
        throw new InvalidExpressionException(
            "%s is assigned twice. Keep one assignment.".formatted(target));
      }
      if (inserting && path.size() > 1) {
        throw new InvalidExpressionException(
            "An insert takes whole columns, not the field %s. Build the struct with named_struct."
                .formatted(target));
      }
      assigned.add(path);
      Expr value =
          Assignments.cast(
              assignment.value().bind(scope), target.type(), String.join(".", names), match);
      values.put(
          path.get(0),
          replace(
              values.getOrDefault(path.get(0), Expr.Column.of(schema, path.get(0))),
              path.subList(1, path.size()),
              value));
    }
    return values;
  }

  private static Expr replace(Expr whole, List<Integer> path, Expr value) {
    if (path.isEmpty()) {
      return value;
    }
    StructType type = (StructType) whole.type();
    List<Expr> fields =
        IntStream.range(0, type.size())
            .mapToObj(i -> field(whole, i))
            .collect(Collectors.toCollection(ArrayList::new));
    fields.set(path.get(0), replace(fields.get(path.get(0)), path.subList(1, path.size()), value));
    return Exprs.call(
        "with_field",
        type,
        fields,
        (arguments, input) ->
            new StructVector(type, input.size(), Exprs.evaluate(arguments, input), null));
  }

  /** Takes an earlier assignment apart, so that many of them do not nest. */
  private static Expr field(Expr struct, int index) {
    return struct instanceof Expr.Call call && call.name().equals("with_field")
        ? call.child(index)
        : new Expr.Member(struct, index);
  }

  /**
   * Converts {@code given} to the type of {@code old}, from which it takes the struct fields that
   * it lacks. So that those are kept, a NULL struct then stands for one of NULL fields. A NULL
   * without a type lacks them all.
   */
  static Expr keepMissingFields(Expr given, Expr old, String column, Conversion conversion) {
    if (given.type() == Primitive.VOID && old.type() instanceof StructType) {
      return old;
    }
    Expr whole = conversion.apply(given, old.type(), column);
    if (!lacksFields(given.type(), old.type())) {
      return whole;
    }
    StructType source = (StructType) given.type();
    StructType target = (StructType) old.type();
    Expr merged = old;
    for (int i = 0; i < source.size(); i++) {
      int index = target.require(source.field(i).name());
      merged =
          replace(
              merged,
              List.of(index),
              keepMissingFields(
                  new Expr.Member(given, i),
                  new Expr.Member(old, index),
                  column + "." + target.field(index).name(),
                  conversion));
    }
    return Conditionals.when(
        List.of(Predicates.and(List.of(Predicates.isNull(given), Predicates.isNull(old)))),
        List.of(old, merged));
  }

  private static boolean lacksFields(DataType given, DataType wanted) {
    if (given == Primitive.VOID) {
      return wanted instanceof StructType;
    }
    return given instanceof StructType source
        && wanted instanceof StructType target
        && target.fields().stream()
            .anyMatch(
                field ->
                    source.indexOf(field.name()) < 0
                        || lacksFields(source.field(field.name()).type(), field.type()));
  }
}
