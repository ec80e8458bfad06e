package dev.silt.internal.write;

import dev.silt.action.AddFile;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.keys.KeyIndex;
import dev.silt.internal.spill.ExternalSort;
import dev.silt.internal.spill.SortedRows;
import dev.silt.internal.table.Layout;
import dev.silt.internal.table.PartitionValues;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.util.Selections;
import dev.silt.internal.util.Workers;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Sends finished rows to the files of their partitions, and starts a new file at the target size.
 * Thread-safe.
 */
public final class RowWriter implements AutoCloseable {
  /**
   * Rows that go to more partitions than this are sorted first, so that each still gets one file.
   */
  private static final int MAX_OPEN_FILES = 100;

  private static final long MAX_BUFFER_BYTES = 256 << 20;
  private static final long SMALL_BUFFER_BYTES = 8 << 20;

  private final Job job;
  private final Layout layout;
  private final FileFormat.Kind kind;
  private final StructType schema;
  private final boolean traced;
  private final UnaryOperator<AddFile> describe;
  private final long targetSize;
  private final long budget;
  private final Map<Map<String, String>, DataFile> open = new ConcurrentHashMap<>();
  private final List<Batch> buffer = new ArrayList<>();
  private final @Nullable Map<String, String> onlyPartition;
  private @Nullable ExternalSort overflow;
  private long bufferedRows;
  private long bufferedBytes;
  private long rows;

  public RowWriter(Job job, FileFormat.Kind kind) {
    this(job, kind, job.format().rowSchema(kind));
  }

  /** {@code schema} is the kind's {@link FileFormat#rowSchema}, perhaps with {@link RowOrigins}. */
  public RowWriter(Job job, FileFormat.Kind kind, StructType schema) {
    this(
        job,
        kind,
        schema,
        job.layout().partitionColumns().length == 0 ? Map.of() : null,
        job.layout().get(TableProperty.TARGET_FILE_SIZE),
        file -> file);
  }

  /** {@code onlyPartition} is that of all rows, if it is known. */
  public RowWriter(
      Job job,
      FileFormat.Kind kind,
      StructType schema,
      @Nullable Map<String, String> onlyPartition,
      long targetSize,
      UnaryOperator<AddFile> describe) {
    this.job = job;
    this.kind = kind;
    this.onlyPartition = onlyPartition;
    this.targetSize = targetSize;
    this.describe = describe;
    layout = job.layout();
    this.schema = schema;
    traced = RowOrigins.areIn(schema);
    budget = job.log().config().memoryBudget();
  }

  public void write(Columns columns) {
    if (columns.size() > 0) {
      add(columns.toBatch(schema));
    }
  }

  private synchronized void add(Batch batch) {
    buffer.add(batch);
    rows += batch.size();
    bufferedRows += batch.size();
    bufferedBytes += batch.byteSize();
    boolean full =
        onlyPartition == null
            ? bufferedBytes >= Math.min(budget / 4, MAX_BUFFER_BYTES)
            : bufferedRows >= Batch.ROWS / 4 || bufferedBytes >= SMALL_BUFFER_BYTES;
    if (full) {
      flush(false);
    }
  }

  /** Finishes all files, and returns the number of rows written. */
  public synchronized long finish() {
    flush(true);
    if (overflow != null) {
      SortedRows sorted = overflow.sorted();
      for (Batch some = sorted.about(budget / 8);
          some.size() > 0;
          some = sorted.about(budget / 8)) {
        int last = some.size() - 1;
        distribute(
            some,
            new KeyIndex(keys(some), some.size()),
            partition -> partition[partition.length - 1] == last);
      }
    }
    List<Map<String, String>> partitions = List.copyOf(open.keySet());
    job.workers().forEach(partitions.size(), i -> finish(partitions.get(i)));
    return rows;
  }

  private void flush(boolean last) {
    if (buffer.isEmpty()) {
      return;
    }
    Batch all = buffer.size() == 1 ? buffer.get(0) : Batch.concat(schema, buffer);
    buffer.clear();
    bufferedRows = 0;
    bufferedBytes = 0;
    if (onlyPartition != null) {
      append(onlyPartition, all, Selections.range(0, all.size()));
      return;
    }
    KeyIndex index = new KeyIndex(keys(all), all.size());
    if (overflow == null
        && !last
        && Math.max(open.size(), index.firstRows().length) > MAX_OPEN_FILES) {
      overflow = new ExternalSort(schema, job.log().config(), budget / 2);
    }
    if (overflow == null) {
      distribute(all, index, partition -> !last);
    } else {
      // Partitions stay together by their hash, and the rows in each keep their order.
      long[] order = KeyIndex.hash(keys(all), all.size());
      Arrays.setAll(
          order, row -> (order[row] << Integer.SIZE) | ((rows - all.size() + row) & 0xffffffffL));
      overflow.add(overflow.keyed(Columns.of(all), order));
    }
  }

  private List<Vector> keys(Batch all) {
    return Arrays.stream(layout.partitionColumns()).mapToObj(all::column).toList();
  }

  /** {@code moreToCome} tells from a partition's rows whether its file must stay open. */
  private void distribute(Batch all, KeyIndex index, Predicate<int[]> moreToCome) {
    List<Vector> keys = keys(all);
    int[] firstRows = index.firstRows();
    (firstRows.length > MAX_OPEN_FILES ? job.log().io() : job.workers())
        .forEach(
            firstRows.length,
            i -> {
              Map<String, String> partition = PartitionValues.format(layout, keys, firstRows[i]);
              int[] chosen = index.rowsFrom(firstRows[i]);
              append(partition, all, chosen);
              DataFile file = open.get(partition);
              if (!moreToCome.test(chosen)) {
                finish(partition);
              } else if (file != null) {
                file.writer().endPages();
              }
            });
    if (open.values().stream().mapToLong(file -> file.writer().bufferedBytes()).sum()
        > budget / 2) {
      open.values().forEach(file -> file.writer().endRowGroup());
    }
  }

  private void append(Map<String, String> partition, Batch all, int[] chosen) {
    for (int from = 0; from < chosen.length; from += Batch.ROWS) {
      Workers.checkInterrupt();
      DataFile file = open.computeIfAbsent(partition, key -> new DataFile(job, kind, key));
      Columns some =
          Columns.of(all)
              .filter(Arrays.copyOfRange(chosen, from, Math.min(from + Batch.ROWS, chosen.length)));
      file.writer().write(some);
      if (traced) {
        file.addOrigins(some.get(schema.size() - 1));
      }
      if (file.writer().size() >= targetSize) {
        finish(partition);
      }
    }
  }

  private void finish(Map<String, String> partition) {
    try (DataFile file = open.remove(partition)) {
      if (file != null) {
        file.finish(describe);
      }
    }
  }

  @Override
  public void close() {
    open.values().forEach(DataFile::close);
    if (overflow != null) {
      overflow.close();
    }
  }
}
