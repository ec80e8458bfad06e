package dev.silt.internal.table;

import static java.util.Objects.requireNonNullElse;

import dev.silt.action.Metadata;
import dev.silt.internal.sql.Ddl;
import dev.silt.internal.util.Json;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The metadata that a table gets when it takes over that of its earlier version. */
public final class Adoption {
  private Adoption() {}

  /** Column ids and identity values that have been given out must never be given out again. */
  public static Metadata of(Layout current, Layout earlier) {
    Metadata adopted = earlier.metadata().withId(current.metadata().id());
    long maxId =
        Math.max(
            TableProperty.MAX_COLUMN_ID.of(adopted),
            TableProperty.MAX_COLUMN_ID.of(current.metadata()));
    if (maxId > 0 && earlier.mapping() != ColumnMapping.NONE) {
      adopted = adopted.withProperty(TableProperty.MAX_COLUMN_ID.key(), Long.toString(maxId));
    }
    List<Field> fields = new ArrayList<>(earlier.schema().fields());
    for (int i = 0; i < fields.size(); i++) {
      int same = current.physicalSchema().indexOf(earlier.physicalSchema().field(i).name());
      if (same >= 0) {
        fields.set(i, withFurtherMark(fields.get(i), current.schema().field(same).metadata()));
      }
    }
    return fields.equals(earlier.schema().fields())
        ? adopted
        : adopted.withSchema(new StructType(fields));
  }

  private static Field withFurtherMark(Field field, Map<String, Object> current) {
    String key = ColumnKeys.IDENTITY_HIGH_WATER_MARK;
    if (!(current.get(key) instanceof Number mark)
        || !Objects.equals(
            field.metadata().get(Ddl.IDENTITY_STEP), current.get(Ddl.IDENTITY_STEP))) {
      return field;
    }
    long own =
        requireNonNullElse(Json.optional(field.metadata(), key, Long.class), mark.longValue());
    return field.withMetadata(
        key,
        Json.required(field.metadata(), Ddl.IDENTITY_STEP, Long.class) > 0
            ? Math.max(own, mark.longValue())
            : Math.min(own, mark.longValue()));
  }
}
