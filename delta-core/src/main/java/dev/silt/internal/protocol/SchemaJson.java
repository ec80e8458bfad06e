package dev.silt.internal.protocol;

import dev.silt.errors.CorruptDataException;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.util.Json;
import dev.silt.internal.util.Names;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The protocol's JSON form of schemas. */
public final class SchemaJson {
  private SchemaJson() {}

  public static StructType parse(String json) {
    try {
      return (StructType) type(Json.parse(json));
    } catch (IllegalArgumentException | ClassCastException e) {
      throw new CorruptDataException(
          "The schema in the log is malformed (%s). Restore the log from a backup."
              .formatted(e.getMessage()),
          e);
    }
  }

  public static String write(StructType schema) {
    return Json.write(toJson(schema));
  }

  /** Reads a type from its name or its JSON object. */
  public static DataType type(@Nullable Object json) {
    if (json instanceof String name) {
      return named(name);
    }
    Map<String, Object> type = Json.object(json);
    String kind = Json.required(type, "type", String.class);
    return switch (kind) {
      case "struct" ->
          new StructType(
              ((List<?>) Json.required(type, "fields", List.class))
                  .stream().map(field -> field(Json.object(field))).toList());
      case "array" -> new ArrayType(type(type.get("elementType")), flag(type, "containsNull"));
      case "map" ->
          new MapType(
              type(type.get("keyType")),
              type(type.get("valueType")),
              flag(type, "valueContainsNull"));
      default -> throw unsupported(kind);
    };
  }

  private static Field field(Map<String, Object> json) {
    return new Field(
        Json.required(json, "name", String.class),
        type(json.get("type")),
        flag(json, "nullable"),
        Json.object(json.getOrDefault("metadata", Map.of())));
  }

  private static boolean flag(Map<String, Object> json, String key) {
    return !Boolean.FALSE.equals(json.get(key));
  }

  private static DataType named(String name) {
    for (Primitive type : Primitive.values()) {
      if (type.name().equalsIgnoreCase(name)) {
        return type;
      }
    }
    String[] parts = name.split("[(,)]", -1);
    return switch (parts[0]) {
      case "decimal" ->
          parts.length < 3
              ? new DecimalType(10, 0)
              : new DecimalType(
                  Integer.parseInt(parts[1].trim()), Integer.parseInt(parts[2].trim()));
      case "char", "varchar" -> Primitive.STRING;
      case "null" -> Primitive.VOID;
      default -> throw unsupported(name);
    };
  }

  private static UnsupportedFeatureException unsupported(String type) {
    return new UnsupportedFeatureException(
        "The column type %s is not supported. Use an engine that has it.".formatted(type));
  }

  /** Returns a type's name, or for a nested one its JSON object. */
  public static Object toJson(DataType type) {
    if (type instanceof StructType struct) {
      return Json.of(
          "type", "struct", "fields", struct.fields().stream().map(SchemaJson::toJson).toList());
    }
    if (type instanceof ArrayType array) {
      return Json.of(
          "type",
          "array",
          "elementType",
          toJson(array.element()),
          "containsNull",
          array.containsNull());
    }
    if (type instanceof MapType map) {
      return Json.of(
          "type",
          "map",
          "keyType",
          toJson(map.key()),
          "valueType",
          toJson(map.value()),
          "valueContainsNull",
          map.valueContainsNull());
    }
    return Names.lower(type instanceof Primitive primitive ? primitive.name() : type.toString());
  }

  public static Map<String, Object> toJson(Field field) {
    return Json.of(
        "name",
        field.name(),
        "type",
        toJson(field.type()),
        "nullable",
        field.nullable(),
        "metadata",
        field.metadata());
  }
}
