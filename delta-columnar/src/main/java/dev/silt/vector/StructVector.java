package dev.silt.vector;

import static java.util.Objects.requireNonNull;

import dev.silt.internal.util.Selections;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.types.Variant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Structs as one vector a field, or variants as their {@link #VARIANT_FIELDS}. Where a struct is
 * NULL, so is each of its fields.
 */
public final class StructVector extends Vector {
  /** How a variant is laid out. */
  public static final StructType VARIANT_FIELDS =
      StructType.of(
          new Field("value", Primitive.BINARY, false),
          new Field("metadata", Primitive.BINARY, false));

  private final List<Vector> fields;

  /** Takes one vector for each field of the type's {@link #layout}. */
  public StructVector(DataType type, int size, List<Vector> fields, boolean @Nullable [] nulls) {
    super(type, size, nulls);
    this.fields = List.copyOf(fields);
  }

  /** Returns the fields of a type that is held in a {@code StructVector}, else null. */
  public static @Nullable StructType layout(DataType type) {
    if (type == Primitive.VARIANT) {
      return VARIANT_FIELDS;
    }
    return type instanceof StructType struct ? struct : null;
  }

  public List<Vector> fields() {
    return fields;
  }

  public Vector field(int index) {
    return fields.get(index);
  }

  @Override
  public StructVector take(int[] rows) {
    List<Vector> taken = new ArrayList<>();
    for (Vector field : fields) {
      taken.add(field.take(rows));
    }
    return new StructVector(type(), rows.length, taken, takeNulls(rows));
  }

  @Override
  public StructVector with(DataType type, boolean @Nullable [] nulls) {
    StructType layout = requireNonNull(layout(type));
    List<Vector> changed = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      changed.add(
          field(i)
              .with(layout.field(i).type(), Selections.either(nulls, field(i).nulls(), size())));
    }
    return new StructVector(type, size(), changed, nulls);
  }

  @Override
  public long byteSize() {
    long bytes = overhead();
    for (Vector field : fields) {
      bytes += field.byteSize();
    }
    return bytes;
  }

  @Override
  public long byteSize(int from, int count) {
    long bytes = 0;
    for (Vector field : fields) {
      bytes += field.byteSize(from, count);
    }
    return bytes;
  }

  @Override
  public StructVector compact() {
    return new StructVector(type(), size(), fields.stream().map(Vector::compact).toList(), nulls());
  }

  @Override
  Object value(int row) {
    if (!(type() instanceof StructType struct)) {
      return new Variant(((BytesVector) field(0)).bytes(row), ((BytesVector) field(1)).bytes(row));
    }
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (int i = 0; i < fields.size(); i++) {
      values.put(struct.field(i).name(), field(i).get(row));
    }
    return values;
  }
}
