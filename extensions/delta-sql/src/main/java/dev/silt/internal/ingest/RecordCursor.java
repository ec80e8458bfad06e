package dev.silt.internal.ingest;

import dev.silt.errors.InvalidValueException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.read.Cursor;
import dev.silt.internal.util.Failures;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.VectorBuilder;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a text file's records into rows of a schema. */
final class RecordCursor implements Cursor {
  private static final int BATCH_CHARACTERS = 4 << 20;

  private final TextFile file;
  private final Records records;
  private final StructType schema;
  private final Cells cells;
  private final ByName<Integer> positions;
  private final DataType[] types;
  private final boolean strict;
  private final BiConsumer<String, @Nullable Object> adder = this::add;
  private final int rescued;
  private final boolean lenient;
  private final boolean drops;
  private final Map<String, @Nullable Object> leftOver = new LinkedHashMap<>();
  private VectorBuilder[] builders = {};
  private int rows;
  private long characters;
  private boolean malformed;

  /** If {@code strict}, a value for a column that the schema lacks is an error. */
  RecordCursor(Piece piece, StructType schema, Cells cells, boolean strict) {
    file = piece.text();
    this.strict = strict;
    positions = new ByName<>(name -> ColumnNames.position(schema, name));
    types = schema.fields().stream().map(Field::type).toArray(DataType[]::new);
    this.schema = schema;
    this.cells = cells;
    String rescue = file.options().text("rescuedDataColumn");
    rescued = rescue == null ? -1 : schema.indexOf(rescue);
    drops = file.options().isMode("dropMalformed");
    lenient = rescued >= 0 || drops || file.options().isMode("permissive");
    records = piece.open();
  }

  @Override
  public @Nullable Columns next() {
    builders =
        schema.fields().stream()
            .map(field -> VectorBuilder.of(field.type(), rows))
            .toArray(VectorBuilder[]::new);
    rows = 0;
    characters = 0;
    try {
      while (rows < Batch.ROWS && characters < BATCH_CHARACTERS && records.next(adder)) {
        endRow();
      }
    } catch (IOException e) {
      throw file.failure(records.line(), e);
    }
    return rows == 0
        ? null
        : Columns.of(
            new Batch(schema, rows, Stream.of(builders).map(VectorBuilder::build).toList()));
  }

  private void add(String column, @Nullable Object value) {
    if (value == null) {
      return;
    }
    int position = positions.of(column);
    characters += value instanceof Scalar text ? text.length : 64;
    if (position < 0) {
      if (strict) {
        throw file.unknownColumn(records.line(), column, schema);
      }
      leftOver.put(column, Scalar.lasting(value));
      return;
    }
    VectorBuilder builder = builders[position];
    if (builder.size() > rows) {
      throw file.malformed(
          records.line(),
          "the record has two values for the column `%s`. Keep one.".formatted(column));
    }
    try {
      cells.add(value, types[position], builder);
    } catch (InvalidValueException | SchemaMismatchException e) {
      if (!lenient) {
        throw new InvalidValueException(
            "%s, line %s, column `%s`: %s"
                .formatted(file.path(), file.line(records.line()), column, e.getMessage()),
            e);
      }
      builder.truncate(rows);
      leftOver.put(column, Scalar.lasting(value));
      malformed = true;
    }
  }

  private void endRow() {
    if (rescued >= 0 && !leftOver.isEmpty()) {
      leftOver.put("_file_path", file.path());
      builders[rescued].truncate(rows);
      builders[rescued].add(JsonText.of(leftOver));
    }
    boolean kept = !(malformed && drops && rescued < 0);
    for (VectorBuilder builder : builders) {
      if (!kept) {
        builder.truncate(rows);
      } else if (builder.size() == rows) {
        builder.addNull();
      }
    }
    rows += kept ? 1 : 0;
    leftOver.clear();
    malformed = false;
  }

  @Override
  public void close() {
    Failures.closeQuietly(records);
  }
}
