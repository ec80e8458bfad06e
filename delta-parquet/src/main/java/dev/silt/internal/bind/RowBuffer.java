package dev.silt.internal.bind;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.InvalidValueException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.read.Source;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.VectorBuilder;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Collects rows of Java values into a batch. A row that fails leaves no trace. */
public final class RowBuffer {
  private static final long BATCH_BYTES = 4 << 20;

  private final StructType schema;
  private List<VectorBuilder> columns = List.of();
  private int size;

  public RowBuffer(StructType schema) {
    this.schema = schema;
    reset(16);
  }

  /** Makes a source of objects, which {@code add} puts into a buffer. */
  public static <T> Source source(
      StructType schema, Iterable<? extends T> rows, BiConsumer<RowBuffer, T> add) {
    return new Source(
        schema,
        List.of(
            new Source.Split(
                () -> {
                  Iterator<? extends T> remaining = rows.iterator();
                  RowBuffer buffer = new RowBuffer(schema);
                  return () -> {
                    while (!buffer.isFull() && remaining.hasNext()) {
                      add.accept(buffer, checkNotNull(remaining.next()));
                    }
                    return buffer.size == 0 ? null : Columns.of(buffer.take());
                  };
                })));
  }

  public static <T> T checkNotNull(@Nullable T row) {
    if (row == null) {
      throw new InvalidValueException("A row is null. Leave it out.");
    }
    return row;
  }

  public <T> void add(RecordBinding<T> binding, T record) {
    add(column -> binding.get(requireNonNull(record), column));
  }

  /** Adds a row of values that may hold records, maps and {@code Row}s. */
  public void addValues(IntFunction<@Nullable Object> values) {
    add(
        column ->
            LooseValues.normalize(
                values.apply(column), schema.field(column).type(), schema.field(column).name()));
  }

  /** Adds a row by column name. A column that the map lacks is NULL. */
  public void addMap(Map<String, ?> row) {
    @Nullable Object[] values = LooseValues.arrange(row, schema, "");
    addValues(column -> values[column]);
  }

  private void add(IntFunction<@Nullable Object> values) {
    int column = 0;
    try {
      for (; column < columns.size(); column++) {
        columns.get(column).add(values.apply(column));
      }
      size++;
    } catch (InvalidValueException e) {
      throw new InvalidValueException(
          "Column `%s`: %s".formatted(schema.field(column).name(), e.getMessage()), e);
    } catch (SchemaMismatchException e) {
      throw new SchemaMismatchException(
          "Column `%s`: %s".formatted(schema.field(column).name(), e.getMessage()), e);
    } finally {
      if (column < columns.size()) {
        columns.forEach(builder -> builder.truncate(size));
      }
    }
  }

  public boolean isFull() {
    return size >= Batch.ROWS
        || (size % 32 == 31
            && columns.stream().mapToLong(VectorBuilder::byteSize).sum() >= BATCH_BYTES);
  }

  /** Returns the rows so far, and starts afresh. */
  public Batch take() {
    Batch batch = new Batch(schema, size, columns.stream().map(VectorBuilder::build).toList());
    reset(size);
    return batch;
  }

  private void reset(int expected) {
    columns =
        schema.fields().stream().map(field -> VectorBuilder.of(field.type(), expected)).toList();
    size = 0;
  }
}
