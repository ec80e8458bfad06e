package dev.silt.internal.bind;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.silt.internal.expr.Assignments;
import dev.silt.internal.expr.Coercion;
import dev.silt.internal.sql.Literals;
import dev.silt.internal.table.MetadataRules;
import dev.silt.internal.types.Types;
import dev.silt.internal.util.Names;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Values that come with no declared Java type, as in maps: their column types and plain forms. */
public final class LooseValues {
  private LooseValues() {}

  /** A struct value that knows its fields. */
  public interface Struct {
    Map<String, @Nullable Object> toMap();
  }

  /**
   * The columns of some maps: of the target's type where it has them, else as their values need.
   */
  public static StructType schema(Collection<? extends Map<String, ?>> rows, StructType target) {
    Map<String, Column> columns = new LinkedHashMap<>();
    Map<String, Column> spellings = new HashMap<>();
    Function<String, Column> find =
        name -> columns.computeIfAbsent(Names.fold(name), key -> new Column(name, target));
    for (Map<String, ?> row : rows) {
      RowBuffer.checkNotNull(row)
          .forEach((name, value) -> spellings.computeIfAbsent(name, find).meet(value));
    }
    return new StructType(
        columns.values().stream().map(column -> new Field(column.name, column.type)).toList());
  }

  /** A key in its first spelling, and the type that its values so far need. */
  private static final class Column {
    final String name;
    final boolean settled;
    DataType type;

    Column(String name, StructType target) {
      this.name = name;
      int index = target.indexOf(name);
      type = index < 0 ? Primitive.VOID : Types.plain(target.field(index).type());
      settled = type != Primitive.VOID;
    }

    void meet(@Nullable Object value) {
      if (!settled && value != null) {
        type = requireNonNullElse(Coercion.wider(type, typeOf(value)), type);
      }
    }
  }

  private static DataType typeOf(Object value) {
    return value instanceof Record
        ? new RecordBinding<>(value.getClass(), StructType.of()).schema()
        : Literals.typeOf(value);
  }

  /** Puts a map's values in the order of a struct's fields, and refuses a key that is not one. */
  static @Nullable Object[] arrange(Map<?, ?> map, StructType struct, String prefix) {
    @Nullable Object[] values = new Object[struct.size()];
    BitSet given = new BitSet();
    int next = 0;
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      String name = String.valueOf(entry.getKey());
      int index =
          next < struct.size() && struct.field(next).name().equals(name)
              ? next
              : struct.indexOf(name);
      if (index < 0) {
        throw Assignments.unknownColumn(prefix + name, name, struct);
      }
      if (given.get(index)) {
        MetadataRules.checkDistinct(List.of(struct.field(index).name(), name));
      }
      given.set(index);
      values[index] = entry.getValue();
      next = index + 1;
    }
    return values;
  }

  static @Nullable Object normalize(@Nullable Object value, DataType type, String column) {
    if (value == null || !type.isNested()) {
      return value;
    }
    if (type instanceof StructType struct) {
      Object fields =
          value instanceof Record
              ? new RecordBinding<>(value.getClass(), struct).toMap(value)
              : value;
      if ((fields instanceof Struct row ? row.toMap() : fields) instanceof Map<?, ?> map) {
        @Nullable Object[] values = arrange(map, struct, column + ".");
        Map<String, @Nullable Object> named = new HashMap<>();
        for (int i = 0; i < values.length; i++) {
          named.put(
              struct.field(i).name(),
              normalize(values[i], struct.field(i).type(), column + "." + struct.field(i).name()));
        }
        return named;
      }
    }
    if (type instanceof ArrayType array && value instanceof Collection<?> elements) {
      return elements.stream().map(element -> normalize(element, array.element(), column)).toList();
    }
    return type instanceof MapType map && value instanceof Map
        ? Binding.convert(
            value,
            key -> requireNonNull(normalize(key, map.key(), column)),
            each -> requireNonNull(normalize(each, map.value(), column)))
        : value;
  }
}
