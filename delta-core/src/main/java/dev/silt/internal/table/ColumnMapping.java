package dev.silt.internal.table;

import dev.silt.action.Metadata;
import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.parquet.ParquetFile;
import dev.silt.internal.types.Types;
import dev.silt.internal.util.Names;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** How the columns of a table are found in its files: by their names, physical names or ids. */
public enum ColumnMapping {
  NONE,
  NAME,
  ID;

  /** The name that files, partition values and statistics have for a field. */
  public String physicalName(Field field) {
    return this != NONE && field.metadata().get(ColumnKeys.PHYSICAL_NAME) instanceof String name
        ? name
        : field.name();
  }

  /** The schema under its physical names, with Parquet field ids if asked. */
  StructType physical(StructType schema, boolean withIds) {
    return Types.rewriteFields(
        schema,
        field ->
            new Field(physicalName(field), field.type(), field.nullable())
                .withMetadata(
                    ParquetFile.FIELD_ID,
                    withIds ? field.metadata().get(ColumnKeys.COLUMN_ID) : null));
  }

  /**
   * Gives an id and a physical name to each field that has none. When mapping is first switched on,
   * existing fields keep their names, as the files already have them.
   */
  static Metadata assign(@Nullable Metadata before, Metadata after) {
    ColumnMapping was = before == null ? NONE : TableProperty.COLUMN_MAPPING.of(before);
    ColumnMapping mode = TableProperty.COLUMN_MAPPING.of(after);
    if (before != null && mode != was && !(was == NONE && mode == NAME)) {
      throw new InvalidOperationException(
          "Column mapping cannot change from %s to %s. Copy the rows into a new table instead."
              .formatted(Names.lower(was.name()), Names.lower(mode.name())));
    }
    if (mode == NONE) {
      return after;
    }
    AtomicLong maxId =
        new AtomicLong(
            Math.max(
                TableProperty.MAX_COLUMN_ID.of(after),
                before == null ? 0 : TableProperty.MAX_COLUMN_ID.of(before)));
    boolean upgrade = before != null && was == NONE;
    StructType schema =
        Types.rewriteFields(
            after.schema(),
            field ->
                field.metadata().containsKey(ColumnKeys.COLUMN_ID) && !upgrade
                    ? field
                    : field
                        .withMetadata(ColumnKeys.COLUMN_ID, maxId.incrementAndGet())
                        .withMetadata(
                            ColumnKeys.PHYSICAL_NAME,
                            upgrade ? field.name() : "col-" + UUID.randomUUID()));
    return after
        .withSchema(schema)
        .withProperty(TableProperty.MAX_COLUMN_ID.key(), maxId.toString());
  }
}
