package dev.silt.internal.bind;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.read.Cursor;
import dev.silt.internal.read.Source;
import dev.silt.internal.util.Memory;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import org.jspecify.annotations.Nullable;

/**
 * Cuts batches that are far over the usual size, as a caller or an expression may make them. Rows
 * that share a value count in full, since each Java object has its own copy.
 */
public final class SizedBatches implements Cursor {
  private final Cursor rows;
  private final StructType schema;
  private final long bytes;
  private @Nullable Batch large;
  private int next;

  private SizedBatches(Cursor rows, StructType schema, long bytes) {
    this.rows = rows;
    this.schema = schema;
    this.bytes = bytes;
  }

  public static Source of(Source source, Memory memory) {
    return new Source(
        source.schema(),
        source.splits().stream()
            .map(
                split ->
                    split.map(rows -> new SizedBatches(rows, source.schema(), memory.batchBytes())))
            .toList());
  }

  @Override
  public @Nullable Columns next() {
    Batch batch = large;
    if (batch == null) {
      Columns some = rows.next();
      if (some == null || some.size() <= 1) {
        return some;
      }
      batch = some.toBatch(schema);
      if (batch.asStruct().byteSize(0, batch.size()) <= 2 * bytes) {
        return some;
      }
      next = 0;
    }
    int from = next;
    next += batch.rowsWithin(from, bytes);
    large = next < batch.size() ? batch : null;
    return Columns.of(batch.slice(from, next - from).compact());
  }

  @Override
  public void close() {
    large = null;
    rows.close();
  }
}
