package dev.silt.internal.types;

import static dev.silt.types.Primitive.BINARY;
import static dev.silt.types.Primitive.BOOLEAN;
import static dev.silt.types.Primitive.BYTE;
import static dev.silt.types.Primitive.DATE;
import static dev.silt.types.Primitive.DOUBLE;
import static dev.silt.types.Primitive.FLOAT;
import static dev.silt.types.Primitive.INTEGER;
import static dev.silt.types.Primitive.LONG;
import static dev.silt.types.Primitive.SHORT;
import static dev.silt.types.Primitive.STRING;
import static dev.silt.types.Primitive.TIMESTAMP;
import static dev.silt.types.Primitive.TIMESTAMP_NTZ;
import static dev.silt.types.Primitive.VARIANT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.errors.InvalidValueException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.Primitive;
import dev.silt.types.Variant;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Converts single values between Java objects and their form in a vector. Nothing is rounded. */
public final class Values {
  public static final long MICROS_PER_SECOND = 1_000_000;
  public static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

  /**
   * The dates from 1970 to 2059 that have been asked for, as making one takes several divisions.
   */
  private static final @Nullable LocalDate[] DATES = new LocalDate[1 << 15];

  private Values() {}

  /**
   * Returns the type whose values have this class, or null if that depends on more than a class.
   */
  public static @Nullable DataType typeOf(Class<?> type) {
    return switch (type.getName()) {
      case "boolean", "java.lang.Boolean" -> BOOLEAN;
      case "byte", "java.lang.Byte" -> BYTE;
      case "short", "java.lang.Short" -> SHORT;
      case "int", "java.lang.Integer" -> INTEGER;
      case "long", "java.lang.Long" -> LONG;
      case "float", "java.lang.Float" -> FLOAT;
      case "double", "java.lang.Double" -> DOUBLE;
      case "java.lang.String", "java.util.UUID" -> STRING;
      case "[B" -> BINARY;
      case "java.time.LocalDate" -> DATE;
      case "java.time.Instant", "java.time.OffsetDateTime", "java.time.ZonedDateTime" -> TIMESTAMP;
      case "java.time.LocalDateTime" -> TIMESTAMP_NTZ;
      default -> {
        if (Enum.class.isAssignableFrom(type)) {
          yield STRING;
        }
        yield type == Variant.class ? VARIANT : null;
      }
    };
  }

  public static Instant instant(long micros) {
    return Instant.ofEpochSecond(
        Math.floorDiv(micros, MICROS_PER_SECOND), Math.floorMod(micros, MICROS_PER_SECOND) * 1000);
  }

  public static LocalDateTime dateTime(long micros) {
    return LocalDateTime.ofInstant(instant(micros), ZoneOffset.UTC);
  }

  /** Returns microseconds since 1970, dropping finer digits. Throws on overflow. */
  public static long micros(Instant instant) {
    long seconds = instant.getEpochSecond();
    long fraction = instant.get(ChronoField.MICRO_OF_SECOND);
    // Borrowing a second keeps the product in range for the earliest timestamps.
    return seconds < 0
        ? Math.addExact(
            Math.multiplyExact(seconds + 1, MICROS_PER_SECOND), fraction - MICROS_PER_SECOND)
        : Math.addExact(Math.multiplyExact(seconds, MICROS_PER_SECOND), fraction);
  }

  /** Whether a number is within the range of an integral type. */
  public static boolean fits(DataType integral, long value) {
    return integral == LONG
        || value
            == (integral == INTEGER || integral == DATE ? (int) value : narrow(integral, value));
  }

  private static int narrow(DataType integral, long value) {
    return integral == SHORT ? (short) value : (byte) value;
  }

  public static InvalidValueException doesNotFit(@Nullable Object value, DataType type) {
    return new InvalidValueException(
        "The value %s does not fit %s. Correct the value or use a wider type."
            .formatted(abbreviate(value), type));
  }

  /** Returns a value as an error message shows it. */
  public static String abbreviate(@Nullable Object value) {
    String text =
        value instanceof byte[] bytes
            ? "X'" + HexFormat.of().formatHex(bytes) + "'"
            : String.valueOf(value);
    text = text.length() > 200 ? text.substring(0, 200) + "..." : text;
    return value instanceof String ? "'" + text + "'" : text;
  }

  public static Object fromLong(DataType type, long value) {
    if (type instanceof DecimalType decimal) {
      return BigDecimal.valueOf(value, decimal.scale());
    }
    return switch ((Primitive) type) {
      case BOOLEAN -> Boolean.valueOf(value != 0);
      case INTEGER -> Integer.valueOf((int) value);
      case DATE -> date(value);
      case BYTE -> Byte.valueOf((byte) value);
      case SHORT -> Short.valueOf((short) value);

      case FLOAT -> Float.valueOf((float) Double.longBitsToDouble(value));
      case DOUBLE -> Double.valueOf(Double.longBitsToDouble(value));

      case TIMESTAMP -> instant(value);
      case TIMESTAMP_NTZ -> dateTime(value);
      default -> Long.valueOf(value);
    };
  }

