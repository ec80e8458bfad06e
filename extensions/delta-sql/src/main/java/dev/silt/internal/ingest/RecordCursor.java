package dev.silt.internal.ingest;

import dev.silt.errors.InvalidValueException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.read.Cursor;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Lazy;
import dev.silt.log.SiltConfig;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.VectorBuilder;
import java.io.IOException;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes a text file's records into rows of a schema. */
final class RecordCursor implements Cursor {
  private static final int BATCH_CHARACTERS = 4 << 20;

  private final TextFile file;
  private final Records records;
  private final StructType schema;
  private final ByName<Integer> positions;
  private final ColumnReader[] readers;
  private final BitSet converted;
  private final boolean strict;
  private final BiConsumer<String, @Nullable Object> adder = this::add;
  private final int rescued;
  private final boolean lenient;
  private final boolean drops;
  private final Map<String, @Nullable Object> leftOver = new LinkedHashMap<>();
  private final @Nullable BadRecords badRecords;

  /** The values of the record at hand, kept only for {@link #badRecords}. */
  private final Map<String, @Nullable Object> values = new LinkedHashMap<>();

  private VectorBuilder[] builders = {};
  private int rows;
  private long characters;

  /** Why the record at hand is malformed, if it is. */
  private @Nullable String fault;

  private long droppedRows;
  private long nulledRows;
  private long rescuedRows;

  /**
   * Only the {@code wanted} columns can be taken. If the one for rescued data is not among them, a
   * value that does not fit would be lost unseen, and so is an error. If {@code strict}, so is a
   * value for a column that the schema lacks.
   */
  RecordCursor(
      Piece piece,
      StructType schema,
      BitSet wanted,
      Witnesses witnesses,
      boolean strict,
      SiltConfig config) {
    file = piece.text();
    this.strict = strict;
    positions = new ByName<>(name -> ColumnNames.position(schema, name));
    this.schema = schema;
    String rescue = file.options().text("rescuedDataColumn");
    rescued = rescue == null || !wanted.get(schema.indexOf(rescue)) ? -1 : schema.indexOf(rescue);
    drops = file.options().dropsMalformed();
    lenient = rescued >= 0 || file.options().toleratesMalformed();
    badRecords = BadRecords.of(file, schema, config);
    converted =
        IntStream.range(0, schema.size())
            .filter(column -> lenient || wanted.get(column))
            .collect(BitSet::new, BitSet::set, BitSet::or);
    records = piece.open();
    Lazy<Points> points = new Lazy<>(records::points);
    readers =
        IntStream.range(0, schema.size())
            .mapToObj(i -> new ColumnReader(witnesses, piece, points, i))
            .toArray(ColumnReader[]::new);
    List<String> header = records.header();
    if (rescued < 0
        && !header.isEmpty()
        && header.stream().allMatch(name -> positions.of(name) < 0)) {
      close();
      throw file.malformed(
          records.line(),
          "the header has none of the columns %s. Correct their names, or set header to false and skipRows to 1."
              .formatted(schema.names()));
    }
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
      // Dropped records count as characters too, and no rows would mean the end.
      while (rows < Batch.ROWS
          && (characters < BATCH_CHARACTERS || rows == 0)
          && records.next(adder)) {
        endRow();
      }
    } catch (IOException e) {
      throw file.failure(records.line(), e);
    }
    if (rows == 0) {
      file.options().findings().count(file, droppedRows, nulledRows, rescuedRows);
      if (badRecords != null) {
        badRecords.finish();
      }
    }
    VectorBuilder[] done = builders;
    return rows == 0
        ? null
        : new Columns(
            rows,
            column -> {
              if (!converted.get(column)) {
                throw new IllegalStateException(schema.field(column).name() + " was not asked for");
              }
              return done[column].build();
            });
  }

  private void add(String column, @Nullable Object value) {
    if (value == null) {
      return;
    }
    if (badRecords != null) {
      values.put(column, Scalar.lasting(value));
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
    if (!converted.get(position)) {
      return;
    }
    VectorBuilder builder = builders[position];
    if (builder.size() > rows) {
      throw file.malformed(
          records.line(),
          "the record has two values for the column `%s`. Keep one.".formatted(column));
    }
    try {
      readers[position].add(value, builder);
    } catch (InvalidValueException | SchemaMismatchException e) {
      // Rescuing an ambiguous value would leave NULL where an option gives the right one.
      if (!lenient || (readers[position].needsOption() && !file.options().toleratesMalformed())) {
        throw new InvalidValueException(
            "%s, line %s, column `%s`: %s"
                .formatted(file.path(), file.line(records.line()), column, e.getMessage()),
            e);
      }
      builder.truncate(rows);
      leftOver.put(column, Scalar.lasting(value));
      fault = "column `%s`: %s".formatted(column, e.getMessage());
    }
  }

  private void endRow() {
    String flaw = records.flaw();
    // Rescued data takes a value that does not fit, but cannot mend a record.
    String loss = flaw != null || rescued >= 0 ? flaw : fault;
    boolean kept = loss == null || !drops;
    if (loss != null) {
      reject(loss);
    }
    if (kept && rescued >= 0 && !leftOver.isEmpty()) {
      rescuedRows++;
      leftOver.put("_file_path", file.path());
      builders[rescued].truncate(rows);
      builders[rescued].add(JsonText.of(leftOver));
    }
    for (int column = converted.nextSetBit(0);
        column >= 0;
        column = converted.nextSetBit(column + 1)) {
      VectorBuilder builder = builders[column];
      if (!kept) {
        builder.truncate(rows);
      } else if (builder.size() == rows) {
        builder.addNull();
      }
    }
    rows += kept ? 1 : 0;
    leftOver.clear();
    values.clear();
    fault = null;
  }

  private void reject(String reason) {
    droppedRows += drops ? 1 : 0;
    nulledRows += drops ? 0 : 1;
    if (badRecords != null) {
      String text = records.text();
      badRecords.add(records.line(), text != null ? text : JsonText.of(values), reason);
    }
  }

  @Override
  public void close() {
    Failures.closeQuietly(records);
    if (badRecords != null) {
      badRecords.close();
    }
  }
}
