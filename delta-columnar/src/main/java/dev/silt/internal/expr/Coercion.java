package dev.silt.internal.expr;

import static dev.silt.types.Primitive.BYTE;
import static dev.silt.types.Primitive.DOUBLE;
import static dev.silt.types.Primitive.LONG;
import static dev.silt.types.Primitive.STRING;
import static dev.silt.types.Primitive.TIMESTAMP;
import static dev.silt.types.Primitive.TIMESTAMP_NTZ;
import static dev.silt.types.Primitive.VOID;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.types.Types;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.StructType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The casts that Spark's ANSI mode adds unasked. */
public final class Coercion {
  private Coercion() {}

  /** Casts all expressions to the narrowest type that holds each of them. */
  static List<Expr> unify(String what, List<Expr> expressions) {
    DataType type = VOID;
    for (Expr expression : expressions) {
      DataType wider = wider(type, expression.type());
      if (wider == null) {
        throw new InvalidExpressionException(
            "%s mixes %s with %s, which is %s. Cast one of them."
                .formatted(what, type, expression, expression.type()));
      }
      type = wider;
    }
    DataType common = type;
    return expressions.stream().map(expression -> Casts.cast(expression, common)).toList();
  }

  /** Returns the narrowest type that holds both, or null. */
  public static @Nullable DataType wider(DataType a, DataType b) {
    if (a.equals(b) || b == VOID) {
      return a;
    }
    if (a == VOID) {
      return b;
    }
    if (a.isNested() || b.isNested()) {
      return widerNested(a, b);
    }
    if (a == STRING || b == STRING) {
      DataType other = a == STRING ? b : a;
      if (other.isNumeric()) {
        return other.isIntegral() ? LONG : DOUBLE;
      }
      return other;
    }
    if (a.isTemporal() && b.isTemporal()) {
      return a == TIMESTAMP || b == TIMESTAMP ? TIMESTAMP : TIMESTAMP_NTZ;
    }
    if (!a.isNumeric() || !b.isNumeric()) {
      return null;
    }
    if (a.isFloating() || b.isFloating()) {
      return DOUBLE;
    }
    if (a.isIntegral() && b.isIntegral()) {
      return Types.widens(a, b) ? b : a;
    }
    DecimalType x = Types.asDecimal(a);
    DecimalType y = Types.asDecimal(b);
    int whole = Math.max(x.precision() - x.scale(), y.precision() - y.scale());
    int scale = Math.min(Math.max(x.scale(), y.scale()), DecimalType.MAX_PRECISION - whole);
    return new DecimalType(whole + scale, scale);
  }

  private static @Nullable DataType widerNested(DataType a, DataType b) {
    if (a instanceof ArrayType x && b instanceof ArrayType y) {
      DataType element = wider(x.element(), y.element());
      return element == null ? null : new ArrayType(element);
    }
    if (a instanceof MapType x && b instanceof MapType y) {
      return wider(x.entry(), y.entry()) instanceof StructType entry
          ? new MapType(entry.field(0).type(), entry.field(1).type())
          : null;
    }
    if (!(a instanceof StructType x && b instanceof StructType y) || x.size() != y.size()) {
      return null;
    }
    List<Field> fields = new ArrayList<>();
    for (int i = 0; i < x.size(); i++) {
      DataType type = wider(x.field(i).type(), y.field(i).type());
      if (type == null || !x.field(i).name().equalsIgnoreCase(y.field(i).name())) {
        return null;
      }
      fields.add(new Field(x.field(i).name(), type));
    }
    return new StructType(fields);
  }

  /** Casts an argument to the type that a function expects. */
  public static Expr expect(String function, Expr argument, DataType type) {
    DataType given = argument.type();
    boolean allowed =
        given == VOID
            || given.equals(type)
            || (given.isNumeric() && type.isNumeric())
            || (given.isTemporal() && type.isTemporal())
            || (given == STRING && !type.isNested())
            || (type == STRING && !given.isNested());
    if (!allowed) {
      throw wrongType(function, argument, type.toString());
    }
    return Casts.cast(argument, type);
  }

  /** Leaves a number as it is, and makes anything else a DOUBLE. */
  static Expr numeric(String function, Expr argument) {
    return argument.type().isNumeric() ? argument : expect(function, argument, DOUBLE);
  }

  static InvalidExpressionException wrongType(String function, Expr argument, String expected) {
    return new InvalidExpressionException(
        "%s needs %s, but %s is %s. Cast it."
            .formatted(function, expected, argument, argument.type()));
  }

  /** Beside a decimal, a whole-number literal has only the digits that it needs. */
  static Expr narrowLiteral(Expr expression, Expr other) {
    if (other.type() instanceof DecimalType
        && expression.type().isIntegral()
        && expression.type() != BYTE
        && expression instanceof Expr.Literal literal
        && literal.value() instanceof Number number) {
      return Expr.Literal.of(
          new DecimalType(BigDecimal.valueOf(number.longValue()).precision(), 0), number);
    }
    return expression;
  }
}
