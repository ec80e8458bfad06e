package dev.silt.internal.expr;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.silt.errors.InvalidValueException;
import dev.silt.internal.util.Names;
import dev.silt.internal.util.Selections;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.time.DateTimeException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A typed expression. {@code toString()} gives SQL for messages. */
public sealed interface Expr {

  DataType type();

  Vector evaluate(Columns input);

  default List<Expr> children() {
    return List.of();
  }

  /** Returns the rows for which this condition is true, ascending. */
  default int[] select(Columns input) {
    return Kernels.whereTrue(evaluate(input));
  }

  /** The input column at a position. */
  record Column(int index, String name, DataType type, Lengths lengths) implements Expr {
    public Column(int index, String name, DataType type) {
      this(index, name, type, Lengths.NONE);
    }

    public static Column of(StructType schema, int index) {
      Field field = schema.field(index);
      return new Column(index, field.name(), field.type(), Lengths.of(field));
    }

    /** The same column at another position. */
    public Column at(int position) {
      return new Column(position, name, type, lengths);
    }

    public Column with(Lengths other) {
      return new Column(index, name, type, other);
    }

    @Override
    public Vector evaluate(Columns input) {
      return input.get(index);
    }

    @Override
    public String toString() {
      return Names.quote(name);
    }
  }

  /** A constant, held as a vector of one row. */
  record Literal(Vector vector) implements Expr {
    public static Literal of(DataType type, @Nullable Object value) {
      return new Literal(Vectors.of(type, value));
    }

    public @Nullable Object value() {
      return vector.get(0);
    }

    @Override
    public DataType type() {
      return vector.type();
    }

    @Override
    public Vector evaluate(Columns input) {
      return Vectors.repeat(vector, 0, input.size());
    }

    @Override
    public String toString() {
      if (vector.isNull(0)) {
        return "NULL";
      }
      if (type() == Primitive.BINARY) {
        return "X'" + HexFormat.of().formatHex((byte[]) requireNonNull(value())) + "'";
      }
      String text = Text.format(vector, 0);
      if (type().isNumeric() || type() == Primitive.BOOLEAN) {
        return text;
      }
      return (type().isTemporal() ? type() + " '" : "'")
          + text.replace("\\", "\\\\").replace("'", "\\'")
          + "'";
    }
  }

  /** A field of a struct. */
  record Member(Expr struct, int index) implements Expr {
    public Field field() {
      return ((StructType) struct.type()).field(index);
    }

    @Override
    public DataType type() {
      return field().type();
    }

    @Override
    public List<Expr> children() {
      return List.of(struct);
    }

    @Override
    public Vector evaluate(Columns input) {
      return ((StructVector) struct.evaluate(input)).field(index);
    }

    @Override
    public String toString() {
      return struct + "." + Names.quote(field().name());
    }
  }

  /** An operator or function. One with no arguments gives another result each time. */
  record Call(String name, List<Expr> children, DataType type, Kernel kernel) implements Expr {
    public Expr child(int index) {
      return children.get(index);
    }

    @Override
    public Vector evaluate(Columns input) {
      try {
        return kernel.apply(children, input);
      } catch (ArithmeticException | DateTimeException | IllegalArgumentException e) {
        // In hot code, the JVM may drop the message of Math.addExact and its like.
        throw new InvalidValueException(
            "%s has no result of type %s (%s). Correct the value or guard it with CASE."
                .formatted(this, type, Objects.toString(e.getMessage(), "overflow")),
            e);
      }
    }

    @Override
    public int[] select(Columns input) {
      if (!name.equals("and")) {
        return Expr.super.select(input);
      }
      int[] rows = child(0).select(input);
      for (int i = 1; i < children.size() && rows.length > 0; i++) {
        rows = Selections.take(rows, child(i).select(input.filter(rows)));
      }
      return rows;
    }

    @Override
    public String toString() {
      if (name.equals("cast")) {
        return "CAST(" + child(0) + " AS " + type + ")";
      }
      boolean infix =
          name.equals("and") || name.equals("or") || !Character.isLetter(name.charAt(0));
      Stream<String> texts = children.stream().map(Expr::toString);
      return infix
          ? texts.collect(joining(" " + name.toUpperCase(Locale.ROOT) + " ", "(", ")"))
          : texts.collect(joining(", ", name + "(", ")"));
    }
  }

  /** Computes a call. It evaluates the arguments itself, so it can leave some rows out. */
  @FunctionalInterface
  interface Kernel {
    Vector apply(List<Expr> arguments, Columns input);
  }
}
