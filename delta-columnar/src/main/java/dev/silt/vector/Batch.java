package dev.silt.vector;

import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.util.Selections;
import dev.silt.types.StructType;
import java.util.List;

/** Some rows, as one vector a column. A batch is immutable and safe to keep. */
public record Batch(StructType schema, int size, List<Vector> columns) {
  /** How many rows a batch has at most where Silt chooses. */
  public static final int ROWS = 4096;

  /**
   * Checks the columns.
   *
   * @throws SchemaMismatchException unless there is one for each field, of the batch's size
   */
  public Batch {
    columns = List.copyOf(columns);
    if (columns.size() != schema.size()) {
      throw new SchemaMismatchException(
          "A batch of %s has %s columns. Give one vector a field."
              .formatted(schema, columns.size()));
    }
    for (Vector column : columns) {
      if (column.size() != size) {
        throw new SchemaMismatchException(
            "A batch of %s rows has a column of %s. Give every column the same size."
                .formatted(size, column.size()));
      }
    }
  }

  /** Joins batches of one schema end to end. */
  public static Batch concat(StructType schema, List<Batch> batches) {
    return of(
        (StructVector)
            Vectors.concat(schema, batches.stream().<Vector>map(Batch::asStruct).toList()));
  }

  /** Returns the fields of a vector of structs as columns. */
  public static Batch of(StructVector structs) {
    return new Batch((StructType) structs.type(), structs.size(), structs.fields());
  }

  /** The same rows as one vector of structs. */
  public StructVector asStruct() {
    return new StructVector(schema, size, columns, null);
  }

  public Vector column(int index) {
    return columns.get(index);
  }

  /** The column of a name, in any letter case. */
  public Vector column(String name) {
    return columns.get(schema.require(name));
  }

  /** Returns the given rows, in the given order. */
  public Batch take(int[] rows) {
    return of(asStruct().take(rows));
  }

  /** So many rows from a position on. */
  public Batch slice(int from, int count) {
    return count == size ? this : take(Selections.range(from, count));
  }

  /** See {@link Vector#rowsWithin}. */
  public int rowsWithin(int from, long bytes) {
    return asStruct().rowsWithin(from, bytes);
  }

  /** See {@link Vector#compact}. */
  public Batch compact() {
    return of(asStruct().compact());
  }

  /** Estimates the heap that the batch holds. */
  public long byteSize() {
    return asStruct().byteSize();
  }
}
