package dev.silt.internal.types;

import java.math.RoundingMode;

/** Decimals from and to ASCII text, without making objects. */
public final class DecimalText {
  /** Room for a sign, a point, and digits in three groups. */
  public static final int MAX_LENGTH = 56;

  /** So many digits always fit a long. */
  private static final int GROUP = 18;

  private static final int MAX_EXPONENT_DIGITS = 4;

  private DecimalText() {}

  /**
   * Reads digits with an optional sign, point and exponent into {@code number}, unscaled. Any other
   * text, and more than about 38 significant digits, leave a number that fits nothing. {@link
   * Int128#isExact} tells whether it had to be rounded.
   */
  public static Int128 parse(
      byte[] text, int start, int end, int scale, RoundingMode mode, Int128 number) {
    int first = afterSign(text, start, end);
    int point = -1;
    long group = 0;
    int count = 0;
    int at = first;
    number.set(0);
    for (; at < end; at++) {
      int digit = text[at] - '0';
      if (digit >= 0 && digit <= 9) {
        group = group * 10 + digit;
        if (++count == GROUP) {
          number.append(group, count);
          group = 0;
          count = 0;
        }
      } else if (text[at] == '.' && point < 0) {
        point = at;
      } else {
        break;
      }
    }
    number.append(group, count);
    if (at - first == (point < 0 ? 0 : 1)) {
      return number.lose();
    }
    if (text[start] == '-') {
      number.negate();
    }
    long fraction = point < 0 ? 0 : at - point - 1;
    return number.rescale(
        scale - fraction + (at < end ? exponent(text, at, end, number) : 0), mode);
  }

  private static int afterSign(byte[] text, int at, int end) {
    return at < end && (text[at] == '-' || text[at] == '+') ? at + 1 : at;
  }

  private static int exponent(byte[] text, int start, int end, Int128 number) {
    int first = afterSign(text, start + 1, end);
    boolean valid =
        (text[start] | 0x20) == 'e' && first < end && end - first <= MAX_EXPONENT_DIGITS;
    int exponent = 0;
    for (int at = first; valid && at < end; at++) {
      valid = text[at] >= '0' && text[at] <= '9';
      exponent = exponent * 10 + text[at] - '0';
    }
    if (!valid) {
      number.lose();
      return 0;
    }
    return text[first - 1] == '-' ? -exponent : exponent;
  }

  /**
   * Spells a number without an exponent at the end of {@link #MAX_LENGTH} bytes, and returns where
   * it starts. Spoils the number.
   */
  public static int format(Int128 number, int scale, byte[] text) {
    boolean negative = number.signum() < 0;
    int at = MAX_LENGTH;
    int written = 0;
    do {
      long group = number.removeDigits();
      int least = Math.min(written + GROUP, number.signum() == 0 ? scale + 1 : MAX_LENGTH);
      for (; group != 0 || written < least; group /= 10) {
        text[--at] = (byte) ('0' + group % 10);
        if (++written == scale) {
          text[--at] = '.';
        }
      }
    } while (number.signum() != 0 || written <= scale);
    if (negative) {
      text[--at] = '-';
    }
    return at;
  }
}
