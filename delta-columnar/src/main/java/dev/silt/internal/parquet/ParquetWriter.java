package dev.silt.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.skip.MinMax;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Selections;
import dev.silt.internal.util.Workers;
import dev.silt.io.FileOutput;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.parquet.format.SchemaElement;

/**
 * Writes batches to one Parquet file, encoding its columns in parallel. The file appears only if
 * {@link #finish()} succeeds. Not thread-safe.
 */
public final class ParquetWriter implements Closeable {
  static final String NAME = "silt";

  private static final int PAGE_ROWS = 5 * Batch.ROWS;
  private static final long PENDING_BYTES = 16 << 20;
  private static final long GROUP_ROWS = 1 << 20;
  private static final long GROUP_BYTES = 64 << 20;

  /** Below this many values, handing columns to other threads costs more than it saves. */
  private static final int PARALLEL_VALUES = 1 << 14;

  private final FileOutput file;
  private final StructType schema;
  private final Options options;
  private final int[] stored;
  private final List<FileColumn> columns;
  private final List<FileColumn> leaves;
  private final FileLayout layout;
  private final List<MinMax> summaries;
  private final Queue<ChunkWriter.Scratch> scratch = new ConcurrentLinkedQueue<>();
  private final List<Batch> pending = new ArrayList<>();

  /** The current row group by leaf: what is being encoded, and what is copied. */
  private final Map<Integer, ChunkWriter> encoded = new ConcurrentHashMap<>();

  private final Map<Integer, Chunk> copied = new HashMap<>();

  /** Among the stored columns, those that the current row group does not copy. */
  private int[] encodedColumns = {};

  private StructType encodedSchema = StructType.of();
  private int pendingRows;
  private long pendingBytes;
  private long groupRows;
  private long rows;

  /** How to write. {@code bloomFilters} are by the name of a top-level column. */
  public record Options(Codec codec, Map<String, BloomSpec> bloomFilters, Workers workers) {}

  /**
   * What was written.
   *
   * @param columns the statistics of each leaf, by its names from the top
   */
  public record Result(long rows, long bytes, Map<List<String>, MinMax> columns) {}

  /** Creates the file, once it is clear that Parquet can hold the schema. */
  public ParquetWriter(Supplier<FileOutput> create, StructType schema, Options options) {
    this.schema = schema;
    this.options = options;
    List<SchemaElement> elements = SchemaWriter.write(schema);
    FileColumn root = SchemaReader.read(elements);
    stored = SchemaWriter.stored(schema);
    columns = root.children();
    leaves = root.leaves().toList();
    summaries = leaves.stream().map(leaf -> new MinMax()).toList();
    file = create.get();
    layout = new FileLayout(file, elements, leaves);
    encodeAllBut(new BitSet());
  }

  private void encodeAllBut(BitSet copiedColumns) {
    encodedColumns = Selections.where(stored.length, i -> !copiedColumns.get(stored[i]));
    encodedSchema = schema.select(Selections.take(stored, encodedColumns));
  }

  /** Adds rows. While a row group is being copied, the copied columns are not looked at. */
  public void write(Columns rows) {
    Batch batch =
        new Columns(rows.size(), i -> rows.get(stored[encodedColumns[i]])).toBatch(encodedSchema);
    for (int from = 0; from < batch.size(); ) {
      int count = Math.min(batch.size() - from, Batch.ROWS);
      pending.add(batch.slice(from, count));
      pendingRows += count;
      pendingBytes += batch.byteSize() * count / batch.size();
      from += count;
      if (pendingRows > PAGE_ROWS - Batch.ROWS / 2 || pendingBytes >= PENDING_BYTES) {
        endPages();
        if (copied.isEmpty() && (groupRows >= GROUP_ROWS || bufferedBytes() >= GROUP_BYTES)) {
          endRowGroup();
        }
      }
    }
  }

  /** Which of our columns can be taken from a row group of another file without decoding them. */
  public BitSet copyable(ParquetFile source, int group) {
    BitSet copyable = new BitSet();
    for (int i = 0; i < stored.length; i++) {
      FileColumn theirs = source.root().child(schema.field(stored[i]), i);
      boolean needsFilter = options.bloomFilters().containsKey(columns.get(i).name());
      copyable.set(
          stored[i],
          theirs != null
              && theirs.name().equals(columns.get(i).name())
              && theirs.storedLike(columns.get(i))
              && theirs
                  .leaves()
                  .allMatch(
                      leaf ->
                          !source.calendar().affects(leaf.type(), false)
                              && Codec.isPortable(source.chunk(group, leaf).meta_data.codec)
                              && source.summary(group, leaf).isPresent()
                              && (!needsFilter
                                  || source
                                      .chunk(group, leaf)
                                      .meta_data
                                      .isSetBloom_filter_offset())));
    }
    return copyable;
  }

