package dev.silt.internal.ingest;

import static java.util.Objects.requireNonNullElse;

import dev.silt.internal.util.Names;
import java.time.Month;
import java.time.YearMonth;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Dates with a year of four digits, in the usual orders, and perhaps with a time. */
final class DateSpellings {
  private static final Pattern YEAR_FIRST = pattern("(\\d{4})([-/.])(\\d\\d?)\\2(\\d\\d?)");
  private static final Pattern DIGITS_ONLY = pattern("(\\d{4})()(\\d\\d)(\\d\\d)");
  private static final Pattern YEAR_LAST = pattern("(\\d\\d?)([-/.])(\\d\\d?)\\2(\\d{4})");
  private static final Pattern DAY_AND_NAME = pattern("(\\d\\d?)([- ])([A-Za-z]{3,9})\\2(\\d{4})");
  private static final Pattern NAME_AND_DAY = pattern("([A-Za-z]{3,9})( )(\\d\\d?),? (\\d{4})");
  private static final Pattern TWELVE_HOURS =
      Pattern.compile("(?i)(0?[1-9]|1[0-2])(:[\\d:.]+)\\h*([AP])M");

  private DateSpellings() {}

  /** The date is four groups, of which the second is its separator. The time is the fifth. */
  private static Pattern pattern(String date) {
    return Pattern.compile(date + "(?:,? +(\\d.*))?");
  }

  /** The readings are ISO, though a time may be no valid one. Null if the text is no date. */
  static @Nullable Spelling of(String text) {
    Matcher parts = YEAR_LAST.matcher(text);
    if (parts.matches()) {
      String dayFirst = iso(parts, 4, 3, 1);
      // With dots the day always comes first.
      return spelling(text, dayFirst, parts.group(2).equals(".") ? dayFirst : iso(parts, 4, 1, 3));
    }
    String only = null;
    if (parts.usePattern(YEAR_FIRST).matches() || parts.usePattern(DIGITS_ONLY).matches()) {
      only = iso(parts, 1, 3, 4);
    } else if (parts.usePattern(DAY_AND_NAME).matches()) {
      only = iso(parts, 4, 3, 1);
    } else if (parts.usePattern(NAME_AND_DAY).matches()) {
      only = iso(parts, 4, 1, 3);
    }
    return spelling(text, only, only);
  }

  private static @Nullable Spelling spelling(
      String text, @Nullable String dayFirst, @Nullable String monthFirst) {
    return dayFirst == null && monthFirst == null
        ? null
        : new Spelling(text, Convention.DAY_FIRST, dayFirst, monthFirst);
  }

  /** Null if there is no such day. */
  private static @Nullable String iso(Matcher parts, int yearGroup, int monthGroup, int dayGroup) {
    int month = month(parts.group(monthGroup));
    if (month < 1 || month > 12) {
      return null;
    }
    YearMonth days = YearMonth.of(Integer.parseInt(parts.group(yearGroup)), month);
    int day = Integer.parseInt(parts.group(dayGroup));
    return days.isValidDay(day)
        ? days.atDay(day) + time(requireNonNullElse(parts.group(5), ""))
        : null;
  }

  /** From its number, its English name or the first three letters of that; else 0. */
  private static int month(String text) {
    if (Character.isDigit(text.charAt(0))) {
      return Integer.parseInt(text);
    }
    for (Month month : Month.values()) {
      String name = Names.lower(month.name());
      if (text.equalsIgnoreCase(name) || text.equalsIgnoreCase(name.substring(0, 3))) {
        return month.getValue();
      }
    }
    return 0;
  }

  private static String time(String text) {
    if (text.isEmpty()) {
      return "";
    }
    Matcher clock = TWELVE_HOURS.matcher(text);
    if (!clock.matches()) {
      return (text.indexOf(':') == 1 ? " 0" : " ") + text;
    }
    int hour = Integer.parseInt(clock.group(1)) % 12;
    return time((clock.group(3).equalsIgnoreCase("P") ? hour + 12 : hour) + clock.group(2));
  }
}
