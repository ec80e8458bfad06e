package dev.silt.types;

import static java.util.stream.Collectors.joining;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.util.NamedList;
import dev.silt.internal.util.Names;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Named fields in order: a table's schema, or a nested struct. Names match in any letter case. */
public record StructType(List<Field> fields) implements DataType {
  public StructType {
    fields = NamedList.of(fields, Field::name);
  }

  public static StructType of(Field... fields) {
    return new StructType(List.of(fields));
  }

  public int size() {
    return fields.size();
  }

  public Field field(int index) {
    return fields.get(index);
  }

  /** Returns the named field, or fails as {@link #require} does. */
  public Field field(String name) {
    return fields.get(require(name));
  }

  public List<String> names() {
    return fields.stream().map(Field::name).toList();
  }

  /** Returns the position of the named field, or -1. The exact spelling wins over other cases. */
  public int indexOf(String name) {
    return ((NamedList<Field>) fields).find(name);
  }

  /**
   * Returns the position of the named field.
   *
   * @throws InvalidExpressionException if there is none; it suggests the nearest name
   */
  public int require(String name) {
    int index = indexOf(name);
    if (index < 0) {
      throw Names.unknown("column", name, names());
    }
    return index;
  }

  /** Returns this struct with more fields at its end. */
  public StructType plus(Field... more) {
    return new StructType(Stream.concat(fields.stream(), Stream.of(more)).toList());
  }

  /** Returns the fields at the given positions. */
  public StructType select(int[] positions) {
    return new StructType(Arrays.stream(positions).mapToObj(fields::get).toList());
  }

  @Override
  public String toString() {
    return fields.stream().map(Field::toString).collect(joining(", ", "STRUCT<", ">"));
  }
}
