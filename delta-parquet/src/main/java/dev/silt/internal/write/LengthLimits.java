package dev.silt.internal.write;

import static java.util.stream.Collectors.joining;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Functions;
import dev.silt.internal.expr.Kernels;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.sql.Ddl;
import dev.silt.internal.types.Types;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.ListVector;
import dev.silt.vector.Vector;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The lengths that CHAR and VARCHAR allow, at any depth of a column. */
final class LengthLimits {
  private LengthLimits() {}

  static Stream<Check> checks(Field field, Expr column) {
    return limits(field).entrySet().stream()
        .map(
            limit ->
                new Check(
                    "the length limit of %s on %s"
                        .formatted(
                            limit.getValue(),
                            column
                                + limit.getKey().stream()
                                    .map(name -> "." + name)
                                    .collect(joining())),
                    fits(column, limit.getKey(), limit.getValue())));
  }

  /** Spark declares them all on the top field; we declare a struct's on its own fields. */
  private static Map<List<String>, Integer> limits(Field field) {
    Map<List<String>, Integer> limits = new LinkedHashMap<>(Ddl.lengths(field));
    for (Field part : parts(field.type())) {
      limits.putAll(Ddl.below(part.name(), limits(part)));
    }
    return limits;
  }

  private static List<Field> parts(DataType type) {
    if (type instanceof ArrayType array) {
      return List.of(new Field("element", array.element()));
    }
    return (type instanceof MapType ? Types.element(type) : type) instanceof StructType struct
        ? struct.fields()
        : List.of();
  }

  private static Expr fits(Expr value, List<String> path, int limit) {
    if (path.isEmpty()) {
      return value.type() != Primitive.STRING
          ? Predicates.TRUE
          : Predicates.notTrue(
              Predicates.compare(
                  ">",
                  Functions.call("length", List.of(value)),
                  Expr.Literal.of(Primitive.INTEGER, limit)));
    }
    List<String> rest = path.subList(1, path.size());
    if (!(value.type() instanceof ArrayType || value.type() instanceof MapType)) {
      int field = value.type() instanceof StructType struct ? struct.indexOf(path.get(0)) : -1;
      return field < 0 ? Predicates.TRUE : fits(new Expr.Member(value, field), rest, limit);
    }
    Expr each =
        fits(
            new Expr.Column(0, "element", Types.element(value.type())),
            value.type() instanceof MapType ? path : rest,
            limit);
    return Exprs.map(
        "fits",
        Primitive.BOOLEAN,
        value,
        vector -> {
          ListVector list = (ListVector) vector;
          Vector results =
              each.evaluate(new Columns(list.elements().size(), column -> list.elements()));
          return Kernels.booleans(
              list.size(),
              null,
              row ->
                  list.isNull(row)
                      || IntStream.range(list.offsets()[row], list.offsets()[row + 1])
                          .allMatch(results::getBoolean));
        });
  }
}
