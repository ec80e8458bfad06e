package dev.silt.internal.spill;

import static java.util.Objects.requireNonNull;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.keys.Order;
import dev.silt.internal.read.Cursor;
import dev.silt.internal.read.Prefetch;
import dev.silt.internal.read.Source;
import dev.silt.log.SiltConfig;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.LongVector;
import dev.silt.vector.Selections;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts rows by a {@code long} key. What exceeds the budget goes to disk as sorted runs of small
 * blocks. Reading the blocks in the order of their first keys then merges any number of runs at
 * once.
 */
public final class ExternalSort implements AutoCloseable {
  private static final long MAX_RUN_BYTES = 1 << 30;
  private static final long BLOCK_BYTES = 128 << 10;
  private static final long BATCH_BYTES = 4 << 20;
  private static final int MIN_BLOCKS_PER_ROUND = 64;

  private final StructType schema;
  private final SiltConfig config;
  private final long runBytes;
  private final List<Batch> buffer = new ArrayList<>();
  private final List<Stored> blocks = new ArrayList<>();
  private @Nullable SpillFile file;
  private long bufferedBytes;
  private int runs;

  private record Stored(long firstKey, SpillFile.Block block) {}

  /** Rows, and the order that sorts them. */
  private record Sorted(Batch rows, int[] order) {
    /** Some rows in their order, in batches of about {@code bytes}. */
    List<Supplier<Columns>> slices(int from, int to, long bytes) {
      int step =
          (int)
              Math.max(
                  1, Math.min(Batch.ROWS, bytes * order.length / Math.max(1, rows.byteSize())));
      return IntStream.iterate(from, at -> at < to, at -> at + step)
          .<Supplier<Columns>>mapToObj(
              at ->
                  () ->
                      Columns.of(rows).take(Arrays.copyOfRange(order, at, Math.min(at + step, to))))
          .toList();
    }
  }

  public ExternalSort(StructType columns, SiltConfig config, long budget) {
    schema = columns.plus(new Field("key", Primitive.LONG));
    this.config = config;
    // Sorting needs the rows twice.
    runBytes = Math.min(budget / 2, MAX_RUN_BYTES);
  }

  /**
   * The rows' columns and then the key: what {@link #add(Columns)} takes and {@link #sorted()}
   * gives.
   */
  public StructType schema() {
    return schema;
  }

  /** Puts keys after the rows' columns. */
  public Columns keyed(Columns rows, long[] keys) {
    return rows.beside(
        schema.size() - 1,
        new Columns(
            rows.size(), column -> new LongVector(Primitive.LONG, rows.size(), keys, null)));
  }

  public void add(Columns keyedRows) {
    add(keyedRows.toBatch(schema));
  }

  private synchronized void add(Batch rows) {
    buffer.add(rows);
    bufferedBytes += rows.byteSize();
    if (bufferedBytes > runBytes) {
      spill();
    }
  }

  private void spill() {
    SpillFile out = file == null ? new SpillFile(config.spillDirectory(), schema) : file;
    file = out;
    runs++;
    Sorted run = sortBuffer();
    blocks.addAll(
        config
            .workers()
            .map(
                run.slices(0, run.order.length, BLOCK_BYTES),
                slice -> {
                  Batch rows = slice.get().toBatch(schema);
                  return new Stored(keys(rows)[0], out.write(rows));
                }));
  }

  private Sorted sortBuffer() {
    Batch all = Source.concat(schema, buffer, config.workers());
    buffer.clear();
    bufferedBytes = 0;
    return new Sorted(all, Order.sort(keys(all)));
  }

  /** The keys of a batch of {@link #schema()}. */
  public static long[] keys(Batch rows) {
    return ((LongVector) rows.column(rows.columns().size() - 1)).values();
  }

  /** Returns all rows in the order of their keys. No row may be added afterwards. */
  public SortedRows sorted() {
    if (file != null) {
      spill();
      blocks.sort(Comparator.comparingLong(Stored::firstKey));
    }
    return new SortedRows(
        schema,
        new Cursor() {
          private Cursor round = () -> null;
          private int nextBlock;

          @Override
          public @Nullable Columns next() {
            Columns rows = round.next();
            while (rows == null && (nextBlock < blocks.size() || !buffer.isEmpty())) {
              int from = nextBlock;
              // Each run leaves up to a block over, so a round takes more than that.
              nextBlock = Math.min(blocks.size(), from + Math.max(MIN_BLOCKS_PER_ROUND, 2 * runs));
              round = merge(from, nextBlock);
              rows = round.next();
            }
            return rows;
          }

          @Override
          public void close() {
            round.close();
          }
        });
  }

  /** Reads more blocks, and gives the rows that no later block can precede. */
  private Cursor merge(int from, int to) {
    buffer.addAll(
        config
            .workers()
            .map(blocks.subList(from, to), stored -> requireNonNull(file).read(stored.block)));
    Sorted all = sortBuffer();
    long[] keys = keys(all.rows);
    long safe = to < blocks.size() ? blocks.get(to).firstKey : Long.MAX_VALUE;
    int count = (int) Arrays.stream(keys).filter(key -> key <= safe).count();
    if (count < keys.length) {
      buffer.add(all.rows.take(Selections.where(keys.length, row -> keys[row] > safe)));
    }
    return Prefetch.inOrder(
        new Source(
            schema,
            all.slices(0, count, BATCH_BYTES).stream()
                .map(
                    slice ->
                        new Source.Split(
                            1, () -> Cursor.over(Stream.of(slice).map(Supplier::get).iterator())))
                .toList()),
        config.workers());
  }

  @Override
  public void close() {
    if (file != null) {
      file.close();
    }
  }
}
