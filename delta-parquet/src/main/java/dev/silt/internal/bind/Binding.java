package dev.silt.internal.bind;

import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.types.Types;
import dev.silt.internal.types.Values;
import dev.silt.internal.util.Json;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.MapType;
import dev.silt.types.StructType;
import dev.silt.vector.Vector;
import dev.silt.vector.VectorBuilder;
import java.lang.reflect.Array;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one Java type corresponds to a column type.
 *
 * @param toColumn makes a value, never null, into what {@link VectorBuilder#add} takes
 * @param toJava makes what {@link Vector#get} gives, never null, into the Java type
 */
record Binding(DataType type, UnaryOperator<Object> toColumn, UnaryOperator<Object> toJava) {
  /** What Spark gives a BigDecimal when nothing else is known. */
  private static final DecimalType DEFAULT_DECIMAL = new DecimalType(38, 18);

  private static final int MAX_DEPTH = 100;

  static final UnaryOperator<Object> SAME = UnaryOperator.identity();

  /** {@code column} is the type on the table's side, if known; it settles what Java leaves open. */
  static Binding of(Type java, @Nullable DataType column, int depth) {
    Class<?> raw = raw(java);
    if (depth > MAX_DEPTH) {
      throw new SchemaMismatchException(
          "%s contains itself, which no schema can describe. Refer to it by a key instead."
              .formatted(raw.getName()));
    }
    if (raw.isRecord()) {
      RecordBinding<?> record =
          new RecordBinding<>(
              raw, column instanceof StructType struct ? struct : StructType.of(), depth + 1);
      return new Binding(
          record.schema(), record::toMap, value -> record.fromMap(Json.object(value)));
    }
    if (raw == BigDecimal.class) {
      DataType exact =
          column != null && column.isNumeric() && !column.isFloating()
              ? Types.asDecimal(column)
              : DEFAULT_DECIMAL;
      return new Binding(exact, SAME, SAME);
    }
    DataType simple = Values.typeOf(raw);
    if (simple != null) {
      return new Binding(simple, SAME, scalar(raw));
    }
    if (raw == Map.class) {
      return map(
          of(argument(java, 0), column instanceof MapType map ? map.key() : null, depth + 1),
          of(argument(java, 1), column instanceof MapType map ? map.value() : null, depth + 1));
    }
    if (raw.isArray() || raw == List.class || raw == Set.class || raw == Collection.class) {
      return list(
          raw,
          of(
              raw.isArray() ? raw.getComponentType() : argument(java, 0),
              column instanceof ArrayType array ? array.element() : null,
              depth + 1));
    }
    throw unsupported(java);
  }

  private static UnaryOperator<Object> scalar(Class<?> raw) {
    if (raw.isEnum()) {
      Map<Object, Object> constants =
          Stream.of(raw.getEnumConstants())
              .collect(
                  Collectors.toMap(constant -> ((Enum<?>) constant).name(), constant -> constant));
      return name ->
          Optional.ofNullable(constants.get(name))
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          raw.getSimpleName() + " has no constant " + name));
    }
    if (raw == UUID.class) {
      return text -> UUID.fromString((String) text);
    }
    if (raw == OffsetDateTime.class) {
      return instant -> ((Instant) instant).atOffset(ZoneOffset.UTC);
    }
    return raw == ZonedDateTime.class
        ? instant -> ((Instant) instant).atZone(ZoneOffset.UTC)
        : SAME;
  }

  private static Binding list(Class<?> raw, Binding element) {
    return new Binding(
        new ArrayType(element.type),
        value -> {
          Stream<?> elements =
              value instanceof Collection<?> all
                  ? all.stream()
                  : IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i));
          return elements.map(each -> orNull(element.toColumn, each)).toList();
        },
        value -> {
          List<?> elements =
              ((List<?>) value).stream().map(each -> orNull(element.toJava, each)).toList();
          if (!raw.isArray()) {
            return raw == Set.class ? new LinkedHashSet<>(elements) : elements;
          }
          Object array = Array.newInstance(raw.getComponentType(), elements.size());
          IntStream.range(0, elements.size()).forEach(i -> Array.set(array, i, elements.get(i)));
          return array;
        });
  }

  private static Binding map(Binding key, Binding value) {
    return new Binding(
        new MapType(key.type, value.type),
        map -> convert(map, key.toColumn, value.toColumn),
        map -> convert(map, key.toJava, value.toJava));
  }

  static Object convert(Object map, UnaryOperator<Object> key, UnaryOperator<Object> value) {
    Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
    ((Map<?, ?>) map).forEach((k, v) -> converted.put(orNull(key, k), orNull(value, v)));
    return converted;
  }

  static @Nullable Object orNull(UnaryOperator<Object> conversion, @Nullable Object value) {
    return value == null ? null : conversion.apply(value);
  }

  private static Class<?> raw(Type java) {
    if ((java instanceof ParameterizedType generic ? generic.getRawType() : java)
        instanceof Class<?> raw) {
      return raw;
    }
    throw unsupported(java);
  }

  private static Type argument(Type java, int index) {
    if (java instanceof ParameterizedType generic) {
      return generic.getActualTypeArguments()[index];
    }
    throw unsupported(java);
  }

  private static SchemaMismatchException unsupported(Type java) {
    return new SchemaMismatchException(
        "There is no column type for %s. Use primitives, String, BigDecimal, byte[], java.time types, enums, UUID, Variant, records, or a List, Set or Map of these."
            .formatted(java.getTypeName()));
  }
}
