package dev.silt.internal.arrow;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Decimals;
import dev.silt.internal.expr.Kernels;
import dev.silt.internal.types.Types;
import dev.silt.internal.types.Values;
import dev.silt.internal.util.Bytes;
import dev.silt.types.DataType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.BytesVector;
import dev.silt.vector.ListVector;
import dev.silt.vector.LongVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Copies an Arrow stream's batches into vectors. */
public final class ArrowImport {
  private ArrowImport() {}

  /**
   * Returns the next batch, whose columns must be laid out as the schema's are, or null at the end.
   */
  public static @Nullable Columns next(ArrowReader reader, StructType schema) throws IOException {
    if (!reader.loadNextBatch()) {
      return null;
    }
    VectorSchemaRoot root = reader.getVectorSchemaRoot();
    return new Columns(
        root.getRowCount(),
        column -> read(root.getVector(column), schema.field(column).type(), root.getRowCount()));
  }

  private static Vector read(FieldVector from, DataType type, int size) {
    if (size == 0 || type == Primitive.VOID) {
      return Vectors.nulls(type, size);
    }
    boolean[] nulls = null;
    if (from.getNullCount() > 0) {
      nulls = new boolean[size];
      for (int row = 0; row < size; row++) {
        nulls[row] = from.isNull(row);
      }
    }
    List<FieldVector> children = from.getChildrenFromFields();
    StructType layout = StructVector.layout(type);
    if (layout != null) {
      return new StructVector(
              type,
              size,
              IntStream.range(0, layout.size())
                  .mapToObj(i -> read(children.get(i), layout.field(i).type(), size))
                  .toList(),
              null)
          .with(type, nulls);
    }
    if (type.isNested() || type == Primitive.STRING || type == Primitive.BINARY) {
      int[] offsets = new int[size + 1];
      view(from.getOffsetBuffer(), 4L * offsets.length).asIntBuffer().get(offsets);
      int first = offsets[0];
      if (type.isNested()) {
        Vector elements =
            read(children.get(0), Types.element(type), offsets[size])
                .slice(first, offsets[size] - first);
        return new ListVector(
            type,
            size,
            Arrays.stream(offsets).map(offset -> offset - first).toArray(),
            elements,
            nulls);
      }
      return new BytesVector(
          type,
          size,
          Bytes.copy(view(from.getDataBuffer(), offsets[size])),
          offsets,
          IntStream.range(0, size).map(row -> offsets[row + 1] - offsets[row]).toArray(),
          nulls);
    }
    return fixed(from, type, size, nulls);
  }

  private static Vector fixed(
      FieldVector from, DataType type, int size, boolean @Nullable [] nulls) {
    int width = ArrowTypes.width(type);
    ByteBuffer in =
        view(
            from.getDataBuffer(), type == Primitive.BOOLEAN ? (size + 7) / 8 : (long) width * size);
    if (!LongVector.holds(type)) {
      ByteBuffer wide = ByteBuffer.allocate(width * size);
      for (int row = 0; row < size; row++) {
        wide.putLong(in.getLong(width * row + 8) ^ Long.MIN_VALUE).putLong(in.getLong(width * row));
      }
      return Decimals.wide(type, size, wide.array(), nulls);
    }
    IntToLongFunction value;
    if (type == Primitive.BOOLEAN) {
      value = row -> (in.get(row >> 3) >> (row & 7)) & 1;
    } else if (type == Primitive.FLOAT) {
      value = row -> Double.doubleToRawLongBits(in.getFloat(4 * row));
    } else {
      value =
          switch (width) {
            case 1 -> in::get;
            case 2 -> row -> in.getShort(2 * row);
            case 4 -> row -> in.getInt(4 * row);
            default -> row -> in.getLong(width * row);
          };
    }
    long[] values = new long[size];
    Arrays.setAll(values, value);
    Vector stored = new LongVector(type, size, values, nulls);
    if (!(from.getField().getType() instanceof ArrowType.Timestamp time)) {
      return stored;
    }
    return switch (time.getUnit()) {
      case SECOND ->
          Kernels.longs(
              type, stored, seconds -> Math.multiplyExact(seconds, Values.MICROS_PER_SECOND));
      case MILLISECOND -> Kernels.longs(type, stored, millis -> Math.multiplyExact(millis, 1000));
      case MICROSECOND -> stored;
      case NANOSECOND -> Kernels.longs(type, stored, nanos -> Math.floorDiv(nanos, 1000));
    };
  }

  private static ByteBuffer view(ArrowBuf buffer, long size) {
    return buffer.nioBuffer(0, Bytes.checkedSize(size)).order(ByteOrder.LITTLE_ENDIAN);
  }
}
