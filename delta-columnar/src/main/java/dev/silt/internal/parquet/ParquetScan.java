package dev.silt.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.util.ValueLimit;
import dev.silt.internal.util.Workers;
import dev.silt.io.FileInput;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.Iterator;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Walks the rows of a file that a condition may match, a stretch at a time. A column is decoded
 * only for the stretches in which it is asked for; one that the file lacks is NULL. Its memory is
 * given back at the end, or when the file is closed.
 */
public final class ParquetScan {
  private final ParquetFile file;
  private final StructType schema;
  private final Expr condition;
  private final ReadCounts counts;
  private final ScanBuffers buffers;
  private final long stretchBytes;
  private final Iterator<Integer> groups;
  private final @Nullable ColumnReader[] readers;
  private final long[] positions;
  private final Deque<long[]> ranges = new ArrayDeque<>();
  private BitSet expected = new BitSet();
  private BitSet deciding = new BitSet();
  private @Nullable ReadAhead ahead;
  private int group;
  private @Nullable RowSizes sizes;
  private long reserved;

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
    buffers = new ScanBuffers(file.reserve());
    stretchBytes = file.memory().batchBytes();
    readers = new ColumnReader[schema.size()];
    positions = new long[schema.size()];
    expected.set(0, schema.size());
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

  /**
   * Says which columns will be read, so that no others are fetched ahead or make stretches shorter.
   * Default: all.
   */
  public ParquetScan expecting(BitSet columns) {
    expected = columns;
    return this;
  }

  /** Says that these columns, like the condition's, decide whether the others are read at all. */
  public ParquetScan startingWith(BitSet columns) {
    deciding = columns;
    return this;
  }

  /** Returns null at the end. */
  public @Nullable Stretch next() {
    Workers.checkInterrupt();
    while (ranges.isEmpty()) {
      endGroup();
      if (!groups.hasNext()) {
        return null;
      }
      group = groups.next();
      sizes = ParquetFile.guard(file.name(), this::startGroup);
    }
    long[] range = ranges.getFirst();
    long from = range[0];
    int most = (int) Math.min(Batch.ROWS, range[1] - from);
    int count = requireNonNull(sizes).rowsWithin(from, most, stretchBytes);
    range[0] += count;
    if (range[0] == range[1]) {
      ranges.removeFirst();
    }
    reserve(sizes.bytes(from, count));
    return new Stretch(
        file.firstRow(group) + from,
        new Columns(
            count,
            (index, chosen) ->
                ParquetFile.guard(file.name(), () -> read(index, from, count, chosen))));
  }

  private RowSizes startGroup() {
    ranges.addAll(PageZones.ranges(file, group, schema, condition, counts));
    RowSizes wanted = new RowSizes(file, group);
    if (!ranges.isEmpty()) {
      BitSet columns = Exprs.columns(condition).get(0, schema.size());
      columns.or(expected.get(0, schema.size()));
      columns.stream().forEach(index -> count(wanted, index));
      if (file.input().isRemote()) {
        long leaves =
            columns.stream()
                .mapToObj(this::column)
                .filter(Objects::nonNull)
                .flatMap(FileColumn::leaves)
                .count();
        ahead =
            new ReadAhead(file, group, ranges.getFirst()[0], ranges.getLast()[1], leaves, buffers);
      }
    }
    return wanted;
  }

  private void endGroup() {
    Arrays.fill(readers, null);
    Arrays.fill(positions, 0);
    ahead = null;
    reserved = 0;
    buffers.clear();
  }

  private void count(RowSizes wanted, int index) {
    FileColumn column = column(index);
    if (column != null) {
      wanted.add(column, leaf -> pages(file.input(), index, leaf));
    }
  }

  /** Holds room for the stretch. Most are much alike, and then need no word with the account. */
  private void reserve(long estimate) {
    long bytes = Math.min(estimate, ValueLimit.READ_PAGE.bytes());
    if (bytes > reserved) {
      buffers.require(bytes - reserved);
      reserved = bytes;
    } else if (reserved > stretchBytes) {
      buffers.add(bytes - reserved);
      reserved = bytes;
    }
  }

  private PageReader pages(FileInput input, int index, FileColumn leaf) {
    int current = group;
    return new PageReader(
        input,
        file.chunk(current, leaf).meta_data,
        () -> file.pages(current, leaf),
        FileColumn.shownName(schema.field(index)),
        buffers);
  }

  private @Nullable FileColumn column(int index) {
    return schema.field(index).type() == Primitive.VOID
        ? null
        : file.root().child(schema.field(index), index);
  }

  private Vector read(int index, long from, int count, int @Nullable [] chosen) {
    Field field = schema.field(index);
    ColumnReader reader = readers[index];
    if (reader == null) {
      FileColumn column = column(index);
      if (column == null) {
        return Vectors.nulls(field.type(), chosen == null ? count : chosen.length);
      }
      count(requireNonNull(sizes), index);
      ReadAhead remote = ahead;
      if (remote != null && !remote.has(column)) {
        // The condition's columns come first. The others may not be needed at all.
        BitSet tested = Exprs.columns(condition);
        tested.or(deciding);
        IntStream company =
            tested.get(index) ? tested.stream().filter(i -> i < schema.size()) : expected.stream();
        remote.fetch(
            IntStream.concat(IntStream.of(index), company)
                .mapToObj(this::column)
                .filter(Objects::nonNull)
                .toList());
      }
      reader =
          NestedReaders.of(
              column,
              field.type(),
              (leaf, type) ->
                  new LeafReader(
                      pages(remote == null ? file.input() : remote.input(leaf), index, leaf),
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
