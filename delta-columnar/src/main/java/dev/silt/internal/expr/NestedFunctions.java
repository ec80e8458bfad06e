package dev.silt.internal.expr;

import static dev.silt.types.Primitive.BOOLEAN;
import static dev.silt.types.Primitive.INTEGER;
import static dev.silt.types.Primitive.STRING;
import static dev.silt.types.Primitive.VARIANT;
import static dev.silt.types.Primitive.VOID;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.keys.Order;
import dev.silt.types.ArrayType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.StructType;
import dev.silt.types.Types;
import dev.silt.types.Variant;
import dev.silt.vector.ListVector;
import dev.silt.vector.LongVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Functions that build arrays, maps, structs and variants, or look inside them. */
public final class NestedFunctions {
  private NestedFunctions() {}

  static void define(Functions table) {
    table.generic("array", 0, Functions.ANY, NestedFunctions::array);
    table.generic("map", 0, Functions.ANY, NestedFunctions::map);
    table.generic(
        "struct",
        1,
        Functions.ANY,
        a ->
            struct(IntStream.range(0, a.size()).mapToObj(i -> fieldName(a.get(i), i)).toList(), a));
    table.named(
        "named_struct",
        2,
        Functions.ANY,
        (name, a) ->
            struct(
                everyOther(name, a, 0).stream()
                    .map(key -> (String) Functions.constant(name, key, STRING))
                    .toList(),
                everyOther(name, a, 1)));
    table.named(
        "size cardinality array_size",
        1,
        1,
        (name, a) ->
            Exprs.map(
                name,
                INTEGER,
                list(name, a.get(0)),
                vector ->
                    new LongVector(
                        INTEGER,
                        vector.size(),
                        IntStream.range(0, vector.size())
                            .mapToLong(((ListVector) vector)::length)
                            .toArray(),
                        vector.nulls())));
    table.named("element_at", 2, 2, (name, a) -> element(name, a.get(0), a.get(1), 1));
    table.named("map_keys", 1, 1, (name, a) -> entries(name, a.get(0), 0));
    table.named("map_values", 1, 1, (name, a) -> entries(name, a.get(0), 1));
    table.named("array_contains", 2, 2, (name, a) -> contains(name, a.get(0), a.get(1)));
    table.named(
        "map_contains_key",
        2,
        2,
        (name, a) -> contains(name, entries(name, a.get(0), 0), a.get(1)));
    table.scalar("parse_json", VARIANT, List.of(STRING), a -> Variant.parse(a.text(0)));
  }

  /** {@code value.name}: a struct's field, that field of each element, or a map's entry. */
  public static Expr member(Expr value, String name) {
    if (value.type() instanceof StructType struct) {
      return new Expr.Member(value, struct.require(name));
    }
    if (value.type() instanceof ArrayType array && array.element() instanceof StructType struct) {
      return elementField("member", value, struct.require(name));
    }
    if (value.type() instanceof MapType) {
      return subscript(value, Expr.Literal.of(STRING, name));
    }
    throw Coercion.wrongType("." + name, value, "a struct");
  }

  /** {@code value[key]}. Arrays count from 0. */
  public static Expr subscript(Expr value, Expr key) {
    return value.type() instanceof StructType
        ? member(value, (String) Functions.constant("[]", key, STRING))
        : element("subscript", value, key, 0);
  }

  public static Expr struct(List<String> names, List<Expr> values) {
    StructType type =
        new StructType(
            IntStream.range(0, names.size())
                .mapToObj(i -> new Field(names.get(i), values.get(i).type()))
                .toList());
    return Exprs.call(
        "struct",
        type,
        values,
        (arguments, input) ->
            new StructVector(type, input.size(), Exprs.evaluate(arguments, input), null));
  }

  private static String fieldName(Expr value, int position) {
    if (value instanceof Expr.Member member) {
      return member.field().name();
    }
    return value instanceof Expr.Column column ? column.name() : "col" + (position + 1);
  }

  private static List<Expr> everyOther(String name, List<Expr> arguments, int first) {
    if (arguments.size() % 2 != 0) {
      throw new InvalidExpressionException(
          name + " takes pairs of a key and a value, but got an odd number of arguments.");
    }
    return IntStream.range(0, arguments.size() / 2)
        .mapToObj(i -> arguments.get(2 * i + first))
        .toList();
  }

  private static Expr array(List<Expr> elements) {
    if (elements.isEmpty()) {
      return Expr.Literal.of(new ArrayType(VOID), List.of());
    }
    List<Expr> unified = Coercion.unify("array", elements);
    ArrayType type = new ArrayType(unified.get(0).type());
    int width = unified.size();
    return Exprs.call(
        "array",
        type,
        unified,
        (arguments, input) -> {
          int size = input.size();
          Vector all = Vectors.concat(type.element(), Exprs.evaluate(arguments, input));
          int[] rowByRow =
              IntStream.range(0, all.size()).map(i -> i % width * size + i / width).toArray();
          return new ListVector(
              type,
              size,
              IntStream.rangeClosed(0, size).map(row -> row * width).toArray(),
              all.take(rowByRow),
              null);
        });
  }

