package dev.silt.internal.write;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.parquet.RowGroup;
import dev.silt.internal.parquet.RowGroupWriter;
import dev.silt.types.StructType;
import dev.silt.vector.Vector;

/** Encodes a table's rows into row groups, and keeps their {@link RowOrigins} beside them. */
final class Encoder implements AutoCloseable {
  private final RowGroupWriter writer;
  private final int originColumn;
  private OriginRuns origins = new OriginRuns();

  /** A row group that any file of its partition can take. */
  record Group(RowGroup rows, OriginRuns origins) implements AutoCloseable {
    @Override
    public void close() {
      rows.close();
    }
  }

  Encoder(FileFormat format, FileFormat.Kind kind, StructType schema) {
    writer = format.rowGroups(kind);
    originColumn = RowOrigins.areIn(schema) ? schema.size() - 1 : -1;
  }

  void write(Columns rows) {
    writer.write(rows);
    if (originColumn >= 0) {
      Vector values = rows.get(originColumn);
      for (int row = 0; row < values.size(); row++) {
        origins.add(values.getLong(row), 1);
      }
    }
  }

  /** Whether to finish the row group, in a file that has room for so many more bytes. */
  boolean isFull(long room) {
    return writer.isFull() || writer.bufferedBytes() >= room;
  }

  boolean isEmpty() {
    return writer.rows() == 0;
  }

  /** See {@link RowGroupWriter#endPages}. */
  void endPages() {
    writer.endPages();
  }

  Group finish() {
    Group group = new Group(writer.finish(), origins);
    origins = new OriginRuns();
    return group;
  }

  @Override
  public void close() {
    writer.close();
  }
}
