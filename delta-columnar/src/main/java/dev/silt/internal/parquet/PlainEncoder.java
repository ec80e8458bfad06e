package dev.silt.internal.parquet;

import dev.silt.internal.util.ByteSink;
import dev.silt.internal.util.Bytes;
import dev.silt.vector.BytesVector;
import dev.silt.vector.LongVector;
import dev.silt.vector.Vector;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/** Encodes values, none of them NULL, as PLAIN. */
final class PlainEncoder {
  private PlainEncoder() {}

  /** The bytes that the values take, with a boolean counted as one. */
  static long size(SchemaElement element, Vector values) {
    long size =
        (long) values.size()
            * switch (element.type) {
              case BOOLEAN -> 1;
              case INT64, DOUBLE -> 8;
              case FIXED_LEN_BYTE_ARRAY -> element.type_length;
              default -> 4;
            };
    if (element.type == Type.BYTE_ARRAY) {
      BytesVector bytes = (BytesVector) values;
      for (int row = 0; row < values.size(); row++) {
        size += bytes.length(row);
      }
    }
    return size;
  }

  /** Booleans start at a whole byte, so a page's must come in one call. */
  static void write(SchemaElement element, Vector values, ByteSink out) {
    byte[] into = out.reserve(size(element, values));
    int start = out.size();
    int end =
        values instanceof LongVector longs
            ? longs(element.type, longs.values(), values.size(), into, start)
            : bytes(element, (BytesVector) values, into, start);
    out.advance(end - start);
  }

  /** One value as statistics hold it: with no length before it. */
  static ByteBuffer single(SchemaElement element, Vector value) {
    ByteSink out = new ByteSink();
    write(element, value, out);
    return ByteBuffer.wrap(
        Arrays.copyOfRange(out.array(), element.type == Type.BYTE_ARRAY ? 4 : 0, out.size()));
  }

  private static int longs(Type type, long[] values, int count, byte[] into, int start) {
    switch (type) {
      case BOOLEAN -> {
        Arrays.fill(into, start, start + (count + 7) / 8, (byte) 0);
        for (int i = 0; i < count; i++) {
          into[start + i / 8] |= (byte) (values[i] << (i % 8));
        }
        return start + (count + 7) / 8;
      }
      case INT32 -> {
        for (int i = 0; i < count; i++) {
          Bytes.putInt(into, start + 4 * i, (int) values[i]);
        }
        return start + 4 * count;
      }
      case FLOAT -> {
        for (int i = 0; i < count; i++) {
          Bytes.putInt(
              into,
              start + 4 * i,
              Float.floatToRawIntBits((float) Double.longBitsToDouble(values[i])));
        }
        return start + 4 * count;
      }
      default -> {
        ByteBuffer.wrap(into, start, 8 * count)
            .order(ByteOrder.LITTLE_ENDIAN)
            .asLongBuffer()
            .put(values, 0, count);
        return start + 8 * count;
      }
    }
  }

  private static int bytes(SchemaElement element, BytesVector values, byte[] into, int start) {
    int at = start;
    for (int row = 0; row < values.size(); row++) {
      int length = values.length(row);
      if (element.type == Type.BYTE_ARRAY) {
        Bytes.putInt(into, at, length);
        System.arraycopy(values.data(), values.start(row), into, at + 4, length);
        at += 4 + length;
      } else {
        // A wide decimal: drop the leading bytes, or flip the sign bit back if there are none.
        int width = element.type_length;
        System.arraycopy(values.data(), values.start(row) + length - width, into, at, width);
        into[at] ^= width == length ? Byte.MIN_VALUE : (byte) 0;
        at += width;
      }
    }
    return at;
  }
}
