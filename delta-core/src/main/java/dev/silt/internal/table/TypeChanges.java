package dev.silt.internal.table;

import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.protocol.SchemaJson;
import dev.silt.internal.types.Types;
import dev.silt.internal.util.Json;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.List;

/** The record that the type widening feature keeps of each field's earlier types. */
public final class TypeChanges {
  private TypeChanges() {}

  /** Refuses a schema with a change that the protocol does not allow. */
  static void check(StructType schema) {
    Types.rewriteFields(
        schema,
        field -> {
          for (Object entry : history(field)) {
            DataType from = SchemaJson.type(Json.object(entry).get("fromType"));
            DataType to = SchemaJson.type(Json.object(entry).get("toType"));
            if (!from.equals(to) && from != Primitive.VOID && !Types.widens(from, to)) {
              throw new UnsupportedFeatureException(
                  "Column `%s` was changed from %s to %s, which the table feature typeWidening does not allow. Use the engine that changed it."
                      .formatted(field.name(), from, to));
            }
          }
          return field;
        });
  }

  /**
   * Notes a change on the nearest struct field.
   *
   * @param inside the way from the field to the changed type, such as {@code element}; may be empty
   */
  public static Field record(Field field, List<String> inside, DataType from, DataType to) {
    List<Object> history = new ArrayList<>(history(field));
    history.add(
        Json.of(
            "fromType",
            SchemaJson.toJson(from),
            "toType",
            SchemaJson.toJson(to),
            "fieldPath",
            inside.isEmpty() ? null : String.join(".", inside)));
    return field.withMetadata(ColumnKeys.TYPE_CHANGES, history);
  }

  private static List<?> history(Field field) {
    return field.metadata().get(ColumnKeys.TYPE_CHANGES) instanceof List<?> changes
        ? changes
        : List.of();
  }
}
