package dev.silt.internal.expr;

import dev.silt.internal.types.Values;
import dev.silt.types.DataType;
import dev.silt.types.Primitive;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads and writes dates and times as programs spell them, many times faster than the JDK. */
public final class PlainTimes {
  /** The text is spelled in another way, or is no valid time. */
  public static final long OTHER = Long.MIN_VALUE;

  private static final int FIRST_YEAR = 1900;

  /** The day on which each month of two centuries starts. */
  private static final int[] MONTHS =
      IntStream.rangeClosed(0, 200 * 12)
          .map(month -> (int) LocalDate.of(FIRST_YEAR + month / 12, 1 + month % 12, 1).toEpochDay())
          .toArray();

  /**
   * The fields that a pattern of digits can have, in the order of their values in {@link #printer}.
   */
  private static final List<String> FIELDS = List.of("yyyy", "MM", "dd", "HH", "mm", "ss");

  private PlainTimes() {}

  /**
   * Spells microseconds by a pattern. Gives null if the pattern or the year needs more than digits
   * in fixed places.
   */
  static LongFunction<@Nullable String> printer(String pattern) {
    int[] places = FIELDS.stream().mapToInt(pattern::indexOf).toArray();
    if (!FIELDS.stream()
        .reduce(pattern, (rest, field) -> rest.replaceFirst(field, "-"))
        .matches("[-/:. _]*")) {
      return micros -> null;
    }
    return micros -> {
      LocalDateTime time =
          LocalDateTime.ofEpochSecond(
              Math.floorDiv(micros, Values.MICROS_PER_SECOND), 0, ZoneOffset.UTC);
      int[] values = {
        time.getYear(),
        time.getMonthValue(),
        time.getDayOfMonth(),
        time.getHour(),
        time.getMinute(),
        time.getSecond()
      };
      char[] text = pattern.toCharArray();
      for (int field = 0; field < places.length; field++) {
        for (int digit = field == 0 ? 3 : 1;
            digit >= 0 && places[field] >= 0;
            digit--, values[field] /= 10) {
          text[places[field] + digit] = (char) ('0' + values[field] % 10);
        }
      }
      return time.getYear() < 0 || time.getYear() > 9999 ? null : new String(text);
    };
  }

  /** Returns a DATE or a timestamp as a vector holds it, or {@link #OTHER}. */
  public static long parse(CharSequence text, DataType type) {
    return type != Primitive.DATE ? micros(text) : text.length() == 10 ? day(text) : OTHER;
  }

  private static long day(CharSequence text) {
    int year = pair(text, 0) * 100 + pair(text, 2);
    int month = pair(text, 5);
    int day = pair(text, 8);
    int at = (year - FIRST_YEAR) * 12 + month - 1;
    return text.charAt(4) == '-'
            && text.charAt(7) == '-'
            && month >= 1
            && month <= 12
            && at >= 0
            && at < MONTHS.length - 1
            && day >= 1
            && day <= MONTHS[at + 1] - MONTHS[at]
        ? MONTHS[at] + day - 1L
        : OTHER;
  }

  private static long micros(CharSequence text) {
    int end = text.length() - (!text.isEmpty() && text.charAt(text.length() - 1) == 'Z' ? 1 : 0);
    if ((end != 19 && (end < 21 || end > 26 || text.charAt(19) != '.'))
        || (text.charAt(10) != ' ' && text.charAt(10) != 'T')
        || text.charAt(13) != ':'
        || text.charAt(16) != ':') {
      return OTHER;
    }
    long day = day(text);
    int hour = pair(text, 11);
    int minute = pair(text, 14);
    int second = pair(text, 17);
    int fraction = digits(text, 20, end);
    return day == OTHER
            || (hour | minute | second | fraction) < 0
            || hour > 23
            || minute > 59
            || second > 59
        ? OTHER
        : (((day * 24 + hour) * 60 + minute) * 60 + second) * Values.MICROS_PER_SECOND
            + fraction * Casts.POWERS_OF_TEN[26 - end];
  }

  /** Two digits, or else so far below zero that a year with them is too. */
  private static int pair(CharSequence text, int at) {
    int tens = text.charAt(at) - '0';
    int ones = text.charAt(at + 1) - '0';
    return (tens | ones | (9 - tens) | (9 - ones)) < 0 ? -10_000 : tens * 10 + ones;
  }

  /** Returns -1 unless all are digits. */
  public static int digits(CharSequence text, int from, int to) {
    int value = 0;
    for (int i = from; i < to; i++) {
      int digit = text.charAt(i) - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      value = value * 10 + digit;
    }
    return value;
  }
}
