package dev.silt.internal.spark;

import dev.silt.internal.protocol.SchemaJson;
import dev.silt.internal.types.Values;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.types.Variant;
import dev.silt.vector.Batch;
import dev.silt.vector.BytesVector;
import dev.silt.vector.ListVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import dev.silt.vector.VectorBuilder;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;
import org.jspecify.annotations.Nullable;

/** Vectors to and from Spark's internal rows. */
final class Catalyst {
  private static final long BATCH_BYTES = 8 << 20;

  private Catalyst() {}

  /** Delta's JSON for a schema is Spark's. */
  static org.apache.spark.sql.types.StructType schema(StructType schema) {
    return (org.apache.spark.sql.types.StructType)
        org.apache.spark.sql.types.DataType.fromJson(SchemaJson.write(schema));
  }

  static InternalRow row(List<Vector> columns, int row) {
    @Nullable Object[] values = new Object[columns.size()];
    Arrays.setAll(values, column -> value(columns.get(column), row));
    return new GenericInternalRow(values);
  }

  private static @Nullable Object value(Vector vector, int row) {
    DataType type = vector.type();
    if (vector.isNull(row)) {
      return null;
    } else if (vector instanceof StructVector struct) {
      return type == Primitive.VARIANT
          ? new VariantVal(
              ((BytesVector) struct.field(0)).bytes(row),
              ((BytesVector) struct.field(1)).bytes(row))
          : row(struct.fields(), row);
    } else if (vector instanceof ListVector list) {
      Function<Vector, ArrayData> elements =
          all ->
              new GenericArrayData(
                  IntStream.range(list.offsets()[row], list.offsets()[row + 1])
                      .mapToObj(i -> value(all, i))
                      .toArray());
      return type instanceof MapType && list.elements() instanceof StructVector entries
          ? new ArrayBasedMapData(
              elements.apply(entries.field(0)), elements.apply(entries.field(1)))
          : elements.apply(list.elements());
    } else if (type instanceof DecimalType decimal) {
      return decimal.isCompact()
          ? Decimal.createUnsafe(vector.getLong(row), decimal.precision(), decimal.scale())
          : Decimal.apply((BigDecimal) vector.get(row), decimal.precision(), decimal.scale());
    } else if (type == Primitive.STRING && vector instanceof BytesVector text) {
      return UTF8String.fromBytes(text.data(), text.start(row), text.length(row));
    } else if (type == Primitive.DATE) {
      return (int) vector.getLong(row);
    }
    return type.isTimestamp() ? (Object) vector.getLong(row) : vector.get(row);
  }

  /** Takes the next rows, of which there is one at least. */
  static Batch batch(Iterator<InternalRow> rows, StructType schema) {
    List<VectorBuilder> columns =
        schema.fields().stream().map(field -> VectorBuilder.of(field.type(), 64)).toList();
    int size = 0;
    do {
      InternalRow row = rows.next();
      for (int column = 0; column < schema.size(); column++) {
        DataType type = schema.field(column).type();
        if (type == Primitive.STRING && !row.isNullAt(column)) {
          byte[] text = row.getUTF8String(column).getBytes();
          columns.get(column).addBytes(text, 0, text.length);
        } else {
          columns.get(column).add(value(row, column, type));
        }
      }
    } while (++size < Batch.ROWS
        && (size % 16 != 0
            || columns.stream().mapToLong(VectorBuilder::byteSize).sum() < BATCH_BYTES)
        && rows.hasNext());
    return new Batch(schema, size, columns.stream().map(VectorBuilder::build).toList());
  }

  /** A value as {@link VectorBuilder#add} takes it. */
  private static @Nullable Object value(SpecializedGetters from, int at, DataType type) {
    if (from.isNullAt(at)) {
      return null;
    } else if (type instanceof StructType struct) {
      InternalRow row = from.getStruct(at, struct.size());
      Map<String, @Nullable Object> fields = new HashMap<>();
      IntStream.range(0, struct.size())
          .forEach(i -> fields.put(struct.field(i).name(), value(row, i, struct.field(i).type())));
      return fields;
    } else if (type instanceof ArrayType array) {
      ArrayData elements = from.getArray(at);
      return IntStream.range(0, elements.numElements())
          .mapToObj(i -> value(elements, i, array.element()))
          .toList();
    } else if (type instanceof MapType map) {
      MapData data = from.getMap(at);
      Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
      IntStream.range(0, data.numElements())
          .forEach(
              i ->
                  entries.put(
                      value(data.keyArray(), i, map.key()),
                      value(data.valueArray(), i, map.value())));
      return entries;
    } else if (type instanceof DecimalType decimal) {
      return from.getDecimal(at, decimal.precision(), decimal.scale()).toJavaBigDecimal();
    }
    return switch ((Primitive) type) {
      case VOID -> null;
      case BOOLEAN -> from.getBoolean(at);
      case BYTE -> from.getByte(at);
      case SHORT -> from.getShort(at);
      case INTEGER -> from.getInt(at);
      case LONG -> from.getLong(at);
      case FLOAT -> from.getFloat(at);
      case DOUBLE -> from.getDouble(at);
      case STRING -> from.getUTF8String(at).toString();
      case BINARY -> from.getBinary(at);
      case DATE -> LocalDate.ofEpochDay(from.getInt(at));
      case TIMESTAMP -> Values.instant(from.getLong(at));
      case TIMESTAMP_NTZ -> Values.dateTime(from.getLong(at));
      case VARIANT ->
          new Variant(from.getVariant(at).getValue(), from.getVariant(at).getMetadata());
    };
  }
}
