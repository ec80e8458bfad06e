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
import dev.silt.types.StructType;
import dev.silt.vector.StructVector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Binds assignments such as {@code price = price * 2} or {@code address.city = ?}. */
public final class SetClauses {
  private SetClauses() {}

  /** One assignment as the caller gave it. */
  public record Assignment(String column, SqlText value) {}

  /**
   * Returns the new value of each assigned column. A struct keeps its other fields.
   *
   * @param alias may precede the column names
   * @param inserting whether there is no old row, so that only whole columns can be given
   */
  public static Map<Integer, Expr> bind(
      StructType schema,
      @Nullable String alias,
      List<Assignment> assignments,
      Scope scope,
      boolean inserting) {
    Map<Integer, Expr> values = new TreeMap<>();
    List<List<Integer>> assigned = new ArrayList<>();
    for (Assignment assignment : assignments) {
      List<String> names = Syntax.path(schema, assignment.column());
      boolean qualified =
          names.size() > 1
              && names.get(0).equalsIgnoreCase(alias)
              && (schema.indexOf(names.get(0)) < 0 || schema.indexOf(names.get(1)) >= 0);
      Expr target = Exprs.resolve(schema, qualified ? names.subList(1, names.size()) : names);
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
          Assignments.cast(assignment.value().bind(scope), target.type(), assignment.column());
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
   * Returns {@code given} with the struct fields that the data's type lacks taken from {@code old}.
   */
  static Expr keepMissingFields(Expr given, DataType data, Expr old) {
    if (!(data instanceof StructType source && old.type() instanceof StructType target)) {
      return given;
    }
    Expr merged = given;
    for (int i = 0; i < target.size(); i++) {
      int index = source.indexOf(target.field(i).name());
      Expr own = new Expr.Member(given, i);
      Expr value =
          index < 0
              ? new Expr.Member(old, i)
              : keepMissingFields(own, source.field(index).type(), new Expr.Member(old, i));
      merged = value.equals(own) ? merged : replace(merged, List.of(i), value);
    }
    return merged.equals(given)
        ? given
        : Conditionals.when(List.of(Predicates.isNull(given)), List.of(given, merged));
  }
}
