package dev.silt.internal.write;

import dev.silt.internal.expr.Assignments;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Functions;
import dev.silt.internal.expr.Kernels;
import dev.silt.internal.expr.Lengths;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.types.Types;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.ListVector;
import dev.silt.vector.Vector;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The lengths that CHAR and VARCHAR allow, at any depth of a column. */
final class LengthLimits {
  private LengthLimits() {}

  static Stream<Check> checks(Field field, Expr column) {
    return checks(column, Lengths.of(field), column.toString());
  }

  private static Stream<Check> checks(Expr value, Lengths lengths, String name) {
    if (lengths.isEmpty()) {
      return Stream.empty();
    }
    if (value.type() == Primitive.STRING) {
      return Stream.of(
          new Check(
              "the length limit of %s on %s".formatted(lengths.limit(), name),
              Predicates.notTrue(
                  Predicates.compare(
                      ">",
                      Functions.call("length", List.of(value)),
                      Expr.Literal.of(Primitive.INTEGER, lengths.limit())))));
    }
    if (value.type() instanceof StructType struct) {
      return IntStream.range(0, struct.size())
          .mapToObj(i -> new Expr.Member(value, i))
          .flatMap(
              part ->
                  checks(
                      part, lengths.part(part.field().name()), name + "." + part.field().name()));
    }
    Expr element = new Expr.Column(0, "element", Types.element(value.type()));
    Stream<Check> inside =
        (value.type() instanceof MapType
                ? checks(element, lengths, name)
                : checks(element, lengths.part("element"), name + ".element"))
            .map(each -> new Check(each.rule(), forAll(value, each.condition())));
    return value.type() instanceof MapType && !lengths.part("key").chars().isEmpty()
        ? Stream.concat(inside, Stream.of(distinctKeys(value, name)))
        : inside;
  }

  private static Check distinctKeys(Expr maps, String name) {
    return new Check(
        "the rule that the keys of %s differ in more than a CHAR's spaces".formatted(name),
        Exprs.map(
            "distinct",
            Primitive.BOOLEAN,
            maps,
            vector ->
                Kernels.booleans(
                    vector.size(),
                    null,
                    row ->
                        vector.isNull(row)
                            || Assignments.repeatedKey((ListVector) vector, row) < 0)));
  }

  private static Expr forAll(Expr lists, Expr condition) {
    return Exprs.map(
        "fits",
        Primitive.BOOLEAN,
        lists,
        vector -> {
          ListVector list = (ListVector) vector;
          Vector results =
              condition.evaluate(new Columns(list.elements().size(), column -> list.elements()));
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
