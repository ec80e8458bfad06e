package dev.silt.internal.compile;

import org.jspecify.annotations.Nullable;

/**
 * A query in plain SQL.
 *
 * @param streams whether its rows are only the new ones
 */
record Rel(String sql, boolean streams, @Nullable Watermark mark) {
  static Rel whole(String sql) {
    return new Rel(sql, false, null);
  }

  Rel with(String text) {
    return new Rel(text, streams, mark);
  }
}
