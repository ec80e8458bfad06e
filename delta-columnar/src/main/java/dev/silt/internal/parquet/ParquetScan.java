package dev.silt.internal.parquet;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.util.Workers;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Walks the rows of a file that a condition may match, a stretch at a time. A column is decoded
 * only for the stretches in which it is asked for; one that the file lacks is NULL.
 */
public final class ParquetScan {
  private static final long STRETCH_BYTES = 4 << 20;

  private final ParquetFile file;
  private final StructType schema;
  private final Expr condition;
  private final ReadCounts counts;
  private final Iterator<Integer> groups;
  private final @Nullable ColumnReader[] readers;
  private final long[] positions;
  private final Deque<long[]> ranges = new ArrayDeque<>();
  private int group;
  private int stretchRows;

  /**
   * Consecutive rows. The columns must be taken before the next stretch is asked for.
   *
   * @param firstRow the position in the file
   */
  public record Stretch(long firstRow, Columns columns) {}

  /** Scans the row groups from {@code fromGroup} up to {@code toGroup}. */
  public ParquetScan(
      ParquetFile file,
      StructType schema,
      Expr condition,
      int fromGroup,
      int toGroup,
      ReadCounts counts) {
    this.file = file;
    this.schema = schema;
    this.condition = condition;
    this.counts = counts;
    readers = new ColumnReader[schema.size()];
    positions = new long[schema.size()];
    groups =
        ParquetFile.guard(
                file.name(),
                () ->
                    new RowGroupZones(file, schema, fromGroup, toGroup)
                        .candidates(condition, counts))
            .iterator();
  }

  /** Scans every row. */
  public ParquetScan(ParquetFile file, StructType schema) {
    this(file, schema, Predicates.TRUE, 0, file.rowGroups(), new ReadCounts());
  }

  /** Returns null at the end. */
  public @Nullable Stretch next() {
    Workers.checkInterrupt();
    while (ranges.isEmpty()) {
      if (!groups.hasNext()) {
        return null;
      }
      group = groups.next();
      ranges.addAll(
          ParquetFile.guard(
              file.name(), () -> PageZones.ranges(file, group, schema, condition, counts)));
      Arrays.fill(readers, null);
      Arrays.fill(positions, 0);
      long rowBytes = file.footer().row_groups.get(group).total_byte_size / file.rows(group);
      stretchRows = (int) Math.max(16, Math.min(Batch.ROWS, STRETCH_BYTES / Math.max(rowBytes, 1)));
    }
    long[] range = ranges.getFirst();
    long from = range[0];
    int count = (int) Math.min(stretchRows, range[1] - from);
    range[0] += count;
    if (range[0] == range[1]) {
      ranges.removeFirst();
    }
    return new Stretch(
        file.firstRow(group) + from,
        new Columns(
            count,
            (index, chosen) ->
                ParquetFile.guard(file.name(), () -> read(index, from, count, chosen))));
  }

  private Vector read(int index, long from, int count, int @Nullable [] chosen) {
    Field field = schema.field(index);
    ColumnReader reader = readers[index];
    if (reader == null) {
      FileColumn column = field.type() == Primitive.VOID ? null : file.root().child(field, index);
      if (column == null) {
        return Vectors.nulls(field.type(), chosen == null ? count : chosen.length);
      }
      reader =
          NestedReaders.of(
              column,
              field.type(),
              (leaf, type) ->
                  new LeafReader(
                      file.input(),
                      file.chunk(group, leaf).meta_data,
                      leaf,
                      type,
                      LeafType.reader(leaf.asLeaf(), type, file.calendar()),
                      () -> counts.add(ReadCounts.Kind.PAGES_READ, 1)));
      readers[index] = reader;
    }
    if (from < positions[index]) {
      throw new IllegalStateException("the column " + field.name() + " was asked for twice");
    }
    reader.skip(from - positions[index]);
    positions[index] = from + count;
    return chosen == null
        ? NestedReaders.sized(reader.read(count), count)
        : reader.pick(count, chosen);
  }
}
