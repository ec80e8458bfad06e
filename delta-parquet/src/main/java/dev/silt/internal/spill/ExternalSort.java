package dev.silt.internal.spill;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.read.Source;
import dev.silt.log.SiltConfig;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.LongVector;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sorts rows by a {@code long} key. They are first sorted in runs that fit the processor's cache,
 * which makes moving them much faster. Past the budget, those are merged into one run on disk.
 */
public final class ExternalSort implements AutoCloseable {
  private static final long RUN_BYTES = 16 << 20;
  private static final long BATCH_BYTES = 4 << 20;

  private final StructType schema;
  private final SiltConfig config;
  private final long budget;
  private final List<Batch> unsorted = new ArrayList<>();
  private final Runs onDisk;
  private Runs inMemory;
  private @Nullable SpillFile file;
  private long unsortedBytes;
  private long heldBytes;

  public ExternalSort(StructType columns, SiltConfig config, long budget) {
    schema = columns.plus(new Field("key", Primitive.LONG));
    this.config = config;
    this.budget = budget;
    onDisk = new Runs(schema, config.workers());
    inMemory = new Runs(schema, config.workers());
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

  /** The keys of a batch of {@link #schema()}. */
  public static long[] keys(Batch rows) {
    return ((LongVector) rows.column(rows.columns().size() - 1)).values();
  }

  /** May be called from several threads. */
  public void add(Columns keyedRows) {
    add(keyedRows.toBatch(schema));
  }

  private synchronized void add(Batch rows) {
    unsorted.add(rows);
    unsortedBytes += rows.byteSize();
    if (unsortedBytes > Math.min(RUN_BYTES, budget / 4)) {
      endRun();
    }
    if (heldBytes > budget - budget / 4) {
      spill();
    }
  }

  private void endRun() {
    Batch run = Source.concat(schema, unsorted, config.workers());
    unsorted.clear();
    unsortedBytes = 0;
    heldBytes += run.byteSize();
    inMemory.add(run);
  }

  private void spill() {
    SpillFile out = file == null ? new SpillFile(config.spillDirectory(), schema) : file;
    file = out;
    List<Runs.Block> run = new ArrayList<>();
    for (Iterator<Batch> merged = inMemory.merge(Runs.BLOCK_BYTES); merged.hasNext(); ) {
      List<Batch> some = new ArrayList<>();
      while (some.size() < 32 && merged.hasNext()) {
        some.add(merged.next());
      }
      run.addAll(
          config
              .workers()
              .map(
                  some,
                  rows -> {
                    SpillFile.Block stored = out.write(rows);
                    return new Runs.Block(keys(rows)[0], () -> out.read(stored));
                  }));
    }
    onDisk.add(run);
    inMemory = new Runs(schema, config.workers());
    heldBytes = 0;
  }

  /** Returns all rows in the order of their keys. No row may be added afterwards. */
  public SortedRows sorted() {
    endRun();
    if (file != null) {
      spill();
    }
    return new SortedRows(schema, (file == null ? inMemory : onDisk).merge(BATCH_BYTES));
  }

  @Override
  public void close() {
    if (file != null) {
      file.close();
    }
  }
}
