package dev.silt.peers;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.silt.DeltaTable;
import dev.silt.Rows;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.BytesVector;
import dev.silt.vector.ListVector;
import dev.silt.vector.LongVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a scan, which makes an engine touch every value: the sum of all numbers, of dates
 * as days, of decimals in cents, and of the first letters of strings.
 */
final class Sums {
  private Sums() {}

  static long of(Rows rows) {
    try (Stream<Batch> batches = rows.batches()) {
      return batches.mapToLong(batch -> of(batch.asStruct())).sum();
    }
  }

  static long of(Vector vector) {
    if (vector instanceof StructVector struct) {
      return struct.fields().stream().mapToLong(Sums::of).sum();
    }
    if (vector instanceof ListVector list) {
      return of(list.elements());
    }
    long sum = 0;
    if (vector instanceof BytesVector strings) {
      for (int row = 0; row < vector.size(); row++) {
        sum +=
            vector.isNull(row) || strings.length(row) == 0 ? 0 : strings.data()[strings.start(row)];
      }
    } else {
      long[] values = ((LongVector) vector).values();
      for (int row = 0; row < vector.size(); row++) {
        sum += vector.isNull(row) ? 0 : values[row];
      }
    }
    return sum;
  }

  /** The same for the flat values that rows and records hold. */
  static long of(@Nullable Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.movePointRight(2).longValue();
    }
    if (value instanceof LocalDate date) {
      return date.toEpochDay();
    }
    return value instanceof String text
        ? text.charAt(0)
        : ((Number) requireNonNullElse(value, 0)).longValue();
  }

  static long bySpark(Peer spark, Path table, String where) {
    String sql =
        sql(DeltaTable.open(table).schema(), "unix_date(@)").replaceAll("[\\[\\]]", "") + where;
    return ((List<?>) spark.sql(sql.replace("@", Peer.table(table))).get(0))
        .stream().mapToLong(Sums::of).sum();
  }

  /**
   * The same in SQL, on the table {@code @}. {@code days} is the engine's way to count a date's
   * days.
   */
  static String sql(StructType schema, String days) {
    return schema.fields().stream()
        .map(field -> "sum(" + term(field.name(), field.type(), days) + ")")
        .collect(joining(", ", "SELECT [", "] FROM @"));
  }

  private static String term(String value, DataType type, String days) {
    String term;
    if (type instanceof StructType struct) {
      term =
          struct.fields().stream()
              .map(field -> term(value + "." + field.name(), field.type(), days))
              .collect(joining(" + "));
    } else if (type instanceof MapType map) {
      term = term("map_entries(" + value + ")", new ArrayType(map.entry()), days);
    } else if (type instanceof ArrayType array) {
      term =
          "aggregate(%s, 0L, (total, item) -> total + %s)"
              .formatted(value, term("item", array.element(), days));
    } else if (type instanceof DecimalType) {
      term = "CAST(" + value + " * 100 AS BIGINT)";
    } else {
      term =
          type == Primitive.STRING
              ? "ascii(" + value + ")"
              : (type == Primitive.DATE ? days : "@").replace("@", value);
    }
    return "coalesce(" + term + ", 0)";
  }
}
