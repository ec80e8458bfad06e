package dev.silt.internal.duck;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.silt.internal.expr.Text;
import dev.silt.internal.types.Types;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.BytesVector;
import dev.silt.vector.ListVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Types and constants in DuckDB's SQL. Both kinds of timestamp are its plain one, in UTC. A map is
 * a list of entries, as DuckDB is slow to check the keys of its own maps.
 */
public final class DuckTypes {
  private DuckTypes() {}

  public static String name(DataType type) {
    StructType layout = StructVector.layout(type);
    if (layout != null) {
      return IntStream.range(0, layout.size())
          .mapToObj(i -> field(i) + " " + name(layout.field(i).type()))
          .collect(joining(", ", "STRUCT(", ")"));
    } else if (type.isNested()) {
      return name(Types.element(type)) + "[]";
    } else if (type instanceof DecimalType) {
      return type.toString();
    }
    return switch ((Primitive) type) {
      case VOID -> "INTEGER";
      case STRING -> "VARCHAR";
      case BINARY -> "BLOB";
      case TIMESTAMP_NTZ -> "TIMESTAMP";
      default -> type.toString();
    };
  }

  /** Fields go by position, so that no name of a user's is ever in the SQL. */
  static String field(int index) {
    return "f" + index;
  }

  /** The type as DuckDB holds it. */
  static DataType held(DataType type) {
    StructType layout = StructVector.layout(type);
    if (layout != null) {
      return new StructType(
          IntStream.range(0, layout.size())
              .mapToObj(i -> new Field(field(i), held(layout.field(i).type())))
              .toList());
    } else if (type.isNested()) {
      return new ArrayType(held(Types.element(type)));
    }
    return type == Primitive.TIMESTAMP
        ? Primitive.TIMESTAMP_NTZ
        : type == Primitive.VOID ? Primitive.INTEGER : type;
  }

  public static String cast(String sql, DataType type) {
    return "CAST(" + sql + " AS " + name(type) + ")";
  }

  static String text(String text) {
    return text.indexOf('\0') < 0
        ? "'" + text.replace("'", "''") + "'"
        : "decode(unhex('" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'))";
  }

  static String constant(Vector vector, int row) {
    DataType type = vector.type();
    String value;
    if (vector.isNull(row)) {
      value = "NULL";
    } else if (vector instanceof StructVector struct) {
      value = struct(struct.fields().stream().map(field -> constant(field, row)).toList());
    } else if (vector instanceof ListVector list) {
      value =
          IntStream.range(list.offsets()[row], list.offsets()[row + 1])
              .mapToObj(i -> constant(list.elements(), i))
              .collect(joining(", ", "[", "]"));
    } else if (type == Primitive.BINARY) {
      value = "unhex('" + HexFormat.of().formatHex(((BytesVector) vector).bytes(row)) + "')";
    } else if (type.isTemporal()) {
      value = fromNumber(Long.toString(vector.getLong(row)), type);
    } else {
      value = text(Text.format(vector, row));
    }
    return cast(value, type);
  }

  static String struct(List<String> values) {
    return IntStream.range(0, values.size())
        .mapToObj(i -> field(i) + ": " + values.get(i))
        .collect(joining(", ", "{", "}"));
  }

  /** A date from its days, or a timestamp from its microseconds. */
  static String fromNumber(String sql, DataType type) {
    return type == Primitive.DATE
        ? "(DATE '1970-01-01' + CAST(" + sql + " AS INTEGER))"
        : "make_timestamp(CAST(" + sql + " AS BIGINT))";
  }
}
