package dev.silt.internal.ingest;

import dev.silt.internal.types.Types;
import dev.silt.internal.util.Workers;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns of text files from all their records, so that no later value can fail to fit.
 *
 * @param refuses whether a header that has more than the known columns is an error
 */
record Discovery(Cells cells, boolean json, StructType known, boolean typed, boolean refuses) {
  /** Columns that are known or hinted at get those names and types. */
  StructType columns(List<Piece> pieces, StructType hints, Workers workers) {
    Map<String, Inference> all = new LinkedHashMap<>();
    Map<String, String> names = new HashMap<>();
    for (Map<String, Inference> own : workers.map(pieces, this::survey)) {
      own.forEach(
          (name, values) ->
              all.computeIfAbsent(
                      names.computeIfAbsent(ColumnNames.bare(name), key -> name),
                      key -> new Inference(cells, json))
                  .add(values));
    }
    List<Field> fields = new ArrayList<>();
    all.forEach(
        (name, values) -> {
          StructType given = ColumnNames.position(known, name) >= 0 ? known : hints;
          int position = ColumnNames.position(given, name);
          DataType found = typed ? values.type() : Primitive.STRING;
          fields.add(
              position < 0
                  ? new Field(ColumnNames.legal(name), found)
                  : new Field(
                      given.field(position).name(),
                      widened(Types.plain(given.field(position).type()), found)));
        });
    return new StructType(fields);
  }

  /** The given type, with the struct fields that only the files have. */
  private static DataType widened(DataType given, DataType found) {
    if (given instanceof ArrayType array && found instanceof ArrayType other) {
      return new ArrayType(widened(array.element(), other.element()));
    }
    if (!(given instanceof StructType struct && found instanceof StructType other)) {
      return given;
    }
    return new StructType(
        Stream.concat(
                struct.fields().stream()
                    .map(
                        field ->
                            other.indexOf(field.name()) < 0
                                ? field
                                : field.withType(
                                    widened(field.type(), other.field(field.name()).type()))),
                other.fields().stream().filter(field -> struct.indexOf(field.name()) < 0))
            .toList());
  }

  private Map<String, Inference> survey(Piece piece) {
    Map<String, Inference> columns = new LinkedHashMap<>();
    ByName<Inference> seen =
        new ByName<>(name -> columns.computeIfAbsent(name, key -> new Inference(cells, json)));
    BiConsumer<String, @Nullable Object> add = (name, value) -> seen.of(name).add(value);
    Records records = piece.open();
    try (records) {
      for (String name : records.header()) {
        if (refuses && ColumnNames.position(known, name) < 0) {
          throw piece.text().unknownColumn(records.line(), name, known);
        }
        add.accept(name, null);
      }
      // A CSV file's header may tell all that is needed.
      boolean reads =
          json
              || (typed
                  && columns.keySet().stream()
                      .anyMatch(name -> ColumnNames.position(known, name) < 0));
      while (reads && records.next(add)) {
        Workers.checkInterrupt();
      }
    } catch (IOException e) {
      throw piece.text().failure(records.line(), e);
    }
    return columns;
  }
}
