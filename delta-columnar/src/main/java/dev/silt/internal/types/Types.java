package dev.silt.internal.types;

import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Questions about types and rewrites of them that reach into nested types. */
public final class Types {
  private Types() {}

  /** The type that an array's elements or a map's entries have. */
  public static DataType element(DataType arrayOrMap) {
    return arrayOrMap instanceof MapType map ? map.entry() : ((ArrayType) arrayOrMap).element();
  }

  /** A struct's fields, an array's {@code element}, or a map's {@code key} and {@code value}. */
  public static List<Field> parts(DataType type) {
    if (type instanceof ArrayType array) {
      return List.of(new Field("element", array.element()));
    }
    return (type instanceof MapType map ? map.entry() : type) instanceof StructType struct
        ? struct.fields()
        : List.of();
  }

  /** The type that names lead to through the {@link #parts} of a type, or null. */
  public static @Nullable DataType at(DataType type, List<String> path) {
    if (path.isEmpty()) {
      return type;
    }
    StructType parts = new StructType(parts(type));
    int index = parts.indexOf(path.get(0));
    return index < 0 ? null : at(parts.field(index).type(), path.subList(1, path.size()));
  }

  /** Whether the type, or any type inside it, passes the test. */
  public static boolean contains(DataType type, Predicate<DataType> test) {
    if (test.test(type)) {
      return true;
    }
    if (type instanceof StructType struct) {
      return struct.fields().stream().anyMatch(field -> contains(field.type(), test));
    }
    if (type instanceof MapType map) {
      return contains(map.key(), test) || contains(map.value(), test);
    }
    return type instanceof ArrayType array && contains(array.element(), test);
  }

  /** Whether a struct field at any depth passes the test. */
  public static boolean containsField(DataType type, Predicate<Field> test) {
    return contains(
        type,
        inner -> inner instanceof StructType struct && struct.fields().stream().anyMatch(test));
  }

  /** Rewrites the type and each type inside it, outermost first. */
  public static DataType rewrite(DataType type, UnaryOperator<DataType> change) {
    DataType changed = change.apply(type);
    if (changed instanceof StructType struct) {
      return new StructType(
          struct.fields().stream()
              .map(field -> field.withType(rewrite(field.type(), change)))
              .toList());
    }
    if (changed instanceof MapType map) {
      return new MapType(
          rewrite(map.key(), change), rewrite(map.value(), change), map.valueContainsNull());
    }
    return changed instanceof ArrayType array
        ? new ArrayType(rewrite(array.element(), change), array.containsNull())
        : changed;
  }

  /** Rewrites every struct field at any depth. */
  public static StructType rewriteFields(StructType schema, UnaryOperator<Field> change) {
    return (StructType)
        rewrite(
            schema,
            type ->
                type instanceof StructType struct
                    ? new StructType(struct.fields().stream().map(change).toList())
                    : type);
  }

  /** Returns the type with no NOT NULL and no metadata at any depth. */
  public static DataType plain(DataType type) {
    return rewrite(
        type,
        inner -> {
          if (inner instanceof StructType struct) {
            return new StructType(
                struct.fields().stream()
                    .map(field -> new Field(field.name(), field.type()))
                    .toList());
          }
          if (inner instanceof MapType map) {
            return new MapType(map.key(), map.value());
          }
          return inner instanceof ArrayType array ? new ArrayType(array.element()) : inner;
        });
  }

  /** The smallest decimal that holds every value of an integral type; a decimal as it is. */
  public static DecimalType asDecimal(DataType type) {
    if (type instanceof DecimalType decimal) {
      return decimal;
    }
    return new DecimalType(
        switch ((Primitive) type) {
          case BYTE -> 3;
          case SHORT -> 5;
          case INTEGER -> 10;
          default -> 20;
        },
        0);
  }

  /** Whether the Delta protocol counts a change from one type to the other as widening. */
  public static boolean widens(DataType from, DataType to) {
    if (from.isIntegral() && to.isIntegral()) {
      return asDecimal(from).precision() < asDecimal(to).precision();
    }
    if (to == Primitive.DOUBLE) {
      return from == Primitive.FLOAT || (from.isIntegral() && from != Primitive.LONG);
    }
    if (to instanceof DecimalType wide
        && !from.equals(to)
        && from.isNumeric()
        && !from.isFloating()) {
      DecimalType narrow =
          asDecimal(from.isIntegral() && from != Primitive.LONG ? Primitive.INTEGER : from);
      return wide.scale() >= narrow.scale()
          && wide.precision() - wide.scale() >= narrow.precision() - narrow.scale();
    }
    return from == Primitive.DATE && to == Primitive.TIMESTAMP_NTZ;
  }
}
