package dev.silt.internal.ingest;

import static dev.silt.types.Primitive.BOOLEAN;
import static dev.silt.types.Primitive.DATE;
import static dev.silt.types.Primitive.DOUBLE;
import static dev.silt.types.Primitive.FLOAT;
import static dev.silt.types.Primitive.INTEGER;
import static dev.silt.types.Primitive.LONG;
import static dev.silt.types.Primitive.TIMESTAMP;
import static dev.silt.types.Primitive.TIMESTAMP_NTZ;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.silt.internal.expr.PlainTimes;
import dev.silt.internal.types.Values;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.vector.LongVector;
import java.util.stream.LongStream;

/**
 * Reads the spellings that programs write, without making objects. {@link Cells} reads all others,
 * and words the errors.
 */
final class PlainValues {
  /** The text is spelled in another way, or does not fit. */
  static final long OTHER = PlainTimes.OTHER;

  private static final int MAX_LENGTH = 24;
  private static final long[] TENS = LongStream.iterate(1, ten -> ten * 10).limit(19).toArray();
  private static final byte[] TRUE = "true".getBytes(UTF_8);
  private static final byte[] FALSE = "false".getBytes(UTF_8);

  private static final int SECONDS_LENGTH = "2024-01-31 12:00:00".length();

  /** Programs print a DOUBLE with up to so many digits. */
  private static final int DOUBLE_DIGITS = 17;

  /** Up to here a double holds every whole number. */
  private static final long EXACT_DOUBLES = 1L << 53;

  private PlainValues() {}

  /** Returns the value as a {@link LongVector} holds it, or {@link #OTHER}. */
  static long parse(Scalar text, DataType type) {
    if (type == INTEGER || type == LONG || type == DOUBLE) {
      return number(text, type);
    } else if (type == TIMESTAMP) {
      long micros = PlainTimes.parse(text, type);
      return micros != OTHER ? micros : withOffset(text);
    } else if (type == DATE || type == TIMESTAMP_NTZ) {
      return PlainTimes.parse(text, type);
    } else if (type == BOOLEAN) {
      return text.is(TRUE) ? 1 : text.is(FALSE) ? 0 : OTHER;
    }
    return type.isNumeric() && LongVector.holds(type) ? number(text, type) : OTHER;
  }

  /** A time that ends in an offset such as +02:00 or -05. */
  private static long withOffset(Scalar text) {
    int length = text.length;
    boolean hasMinutes = length > SECONDS_LENGTH && text.charAt(length - 3) == ':';
    int sign = length - (hasMinutes ? 6 : 3);
    if (sign < SECONDS_LENGTH || text.charAt(sign - 1) == 'Z') {
      return OTHER;
    }
    int direction = text.charAt(sign) == '+' ? 1 : text.charAt(sign) == '-' ? -1 : 0;
    int hours = PlainTimes.digits(text, sign + 1, sign + 3);
    int minutes = hasMinutes ? PlainTimes.digits(text, sign + 4, length) : 0;
    long local =
        PlainTimes.parse(
            new Scalar().of(text.bytes, text.start, text.start + sign, false), TIMESTAMP);
    return direction == 0 || (hours | minutes) < 0 || hours >= 18 || minutes > 59 || local == OTHER
        ? OTHER
        : local - direction * (hours * 60L + minutes) * 60 * Values.MICROS_PER_SECOND;
  }

  private static long number(Scalar text, DataType type) {
    byte[] bytes = text.bytes;
    int end = text.start + text.length;
    boolean negative = text.length > 0 && bytes[text.start] == '-';
    int start = text.start + (negative ? 1 : 0);
    if (start == end || text.length > MAX_LENGTH) {
      return OTHER;
    }
    long digits = 0;
    int point = end;
    for (int at = start; at < end; at++) {
      int digit = bytes[at] - '0';
      if (digit >= 0 && digit <= 9 && digits < Long.MAX_VALUE / 10) {
        digits = digits * 10 + digit;
      } else if (digit == '.' - '0' && point == end && at > start && at < end - 1) {
        point = at;
      } else {
        return OTHER;
      }
    }
    if (bytes[start] == '0' && point - start > 1) {
      return OTHER;
    }
    long signed = negative ? -digits : digits;
    int scale = Math.max(0, end - point - 1);
    if (type == LONG || type == INTEGER) {
      return scale == 0 && (type == LONG || signed == (int) signed) ? signed : OTHER;
    } else if (type == DOUBLE || type == FLOAT) {
      return digits < TENS[DOUBLE_DIGITS] ? floating(text, type, digits, scale) : OTHER;
    } else if (type instanceof DecimalType decimal) {
      int missing = decimal.scale() - scale;
      return missing >= 0 && digits < TENS[decimal.precision() - missing]
          ? signed * TENS[missing]
          : OTHER;
    }
    return scale == 0 && Values.fits(type, signed) ? signed : OTHER;
  }

  private static long floating(Scalar text, DataType type, long digits, int scale) {
    if (type == DOUBLE && digits <= EXACT_DOUBLES && scale < TENS.length) {
      // The quotient of two exact numbers is rounded once, as the text must be.
      double size = (double) digits / (double) TENS[scale];
      return Double.doubleToRawLongBits(text.charAt(0) == '-' ? -size : size);
    }
    return Double.doubleToRawLongBits(
        type == DOUBLE
            ? NumberInput.parseDouble(text.toString(), true)
            : NumberInput.parseFloat(text.toString(), true));
  }
}
