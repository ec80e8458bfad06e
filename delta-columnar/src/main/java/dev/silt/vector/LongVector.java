package dev.silt.vector;

import dev.silt.internal.types.Values;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.Primitive;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Values that fit 64 bits, one {@code long} a row. Integers are as they are, a boolean is 0 or 1, a
 * date counts days and a timestamp microseconds from 1970, a decimal of up to 18 digits is
 * unscaled, and both FLOAT and DOUBLE are the bits of a {@code double}.
 */
public final class LongVector extends Vector {
  private final long[] values;

  /**
   * Takes over the arrays, which must not be changed afterwards. {@code nulls} is null if no row is
   * NULL.
   */
  public LongVector(DataType type, int size, long[] values, boolean @Nullable [] nulls) {
    super(type, size, nulls);
    this.values = values;
  }

  /** Whether columns of this type are held in a {@code LongVector}. */
  public static boolean holds(DataType type) {
    return type instanceof DecimalType decimal
        ? decimal.isCompact()
        : !type.isNested() && type != Primitive.STRING && type != Primitive.BINARY;
  }

  /** The values, which must not be changed. The array may be longer than the vector. */
  public long[] values() {
    return values;
  }

  @Override
  public LongVector take(int[] rows) {
    long[] taken = new long[rows.length];
    for (int i = 0; i < rows.length; i++) {
      taken[i] = values[rows[i]];
    }
    return new LongVector(type(), rows.length, taken, takeNulls(rows));
  }

  @Override
  public LongVector with(DataType type, boolean @Nullable [] nulls) {
    return new LongVector(type, size(), values, nulls);
  }

  @Override
  public long byteSize() {
    return overhead() + 8L * values.length;
  }

  @Override
  public long byteSize(int from, int count) {
    return 8L * count;
  }

  @Override
  public LongVector compact() {
    return values.length <= 2L * size() + 8
        ? this
        : new LongVector(type(), size(), Arrays.copyOf(values, size()), nulls());
  }

  @Override
  Object value(int row) {
    return Values.fromLong(type(), values[row]);
  }
}
