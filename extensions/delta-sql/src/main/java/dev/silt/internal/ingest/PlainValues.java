package dev.silt.internal.ingest;

import static dev.silt.types.Primitive.BOOLEAN;
import static dev.silt.types.Primitive.BYTE;
import static dev.silt.types.Primitive.DOUBLE;
import static dev.silt.types.Primitive.INTEGER;
import static dev.silt.types.Primitive.LONG;
import static dev.silt.types.Primitive.SHORT;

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

  private static final int MAX_DIGITS = 18;
  private static final long[] TENS =
      LongStream.iterate(1, ten -> ten * 10).limit(MAX_DIGITS + 1).toArray();

  private PlainValues() {}

  /** Returns the value as a {@link LongVector} holds it, or {@link #OTHER}. */
  static long parse(Scalar text, DataType type) {
    if (type.isTemporal()) {
      return PlainTimes.parse(text, type);
    } else if (type == BOOLEAN) {
      String word = text.toString();
      return word.equals("true") ? 1 : word.equals("false") ? 0 : OTHER;
    }
    return type == INTEGER
            || type == LONG
            || type == DOUBLE
            || type == SHORT
            || type == BYTE
            || (type instanceof DecimalType decimal && decimal.isCompact())
        ? number(text, type)
        : OTHER;
  }

  private static long number(Scalar text, DataType type) {
    int length = text.length;
    int start = length > 0 && text.charAt(0) == '-' ? 1 : 0;
    if (length == start || length - start > MAX_DIGITS) {
      return OTHER;
    }
    long digits = 0;
    int point = length;
    for (int i = start; i < length; i++) {
      int digit = text.charAt(i) - '0';
      if (digit >= 0 && digit <= 9) {
        digits = digits * 10 + digit;
      } else if (digit == '.' - '0' && point == length && i > start && i < length - 1) {
        point = i;
      } else {
        return OTHER;
      }
    }
    if (text.charAt(start) == '0' && point - start > 1) {
      return OTHER;
    }
    long signed = start == 0 ? digits : -digits;
    if (type == DOUBLE) {
      return Double.doubleToRawLongBits(
          NumberInput.parseDouble(text.chars, text.start, length, true));
    } else if (type instanceof DecimalType decimal) {
      int missing = decimal.scale() - Math.max(0, length - point - 1);
      return missing >= 0 && digits < TENS[decimal.precision() - missing]
          ? signed * TENS[missing]
          : OTHER;
    }
    return point == length && Values.fits(type, signed) ? signed : OTHER;
  }
}
