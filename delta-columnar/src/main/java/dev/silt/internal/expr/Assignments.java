package dev.silt.internal.expr;

import static dev.silt.types.Primitive.DATE;
import static dev.silt.types.Primitive.TIMESTAMP_NTZ;
import static dev.silt.types.Primitive.VOID;
import static java.util.Objects.requireNonNull;

import dev.silt.errors.InvalidValueException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.keys.Order;
import dev.silt.internal.types.Types;
import dev.silt.internal.types.Values;
import dev.silt.internal.util.Names;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.StructType;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Converts values to the type of the column that they are stored in. Structs match by name. */
public final class Assignments {
  private Assignments() {}

  /** For the result of an expression: any cast is allowed, and digits may be rounded away. */
  public static Expr cast(Expr value, DataType to, String column) {
    return assign(value, to, column, Mode.CAST);
  }

  /** For data from a source: only within a kind of type, and only if no value changes. */
  public static Expr exact(Expr value, DataType to, String column) {
    return assign(value, to, column, Mode.EXACT);
  }

  /** For reading: as {@link #exact}, but a struct may lose fields and cannot gain any. */
  public static Expr subset(Expr value, DataType to, String column) {
    return assign(value, to, column, Mode.SUBSET);
  }

  private enum Mode {
    CAST,
    EXACT,
    SUBSET
  }

  private static Expr assign(Expr value, DataType to, String column, Mode mode) {
    return value.type().equals(to)
        ? value
        : Exprs.map("assign", to, value, converter(value.type(), to, column, mode));
  }

  private static UnaryOperator<Vector> converter(
      DataType from, DataType to, String column, Mode mode) {
    if (from instanceof StructType source && to instanceof StructType target) {
      return struct(source, target, column, mode);
    }
    if (from.getClass() == to.getClass()
        && (from instanceof ArrayType || from instanceof MapType)) {
      return Casts.onElements(to, converter(Types.element(from), Types.element(to), column, mode));
    }
    boolean exact = mode != Mode.CAST;
    UnaryOperator<Vector> cast = Casts.converter(from, to);
    boolean safe = from == VOID || from.equals(to) || (from == DATE && to == TIMESTAMP_NTZ);
    if (cast == null || (exact && !safe && !(from.isNumeric() && to.isNumeric()))) {
      throw new SchemaMismatchException(
          "Column `%s` is %s, but the data is %s. Convert the data, or replace the schema with overwriteSchema()."
              .formatted(column, to, from));
    }
    boolean check = exact && !safe && !Types.widens(from, to);
    return vector -> {
      try {
        Vector converted = cast.apply(vector);
        if (check) {
          requireUnchanged(vector, converted);
        }
        return converted;
      } catch (InvalidValueException e) {
        throw new InvalidValueException("Column `%s`: %s".formatted(column, e.getMessage()), e);
      }
    };
  }

  private static void requireUnchanged(Vector original, Vector converted) {
    boolean approximate = original.type().isFloating() && converted.type().isFloating();
    Vector back =
        requireNonNull(Casts.converter(converted.type(), original.type())).apply(converted);
    for (int row = 0; row < original.size(); row++) {
      if (Order.compare(original, row, back, row) != 0
          && !(approximate && Values.keepsDigits(original.getDouble(row), back.getDouble(row)))) {
        throw Values.doesNotFit(original.get(row), converted.type());
      }
    }
  }

  private static UnaryOperator<Vector> struct(
      StructType from, StructType to, String column, Mode mode) {
    boolean byPosition =
        mode == Mode.CAST
            && from.size() == to.size()
            && from.names().stream().allMatch(name -> to.indexOf(name) < 0);
    if (mode == Mode.SUBSET) {
      to.names().forEach(from::require);
    }
    for (String name : byPosition || mode == Mode.SUBSET ? List.<String>of() : from.names()) {
      if (to.indexOf(name) < 0) {
        throw unknownColumn(column + "." + name, name, to);
      }
    }
    List<Function<StructVector, Vector>> fields = new ArrayList<>();
    for (Field field : to.fields()) {
      int index = byPosition ? fields.size() : from.indexOf(field.name());
      if (index < 0) {
        fields.add(struct -> Vectors.nulls(field.type(), struct.size()));
      } else {
        UnaryOperator<Vector> convert =
            converter(from.field(index).type(), field.type(), column + "." + field.name(), mode);
        fields.add(struct -> convert.apply(struct.field(index)));
      }
    }
    return vector ->
        new StructVector(
            to,
            vector.size(),
            fields.stream().map(field -> field.apply((StructVector) vector)).toList(),
            vector.nulls());
  }

  public static SchemaMismatchException unknownColumn(String path, String name, StructType known) {
    return new SchemaMismatchException(
        "The data has a column `%s` that the table lacks. %s To add it, use mergeSchema()."
            .formatted(path, Names.suggestion(name, known.names())));
  }
}