  /** Threads may race here: at worst each makes an equal date. */
  private static LocalDate date(long day) {
    if (day < 0 || day >= DATES.length) {
      return LocalDate.ofEpochDay(day);
    }
    LocalDate date = DATES[(int) day];
    if (date == null) {
      date = LocalDate.ofEpochDay(day);
      DATES[(int) day] = date;
    }
    return date;
  }

  public static long toLong(DataType type, Object value) {
    try {
      if (value instanceof Number number && type.isNumeric()) {
        return numberToLong(type, number);
      } else if (type == DATE && value instanceof LocalDate date) {
        return Math.toIntExact(date.toEpochDay());
      } else if (type == BOOLEAN && value instanceof Boolean flag) {
        return flag ? 1 : 0;
      } else if (type == TIMESTAMP && typeOf(value.getClass()) == TIMESTAMP) {
        return micros(Instant.from((TemporalAccessor) value));
      } else if (type == TIMESTAMP_NTZ && value instanceof LocalDateTime time) {
        return micros(time.toInstant(ZoneOffset.UTC));
      }
    } catch (ArithmeticException e) {
      throw doesNotFit(value, type);
    }
    throw mismatch(value, type);
  }

  private static long numberToLong(DataType type, Number number) {
    if (type instanceof DecimalType decimal) {
      // Most values come at their column's scale, and need no register.
      return number instanceof BigDecimal value
              && value.scale() == decimal.scale()
              && value.precision() <= decimal.precision()
          ? value.movePointRight(value.scale()).longValue()
          : unscaled(decimal, number).longValue();
    }
    if (type.isFloating()) {
      double value = type == FLOAT ? number.floatValue() : number.doubleValue();
      boolean approximate = number instanceof Double || number instanceof Float;
      if (approximate ? !keepsDigits(number.doubleValue(), value) : Double.isInfinite(value)) {
        throw doesNotFit(number, type);
      }
      if (isWhole(number)
          && new BigDecimal(value).compareTo(BigDecimal.valueOf(number.longValue())) != 0) {
        throw doesNotFit(number, type);
      }
      return Double.doubleToRawLongBits(value);
    }
    long value = isWhole(number) ? number.longValue() : exact(number, type).longValueExact();
    if (!fits(type, value)) {
      throw doesNotFit(number, type);
    }
    return value;
  }

  /** Whether a FLOAT shows all the digits of a DOUBLE, as 0.1f does those of 0.1. */
  public static boolean keepsDigits(double original, double stored) {
    return Double.compare(original, stored) == 0
        || (Double.isFinite(stored)
            && new BigDecimal(stored)
                    .round(
                        new MathContext(
                            BigDecimal.valueOf(original).stripTrailingZeros().precision()))
                    .doubleValue()
                == original);
  }

  private static boolean isWhole(Number number) {
    return number instanceof Long
        || number instanceof Integer
        || number instanceof Short
        || number instanceof Byte;
  }

  private static BigDecimal exact(Number number, DataType type) {
    try {
      return number instanceof BigDecimal decimal ? decimal : new BigDecimal(number.toString());
    } catch (NumberFormatException e) {
      throw doesNotFit(number, type);
    }
  }

  private static Int128 unscaled(DecimalType type, Number number) {
    BigDecimal value = exact(number, type);
    if (value.precision() > DecimalType.MAX_PRECISION) {
      value = value.stripTrailingZeros();
    }
    Int128 digits =
        new Int128()
            .setUnscaled(value)
            .rescale((long) type.scale() - value.scale(), RoundingMode.DOWN);
    if (!digits.isExact() || !digits.fits(type.precision())) {
      throw doesNotFit(number, type);
    }
    return digits;
  }

  public static byte[] toBytes(DataType type, Object value) {
    if (type == STRING && value instanceof String text) {
      return utf8(text);
    } else if (type == STRING && typeOf(value.getClass()) == STRING) {
      return utf8(value instanceof Enum<?> constant ? constant.name() : value.toString());
    } else if (type == BINARY && value instanceof byte[] bytes) {
      return bytes;
    } else if (type instanceof DecimalType decimal && value instanceof Number number) {
      byte[] wide = new byte[Int128.BYTES];
      unscaled(decimal, number).write(wide, 0);
      return wide;
    }
    throw mismatch(value, type);
  }

  /**
   * Encodes text, refusing half a surrogate pair, which the JDK would turn into a question mark.
   */
  private static byte[] utf8(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
        throw new InvalidValueException(
            "The text %s holds half a surrogate pair, which UTF-8 cannot store. Cut text only between code points."
                .formatted(abbreviate(text)));
      }
    }
    return text.getBytes(UTF_8);
  }

  public static BigDecimal fromWideDecimal(DecimalType type, byte[] data, int at) {
    return new Int128().read(data, at).toBigDecimal(type.scale());
  }

  public static SchemaMismatchException mismatch(Object value, DataType type) {
    return new SchemaMismatchException(
        "The %s %s cannot be stored as %s. Convert it first."
            .formatted(value.getClass().getSimpleName(), abbreviate(value), type));
  }
}
