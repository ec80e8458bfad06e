package dev.silt.internal.ingest;

import static dev.silt.types.Primitive.BOOLEAN;
import static dev.silt.types.Primitive.BYTE;
import static dev.silt.types.Primitive.DATE;
import static dev.silt.types.Primitive.DOUBLE;
import static dev.silt.types.Primitive.INTEGER;
import static dev.silt.types.Primitive.LONG;
import static dev.silt.types.Primitive.SHORT;
import static dev.silt.types.Primitive.TIMESTAMP;
import static dev.silt.types.Primitive.TIMESTAMP_NTZ;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.vector.LongVector;
import dev.silt.vector.Values;
import java.time.LocalDate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Reads the spellings that programs write, without making objects. {@link Cells} reads all others,
 * and words the errors.
 */
final class PlainValues {
  /** The text is spelled in another way, or does not fit. */
  static final long OTHER = Long.MIN_VALUE;

  private static final int MAX_DIGITS = 18;
  private static final long[] TENS =
      LongStream.iterate(1, ten -> ten * 10).limit(MAX_DIGITS + 1).toArray();

  private static final int FIRST_YEAR = 1900;

  /** The day on which each month of two centuries starts. */
  private static final int[] MONTHS =
      IntStream.rangeClosed(0, 200 * 12)
          .map(month -> (int) LocalDate.of(FIRST_YEAR + month / 12, 1 + month % 12, 1).toEpochDay())
          .toArray();

  private PlainValues() {}

  /** Returns the value as a {@link LongVector} holds it, or {@link #OTHER}. */
  static long parse(Scalar text, DataType type) {
    if (type == DATE) {
      return text.length == 10 ? day(text) : OTHER;
    } else if (type == TIMESTAMP || type == TIMESTAMP_NTZ) {
      return micros(text);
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
    int start = length > 0 && text.at(0) == '-' ? 1 : 0;
    if (length == start || length - start > MAX_DIGITS) {
      return OTHER;
    }
    long digits = 0;
    int point = length;
    for (int i = start; i < length; i++) {
      int digit = text.at(i) - '0';
      if (digit >= 0 && digit <= 9) {
        digits = digits * 10 + digit;
      } else if (digit == '.' - '0' && point == length && i > start && i < length - 1) {
        point = i;
      } else {
        return OTHER;
      }
    }
    if (text.at(start) == '0' && point - start > 1) {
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

  private static long day(Scalar text) {
    int year = digits(text, 0, 4);
    int month = digits(text, 5, 7);
    int day = digits(text, 8, 10);
    int at = (year - FIRST_YEAR) * 12 + month - 1;
    return text.at(4) == '-'
            && text.at(7) == '-'
            && month >= 1
            && month <= 12
            && at >= 0
            && at < MONTHS.length - 1
            && day >= 1
            && day <= MONTHS[at + 1] - MONTHS[at]
        ? MONTHS[at] + day - 1L
        : OTHER;
  }

  private static long micros(Scalar text) {
    int end = text.length - (text.length > 0 && text.at(text.length - 1) == 'Z' ? 1 : 0);
    if ((end != 19 && (end < 21 || end > 26 || text.at(19) != '.'))
        || (text.at(10) != ' ' && text.at(10) != 'T')
        || text.at(13) != ':'
        || text.at(16) != ':') {
      return OTHER;
    }
    long day = day(text);
    int hour = digits(text, 11, 13);
    int minute = digits(text, 14, 16);
    int second = digits(text, 17, 19);
    int fraction = digits(text, 20, end);
    return day == OTHER
            || (hour | minute | second | fraction) < 0
            || hour > 23
            || minute > 59
            || second > 59
        ? OTHER
        : (((day * 24 + hour) * 60 + minute) * 60 + second) * Values.MICROS_PER_SECOND
            + fraction * TENS[26 - end];
  }

  /** Returns -1 unless all are digits. */
  private static int digits(Scalar text, int from, int to) {
    int value = 0;
    for (int i = from; i < to; i++) {
      int digit = text.at(i) - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      value = value * 10 + digit;
    }
    return value;
  }
}
