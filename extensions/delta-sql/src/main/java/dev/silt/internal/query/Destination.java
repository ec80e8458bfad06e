package dev.silt.internal.query;

import dev.silt.types.Field;
import dev.silt.types.StructType;
import java.util.List;
import java.util.stream.IntStream;

/** Where a statement stores the rows of its query. */
public interface Destination {
  /**
   * The result's columns that are stored or are compared as keys, each with the type that it meets
   * in the table. A struct may have only some of its fields, and a column may come more than once.
   */
  List<Field> places(StructType result);

  /** Whether the statement takes all of a result's columns, and has no place for this one. */
  boolean hasNoPlace(String column, StructType result);

  /** Whether the result's types may become the table's. */
  default boolean evolves() {
    return false;
  }

  /** Columns that the result fills by their names. */
  record ByName(StructType columns, boolean evolves) implements Destination {
    @Override
    public List<Field> places(StructType result) {
      return columns.fields().stream().filter(field -> result.indexOf(field.name()) >= 0).toList();
    }

    @Override
    public boolean hasNoPlace(String column, StructType result) {
      return columns.indexOf(column) < 0;
    }
  }

  /** Columns that the result fills in their order. */
  record InOrder(StructType columns) implements Destination {
    @Override
    public List<Field> places(StructType result) {
      return IntStream.range(0, Math.min(result.size(), columns.size()))
          .mapToObj(i -> new Field(result.field(i).name(), columns.field(i).type()))
          .toList();
    }

    @Override
    public boolean hasNoPlace(String column, StructType result) {
      return result.size() > columns.size();
    }
  }
}
