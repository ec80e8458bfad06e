package dev.silt.internal.parquet;

import dev.silt.internal.util.Bytes;
import dev.silt.types.Primitive;
import dev.silt.vector.BytesVector;
import dev.silt.vector.LongVector;
import dev.silt.vector.Vector;
import dev.silt.vector.VectorBuilder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Decodes PLAIN values as they are stored: numbers as longs, everything else as bytes. */
final class PlainDecoder implements Decoder {
  private final SchemaElement element;
  private final byte[] data;
  private final int end;
  private int position;
  private long booleansRead;

  PlainDecoder(SchemaElement element, byte[] data, int start, int end) {
    this.element = element;
    this.data = data;
    this.position = start;
    this.end = end;
  }

  @Override
  public Vector next(int count, int @Nullable [] positions) {
    return switch (element.type) {
      case BOOLEAN -> positions == null ? booleans(count) : booleans(count).take(positions);
      case INT32, FLOAT -> narrow(count, positions);
      case INT64, DOUBLE -> wide(count, positions);
      case INT96 -> fixed(count, 12, positions);
      case FIXED_LEN_BYTE_ARRAY -> fixed(count, element.type_length, positions);
      case BYTE_ARRAY -> varying(count, positions);
    };
  }

  static Vector longs(long[] values) {
    return new LongVector(Primitive.LONG, values.length, values, null);
  }

  private Vector booleans(int count) {
    require((booleansRead + count + 7) / 8);
    long[] values = new long[count];
    for (int i = 0; i < count; i++, booleansRead++) {
      values[i] = (data[position + (int) (booleansRead >>> 3)] >> (booleansRead & 7)) & 1;
    }
    return longs(values);
  }

  private Vector wide(int count, int @Nullable [] positions) {
    int start = take(8L * count);
    long[] values = new long[positions == null ? count : positions.length];
    if (positions == null) {
      ByteBuffer.wrap(data, start, 8 * count)
          .order(ByteOrder.LITTLE_ENDIAN)
          .asLongBuffer()
          .get(values);
    } else {
      Arrays.setAll(values, i -> Bytes.getLong(data, start + 8 * positions[i]));
    }
    return longs(values);
  }

  private Vector narrow(int count, int @Nullable [] positions) {
    int start = take(4L * count);
    long[] values = new long[positions == null ? count : positions.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = Bytes.getInt(data, start + 4 * (positions == null ? i : positions[i]));
    }
    if (element.type == Type.FLOAT) {
      Arrays.setAll(values, i -> Double.doubleToRawLongBits(Float.intBitsToFloat((int) values[i])));
    }
    return longs(values);
  }

  private Vector fixed(int count, int width, int @Nullable [] positions) {
    int start = take((long) count * Math.max(width, 1));
    int[] starts = new int[count];
    int[] lengths = new int[count];
    Arrays.setAll(starts, i -> i * width);
    Arrays.fill(lengths, width);
    return bytes(start, starts, lengths, positions);
  }

  private Vector varying(int count, int @Nullable [] positions) {
    require(4L * count);
    int start = position;
    int[] starts = new int[count];
    int[] lengths = new int[count];
    long at = start;
    for (int i = 0; i < count && at <= end - 4; i++) {
      // Each step waits for this length, so it must not go through the array.
      int length = Bytes.getInt(data, (int) at);
      lengths[i] = length;
      starts[i] = (int) at + 4 - start;
      at += 4 + Integer.toUnsignedLong(length);
    }
    take(count > 0 && starts[count - 1] == 0 ? Long.MAX_VALUE : at - start);
    return bytes(start, starts, lengths, positions);
  }

  /**
   * Copies the values, since the page is reused: if all, then in one go with their lengths. A page
   * that is too large for reuse is handed on instead, if it holds little else.
   */
  private Vector bytes(int start, int[] starts, int[] lengths, int @Nullable [] positions) {
    if (data.length > ScanBuffers.REUSED_BYTES
        && position - start > data.length / 4 * 3
        && (positions == null || positions.length == starts.length)) {
      Arrays.setAll(starts, i -> start + starts[i]);
      return new BytesVector(Primitive.BINARY, starts.length, data, starts, lengths, null);
    }
    if (positions != null) {
      VectorBuilder picked = VectorBuilder.of(Primitive.BINARY, positions.length);
      for (int value : positions) {
        picked.addBytes(data, start + starts[value], lengths[value]);
      }
      return picked.build();
    }
    return new BytesVector(
        Primitive.BINARY,
        starts.length,
        Arrays.copyOfRange(data, start, position),
        starts,
        lengths,
        null);
  }

  private int take(long bytes) {
    require(bytes);
    position += (int) bytes;
    return position - (int) bytes;
  }

  private void require(long bytes) {
    if (bytes < 0 || bytes > end - position) {
      throw new IllegalArgumentException("a page has fewer values than its header gives");
    }
  }
}
