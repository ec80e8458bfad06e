package dev.silt.internal.ingest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.silt.internal.util.Bytes;
import dev.silt.vector.VectorBuilder;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A value that is not nested, as characters in a parser's buffer. It is reused, and holds only
 * until the next value.
 */
final class Scalar implements CharSequence {
  char[] chars = {};
  int start;
  int length;

  /** Whether it is a number or a boolean of JSON's. */
  boolean bare;

  private @Nullable String text;
  private char[] own = {};
  private byte[] ascii = {};

  Scalar of(JsonParser parser) throws IOException {
    chars = parser.getTextCharacters();
    start = parser.getTextOffset();
    length = parser.getTextLength();
    bare = parser.currentToken() != JsonToken.VALUE_STRING;
    text = null;
    return this;
  }

  Scalar of(String value) {
    length = value.length();
    own = own.length < length ? new char[Math.max(64, length)] : own;
    value.getChars(0, length, own, 0);
    chars = own;
    start = 0;
    bare = false;
    text = value;
    return this;
  }

  @Override
  public char charAt(int index) {
    return chars[start + index];
  }

  @Override
  public int length() {
    return length;
  }

  @Override
  public CharSequence subSequence(int from, int to) {
    return toString().substring(from, to);
  }

  /** Adds it to a column of strings. */
  void addTo(VectorBuilder column) {
    ascii = Bytes.grow(ascii, length);
    int all = 0;
    for (int i = 0; i < length; i++) {
      char c = chars[start + i];
      all |= c;
      ascii[i] = (byte) c;
    }
    if (all < 128) {
      column.addBytes(ascii, 0, length);
    } else {
      column.add(toString());
    }
  }

  /** A value as {@link JsonText#parse} gives it, which can be kept. */
  static Object lasting(Object value) {
    return value instanceof Scalar scalar
        ? scalar.bare ? new JsonText.Bare(scalar.toString()) : scalar.toString()
        : value;
  }

  @Override
  public String toString() {
    return text != null ? text : new String(chars, start, length);
  }
}
