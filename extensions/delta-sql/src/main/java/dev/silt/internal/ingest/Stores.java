package dev.silt.internal.ingest;

import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.expr.Assignments;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.read.Source;
import dev.silt.internal.types.Types;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Fits the result of a query to a table's columns, with the casts that SQL makes when it stores a
 * value.
 */
public final class Stores {
  private Stores() {}

  public static Source byPosition(Source rows, StructType columns) {
    if (rows.schema().size() != columns.size()) {
      throw new SchemaMismatchException(
          "The data has %s columns, but %s are to be filled: %s. Give one value for each, or list the columns."
              .formatted(rows.schema().size(), columns.size(), columns.names()));
    }
    return cast(rows, columns.fields());
  }

  /** A column that the table lacks stays as it is. */
  public static Source byName(Source rows, StructType table) {
    return cast(
        rows,
        rows.schema().fields().stream()
            .map(field -> table.indexOf(field.name()) < 0 ? field : table.field(field.name()))
            .toList());
  }

  private static Source cast(Source rows, List<Field> columns) {
    List<Expr> values =
        IntStream.range(0, columns.size())
            .mapToObj(
                i ->
                    Assignments.cast(
                        Expr.Column.of(rows.schema(), i),
                        Types.plain(columns.get(i).type()),
                        columns.get(i).name()))
            .toList();
    return rows.project(
        new StructType(
            IntStream.range(0, columns.size())
                .mapToObj(i -> new Field(columns.get(i).name(), values.get(i).type()))
                .toList()),
        values);
  }
}
