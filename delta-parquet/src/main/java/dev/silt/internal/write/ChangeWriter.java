package dev.silt.internal.write;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.table.TableFeature;
import dev.silt.internal.table.TableProperty;
import dev.silt.types.Primitive;
import dev.silt.vector.Vectors;
import org.jspecify.annotations.Nullable;

/** Writes the change data feed of one commit. Thread-safe. */
public final class ChangeWriter implements AutoCloseable {
  private final @Nullable RowWriter writer;
  private final int width;

  /** Writes nothing unless the table has the feed on and it is {@code needed}. */
  public ChangeWriter(Job job, boolean needed) {
    width = job.layout().schema().size();
    writer =
        needed && job.layout().uses(TableFeature.CHANGE_DATA_FEED, TableProperty.CHANGE_DATA_FEED)
            ? new RowWriter(job, FileFormat.Kind.CHANGES)
            : null;
  }

  public boolean isOn() {
    return writer != null;
  }

  public void write(Columns rows, String type) {
    if (writer != null) {
      writer.write(
          rows.beside(
              width,
              new Columns(
                  rows.size(),
                  column -> Vectors.repeat(Vectors.of(Primitive.STRING, type), 0, rows.size()))));
    }
  }

  public void finish() {
    if (writer != null) {
      writer.finish();
    }
  }

  @Override
  public void close() {
    if (writer != null) {
      writer.close();
    }
  }
}