  private static Expr map(List<Expr> pairs) {
    List<Expr> sides =
        List.of(array(everyOther("map", pairs, 0)), array(everyOther("map", pairs, 1)));
    MapType type =
        new MapType(Types.element(sides.get(0).type()), Types.element(sides.get(1).type()));
    return Exprs.objects(
        "map",
        type,
        sides,
        a -> {
          Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
          Iterator<?> values = ((List<?>) a.object(1)).iterator();
          ((List<?>) a.object(0)).forEach(key -> map.put(key, values.next()));
          if (map.size() < pairs.size() / 2) {
            throw new IllegalArgumentException("a key occurs twice");
          }
          return map;
        });
  }

  static Expr concat(List<Expr> arrays) {
    List<Expr> unified = Coercion.unify("concat", arrays);
    return Exprs.objects(
        "concat",
        unified.get(0).type(),
        unified,
        a ->
            IntStream.range(0, a.count())
                .boxed()
                .flatMap(i -> ((List<?>) a.object(i)).stream())
                .toList());
  }

  private static Expr list(String name, Expr value) {
    if (!(value.type() instanceof ArrayType || value.type() instanceof MapType)) {
      throw Coercion.wrongType(name, value, "an array or a map");
    }
    return value;
  }

  private static Expr entries(String name, Expr map, int side) {
    if (!(map.type() instanceof MapType)) {
      throw Coercion.wrongType(name, map, "a map");
    }
    return elementField(name, map, side);
  }

  private static Expr elementField(String name, Expr list, int field) {
    ArrayType type = new ArrayType(((StructType) Types.element(list.type())).field(field).type());
    return Exprs.map(
        name,
        type,
        list,
        Casts.onElements(type, elements -> ((StructVector) elements).field(field)));
  }

  private static Expr element(String name, Expr value, Expr key, int first) {
    boolean array = list(name, value).type() instanceof ArrayType;
    Expr values = array ? value : entries(name, value, 1);
    List<Expr> typed =
        new ArrayList<>(
            array
                ? List.of(value, Coercion.expect(name, key, INTEGER))
                : searchable(name, entries(name, value, 0), key));
    typed.add(values);
    return Exprs.call(
        name,
        Types.element(values.type()),
        typed,
        (arguments, input) -> {
          ListVector list = (ListVector) arguments.get(0).evaluate(input);
          Vector keys = arguments.get(1).evaluate(input);
          int[] found = new int[input.size()];
          for (int row = 0; row < found.length; row++) {
            if (list.isNull(row) || keys.isNull(row)) {
              found[row] = -1;
            } else {
              found[row] =
                  array ? position(list, row, keys.getLong(row), first) : find(list, row, keys);
            }
          }
          return Vectors.takeOrNull(
              (array ? list : (ListVector) arguments.get(2).evaluate(input)).elements(), found);
        });
  }

  private static int position(ListVector list, int row, long index, int first) {
    long position = index < 0 && first == 1 ? list.length(row) + index : index - first;
    if (position < 0 || position >= list.length(row)) {
      throw new IllegalArgumentException(
          "index " + index + " is outside an array of " + list.length(row));
    }
    return list.offsets()[row] + (int) position;
  }

  private static int find(ListVector list, int row, Vector keys) {
    for (int i = list.offsets()[row]; i < list.offsets()[row + 1]; i++) {
      if (Order.compare(list.elements(), i, keys, row) == 0) {
        return i;
      }
    }
    return -1;
  }

  /** Casts an array and a value so that the value compares with the elements. */
  private static List<Expr> searchable(String name, Expr array, Expr wanted) {
    if (!(array.type() instanceof ArrayType type)) {
      throw Coercion.wrongType(name, array, "an array");
    }
    Expr cast =
        Predicates.comparable(name, List.of(wanted, Expr.Literal.of(type.element(), null))).get(0);
    return List.of(Casts.cast(array, new ArrayType(cast.type())), cast);
  }

  private static Expr contains(String name, Expr array, Expr wanted) {
    return Exprs.call(
        name,
        BOOLEAN,
        searchable(name, array, wanted),
        (arguments, input) -> {
          ListVector list = (ListVector) arguments.get(0).evaluate(input);
          Vector keys = arguments.get(1).evaluate(input);
          boolean[] unknown = new boolean[input.size()];
          for (int row = 0; row < unknown.length; row++) {
            unknown[row] =
                list.isNull(row)
                    || keys.isNull(row)
                    || (find(list, row, keys) < 0
                        && IntStream.range(list.offsets()[row], list.offsets()[row + 1])
                            .anyMatch(list.elements()::isNull));
          }
          return Kernels.booleans(input.size(), unknown, row -> find(list, row, keys) >= 0);
        });
  }
}
