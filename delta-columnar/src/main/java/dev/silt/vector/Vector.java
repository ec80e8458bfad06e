package dev.silt.vector;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.internal.util.Selections;
import dev.silt.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * An immutable column of values. The arrays that a vector exposes are shared: they may be longer
 * than {@link #size()}, they stay valid for as long as you hold them, and you must not change them.
 *
 * <p>The typed getters do not check for NULL; what they return for a NULL row is unspecified.
 */
public abstract sealed class Vector permits LongVector, BytesVector, StructVector, ListVector {
  private final DataType type;
  private final int size;
  private final boolean @Nullable [] nulls;

  Vector(DataType type, int size, boolean @Nullable [] nulls) {
    this.type = type;
    this.size = size;
    this.nulls = nulls;
  }

  public final DataType type() {
    return type;
  }

  public final int size() {
    return size;
  }

  /** Which rows are NULL. A null array means that none is. */
  public final boolean @Nullable [] nulls() {
    return nulls;
  }

  public final boolean isNull(int row) {
    return nulls != null && nulls[row];
  }

  /**
   * Returns a row's value as Boolean, Byte, Short, Integer, Long, Float, Double, BigDecimal,
   * String, byte[], LocalDate, Instant, LocalDateTime, Variant, List or Map. A struct is a map by
   * field name.
   */
  public final @Nullable Object get(int row) {
    return isNull(row) ? null : value(row);
  }

  /** Returns a row of an integral column. */
  public final long getLong(int row) {
    return ((LongVector) this).values()[row];
  }

  /** Returns a row of a BOOLEAN column. Ask {@link #isNull} first. */
  public final boolean getBoolean(int row) {
    return getLong(row) != 0;
  }

  /** Returns a row of a FLOAT or DOUBLE column. */
  public final double getDouble(int row) {
    return Double.longBitsToDouble(getLong(row));
  }

  /** Returns a row of a STRING column. Ask {@link #isNull} first. */
  public final String getString(int row) {
    BytesVector bytes = (BytesVector) this;
    return new String(bytes.data(), bytes.start(row), bytes.length(row), UTF_8);
  }

  /** Returns the given rows, in the given order. A row may repeat. */
  public abstract Vector take(int[] rows);

  /** Returns {@code count} rows starting at {@code from}. */
  public final Vector slice(int from, int count) {
    return count == size ? this : take(Selections.range(from, count));
  }

  /** Returns the same arrays under another type with the same layout, and with other NULLs. */
  public abstract Vector with(DataType type, boolean @Nullable [] nulls);

  /** Estimates the heap that the vector holds, with any bytes that it shares with others. */
  public abstract long byteSize();

  /**
   * Estimates the heap that some rows take if each has its own copy of its value. It is more than
   * {@link #byteSize()} where rows share values.
   */
  public abstract long byteSize(int from, int count);

  /**
   * How many rows from a position on fit in so many bytes, by {@link #byteSize(int, int)}. It is at
   * least one unless there are no more rows, and at most {@link Batch#ROWS}.
   */
  public final int rowsWithin(int from, long bytes) {
    int most = Math.min(size - from, Batch.ROWS);
    int count = 0;
    long left = bytes;
    for (int step = most; step > 0; step = Math.min(step, most - count)) {
      long more = byteSize(from + count, step);
      if (more <= left) {
        count += step;
        left -= more;
      } else {
        step /= 2;
      }
    }
    return Math.max(count, Math.min(most, 1));
  }

  /**
   * Returns the same rows without the bytes of other rows that a slice or a filter holds on to. It
   * copies only what holds on to much more than it needs.
   */
  public abstract Vector compact();

  final long overhead() {
    return 64L + (nulls == null ? 0 : nulls.length);
  }

  abstract Object value(int row);

  final boolean @Nullable [] takeNulls(int[] rows) {
    if (nulls == null) {
      return null;
    }
    boolean[] taken = new boolean[rows.length];
    boolean any = false;
    for (int i = 0; i < rows.length; i++) {
      taken[i] = nulls[rows[i]];
      any |= taken[i];
    }
    return any ? taken : null;
  }
}
