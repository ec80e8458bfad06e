package dev.silt.vector;

import dev.silt.internal.types.Values;
import dev.silt.internal.util.Selections;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.Primitive;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Values of varying length as ranges of one array: UTF-8 strings, binary, and decimals of more than
 * 18 digits (16 big-endian bytes with the sign bit flipped, so that they sort as bytes).
 *
 * <p>A vector may be a list of {@link #ids()} into a {@link #dictionary()}; {@link #start} and
 * {@link #length} work on both forms.
 */
public final class BytesVector extends Vector {
  private static final int MAX_SHARED_STRINGS = 1 << 16;

  private final byte[] data;
  private final int[] starts;
  private final int[] lengths;
  private final int @Nullable [] ids;
  private final @Nullable BytesVector dictionary;

  /** In a dictionary, the entries that have been asked for as strings. */
  private String @Nullable [] strings;

  /** Makes a vector of ranges of {@code data}. The arrays must not be changed afterwards. */
  public BytesVector(
      DataType type,
      int size,
      byte[] data,
      int[] starts,
      int[] lengths,
      boolean @Nullable [] nulls) {
    super(type, size, nulls);
    this.data = data;
    this.starts = starts;
    this.lengths = lengths;
    this.ids = null;
    this.dictionary = null;
  }

  /** Makes a vector of ids. The dictionary has no ids of its own, and NULL rows hold valid ids. */
  public BytesVector(
      DataType type, int size, BytesVector dictionary, int[] ids, boolean @Nullable [] nulls) {
    super(type, size, nulls);
    this.data = dictionary.data;
    this.starts = dictionary.starts;
    this.lengths = dictionary.lengths;
    this.ids = ids;
    this.dictionary = dictionary;
  }

  /** The array that holds all rows' bytes. It must not be changed. */
  public byte[] data() {
    return data;
  }

  /** Where a row's bytes start in {@link #data()}. */
  public int start(int row) {
    return starts[ids == null ? row : ids[row]];
  }

  /** How many bytes a row has. */
  public int length(int row) {
    return lengths[ids == null ? row : ids[row]];
  }

  /** Returns a copy of a row's bytes. */
  public byte[] bytes(int row) {
    return Arrays.copyOfRange(data, start(row), start(row) + length(row));
  }

  /** Each row's position in the dictionary, or null if the vector has none. */
  public int @Nullable [] ids() {
    return ids;
  }

  /** The vector that {@link #ids()} point into; this one if there are no ids. */
  public BytesVector dictionary() {
    return dictionary == null ? this : dictionary;
  }

  /** Shares the bytes with this vector; {@link #compact()} makes a tight copy. */
  @Override
  public BytesVector take(int[] rows) {
    if (ids != null) {
      return new BytesVector(
          type(), rows.length, dictionary(), Selections.take(ids, rows), takeNulls(rows));
    }
    return new BytesVector(
        type(),
        rows.length,
        data,
        Selections.take(starts, rows),
        Selections.take(lengths, rows),
        takeNulls(rows));
  }

  @Override
  public BytesVector with(DataType type, boolean @Nullable [] nulls) {
    return ids == null
        ? new BytesVector(type, size(), data, starts, lengths, nulls)
        : new BytesVector(type, size(), dictionary(), ids, nulls);
  }

  @Override
  public long byteSize() {
    return overhead()
        + (ids == null
            ? 32 + data.length + 4L * starts.length + 4L * lengths.length
            : 4L * ids.length + dictionaryShare());
  }

  @Override
  public long byteSize(int from, int count) {
    long bytes = 8L * count;
    boolean[] nulls = nulls();
    if (ids == null && nulls == null) {
      for (int row = from; row < from + count; row++) {
        bytes += lengths[row];
      }
    } else {
      for (int row = from; row < from + count; row++) {
        bytes += nulls != null && nulls[row] ? 0 : length(row);
      }
    }
    return bytes;
  }

  @Override
  public BytesVector compact() {
    long held = data.length + 8L * lengths.length;
    return held <= 64 || 2 * held <= 3 * byteSize(0, size())
        ? this
        : Vectors.copyBytes(type(), List.of(this), size(), nulls());
  }

  /** A dictionary may be shared by many vectors, so each counts no more than its rows could use. */
  private long dictionaryShare() {
    return (data.length + 8L * dictionary().size())
        * Math.min(size(), dictionary().size())
        / Math.max(1, dictionary().size());
  }

  @Override
  Object value(int row) {
    if (type() instanceof DecimalType decimal) {
      return Values.fromWideDecimal(decimal, data, start(row));
    }
    if (type() != Primitive.STRING) {
      return bytes(row);
    }
    return ids == null || dictionary().size() > MAX_SHARED_STRINGS
        ? getString(row)
        : dictionary().sharedString(ids[row]);
  }

  /** Threads may race here: at worst each makes an equal string. */
  private String sharedString(int entry) {
    String[] known = strings;
    if (known == null) {
      known = new String[size()];
      strings = known;
    }
    String text = known[entry];
    if (text == null) {
      text = getString(entry);
      known[entry] = text;
    }
    return text;
  }
}
