package dev.silt.internal.parquet;

import dev.silt.internal.util.ByteSink;
import dev.silt.types.Primitive;
import dev.silt.vector.VectorBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** The delta, byte-stream-split and legacy bit-packed encodings, decoded by parquet-java. */
final class RareEncodings {
  private RareEncodings() {}

  /** Returns a decoder that gives what {@link PlainDecoder} would. */
  static Decoder values(
      FileColumn column, Encoding encoding, byte[] data, int start, int end, int valueCount) {
    Type type = column.asLeaf().element().type;
    ValuesReader reader = open(column, encoding, ValuesType.VALUES, data, start, end, valueCount);
    boolean bytes = type == Type.BYTE_ARRAY || type == Type.FIXED_LEN_BYTE_ARRAY;
    return (count, positions) -> {
      VectorBuilder values = VectorBuilder.of(bytes ? Primitive.BINARY : Primitive.LONG, count);
      for (int i = 0; i < count; i++) {
        switch (type) {
          case INT32 -> values.addLong(reader.readInteger());
          case INT64 -> values.addLong(reader.readLong());
          case FLOAT -> values.addLong(Double.doubleToRawLongBits(reader.readFloat()));
          case DOUBLE -> values.addLong(Double.doubleToRawLongBits(reader.readDouble()));
          default -> {
            byte[] value = reader.readBytes().getBytesUnsafe();
            values.addBytes(value, 0, value.length);
          }
        }
      }
      return positions == null ? values.build() : values.build().take(positions);
    };
  }

  /** Re-encodes levels in the deprecated BIT_PACKED encoding as runs. */
  static RleDecoder levels(
      FileColumn column, boolean repetition, byte[] data, int start, int end, int count) {
    ValuesReader reader =
        open(
            column,
            Encoding.BIT_PACKED,
            repetition ? ValuesType.REPETITION_LEVEL : ValuesType.DEFINITION_LEVEL,
            data,
            start,
            end,
            count);
    int width = RleDecoder.width(repetition ? column.depth() : column.definedAt());
    ByteSink runs = new ByteSink();
    RleEncoder.write(
        IntStream.generate(reader::readInteger).limit(count).toArray(), count, width, runs);
    return new RleDecoder(runs.reserve(0), 0, runs.size(), width);
  }

  private static ValuesReader open(
      FileColumn column,
      Encoding encoding,
      ValuesType what,
      byte[] data,
      int start,
      int end,
      int count) {
    SchemaElement element = column.asLeaf().element();
    PrimitiveTypeName name =
        element.type == Type.BYTE_ARRAY
            ? PrimitiveTypeName.BINARY
            : PrimitiveTypeName.valueOf(element.type.name());
    PrimitiveType type =
        new PrimitiveType(
            PrimitiveType.Repetition.OPTIONAL, name, element.type_length, element.name);
    ColumnDescriptor descriptor =
        new ColumnDescriptor(new String[] {element.name}, type, column.depth(), column.definedAt());
    ValuesReader reader =
        org.apache.parquet.column.Encoding.valueOf(encoding.name())
            .getValuesReader(descriptor, what);
    Supplier<ByteBufferInputStream> page =
        () -> ByteBufferInputStream.wrap(ByteBuffer.wrap(data, start, end - start));
    try {
      if (encoding.name().startsWith("DELTA")) {
        int values = checkDeltaHeader(page.get(), count);
        if (encoding == Encoding.DELTA_BYTE_ARRAY) {
          checkPrefixes(page.get(), values, end - start);
        }
      }
      reader.initFromPage(count, page.get());
    } catch (IOException e) {
      throw new IllegalArgumentException("a page in the encoding " + encoding + " is malformed", e);
    }
    return reader;
  }

  /** The library allocates whatever a header says. Returns its number of values. */
  private static int checkDeltaHeader(InputStream page, int maxValues) throws IOException {
    int block = BytesUtils.readUnsignedVarInt(page);
    int miniBlocks = BytesUtils.readUnsignedVarInt(page);
    int values = BytesUtils.readUnsignedVarInt(page);
    if (block > 1 << 20
        || miniBlocks < 1
        || miniBlocks > block
        || values < 0
        || values > maxValues) {
      throw new IOException("its header has impossible sizes");
    }
    return values;
  }

  private static void checkPrefixes(ByteBufferInputStream page, int values, int pageBytes)
      throws IOException {
    ValuesReader prefixes = new DeltaBinaryPackingValuesReader();
    prefixes.initFromPage(values, page);
    if (IntStream.generate(prefixes::readInteger)
        .limit(values)
        .anyMatch(length -> length > pageBytes)) {
      throw new IOException("a prefix is longer than the page");
    }
    checkDeltaHeader(page, values);
  }
}
