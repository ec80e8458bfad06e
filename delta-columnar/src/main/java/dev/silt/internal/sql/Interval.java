package dev.silt.internal.sql;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.types.Values;
import dev.silt.internal.util.Names;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A length of time in SQL's spelling, such as {@code 1 month 2 days}.
 *
 * @param wholeDays whether it names no unit below a day
 */
public record Interval(long months, long micros, boolean wholeDays) {
  private static final Pattern PART = Pattern.compile("\\G\\s*([+-]?\\d{1,12})\\s+([a-z]+?)s?\\b");

  /** Reads amounts and units, which the word {@code interval} may precede. */
  public static Interval parse(String text) {
    String parts = Names.lower(text).trim().replaceFirst("^interval\\b", "");
    Interval sum = new Interval(0, 0, true);
    int end = 0;
    for (Matcher part = PART.matcher(parts); part.find(); end = part.end()) {
      long amount = Long.parseLong(part.group(1));
      Interval unit = unit(part.group(2), text);
      try {
        sum =
            new Interval(
                sum.months + amount * unit.months,
                Math.addExact(sum.micros, Math.multiplyExact(amount, unit.micros)),
                sum.wholeDays && unit.wholeDays);
      } catch (ArithmeticException e) {
        throw invalid(text);
      }
    }
    if (end == 0 || end < parts.length()) {
      throw invalid(text);
    }
    return sum;
  }

  private static Interval unit(String unit, String text) {
    return switch (unit) {
      case "year" -> new Interval(12, 0, true);
      case "month" -> new Interval(1, 0, true);
      case "week" -> new Interval(0, 7 * Values.MICROS_PER_DAY, true);
      case "day" -> new Interval(0, Values.MICROS_PER_DAY, true);
      case "hour" -> new Interval(0, 3600 * Values.MICROS_PER_SECOND, false);
      case "minute" -> new Interval(0, 60 * Values.MICROS_PER_SECOND, false);
      case "second" -> new Interval(0, Values.MICROS_PER_SECOND, false);
      case "millisecond" -> new Interval(0, 1000, false);
      case "microsecond" -> new Interval(0, 1, false);
      default -> throw invalid(text);
    };
  }

  private static InvalidExpressionException invalid(String text) {
    return new InvalidExpressionException(
        "'%s' is not an interval. Write whole amounts and units, such as '7 days'."
            .formatted(text));
  }
}
