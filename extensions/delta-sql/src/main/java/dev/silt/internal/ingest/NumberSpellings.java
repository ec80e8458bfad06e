package dev.silt.internal.ingest;

import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Numbers with a decimal comma, or with separators between their thousands. */
final class NumberSpellings {
  /** As in India: 12,34,567. */
  private static final String LAKHS = "[1-9]\\d?(?:,\\d\\d){1,2},\\d{3}";

  private static final Pattern WITH_COMMA = pattern(",", thousands('.'));
  private static final Pattern WITH_POINT = pattern("\\.", thousands(',') + "|" + LAKHS);
  private static final Pattern PHONE = Pattern.compile("\\d{3}([. ])\\d{3}\\1\\d{3}");
  private static final Pattern ADDRESS = Pattern.compile("\\d{1,3}(\\.\\d{3}){3}");
  private static final Pattern PAIR = Pattern.compile("[1-9]\\d*,[1-9]\\d*");

  /** As a program would spell +1.5550100 or +49 30 123456. */
  private static final Pattern DIALLED = Pattern.compile("\\+[1-9]\\d{0,2}\\.?\\d{7,}");

  /** A double has fewer digits, and a DECIMAL too. */
  private static final int MAX_LENGTH = 64;

  private NumberSpellings() {}

  private static Pattern pattern(String decimals, String groups) {
    return Pattern.compile(
        "[-+\u2212]?(?:\\d+|%s)(?:%s\\d+(?:[eE][+-]?\\d+)?)?".formatted(groups, decimals));
  }

  private static String thousands(char separator) {
    return "[1-9]\\d{0,2}(?:[%s\\h'\u2019]\\d{3})+".formatted(separator);
  }

  /** Null if the text is no such number, nor a plain one. */
  static @Nullable Spelling of(String text) {
    if (text.isEmpty() || text.length() > MAX_LENGTH) {
      return null;
    }
    String comma = WITH_COMMA.matcher(text).matches() ? plain(text, ',') : null;
    String point = WITH_POINT.matcher(text).matches() ? plain(text, '.') : null;
    return comma == null && point == null
        ? null
        : new Spelling(text, Convention.DECIMAL_COMMA, comma, point);
  }

  private static String plain(String text, char decimals) {
    StringBuilder plain = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == decimals) {
        plain.append('.');
      } else if (c == '\u2212') {
        plain.append('-');
      } else if (Character.isLetterOrDigit(c) || c == '+' || c == '-') {
        plain.append(c);
      }
    }
    return plain.toString();
  }

  /** Whether the point of a plain number, such as 1.234, could separate thousands. */
  static boolean mayBeGrouped(Scalar plain) {
    int start = plain.length > 0 && plain.charAt(0) == '-' ? 1 : 0;
    int point = plain.length - 4;
    return point > start
        && point <= start + 3
        && plain.charAt(point) == '.'
        && plain.charAt(start) != '0';
  }

  /** Whether a number could also be a list of two ids. */
  static boolean mayBePair(String text) {
    return PAIR.matcher(text).matches();
  }

  /** Whether a plain number with a plus is as long as a telephone number. */
  static boolean mayBeDialled(String plain) {
    return DIALLED.matcher(plain).matches();
  }

  /** Whether a grouped number could also be a telephone number or a network address. */
  static boolean mayBeCode(String text) {
    return PHONE.matcher(text).matches()
        || (ADDRESS.matcher(text).matches()
            && Stream.of(text.split("\\.")).allMatch(part -> Integer.parseInt(part) < 256));
  }
}