  /**
   * Starts a row group whose {@code chosen} columns, all {@link #copyable}, are those of another
   * file's. Write as many rows as that row group has, then call {@link #endRowGroup()}.
   */
  public void copyRowGroup(ParquetFile source, int group, BitSet chosen) {
    endRowGroup();
    for (int i = 0; i < stored.length; i++) {
      if (chosen.get(stored[i])) {
        Iterator<FileColumn> ours = columns.get(i).leaves().iterator();
        requireNonNull(source.root().child(schema.field(stored[i]), i))
            .leaves()
            .forEach(
                leaf ->
                    copied.put(
                        ours.next().asLeaf().index(),
                        ParquetFile.guard(
                            source.name(),
                            () ->
                                Chunk.copy(
                                    source,
                                    group,
                                    leaf,
                                    source.summary(group, leaf).orElseThrow()))));
      }
    }
    groupRows = copied.isEmpty() ? 0 : source.rows(group);
    encodeAllBut(chosen);
  }

  /** Encodes the rows that wait for their page to fill, so that they take less memory. */
  public void endPages() {
    if (pendingRows == 0) {
      return;
    }
    forEach(
        encodedColumns.length,
        pendingRows,
        (index, buffers) -> {
          FileColumn column = columns.get(encodedColumns[index]);
          pending.forEach(
              batch ->
                  Shredder.shred(
                      column,
                      batch.column(index),
                      (leaf, part) -> writer(leaf).add(part, buffers)));
          column.leaves().forEach(leaf -> writer(leaf.asLeaf().index()).endPage(buffers));
        });
    groupRows += copied.isEmpty() ? pendingRows : 0;
    pending.clear();
    pendingRows = 0;
    pendingBytes = 0;
  }

  public void endRowGroup() {
    endPages();
    if (groupRows == 0) {
      return;
    }
    Chunk[] chunks = new Chunk[leaves.size()];
    forEach(
        chunks.length,
        groupRows,
        (leaf, buffers) -> {
          Chunk copy = copied.get(leaf);
          chunks[leaf] = copy != null ? copy : writer(leaf).finish(buffers);
          summaries.get(leaf).add(chunks[leaf].summary());
        });
    try {
      layout.addRowGroup(groupRows, List.of(chunks));
    } catch (IOException e) {
      throw Failures.of("write", file.name(), e);
    }
    rows += groupRows;
    groupRows = 0;
    encoded.clear();
    copied.clear();
    encodeAllBut(new BitSet());
  }

  /** The encoded bytes that wait for the row group to end. */
  public long bufferedBytes() {
    return encoded.values().stream().mapToLong(ChunkWriter::storedBytes).sum();
  }

  /** About how large the file is with the pages encoded so far. */
  public long size() {
    return layout.size() + bufferedBytes();
  }

  public Result finish() {
    endRowGroup();
    try {
      layout.finish();
    } catch (IOException e) {
      throw Failures.of("write", file.name(), e);
    }
    Map<List<String>, MinMax> statistics = new HashMap<>();
    leaves.forEach(
        leaf -> statistics.put(leaf.asLeaf().path(), summaries.get(leaf.asLeaf().index())));
    return new Result(rows, layout.size(), statistics);
  }

  @Override
  public void close() {
    Failures.closeQuietly(file);
  }

  private ChunkWriter writer(int leaf) {
    return encoded.computeIfAbsent(
        leaf,
        index -> {
          List<String> path = leaves.get(index).asLeaf().path();
          return new ChunkWriter(
              leaves.get(index),
              options.codec(),
              path.size() == 1 ? options.bloomFilters().get(path.get(0)) : null);
        });
  }

  private void forEach(int count, long rowsEach, BiConsumer<Integer, ChunkWriter.Scratch> action) {
    IntConsumer withBuffers =
        index -> {
          ChunkWriter.Scratch buffers =
              Objects.requireNonNullElseGet(scratch.poll(), ChunkWriter.Scratch::new);
          action.accept(index, buffers);
          scratch.add(buffers);
        };
    if (count * rowsEach < PARALLEL_VALUES) {
      IntStream.range(0, count).forEach(withBuffers);
    } else {
      options.workers().forEach(count, withBuffers);
    }
  }
}
