package dev.silt.internal.ingest;

import dev.silt.internal.types.Types;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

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
    StructType hints,
    boolean typed,
    Predicate<String> respells,
    boolean refuses) {
  /** Columns that are known or hinted at get those names and types. */
  StructType columns(List<Members> ofPieces, Findings findings) {
    Members all = members();
    ofPieces.forEach(all::add);
    List<Field> fields = new ArrayList<>();
    for (Members.Member column : all.match(known, hints)) {
      Field given = column.given();
      if (given != null) {
        DataType type = Types.plain(given.type());
        fields.add(new Field(given.name(), typed ? column.values().widening(type) : type));
        continue;
      }
      String name = ColumnNames.legal(column.name());
      String news = typed ? column.values().settle() : null;
      if (news != null) {
        findings.note("The column `%s` %s".formatted(name, news));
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

  /** Reads up to so many records, if they have more to tell than a CSV file's header. */
  Members survey(Piece piece, long limit) {
    Records records = piece.open();
    try (records) {
      Survey survey = start(piece, records);
      if (survey.awaitsValues() || needsValues(records.header())) {
        for (long count = 0; count < limit && records.next(survey::column); count++) {
          survey.endRecord();
        }
      }
      return survey.end();
    } catch (IOException e) {
      throw piece.text().failure(records.line(), e);
    }
  }

  Survey start(Piece piece, Records records) {
    return new Survey(
        records,
        members(),
        records.unnamed().stream().filter(this::isNew).toList(),
        name -> checkAllowed(name, piece, records));
  }

  private boolean needsValues(List<String> header) {
    Set<Integer> matched = new HashSet<>();
    return json
        || (typed
            && header.stream()
                .anyMatch(name -> isNew(name) || !matched.add(ColumnNames.position(known, name))));
  }

  private void checkAllowed(String name, Piece piece, Records records) {
    if (refuses && isNew(name)) {
      throw piece.text().unknownColumn(records.line(), name, known);
    }
  }
}
