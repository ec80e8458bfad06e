package dev.silt.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.silt.internal.util.Bytes;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.types.Variant;
import dev.silt.vector.BytesVector;
import dev.silt.vector.ListVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import dev.silt.vector.VectorBuilder;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.variant.ImmutableMetadata;
import org.apache.parquet.variant.VariantArrayBuilder;
import org.apache.parquet.variant.VariantBuilder;
import org.apache.parquet.variant.VariantObjectBuilder;
import org.jspecify.annotations.Nullable;

/** Puts variants back together whose parts are stored in typed columns. */
final class ShreddedVariants {
  static final String TYPED_VALUE = "typed_value";

  private ShreddedVariants() {}

  static Vector assemble(StructVector stored) {
    BytesVector metadata =
        (BytesVector) requireNonNull(field(stored, "metadata"), "a variant lacks its metadata");
    VectorBuilder variants = VectorBuilder.of(Primitive.VARIANT, stored.size());
    for (int row = 0; row < stored.size(); row++) {
      if (stored.isNull(row)) {
        variants.addNull();
      } else {
        byte[] keys = metadata.bytes(row);
        VariantBuilder builder = new VariantBuilder(new ImmutableMetadata(ByteBuffer.wrap(keys)));
        append(stored, row, keys, builder);
        variants.add(new Variant(Bytes.copy(builder.encodedValue()), keys));
      }
    }
    return variants.build();
  }

  private static @Nullable Vector field(StructVector group, String name) {
    int index = ((StructType) group.type()).indexOf(name);
    return index < 0 ? null : group.field(index);
  }

  private static @Nullable Vector present(StructVector group, String name, int row) {
    Vector field = field(group, name);
    return field == null || field.isNull(row) ? null : field;
  }

  private static void append(StructVector group, int row, byte[] keys, VariantBuilder out) {
    Vector typed = present(group, TYPED_VALUE, row);
    byte[] encoded =
        present(group, "value", row) instanceof BytesVector value ? value.bytes(row) : null;
    if (typed instanceof StructVector fields) {
      object(fields, row, encoded, keys, out);
    } else if (typed instanceof ListVector list) {
      VariantArrayBuilder array = out.startArray();
      for (int i = list.offsets()[row]; i < list.offsets()[row + 1]; i++) {
        append((StructVector) list.elements(), i, keys, array);
      }
      out.endArray();
    } else if (typed != null) {
      scalar(typed, row, out);
    } else if (encoded != null) {
      out.appendEncodedValue(ByteBuffer.wrap(encoded));
    } else {
      out.appendNull();
    }
  }

  private static void object(
      StructVector fields, int row, byte @Nullable [] rest, byte[] keys, VariantBuilder out) {
    VariantObjectBuilder object = out.startObject();
    List<String> names = ((StructType) fields.type()).names();
    for (int i = 0; i < names.size(); i++) {
      StructVector field = (StructVector) fields.field(i);
      if (present(field, TYPED_VALUE, row) != null || present(field, "value", row) != null) {
        object.appendKey(names.get(i));
        append(field, row, keys, object);
      }
    }
    if (rest != null) {
      var others = new org.apache.parquet.variant.Variant(rest, keys);
      for (int i = 0; i < others.numObjectElements(); i++) {
        var other = others.getFieldAtIndex(i);
        object.appendKey(other.key);
        object.appendEncodedValue(other.value.getValueBuffer());
      }
    }
    out.endObject();
  }

  private static void scalar(Vector typed, int row, VariantBuilder out) {
    if (typed.get(row) instanceof BigDecimal decimal) {
      out.appendDecimal(decimal);
      return;
    }
    switch ((Primitive) typed.type()) {
      case BOOLEAN -> out.appendBoolean(typed.getBoolean(row));
      case BYTE -> out.appendByte((byte) typed.getLong(row));
      case SHORT -> out.appendShort((short) typed.getLong(row));
      case INTEGER -> out.appendInt((int) typed.getLong(row));
      case FLOAT -> out.appendFloat((float) typed.getDouble(row));
      case DOUBLE -> out.appendDouble(typed.getDouble(row));
      case STRING -> out.appendString(typed.getString(row));
      case BINARY -> out.appendBinary(ByteBuffer.wrap(((BytesVector) typed).bytes(row)));
      case DATE -> out.appendDate((int) typed.getLong(row));
      case TIMESTAMP -> out.appendTimestampTz(typed.getLong(row));
      case TIMESTAMP_NTZ -> out.appendTimestampNtz(typed.getLong(row));
      default -> out.appendLong(typed.getLong(row));
    }
  }
}
