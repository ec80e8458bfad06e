package dev.silt.internal.table;

import dev.silt.internal.sql.Interval;
import dev.silt.internal.util.Names;
import java.time.temporal.ChronoUnit;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The spellings of property values that all engines read. Some engines fail on any other, and some
 * silently take the default. A value that means nothing is an IllegalArgumentException.
 */
final class Spellings {
  private static final Pattern ONE_UNIT = Pattern.compile("(?:interval\\s+)?(\\d+)\\s+([a-z]+)");

  private Spellings() {}

  /** delta-rs also writes a choice with underscores between its words. */
  static UnaryOperator<String> oneOf(String... choices) {
    return value ->
        Stream.of(choices)
            .filter(value.replace("_", "")::equalsIgnoreCase)
            .findFirst()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "Choose from " + String.join(", ", choices) + "."));
  }

  static UnaryOperator<String> between(long min, long max) {
    return value -> {
      if (!value.matches("[+-]?\\d{1,18}") || Long.parseLong(value) < min) {
        throw new IllegalArgumentException("Give a whole number of at least " + min + ".");
      }
      if (Long.parseLong(value) > max) {
        throw new IllegalArgumentException("Give at most " + max + ".");
      }
      return Long.toString(Long.parseLong(value));
    };
  }

  /** delta-rs needs the word "interval", and reads only the first amount. */
  static String interval(String value) {
    Interval interval = Interval.parse(value);
    if (interval.months() != 0 || interval.micros() < 0) {
      throw new IllegalArgumentException(
          "Give weeks or a shorter unit, such as 'interval 30 days'.");
    }
    Matcher single = ONE_UNIT.matcher(Names.lower(value));
    if (single.matches()) {
      return "interval " + Long.parseLong(single.group(1)) + " " + single.group(2);
    }
    return Stream.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES, ChronoUnit.SECONDS)
        .filter(unit -> interval.micros() % micros(unit) == 0)
        .findFirst()
        .map(
            unit -> "interval " + interval.micros() / micros(unit) + " " + Names.lower(unit.name()))
        .orElse("interval " + interval.micros() + " microseconds");
  }

  private static long micros(ChronoUnit unit) {
    return unit.getDuration().toNanos() / 1000;
  }

  static String version(String value) {
    if (!value.matches("[1-9]\\d{0,8}(\\.\\d{1,9}){2}")) {
      throw new IllegalArgumentException("Give a version of three numbers, such as 2.12.0.");
    }
    return value;
  }
}
