package dev.silt.internal.query;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.dialect.StatementParser.FunctionCallContext;
import dev.silt.internal.dialect.StatementParser.SelectItemContext;
import dev.silt.internal.duck.DuckTypes;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.types.Types;
import dev.silt.internal.util.Names;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** explode and its kin, which make several rows of one. */
final class Generators {
  private Generators() {}

  static boolean isOne(String function) {
    return function.matches("(explode|posexplode|inline)(_outer)?");
  }

  /** The call that a select item is, if it is of a generator. */
  static @Nullable FunctionCallContext in(SelectItemContext item) {
    return item.expression() != null
            && Trees.core(item.expression()) instanceof FunctionCallContext call
            && call.identifier() != null
            && isOne(Names.lower(Trees.name(call.identifier())))
        ? call
        : null;
  }

  /**
   * Returns the rows with the generated columns after their own, under the given names unless those
   * are none.
   */
  static Relation apply(
      Relation rows,
      FunctionCallContext call,
      boolean outer,
      @Nullable String alias,
      List<String> names,
      Env env) {
    String function = call.identifier() == null ? "" : Names.lower(Trees.name(call.identifier()));
    Expr value =
        isOne(function) && call.arguments.size() == 1
            ? env.with(rows.columns()).bind(call.arguments.get(0))
            : null;
    return apply(rows, function, value, outer, alias, names, env.plan);
  }

  static Relation apply(
      Relation rows,
      String function,
      @Nullable Expr value,
      boolean outer,
      @Nullable String alias,
      List<String> names,
      Plan plan) {
    boolean map = value != null && value.type() instanceof MapType;
    if (value == null
        || !(map || value.type() instanceof ArrayType)
        || (function.startsWith("inline")
            && !(Types.element(value.type()) instanceof StructType))) {
      throw new InvalidExpressionException(
          function
              + " cannot generate rows from this. Give explode or posexplode one array or map, or inline an array of structs.");
    }
    DataType type = Types.element(value.type());
    String list = DuckTypes.cast(plan.sql(value), value.type());
    Expr element = plan.column("col", type);
    plan.files.takesElements(element, value);
    Expr position = plan.column("pos", Primitive.INTEGER);
    List<Named> made =
        new ArrayList<>(
            function.startsWith("pos") ? List.of(new Named("pos", position)) : List.of());
    if (type instanceof StructType struct && (map || function.startsWith("inline"))) {
      IntStream.range(0, struct.size())
          .forEach(i -> made.add(new Named(struct.field(i).name(), new Expr.Member(element, i))));
    } else {
      made.add(new Named("col", element));
    }
    List<String> unnested =
        new ArrayList<>(List.of("unnest(" + list + ") AS " + plan.sql(element)));
    if (function.startsWith("pos")) {
      unnested.add(
          "CAST(unnest(range(len(%s))) AS INTEGER) AS %s".formatted(list, plan.sql(position)));
    }
    if (outer || function.endsWith("outer")) {
      // Lists that are unnested side by side are padded with NULLs, so this gives an empty one its
      // row.
      unnested.add("unnest([1]) AS " + plan.alias());
    }
    String sql =
        "(SELECT *, %s FROM %s) %s"
            .formatted(String.join(", ", unnested), rows.sql(), plan.alias());
    List<Named> columns = new Relation(sql, made, List.of(), null).as(alias, names).columns();
    return new Relation(
        sql,
        Stream.concat(rows.columns().stream(), columns.stream()).toList(),
        rows.filterable(),
        null);
  }
}
