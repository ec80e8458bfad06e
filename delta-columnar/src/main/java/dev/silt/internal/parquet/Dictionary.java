package dev.silt.internal.parquet;

import dev.silt.internal.util.ByteSink;
import dev.silt.internal.util.Bytes;
import dev.silt.types.DataType;
import dev.silt.vector.BytesVector;
import dev.silt.vector.LongVector;
import dev.silt.vector.Vector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Numbers the distinct values of a column chunk in the order they appear. Bits decide equality. */
final class Dictionary {
  private final DataType type;
  private final boolean fixed;
  private int size;

  /** An entry's value, or for bytes its hash. */
  private long[] keys = new long[16];

  /** One more than an entry's id, or 0 for a free slot. */
  private int[] slots = new int[64];

  private int[] starts = new int[16];
  private int[] lengths = new int[16];

  /** A short entry's second eight bytes. With them and its length, its hash gives its first. */
  private long[] seconds = new long[16];

  private final ByteSink data = new ByteSink();

  /** The last dictionary that a reader handed on, with one more than our id for each of its ids. */
  private @Nullable BytesVector foreign;

  private int[] translation = {};

  Dictionary(DataType type) {
    this.type = type;
    fixed = LongVector.holds(type);
  }

  int size() {
    return size;
  }

  long byteSize() {
    return data.size() + 8L * size;
  }

  long heldBytes() {
    return data.array().length + (fixed ? 24L : 40L) * keys.length + 4L * translation.length;
  }

  Vector values() {
    return fixed
        ? new LongVector(type, size, keys, null)
        : new BytesVector(type, size, data.array(), starts, lengths, null);
  }

  /** Puts the id of each value, none of them NULL, into {@code ids} from {@code offset} on. */
  void encode(Vector values, int[] ids, int offset) {
    if (values instanceof LongVector longs) {
      long[] raw = longs.values();
      for (int row = 0; row < values.size(); row++) {
        ids[offset + row] = id(raw[row]);
      }
      return;
    }
    BytesVector bytes = (BytesVector) values;
    int[] foreignIds = bytes.ids();
    if (foreignIds == null) {
      for (int row = 0; row < values.size(); row++) {
        ids[offset + row] = id(bytes, row);
      }
      return;
    }
    if (foreign != bytes.dictionary()) {
      foreign = bytes.dictionary();
      translation = new int[foreign.size()];
    }
    for (int row = 0; row < values.size(); row++) {
      if (translation[foreignIds[row]] == 0) {
        translation[foreignIds[row]] = id(bytes, row) + 1;
      }
      ids[offset + row] = translation[foreignIds[row]] - 1;
    }
  }

  private int id(long value) {
    for (int slot = home(value); ; slot = (slot + 1) & (slots.length - 1)) {
      int id = slots[slot] - 1;
      if (id < 0) {
        return add(slot, value);
      }
      if (keys[id] == value) {
        return id;
      }
    }
  }

  private int id(BytesVector bytes, int row) {
    byte[] from = bytes.data();
    int start = bytes.start(row);
    int length = bytes.length(row);
    // A short value is two words, which are hashed and compared without a branch on its length.
    boolean isShort = length <= 16;
    long second = isShort ? Bytes.head(from, start + 8, Math.max(length - 8, 0)) : 0;
    long key =
        isShort
            ? Bytes.head(from, start, length) + Bytes.mix(second + length)
            : Bytes.hash(from, start, length);
    for (int slot = home(key); ; slot = (slot + 1) & (slots.length - 1)) {
      int id = slots[slot] - 1;
      if (id < 0) {
        starts[size] = data.size();
        lengths[size] = length;
        seconds[size] = second;
        data.write(from, start, length);
        return add(slot, key);
      }
      if (keys[id] == key
          && lengths[id] == length
          && (isShort
              ? seconds[id] == second
              : Arrays.equals(
                  data.array(), starts[id], starts[id] + length, from, start, start + length))) {
        return id;
      }
    }
  }

  private int home(long key) {
    return (int) ((key * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(slots.length - 1));
  }

  private int add(int slot, long key) {
    keys[size] = key;
    slots[slot] = ++size;
    if (size == keys.length) {
      grow();
    }
    return size - 1;
  }

  private void grow() {
    // The columns of a wide table all grow at once, before the account hears of it.
    keys = Arrays.copyOf(keys, size * (size < 256 ? 4 : 2));
    if (!fixed) {
      starts = Arrays.copyOf(starts, keys.length);
      lengths = Arrays.copyOf(lengths, keys.length);
      seconds = Arrays.copyOf(seconds, keys.length);
    }
    slots = new int[keys.length * 4];
    for (int id = 0; id < size; id++) {
      int slot = home(keys[id]);
      while (slots[slot] != 0) {
        slot = (slot + 1) & (slots.length - 1);
      }
      slots[slot] = id + 1;
    }
  }
}
