package dev.silt.internal.expr;

import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.Vector;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The input of an expression: some rows, whose columns are produced when first asked for. Choosing
 * rows is therefore free for the columns that nobody reads. Not thread-safe.
 */
public final class Columns {
  private final int size;
  private final IntFunction<Vector> source;
  private final Map<Integer, Vector> known = new HashMap<>();

  public Columns(int size, IntFunction<Vector> source) {
    this.size = size;
    this.source = source;
  }

  public static Columns of(Batch batch) {
    return new Columns(batch.size(), batch::column);
  }

  /** Rows with no columns, for expressions that name none. */
  public static Columns none(int size) {
    return new Columns(
        size,
        index -> {
          throw new IndexOutOfBoundsException(index);
        });
  }

  public int size() {
    return size;
  }

  public Vector get(int index) {
    return known.computeIfAbsent(index, source::apply);
  }

  /** Returns the given rows, in the given order. */
  public Columns take(int[] rows) {
    return new Columns(rows.length, index -> get(index).take(rows));
  }

  /** As {@link #take}, for distinct ascending rows. */
  public Columns filter(int[] rows) {
    return rows.length == size ? this : take(rows);
  }

  /** Returns the first {@code width} of these columns, followed by the other's. */
  public Columns beside(int width, Columns other) {
    return new Columns(size, index -> index < width ? get(index) : other.get(index - width));
  }

  /** Produces the first columns as a batch of the given schema. */
  public Batch toBatch(StructType schema) {
    return new Batch(schema, size, IntStream.range(0, schema.size()).mapToObj(this::get).toList());
  }
}
