package dev.silt.internal.arrow;

import static dev.silt.types.Primitive.BINARY;
import static dev.silt.types.Primitive.BOOLEAN;
import static dev.silt.types.Primitive.BYTE;
import static dev.silt.types.Primitive.DATE;
import static dev.silt.types.Primitive.DOUBLE;
import static dev.silt.types.Primitive.FLOAT;
import static dev.silt.types.Primitive.INTEGER;
import static dev.silt.types.Primitive.LONG;
import static dev.silt.types.Primitive.SHORT;
import static dev.silt.types.Primitive.STRING;
import static dev.silt.types.Primitive.TIMESTAMP;
import static dev.silt.types.Primitive.TIMESTAMP_NTZ;
import static dev.silt.types.Primitive.VARIANT;
import static dev.silt.types.Primitive.VOID;

import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.StructVector;
import java.util.List;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** Types to and from Arrow's. A variant is a struct of its value and its metadata. */
public final class ArrowTypes {
  private ArrowTypes() {}

  static Schema toArrow(StructType schema) {
    return new Schema(field("", schema, false).getChildren());
  }

  private static Field field(String name, DataType type, boolean nullable) {
    StructType layout = StructVector.layout(type);
    List<Field> children = List.of();
    if (layout != null) {
      children =
          layout.fields().stream().map(field -> field(field.name(), field.type(), true)).toList();
    } else if (type instanceof ArrayType array) {
      children = List.of(field("element", array.element(), true));
    } else if (type instanceof MapType map) {
      children =
          List.of(
              new Field(
                  "entries",
                  FieldType.notNullable(ArrowType.Struct.INSTANCE),
                  List.of(field("key", map.key(), false), field("value", map.value(), true))));
    }
    return new Field(name, new FieldType(nullable, toArrow(type), null), children);
  }

  static ArrowType toArrow(DataType type) {
    if (type instanceof DecimalType decimal) {
      return new ArrowType.Decimal(decimal.precision(), decimal.scale(), 128);
    }
    if (!(type instanceof Primitive primitive)) {
      return type instanceof StructType
          ? ArrowType.Struct.INSTANCE
          : type instanceof MapType ? new ArrowType.Map(false) : ArrowType.List.INSTANCE;
    }
    return switch (primitive) {
      case VOID -> ArrowType.Null.INSTANCE;
      case BOOLEAN -> ArrowType.Bool.INSTANCE;
      case BYTE, SHORT, INTEGER, LONG -> new ArrowType.Int(8 * width(type), true);
      case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
      case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      case STRING -> ArrowType.Utf8.INSTANCE;
      case BINARY -> ArrowType.Binary.INSTANCE;
      case DATE -> new ArrowType.Date(DateUnit.DAY);
      case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC");
      case TIMESTAMP_NTZ -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);
      case VARIANT -> ArrowType.Struct.INSTANCE;
    };
  }

  /** The bytes that a number, date or timestamp takes. */
  static int width(DataType type) {
    if (type instanceof DecimalType) {
      return 16;
    }
    return switch ((Primitive) type) {
      case BYTE -> 1;
      case SHORT -> 2;
      case INTEGER, FLOAT, DATE -> 4;
      default -> 8;
    };
  }

  public static StructType fromArrow(List<Field> fields) {
    return new StructType(
        fields.stream()
            .map(field -> new dev.silt.types.Field(field.getName(), fromArrow(field)))
            .toList());
  }

  private static DataType fromArrow(Field field) {
    ArrowType type = field.getType();
    if (field.getDictionary() == null) {
      if (type instanceof ArrowType.Struct) {
        return fromArrow(field.getChildren());
      } else if (type instanceof ArrowType.List) {
        return new ArrayType(fromArrow(field.getChildren().get(0)));
      } else if (type instanceof ArrowType.Map) {
        List<Field> entry = field.getChildren().get(0).getChildren();
        return new MapType(fromArrow(entry.get(0)), fromArrow(entry.get(1)));
      } else if (type instanceof ArrowType.Decimal decimal && decimal.getBitWidth() == 128) {
        return new DecimalType(decimal.getPrecision(), decimal.getScale());
      } else if (type instanceof ArrowType.Timestamp time) {
        return time.getTimezone() == null ? TIMESTAMP_NTZ : TIMESTAMP;
      }
      for (Primitive primitive : Primitive.values()) {
        if (toArrow(primitive).equals(type)) {
          return primitive;
        }
      }
    }
    throw new UnsupportedFeatureException(
        "The Arrow column `%s` is %s%s, which Silt does not take. Cast it to a plain type first."
            .formatted(
                field.getName(), field.getDictionary() == null ? "" : "a dictionary of ", type));
  }
}
