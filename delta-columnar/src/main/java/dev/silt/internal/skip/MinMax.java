package dev.silt.internal.skip;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.silt.internal.keys.Order;
import dev.silt.internal.util.Bytes;
import dev.silt.internal.util.Selections;
import dev.silt.types.DataType;
import dev.silt.types.Primitive;
import dev.silt.vector.BytesVector;
import dev.silt.vector.LongVector;
import dev.silt.vector.Vector;
import dev.silt.vector.VectorBuilder;
import dev.silt.vector.Vectors;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Collects one column's least and greatest value and its NULLs. NaN is counted apart. */
public final class MinMax {
  private static final int PREFIX_BYTES = 4096;

  private @Nullable Vector min;
  private @Nullable Vector max;
  private long nulls;
  private long nans;

  /** Whether only the start of a long value is kept. */
  private boolean prefixes;

  /** One that holds no long value whole, and so may have no {@link #upper} bound for its values. */
  public static MinMax ofPrefixes() {
    MinMax summary = new MinMax();
    summary.prefixes = true;
    return summary;
  }

  /** Takes in values, none of which is NULL. */
  public void add(Vector values) {
    Vector ordered = values;
    if (values.type().isFloating()) {
      ordered =
          values.take(Selections.where(values.size(), row -> !Double.isNaN(values.getDouble(row))));
      nans += values.size() - ordered.size();
    }
    if (ordered.size() == 0) {
      return;
    }
    int least = 0;
    int greatest = 0;
    if (ordered instanceof LongVector longs) {
      long[] keys = Order.keys(longs);
      long low = keys[0];
      long high = keys[0];
      for (int row = 1; row < longs.size(); row++) {
        if (keys[row] < low) {
          low = keys[row];
          least = row;
        } else if (keys[row] > high) {
          high = keys[row];
          greatest = row;
        }
      }
    } else {
      int[] ends = ends((BytesVector) ordered);
      least = ends[0];
      greatest = ends[1];
    }
    if (min == null || Order.compare(ordered, least, min, 0) < 0) {
      min = copy(ordered, least);
    }
    if (max == null || Order.compare(ordered, greatest, max, 0) > 0) {
      max = copy(ordered, greatest);
    }
  }

  /**
   * The rows of the least and the greatest value. Most values start as both of these do, as URLs
   * would, and their next eight bytes then show that they lie between them.
   */
  private static int[] ends(BytesVector bytes) {
    byte[] data = bytes.data();
    int least = 0;
    int greatest = 0;
    int shared = 0;
    long low = 0;
    long high = 0;
    for (int row = 1; row < bytes.size(); row++) {
      int start = bytes.start(row);
      if (bytes.length(row) >= shared) {
        long word = word(bytes, row, shared);
        int other = bytes.start(least);
        if (word > low
            && word < high
            && Arrays.equals(data, start, start + shared, data, other, other + shared)) {
          continue;
        }
      }
      if (Order.compare(bytes, row, bytes, greatest) > 0) {
        greatest = row;
      } else if (Order.compare(bytes, row, bytes, least) < 0) {
        least = row;
      } else {
        continue;
      }
      int first = bytes.start(least);
      int last = bytes.start(greatest);
      shared =
          Arrays.mismatch(
              data, first, first + bytes.length(least), data, last, last + bytes.length(greatest));
      low = word(bytes, least, shared);
      high = word(bytes, greatest, shared);
    }
    return new int[] {least, greatest};
  }

  /** Up to eight bytes of a row from a position on, as a number that sorts as they do. */
  private static long word(BytesVector bytes, int row, int from) {
    long word = Bytes.head(bytes.data(), bytes.start(row) + from, bytes.length(row) - from);
    return Long.reverseBytes(word) + Long.MIN_VALUE;
  }

  /** Takes in NULLs and NaNs that {@link #add(Vector)} has not seen. */
  public void count(long nulls, long nans) {
    this.nulls += nulls;
    this.nans += nans;
  }

  public void add(MinMax other) {
    count(other.nulls, other.nans);
    prefixes |= other.prefixes;
    if (other.min != null && other.max != null) {
      add(other.min);
      add(other.max);
    }
  }

  public long nulls() {
    return nulls;
  }

  public long nans() {
    return nans;
  }

  /**
   * One value at or below all others, of at most {@code length} characters; null if there is none.
   */
  public @Nullable Vector lower(int length) {
    int[] units = min == null ? null : units(min);
    return units == null || units.length <= length
        ? min
        : join(requireNonNull(min).type(), units, length);
  }

  /** One value at or above all others but NaN, short if possible; null if there is none. */
  public @Nullable Vector upper(int length) {
    int[] units = max == null ? null : units(max);
    boolean cut = prefixes && max instanceof BytesVector bytes && bytes.length(0) >= PREFIX_BYTES;
    int kept = cut ? Math.min(length, PREFIX_BYTES / 4 - 1) : length;
    if (units != null && units.length > kept) {
      DataType type = requireNonNull(max).type();
      for (int last = kept - 1; last >= 0; last--) {
        if (units[last] < (type == Primitive.STRING ? Character.MAX_CODE_POINT : 0xff)) {
          units[last] =
              units[last] == Character.MIN_SURROGATE - 1
                  ? Character.MAX_SURROGATE + 1
                  : units[last] + 1;
          return join(type, units, last + 1);
        }
      }
    }
    return cut ? null : max;
  }

  /** Whether a string's bytes are valid UTF-8, so that it survives being made a Java string. */
  public static boolean isText(Vector value) {
    return Arrays.equals(value.getString(0).getBytes(UTF_8), ((BytesVector) value).bytes(0));
  }

  /** The code points or bytes of a value that can be shortened. */
  private static int @Nullable [] units(Vector value) {
    if (value.type() == Primitive.BINARY) {
      byte[] bytes = ((BytesVector) value).bytes(0);
      return IntStream.range(0, bytes.length).map(i -> bytes[i] & 0xff).toArray();
    }
    return value.type() == Primitive.STRING && isText(value)
        ? value.getString(0).codePoints().toArray()
        : null;
  }

  private static Vector join(DataType type, int[] units, int count) {
    String text = new String(units, 0, count);
    Object value = type == Primitive.STRING ? text : text.getBytes(ISO_8859_1);
    return Vectors.of(type, value);
  }

  private Vector copy(Vector values, int row) {
    VectorBuilder one = VectorBuilder.of(values.type(), 1);
    if (values instanceof BytesVector bytes) {
      int length = prefixes ? Math.min(bytes.length(row), PREFIX_BYTES) : bytes.length(row);
      // Text is cut between characters.
      while (length < Math.min(bytes.length(row), PREFIX_BYTES + 3)
          && (bytes.data()[bytes.start(row) + length] & 0xc0) == 0x80) {
        length++;
      }
      one.addBytes(bytes.data(), bytes.start(row), length);
    } else {
      one.addLong(values.getLong(row));
    }
    return one.build();
  }
}
