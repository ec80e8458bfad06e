package dev.silt.internal.deletion;

import java.nio.ByteBuffer;

/** ZeroMQ's Base85, in which the log holds UUIDs and inline deletion vectors. */
final class Z85 {
  private static final String DIGITS =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";

  private Z85() {}

  static String encode(ByteBuffer bytes) {
    StringBuilder text = new StringBuilder();
    while (bytes.hasRemaining()) {
      long word = Integer.toUnsignedLong(bytes.getInt());
      for (int place = 85 * 85 * 85 * 85; place > 0; place /= 85) {
        text.append(DIGITS.charAt((int) (word / place % 85)));
      }
    }
    return text.toString();
  }

  static ByteBuffer decode(String text) {
    if (text.length() % 5 != 0 || text.chars().anyMatch(c -> DIGITS.indexOf(c) < 0)) {
      throw new IllegalArgumentException("its text is not Z85");
    }
    ByteBuffer bytes = ByteBuffer.allocate(text.length() / 5 * 4);
    for (int at = 0; at < text.length(); at += 5) {
      bytes.putInt(
          text.substring(at, at + 5).chars().reduce(0, (word, c) -> word * 85 + DIGITS.indexOf(c)));
    }
    return bytes.flip();
  }
}
