package dev.silt.engines;

import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gets values out of Kernel's vectors. */
final class KernelValues {
  private KernelValues() {}

  /** Adds up the chosen rows as the benchmark does for every engine. */
  static long sum(ColumnVector vector, int size, IntPredicate chosen) {
    DataType type = vector.getDataType();
    if (type instanceof StructType struct) {
      return IntStream.range(0, struct.length())
          .mapToLong(
              field ->
                  sum(
                      vector.getChild(field),
                      size,
                      row -> chosen.test(row) && !vector.isNullAt(row)))
          .sum();
    }
    IntToLongFunction term = term(vector, type);
    long sum = 0;
    for (int row = 0; row < size; row++) {
      sum += chosen.test(row) && !vector.isNullAt(row) ? term.applyAsLong(row) : 0;
    }
    return sum;
  }

  private static IntToLongFunction term(ColumnVector vector, DataType type) {
    if (type instanceof ArrayType) {
      return row -> {
        var array = vector.getArray(row);
        return sum(array.getElements(), array.getSize(), i -> true);
      };
    } else if (type instanceof MapType) {
      return row -> {
        var map = vector.getMap(row);
        return sum(map.getKeys(), map.getSize(), i -> true)
            + sum(map.getValues(), map.getSize(), i -> true);
      };
    } else if (type instanceof StringType) {
      return row -> {
        String text = vector.getString(row);
        return text.isEmpty() ? 0 : text.charAt(0);
      };
    } else if (type instanceof DecimalType) {
      return row -> vector.getDecimal(row).movePointRight(2).longValue();
    }
    return type instanceof LongType ? vector::getLong : vector::getInt;
  }

  static @Nullable Object value(ColumnVector vector, int row) {
    DataType type = vector.getDataType();
    if (vector.isNullAt(row)) {
      return null;
    } else if (type instanceof StructType struct) {
      return IntStream.range(0, struct.length())
          .mapToObj(field -> value(vector.getChild(field), row))
          .toList();
    } else if (type instanceof ArrayType) {
      var array = vector.getArray(row);
      return IntStream.range(0, array.getSize())
          .mapToObj(i -> value(array.getElements(), i))
          .toList();
    } else if (type instanceof MapType) {
      var map = vector.getMap(row);
      Map<@Nullable Object, @Nullable Object> entries = new HashMap<>();
      IntStream.range(0, map.getSize())
          .forEach(i -> entries.put(value(map.getKeys(), i), value(map.getValues(), i)));
      return entries;
    } else if (type instanceof DecimalType) {
      return vector.getDecimal(row);
    }
    return switch (type.toString()) {
      case "boolean" -> Boolean.valueOf(vector.getBoolean(row));
      case "byte" -> Byte.valueOf(vector.getByte(row));
      case "short" -> Short.valueOf(vector.getShort(row));
      case "integer" -> Integer.valueOf(vector.getInt(row));
      case "long" -> Long.valueOf(vector.getLong(row));
      case "float" -> Float.valueOf(vector.getFloat(row));
      case "double" -> Double.valueOf(vector.getDouble(row));
      case "binary" -> vector.getBinary(row);
      case "date" -> LocalDate.ofEpochDay(vector.getInt(row));
      case "timestamp" -> Instant.EPOCH.plus(vector.getLong(row), ChronoUnit.MICROS);
      case "timestamp_ntz" ->
          LocalDateTime.ofInstant(
              Instant.EPOCH.plus(vector.getLong(row), ChronoUnit.MICROS), ZoneOffset.UTC);
      default -> vector.getString(row);
    };
  }
}
