package dev.silt.internal.expr;

import static dev.silt.types.Primitive.BOOLEAN;
import static dev.silt.types.Primitive.DOUBLE;
import static dev.silt.types.Primitive.FLOAT;
import static dev.silt.types.Primitive.INTEGER;
import static dev.silt.types.Primitive.LONG;
import static dev.silt.types.Primitive.STRING;
import static dev.silt.types.Primitive.TIMESTAMP;
import static java.math.RoundingMode.DOWN;
import static java.math.RoundingMode.HALF_UP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.InvalidValueException;
import dev.silt.internal.types.Int128;
import dev.silt.internal.types.Values;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Checks decimals against {@link BigDecimal}, on types and values that are mostly edges. */
class DecimalsTest {
  private static final int ROUNDS = Integer.getInteger("silt.rounds", 4000);
  private static final String ERROR = "an error";

  private final Random random = new Random(Long.getLong("silt.seed", 1));

  private int oneOf(int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private DecimalType type() {
    int precision = oneOf(38, 38, 38, 37, 20, 19, 18, 1 + random.nextInt(38));
    return new DecimalType(
        precision, oneOf(0, precision, Math.min(18, precision), random.nextInt(precision + 1)));
  }

  /** Words of zeros and of ones are what the carries and the guesses of a division turn on. */
  private BigInteger digits(int bits) {
    BigInteger number =
        switch (random.nextInt(6)) {
          case 0 ->
              BigInteger.TEN
                  .pow(random.nextInt(39))
                  .multiply(BigInteger.valueOf(oneOf(1, 5, 15, 25)));
          case 1 ->
              BigInteger.ONE.shiftLeft(oneOf(0, 31, 32, 53, 63, 64, 96, random.nextInt(bits)));
          case 2 ->
              IntStream.range(0, 1 + random.nextInt(4))
                  .map(i -> oneOf(0, 1, -1, -2, Integer.MIN_VALUE, Integer.MAX_VALUE))
                  .mapToObj(half -> BigInteger.valueOf(Integer.toUnsignedLong(half)))
                  .reduce(BigInteger.ZERO, (a, b) -> a.shiftLeft(32).add(b));
          case 3 -> BigInteger.ZERO;
          default -> new BigInteger(oneOf(bits, 1 + random.nextInt(bits)), random);
        };
    return number.add(BigInteger.valueOf(oneOf(-1, 0, 0, 1))).mod(BigInteger.ONE.shiftLeft(bits));
  }

  private BigInteger signed(BigInteger number) {
    return random.nextBoolean() ? number : number.negate();
  }

  private BigDecimal value(DecimalType type) {
    BigInteger limit = BigInteger.TEN.pow(type.precision());
    BigInteger digits = random.nextInt(12) == 0 ? limit.subtract(BigInteger.ONE) : digits(127);
    return new BigDecimal(signed(digits.mod(limit)), type.scale());
  }

  private static Expr column(int index, DataType type) {
    return new Expr.Column(index, "c" + index, type);
  }

  private static BigDecimal fit(BigDecimal value, DataType type) {
    DecimalType decimal = (DecimalType) type;
    BigDecimal rounded = value.setScale(decimal.scale(), HALF_UP);
    if (rounded.precision() > decimal.precision()) {
      throw new ArithmeticException();
    }
    return rounded;
  }

  /** Evaluates a row between two of NULLs. */
  private static void check(Expr call, Supplier<@Nullable Object> oracle, Object... operands) {
    Object expected;
    try {
      expected = oracle.get();
    } catch (ArithmeticException | NumberFormatException e) {
      expected = ERROR;
    }
    List<DataType> types = inputs(call);
    Object found;
    try {
      Vector result =
          call.evaluate(new Columns(3, i -> Vectors.of(types.get(i), null, operands[i], null)));
      found = result.isNull(0) && result.isNull(2) ? result.get(1) : "a value for NULL";
    } catch (InvalidValueException e) {
      found = ERROR;
    }
    if (!Objects.equals(found, expected)) {
      assertThat(found).as("%s of %s as %s", call, List.of(operands), types).isEqualTo(expected);
    }
  }

  private static List<DataType> inputs(Expr call) {
    return call instanceof Expr.Column
        ? List.of(call.type())
        : call.children().stream().flatMap(child -> inputs(child).stream()).toList();
  }

  @Test
  void operators() {
    for (int round = 0; round < ROUNDS; round++) {
      DecimalType leftType = type();
      DecimalType rightType = random.nextInt(3) == 0 ? leftType : type();
      BigDecimal a = value(leftType);
      BigDecimal b = value(rightType);
      for (String operator : List.of("+", "-", "*", "/", "%", "pmod", "div")) {
        Expr call = Arithmetic.binary(operator, column(0, leftType), column(1, rightType));
        check(call, () -> apply(operator, a, b, call.type()), a, b);
      }
      Expr less = Predicates.compare("<", column(0, leftType), column(1, leftType));
      BigDecimal c = value(leftType);
      check(less, () -> a.compareTo(c) < 0, a, c);
      check(Arithmetic.unary("abs", column(0, leftType)), a::abs, a);
      check(Arithmetic.unary("negative", column(0, leftType)), a::negate, a);
    }
  }

  private static Object apply(String operator, BigDecimal a, BigDecimal b, DataType type) {
    return switch (operator) {
      case "+" -> fit(a.add(b), type);
      case "-" -> fit(a.subtract(b), type);
      case "*" -> fit(a.multiply(b), type);
      case "/" -> fit(a.divide(b, ((DecimalType) type).scale(), HALF_UP), type);
      case "%" -> fit(a.remainder(b), type);
      case "pmod" ->
          fit(
              a.remainder(b).signum() < 0 ? a.remainder(b).add(b).remainder(b) : a.remainder(b),
              type);
      default -> a.divide(b, 0, DOWN).longValueExact();
    };
  }

  /** The operators would hide a result that is given up for no reason, by computing it again. */
  @Test
  void aProductOf256BitsIsDividedWithoutHelp() {
    for (int round = 0; round < 20 * ROUNDS; round++) {
      BigInteger a = signed(digits(127));
      BigInteger b = signed(digits(127));
      BigInteger c = random.nextInt(4) == 0 ? b.add(BigInteger.ONE) : signed(digits(127));
      if (c.signum() == 0 || c.bitLength() > 127) {
        continue;
      }
      RoundingMode mode =
          List.of(HALF_UP, DOWN, RoundingMode.HALF_EVEN, RoundingMode.FLOOR, RoundingMode.CEILING)
              .get(round % 5);
      BigDecimal expected = new BigDecimal(a.multiply(b)).divide(new BigDecimal(c), 0, mode);
      Int128 found = of(a).multiply(of(b)).divide(of(c), mode);
      byte[] bytes = new byte[Int128.BYTES];
      found.write(bytes, 0);
      assertThat(found.fits(38) ? Values.fromWideDecimal(new DecimalType(38, 0), bytes, 0) : ERROR)
          .as("%s * %s / %s %s", a, b, c, mode)
          .isEqualTo(expected.precision() <= 38 ? expected : ERROR);
    }
  }

  private static Int128 of(BigInteger number) {
    byte[] bytes = number.toByteArray();
    return new Int128().readSigned(bytes, 0, bytes.length);
  }

  @Test
  void rounding() {
    for (int round = 0; round < ROUNDS; round++) {
      DecimalType type = type();
      BigDecimal a = value(type);
      int digits = oneOf(0, type.scale() - 1, random.nextInt(90) - 45);
      Map.of("round", HALF_UP, "bround", RoundingMode.HALF_EVEN)
          .forEach(
              (name, mode) -> {
                Expr call =
                    Functions.call(
                        name, List.of(column(0, type), Expr.Literal.of(INTEGER, digits)));
                check(call, () -> fit(a.setScale(digits, mode), call.type()), a);
              });
      Map.of("floor", RoundingMode.FLOOR, "ceil", RoundingMode.CEILING)
          .forEach(
              (name, mode) ->
                  check(
                      Functions.call(name, List.of(column(0, type))),
                      () -> a.setScale(0, mode),
                      a));
    }
  }

  @Test
  void castsFromDecimals() {
    for (int round = 0; round < 2 * ROUNDS; round++) {
      DecimalType type = type();
      DecimalType other = type();
      BigDecimal a = value(type);
      Expr from = column(0, type);
      check(Casts.cast(from, other), () -> fit(a, other), a);
      check(Casts.cast(from, LONG), () -> a.setScale(0, DOWN).longValueExact(), a);
      check(Casts.cast(from, INTEGER), () -> a.setScale(0, DOWN).intValueExact(), a);
      check(Casts.cast(from, DOUBLE), () -> Double.parseDouble(a.toString()), a);
      check(Casts.cast(from, FLOAT), () -> Float.parseFloat(a.toString()), a);
      check(Casts.cast(from, BOOLEAN), () -> a.signum() != 0, a);
      check(Casts.cast(from, STRING), a::toPlainString, a);
      check(
          Casts.cast(from, TIMESTAMP),
          () -> Values.instant(a.movePointRight(6).setScale(0, DOWN).longValueExact()),
          a);
    }
    BigDecimal subnormal = new BigDecimal("1e-38");
    check(Casts.cast(column(0, new DecimalType(38, 38)), FLOAT), () -> 1e-38f, subnormal);
  }

  @Test
  void castsToDecimals() {
    for (int round = 0; round < ROUNDS; round++) {
      DecimalType type = type();
      BigDecimal a = value(type());
      long whole = a.unscaledValue().longValue();
      check(Casts.cast(column(0, LONG), type), () -> fit(BigDecimal.valueOf(whole), type), whole);
      check(
          Casts.cast(column(0, TIMESTAMP), type),
          () -> fit(BigDecimal.valueOf(whole, 6), type),
          Values.instant(whole));
      for (double real :
          new double[] {a.doubleValue(), Double.longBitsToDouble(whole), Double.NaN, -0.0}) {
        check(Casts.cast(column(0, DOUBLE), type), () -> fit(BigDecimal.valueOf(real), type), real);
      }
      String plain = a.toPlainString();
      int cut = random.nextInt(plain.length() + 1);
      for (String text :
          List.of(
              plain,
              a.toString(),
              plain + "e" + (random.nextInt(160) - 80),
              plain + digits(127),
              plain.substring(cut),
              plain.substring(0, cut)
                  + "+-.E x0".charAt(random.nextInt(7))
                  + plain.substring(cut, Math.min(cut + 3, plain.length())))) {
        check(
            Casts.cast(column(0, STRING), type),
            () -> fit(new BigDecimal(text.trim()), type),
            text);
      }
    }
  }

  @Test
  void tryCastLeavesTheNullsOfItsInputAlone() {
    Vector texts = Vectors.of(STRING, "1.25", null, "x", " 2 ", "1e40", "", "-.");
    Vector result =
        Casts.tryCast(column(0, STRING), new DecimalType(38, 1))
            .evaluate(new Columns(7, i -> texts));
    assertThat(IntStream.range(0, 7).mapToObj(row -> Text.format(result, row)))
        .containsExactly("1.3", "null", "null", "2.0", "null", "null", "null");
    assertThat(IntStream.range(0, 7).filter(texts::isNull)).containsExactly(1);
  }

  @Test
  void aJavaValueIsStoredOnlyIfItFitsExactly() {
    for (int round = 0; round < ROUNDS; round++) {
      DecimalType type = type();
      BigDecimal a = value(type()).scaleByPowerOfTen(oneOf(0, 0, 5, -50, 90));
      BigDecimal given = a.setScale(a.scale() + oneOf(0, 0, 1, 50));
      check(column(0, type), () -> fit(a.setScale(type.scale()), type), given);
    }
    for (String huge : Arrays.asList("1e2147483647", "1e-2147483647")) {
      assertThatThrownBy(() -> Vectors.of(new DecimalType(38, 2), new BigDecimal(huge)))
          .hasMessageContaining("does not fit DECIMAL(38,2)");
    }
  }
}
