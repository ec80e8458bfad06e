package dev.silt.internal.bind;

import dev.silt.errors.InvalidValueException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.expr.Assignments;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.read.Source;
import dev.silt.internal.util.Workers;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.Vector;
import dev.silt.vector.VectorBuilder;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How a record class corresponds to a schema. A component matches a column of its name in any
 * letter case, or failing that one that differs only in underscores.
 */
public final class RecordBinding<T> {
  private static final ClassValue<Access> ACCESS =
      new ClassValue<>() {
        @Override
        protected Access computeValue(Class<?> type) {
          return Access.of(type);
        }
      };

  private final Class<T> type;
  private final Access access;
  private final List<Binding> bindings = new ArrayList<>();
  private final StructType schema;

  private record Access(
      List<RecordComponent> components, List<MethodHandle> getters, MethodHandle constructor) {
    static Access of(Class<?> type) {
      if (!type.isRecord()) {
        throw new SchemaMismatchException(
            "%s is not a record. Use a record class, or maps and Rows.".formatted(type.getName()));
      }
      try {
        List<RecordComponent> components = List.of(type.getRecordComponents());
        List<MethodHandle> getters = new ArrayList<>();
        for (RecordComponent component : components) {
          Method accessor = component.getAccessor();
          accessor.setAccessible(true);
          getters.add(
              MethodHandles.lookup().unreflect(accessor).asType(MethodType.genericMethodType(1)));
        }
        Constructor<?> constructor =
            type.getDeclaredConstructor(
                components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new));
        constructor.setAccessible(true);
        return new Access(
            components,
            getters,
            MethodHandles.lookup()
                .unreflectConstructor(constructor)
                .asSpreader(Object[].class, components.size())
                .asType(MethodType.methodType(Object.class, Object[].class)));
      } catch (ReflectiveOperationException | java.lang.reflect.InaccessibleObjectException e) {
        throw new SchemaMismatchException(
            "Silt cannot reach into %s. Open its package to Silt in module-info.java."
                .formatted(type.getName()),
            e);
      }
    }
  }

  /** Binds a record class to the columns that it will be read from or written to. */
  public RecordBinding(Class<T> type, StructType columns) {
    this(type, columns, 0);
  }

  RecordBinding(Class<T> type, StructType columns, int depth) {
    this.type = type;
    access = ACCESS.get(type);
    List<Field> fields = new ArrayList<>();
    for (RecordComponent component : access.components) {
      Field column = match(columns, component.getName());
      Binding binding =
          Binding.of(component.getGenericType(), column == null ? null : column.type(), depth);
      bindings.add(binding);
      fields.add(new Field(column == null ? component.getName() : column.name(), binding.type()));
    }
    schema = new StructType(fields);
  }

  private static @Nullable Field match(StructType columns, String name) {
    return columns.indexOf(name) >= 0
        ? columns.field(name)
        : columns.fields().stream()
            .filter(
                column -> column.name().replace("_", "").equalsIgnoreCase(name.replace("_", "")))
            .findFirst()
            .orElse(null);
  }

  /** The record's components as columns, under the names of those that they matched. */
  public StructType schema() {
    return schema;
  }

  /** A component's value, as {@link VectorBuilder#add} takes it. */
  @Nullable Object get(Object record, int component) {
    Object value;
    try {
      value = (Object) access.getters.get(component).invokeExact(record);
    } catch (Throwable e) {
      throw Workers.rethrow(e);
    }
    return Binding.orNull(bindings.get(component).toColumn(), value);
  }

  Object toMap(Object record) {
    Map<String, @Nullable Object> map = new HashMap<>();
    for (int i = 0; i < schema.size(); i++) {
      map.put(schema.field(i).name(), get(record, i));
    }
    return map;
  }

  T fromMap(Map<String, Object> fields) {
    return create(
        IntStream.range(0, schema.size())
            .mapToObj(i -> argument(i, fields.get(schema.field(i).name())))
            .toArray());
  }

  /** Makes a record of each row of a batch of {@link #schema()}. */
  public List<T> read(Batch batch) {
    Vector[] columns = batch.columns().toArray(Vector[]::new);
    boolean[] asTheyAre = new boolean[columns.length];
    for (int i = 0; i < columns.length; i++) {
      asTheyAre[i] =
          bindings.get(i).toJava() == Binding.SAME
              && (columns[i].nulls() == null || !access.components.get(i).getType().isPrimitive());
    }
    List<T> records = new ArrayList<>(batch.size());
    @Nullable Object[] arguments = new Object[columns.length];
    for (int row = 0; row < batch.size(); row++) {
      for (int i = 0; i < columns.length; i++) {
        Object value = columns[i].get(row);
        arguments[i] = asTheyAre[i] ? value : argument(i, value);
      }
      records.add(create(arguments));
    }
    return records;
  }

  private T create(@Nullable Object[] arguments) {
    try {
      return type.cast((Object) access.constructor.invokeExact(arguments));
    } catch (Throwable e) {
      throw Workers.rethrow(e);
    }
  }

  private @Nullable Object argument(int index, @Nullable Object value) {
    RecordComponent component = access.components.get(index);
    if (value == null && component.getType().isPrimitive()) {
      throw new InvalidValueException(
          "Column `%s` has a NULL, which the %s in %s cannot hold. Use the boxed type, or filter NULLs out."
              .formatted(schema.field(index).name(), component.getType(), type.getSimpleName()));
    }
    try {
      return Binding.orNull(bindings.get(index).toJava(), value);
    } catch (IllegalArgumentException e) {
      throw new InvalidValueException(
          "Column `%s` has a value that does not fit %s.%s (%s). Use a type that holds it."
              .formatted(
                  schema.field(index).name(),
                  type.getSimpleName(),
                  component.getName(),
                  e.getMessage()),
          e);
    }
  }

  /** Narrows a source to the record's columns, in the record's types. */
  public Source project(Source source) {
    return source.project(
        schema,
        schema.fields().stream()
            .map(
                field ->
                    narrow(
                        Expr.Column.of(source.schema(), source.schema().require(field.name())),
                        field))
            .toList());
  }

  private Expr narrow(Expr column, Field component) {
    try {
      return Assignments.subset(column, component.type(), component.name());
    } catch (SchemaMismatchException e) {
      throw new SchemaMismatchException(
          "Column `%s` is %s, but %s wants %s. Change the record, or select the column with a CAST."
              .formatted(component.name(), column.type(), type.getSimpleName(), component.type()),
          e);
    }
  }
}
