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
import dev.silt.vector.ListVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Converts values to the type of the column that they are stored in. */
public final class Assignments {
  private Assignments() {}

  /** How the fields of a struct find their places, at any depth. */
  public enum Match {
    /** In their order, whatever their names. */
    POSITION,
    /** By their names, none of which may be missing. */
    ALL_NAMES,
    /** By their names. A missing one is NULL. */
    SOME_NAMES,
    /** By their names, but in their order if that puts none under the name of another. */
    NAMES_OR_POSITION,
    /** As {@link #SOME_NAMES}, but in their order if they share no name with the column's. */
    LOOSE,
    /** By their names. The column's must all be there, and the others are left out. */
    SUBSET
  }

  private record Rule(boolean exact, Match match) {
    /** Under an array of arrays or maps, Spark's UPDATE and MERGE take unnamed fields too. */
    Rule inside(DataType list) {
      return match == Match.ALL_NAMES
              && list instanceof ArrayType array
              && !(array.element() instanceof StructType)
          ? new Rule(false, Match.NAMES_OR_POSITION)
          : this;
    }
  }

  /** For the result of an expression: any cast is allowed, and digits may be rounded away. */
  public static Expr cast(Expr value, DataType to, String column, Match match) {
    return assign(value, to, column, new Rule(false, match));
  }

  /** The same with {@link Match#LOOSE}. */
  public static Expr cast(Expr value, DataType to, String column) {
    return cast(value, to, column, Match.LOOSE);
  }

  /** For data from a source: only within a kind of type, and only if no value changes. */
  public static Expr exact(Expr value, DataType to, String column) {
    return assign(value, to, column, new Rule(true, Match.SOME_NAMES));
  }

  /** For reading: as {@link #exact}, but a struct may lose fields and cannot gain any. */
  public static Expr subset(Expr value, DataType to, String column) {
    return assign(value, to, column, new Rule(true, Match.SUBSET));
  }

  private static Expr assign(Expr value, DataType to, String column, Rule rule) {
    return value.type().equals(to)
        ? value
        : Exprs.map("assign", to, value, converter(value.type(), to, column, rule));
  }

  private static UnaryOperator<Vector> converter(
      DataType from, DataType to, String column, Rule rule) {
    if (from instanceof StructType source && to instanceof StructType target) {
      return struct(source, target, column, rule);
    }
    if (from.getClass() == to.getClass()
        && (from instanceof ArrayType || from instanceof MapType)) {
      UnaryOperator<Vector> lists =
          Casts.onElements(
              to, converter(Types.element(from), Types.element(to), column, rule.inside(to)));
      return !rule.exact && from instanceof MapType map && !map.key().equals(((MapType) to).key())
          ? vector -> withDistinctKeys((ListVector) lists.apply(vector), column)
          : lists;
    }
    boolean exact = rule.exact;
    UnaryOperator<Vector> cast = Casts.converter(from, to);
    boolean safe = from == VOID || from.equals(to) || (from == DATE && to == TIMESTAMP_NTZ);
    if (cast == null || (exact && !safe && !(from.isNumeric() && to.isNumeric()))) {
      throw mismatch(from, to, column);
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

  private static Vector withDistinctKeys(ListVector maps, String column) {
    Vector keys = ((StructVector) maps.elements()).field(0);
    for (int row = 0; row < maps.size(); row++) {
      int entry = repeatedKey(maps, row);
      if (entry >= 0) {
        throw new InvalidValueException(
            "Column `%s`: two keys of a map become %s. Give keys that differ as %s."
                .formatted(column, Values.abbreviate(keys.get(entry)), keys.type()));
      }
    }
    return maps;
  }

  /** The first entry of a map whose key an earlier one has, or -1. */
  public static int repeatedKey(ListVector maps, int row) {
    Vector keys = ((StructVector) maps.elements()).field(0);
    Set<Integer> seen = new TreeSet<>((a, b) -> Order.compare(keys, a, keys, b));
    for (int entry = maps.offsets()[row]; entry < maps.offsets()[row + 1]; entry++) {
      if (!seen.add(entry)) {
        return entry;
      }
    }
    return -1;
  }

  private static boolean byPosition(StructType from, StructType to, Match match) {
    return from.size() == to.size()
        && switch (match) {
          case POSITION -> true;
          case LOOSE -> from.names().stream().allMatch(name -> to.indexOf(name) < 0);
          case NAMES_OR_POSITION ->
              IntStream.range(0, from.size())
                  .allMatch(
                      i -> {
                        int place = to.indexOf(from.field(i).name());
                        return place < 0 || place == i;
                      });
          default -> false;
        };
  }

  private static void checkNames(StructType from, StructType to, String column, Rule rule) {
    if (rule.match == Match.SUBSET) {
      to.names().forEach(from::require);
      return;
    }
    boolean mayLack = rule.match == Match.SOME_NAMES || rule.match == Match.LOOSE;
    Set<Integer> filled = new HashSet<>();
    boolean fits = rule.match != Match.POSITION;
    for (String name : from.names()) {
      if (to.indexOf(name) < 0 && (rule.exact || rule.match == Match.LOOSE)) {
        throw unknownColumn(column + "." + name, name, to);
      }
      fits &= to.indexOf(name) >= 0 && filled.add(to.indexOf(name));
    }
    if (!fits || (!mayLack && filled.size() < to.size())) {
      throw new SchemaMismatchException(
          "Column `%s` has the fields %s, but the data has %s. %s"
              .formatted(
                  column,
                  to.names(),
                  from.names(),
                  rule.match == Match.POSITION
                      ? "Give one value for each, in that order."
                      : "Give each once by its name, as named_struct does, or change the table's fields first."));
    }
  }

  private static UnaryOperator<Vector> struct(
      StructType from, StructType to, String column, Rule rule) {
    boolean byPosition = byPosition(from, to, rule.match);
    if (!byPosition) {
      checkNames(from, to, column, rule);
    }
    List<Function<StructVector, Vector>> fields = new ArrayList<>();
    for (Field field : to.fields()) {
      int index = byPosition ? fields.size() : from.indexOf(field.name());
      if (index < 0) {
        fields.add(struct -> Vectors.nulls(field.type(), struct.size()));
      } else {
        DataType given = from.field(index).type();
        // A struct that lands on a STRING by its position is a slip, not a wish for its text.
        if (byPosition && given instanceof StructType && !(field.type() instanceof StructType)) {
          throw mismatch(given, field.type(), column + "." + field.name());
        }
        UnaryOperator<Vector> convert =
            converter(given, field.type(), column + "." + field.name(), rule);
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

  private static SchemaMismatchException mismatch(DataType from, DataType to, String column) {
    return new SchemaMismatchException(
        "Column `%s` is %s, but the data is %s. Convert the data to the column's type."
            .formatted(column, to, from));
  }

  public static SchemaMismatchException unknownColumn(String path, String name, StructType known) {
    return new SchemaMismatchException(
        "The data has a column `%s` that the table lacks. %s To add it, use ALTER TABLE, or allow new columns: with --merge-schema in silt load, the option mergeSchema in COPY INTO, WITH SCHEMA EVOLUTION in MERGE, or mergeSchema() in Java."
            .formatted(path, Names.suggestion(name, known.names())));
  }
}
