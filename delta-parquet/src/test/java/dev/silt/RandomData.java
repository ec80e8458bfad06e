package dev.silt;

import dev.silt.internal.sql.Ddl;
import dev.silt.internal.types.Types;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.types.Variant;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Seeded values of every type, with the edge cases well represented. */
public final class RandomData {
  /** A column of each type, nested ones included. */
  public static final String ALL_TYPES =
      "id BIGINT, flag BOOLEAN, tiny TINYINT, small SMALLINT, whole INT, big BIGINT, single FLOAT, real DOUBLE,"
          + " money DECIMAL(7,2), long_money DECIMAL(18,4), wide DECIMAL(25,5), widest DECIMAL(38,10), text STRING, bytes BINARY, day DATE, instant TIMESTAMP,"
          + " local TIMESTAMP_NTZ, point STRUCT<x: INT, inner: STRUCT<name: STRING, tags: ARRAY<STRING>>>, matrix ARRAY<ARRAY<DOUBLE>>,"
          + " people ARRAY<STRUCT<name: STRING, age: INT>>, scores MAP<STRING, ARRAY<INT>>";

  private static final List<String> WORDS =
      List.of(
          "",
          " ",
          "a",
          "A/A",
          "b b",
          "50%",
          "ünï",
          "\uFF5E",
          "\uD83D\uDE00",
          "a".repeat(32) + "\uD83C\uDF3C",
          "it's \"so\"\n");

  private final SplittableRandom random;

  public RandomData(long seed) {
    random = new SplittableRandom(seed);
  }

  /** Rows whose {@code id} counts up from {@code firstId}. */
  public List<Map<String, Object>> rows(String schema, long firstId, int count) {
    StructType columns = Ddl.columns(schema);
    return LongStream.range(firstId, firstId + count)
        .mapToObj(
            id -> {
              Map<String, Object> row = struct(columns);
              row.put("id", id);
              return row;
            })
        .toList();
  }

  /** The rows as {@link RowForm#lines} gives them when they are read back. */
  public static List<String> lines(String schema, List<Map<String, Object>> rows) {
    StructType columns = Ddl.columns(schema);
    return rows.stream().map(row -> RowForm.of(positional(row, columns))).sorted().toList();
  }

  private static Object positional(Object value, DataType type) {
    if (value instanceof Map<?, ?> fields && type instanceof StructType struct) {
      return struct.fields().stream()
          .map(field -> positional(fields.get(field.name()), field.type()))
          .toList();
    }
    return value instanceof List<?> list
        ? list.stream().map(element -> positional(element, Types.element(type))).toList()
        : value;
  }

  private Map<String, Object> struct(StructType type) {
    Map<String, Object> fields = new LinkedHashMap<>();
    type.fields()
        .forEach(
            field -> fields.put(field.name(), random.nextInt(8) == 0 ? null : value(field.type())));
    return fields;
  }

  /** A value that is not NULL. */
  public Object value(DataType type) {
    if (type instanceof StructType struct) {
      return struct(struct);
    }
    if (type instanceof ArrayType array) {
      return IntStream.range(0, random.nextInt(4))
          .mapToObj(i -> random.nextInt(6) == 0 ? null : value(array.element()))
          .toList();
    }
    if (type instanceof MapType map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      IntStream.range(0, random.nextInt(4))
          .forEach(
              i ->
                  entries.put(
                      value(map.key()), random.nextInt(6) == 0 ? null : value(map.value())));
      return entries;
    }
    if (type instanceof DecimalType decimal) {
      BigInteger limit = BigInteger.TEN.pow(random.nextBoolean() ? decimal.precision() : 2);
      BigInteger digits =
          random.nextInt(20) == 0
              ? limit.subtract(BigInteger.ONE)
              : new BigInteger(130, new Random(random.nextLong())).mod(limit);
      return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), decimal.scale());
    }
    return switch ((Primitive) type) {
      case BOOLEAN -> Boolean.valueOf(random.nextBoolean());
      case BYTE -> Byte.valueOf((byte) number(8));
      case SHORT -> Short.valueOf((short) number(16));
      case INTEGER -> Integer.valueOf((int) number(32));
      case LONG -> Long.valueOf(number(64));
      case FLOAT -> Float.valueOf((float) real());
      case DOUBLE -> Double.valueOf(real());
      case STRING -> text();
      case BINARY -> text().getBytes(java.nio.charset.StandardCharsets.UTF_16);
      case DATE -> time().toLocalDate();
      case TIMESTAMP -> time().toInstant(ZoneOffset.UTC);
      case TIMESTAMP_NTZ -> time();
      case VARIANT -> Variant.parse("{\"a\":[1,2.5,null],\"n\":" + number(16) + "}");
      case VOID -> throw new IllegalArgumentException();
    };
  }

  private long number(int bits) {
    return switch (random.nextInt(10)) {
      case 0 -> Long.MIN_VALUE >> (64 - bits);
      case 1 -> Long.MAX_VALUE >> (64 - bits);
      case 2, 3 -> random.nextLong() >> (64 - bits);
      default -> random.nextLong(-5, 20);
    };
  }

  private double real() {
    double[] edges = {
      Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, -0.0, 0.0, Float.MIN_VALUE
    };
    return random.nextInt(30) == 0
        ? edges[random.nextInt(edges.length)]
        : random.nextInt(-1000, 1000) / 10.0;
  }

  private String text() {
    return WORDS.get(random.nextInt(WORDS.size()))
        + (random.nextBoolean() ? "" : Long.toString(number(32), 36));
  }

  private LocalDateTime time() {
    int year = random.nextInt(10) == 0 ? random.nextInt(1, 10_000) : random.nextInt(1965, 2030);
    return LocalDate.ofYearDay(year, random.nextInt(1, 366))
        .atStartOfDay()
        .plus(random.nextLong(86_400_000_000L), ChronoUnit.MICROS);
  }
}
