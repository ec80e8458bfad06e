package dev.silt.internal.schema;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.expr.Lengths;
import dev.silt.internal.table.TypeChanges;
import dev.silt.internal.types.Types;
import dev.silt.internal.util.Names;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Changes to single columns, at any depth. A path goes through lists by {@code element}, {@code
 * key} or {@code value}.
 */
public final class SchemaEdits {
  private SchemaEdits() {}

  /** Changes the list of fields that holds the last name of a path, or would hold it. */
  public static StructType editSiblings(
      StructType schema, List<String> path, Consumer<List<Field>> edit) {
    return (StructType)
        descend(
            schema,
            path.subList(0, path.size() - 1),
            parent -> {
              if (!(parent instanceof StructType struct)) {
                throw new InvalidExpressionException(
                    "%s is not inside a struct. Check the name.".formatted(Names.quote(path)));
              }
              List<Field> fields = new ArrayList<>(struct.fields());
              edit.accept(fields);
              return new StructType(fields);
            });
  }

  public static StructType editField(
      StructType schema, List<String> path, UnaryOperator<Field> edit) {
    return editSiblings(
        schema,
        path,
        fields -> {
          int index = indexOf(fields, path.get(path.size() - 1));
          fields.set(index, edit.apply(fields.get(index)));
        });
  }

  public static int indexOf(List<Field> fields, String name) {
    return new StructType(fields).require(name);
  }

  /** Widens the type at a path, and notes that on the nearest struct field. */
  public static StructType widen(StructType schema, List<String> path, DataType type) {
    AtomicReference<DataType> old = new AtomicReference<>(type);
    StructType changed =
        (StructType)
            descend(
                schema,
                path,
                current -> {
                  old.set(current);
                  return type;
                });
    DataType from = requireNonNull(old.get());
    if (from.equals(type) || from == Primitive.VOID) {
      return changed;
    }
    if (!Types.widens(from, type)) {
      throw new SchemaMismatchException(
          "%s is %s, and %s is not wider. For other changes of type, rewrite the table with CREATE OR REPLACE TABLE, or in Java with overwriteSchema()."
              .formatted(Names.quote(path), from, type));
    }
    int end = path.size();
    while (!(typeAt(schema, path.subList(0, end - 1)) instanceof StructType)) {
      end--;
    }
    List<String> inside = path.subList(end, path.size()).stream().map(Names::lower).toList();
    return editField(
        changed, path.subList(0, end), field -> TypeChanges.record(field, inside, from, type));
  }

  public static Lengths lengthsAt(StructType schema, List<String> path) {
    return Lengths.of(schema.field(path.get(0))).at(path.subList(1, path.size()));
  }

  /** Gives the text at a path its lengths, which the column around it declares. */
  public static StructType withLengths(StructType schema, List<String> path, Lengths lengths) {
    return editField(
        schema,
        path.subList(0, 1),
        column -> Lengths.of(column).with(path.subList(1, path.size()), lengths).declare(column));
  }

  public static DataType typeAt(StructType schema, List<String> path) {
    AtomicReference<DataType> found = new AtomicReference<>(schema);
    descend(
        schema,
        path,
        type -> {
          found.set(type);
          return type;
        });
    return requireNonNull(found.get());
  }

  private static DataType descend(
      DataType type, List<String> path, UnaryOperator<DataType> change) {
    if (path.isEmpty()) {
      return change.apply(type);
    }
    String step = Names.lower(path.get(0));
    UnaryOperator<DataType> deeper = inner -> descend(inner, path.subList(1, path.size()), change);
    if (type instanceof StructType struct) {
      return editField(
          struct, path.subList(0, 1), field -> field.withType(deeper.apply(field.type())));
    }
    if (type instanceof ArrayType array && step.equals("element")) {
      return new ArrayType(deeper.apply(array.element()), array.containsNull());
    }
    if (type instanceof MapType map && (step.equals("key") || step.equals("value"))) {
      return step.equals("key")
          ? new MapType(deeper.apply(map.key()), map.value(), map.valueContainsNull())
          : new MapType(map.key(), deeper.apply(map.value()), map.valueContainsNull());
    }
    throw new InvalidExpressionException(
        "%s has no part `%s`. Name a struct's field, an array's element, or a map's key or value."
            .formatted(type, path.get(0)));
  }
}
