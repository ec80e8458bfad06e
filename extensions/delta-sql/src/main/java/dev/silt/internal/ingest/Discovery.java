package dev.silt.internal.ingest;

import dev.silt.internal.types.Types;
import dev.silt.internal.util.Lazy;
import dev.silt.internal.util.Workers;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns of text files from all their records, so that no later value can fail to fit.
 *
 * @param respells whether a new column may get its type from spellings that Spark leaves as text
 * @param refuses whether a CSV file that has more than the known columns is an error
 */
record Discovery(
    Cells cells,
    boolean json,
    StructType known,
    boolean typed,
    Predicate<String> respells,
    boolean refuses) {
  /** Columns that are known or hinted at get those names and types. */
  StructType columns(List<Piece> pieces, FileOptions options, Workers workers) {
    Members all = members();
    workers.map(pieces, this::survey).forEach(all::add);
    List<Field> fields = new ArrayList<>();
    for (Members.Member column : all.match(known, options.columns("schemaHints"))) {
      Field given = column.given();
      if (given != null) {
        DataType type = Types.plain(given.type());
        fields.add(new Field(given.name(), typed ? column.values().widening(type) : type));
        continue;
      }
      String name = ColumnNames.legal(column.name());
      String doubt = typed ? column.values().settle() : null;
      if (doubt != null) {
        options.findings().note("The column `%s` stays text: %s".formatted(name, doubt));
      }
      fields.add(new Field(name, typed ? column.values().type() : Primitive.STRING));
    }
    return new StructType(fields);
  }

  private Members members() {
    return new Members(
        name ->
            new Inference(
                cells,
                json,
                typed && !json && isNew(name) && respells.test(ColumnNames.legal(name))));
  }

  private boolean isNew(String name) {
    return ColumnNames.position(known, name) < 0;
  }

  private Members survey(Piece piece) {
    Members columns = members();
    Records records = piece.open();
    try (records) {
      Set<String> unused = new HashSet<>(records.unnamed());
      unused.removeIf(name -> !isNew(name));
      // A CSV file's header may tell all that is needed.
      boolean reads = json;
      Set<Integer> matched = new HashSet<>();
      for (String name : records.header()) {
        if (!unused.contains(name)) {
          checkAllowed(name, piece, records);
          reads |= typed && (isNew(name) || !matched.add(ColumnNames.position(known, name)));
        }
        columns.add(name, null);
      }
      BiConsumer<String, @Nullable Object> add =
          (name, value) -> {
            if (value != null && !unused.isEmpty() && unused.remove(name)) {
              checkAllowed(name, piece, records);
            }
            columns.add(name, value);
          };
      reads |= !unused.isEmpty();
      do {
        Workers.checkInterrupt();
        columns.endRecord();
      } while (reads && records.next(add));
      unused.forEach(columns::remove);
      columns.endPiece(new Lazy<>(records::points));
    } catch (IOException e) {
      throw piece.text().failure(records.line(), e);
    }
    return columns;
  }

  private void checkAllowed(String name, Piece piece, Records records) {
    if (refuses && isNew(name)) {
      throw piece.text().unknownColumn(records.line(), name, known);
    }
  }
}
