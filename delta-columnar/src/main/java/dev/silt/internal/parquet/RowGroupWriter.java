package dev.silt.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.util.Memory;
import dev.silt.internal.util.Reservation;
import dev.silt.internal.util.Selections;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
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
import java.util.stream.IntStream;

/**
 * Encodes rows into row groups, one after another, for any {@link ParquetWriter} of the same
 * schema. Columns are encoded in parallel. Not thread-safe.
 */
public final class RowGroupWriter implements AutoCloseable {
  private static final int PAGE_ROWS = 5 * Batch.ROWS;
  private static final long PENDING_BYTES = 16 << 20;
  private static final long GROUP_ROWS = 1 << 20;
  private static final long GROUP_BYTES = 64 << 20;

  /** Below this many bytes, handing columns to other threads costs more than it saves. */
  private static final int PARALLEL_BYTES = 1 << 17;

  private final StructType schema;
  private final ParquetWriter.Options options;
  private final Memory memory;

  /** What the writer may hold even if the account refuses, so that no row group is tiny. */
  private final long floor;

  private final int[] stored;
  private final List<FileColumn> columns;
  private final List<FileColumn> leaves;
  private final Queue<ChunkWriter.Scratch> scratch = new ConcurrentLinkedQueue<>();
  private final List<Batch> pending = new ArrayList<>();

  /** The row group by leaf: what is being encoded, and what is copied. */
  private final Map<Integer, ChunkWriter> encoded = new ConcurrentHashMap<>();

  private final Map<Integer, Chunk> copied = new HashMap<>();

  /** Among the stored columns, those that the row group does not copy. */
  private int[] encodedColumns = {};

  private StructType encodedSchema = StructType.of();
  private Reservation held;
  private boolean refused;
  private int pendingRows;
  private long pendingBytes;
  private long encodedBytes;
  private long storedBytes;
  private long groupRows;

  public RowGroupWriter(StructType schema, ParquetWriter.Options options) {
    this.schema = schema;
    this.options = options;
    memory = options.workers().memory();
    floor = Math.min(memory.budget() / 64, 4 << 20);
    held = memory.buffer();
    FileColumn root = SchemaReader.read(SchemaWriter.write(schema));
    stored = SchemaWriter.stored(schema);
    columns = root.children();
    leaves = root.leaves().toList();
    encodeAllBut(new BitSet());
  }

  private void encodeAllBut(BitSet copiedColumns) {
    encodedColumns = Selections.where(stored.length, i -> !copiedColumns.get(stored[i]));
    encodedSchema = schema.select(Selections.take(stored, encodedColumns));
  }

  /**
   * Adds rows, even if the row group {@link #isFull()}. Copied columns are not looked at, nor those
   * beyond the schema.
   */
  public void write(Columns rows) {
    Batch batch =
        new Columns(rows.size(), i -> rows.get(stored[encodedColumns[i]])).toBatch(encodedSchema);
    for (int from = 0; from < batch.size(); ) {
      int count = Math.min(batch.size() - from, Batch.ROWS);
      pending.add(batch.slice(from, count));
      pendingRows += count;
      pendingBytes += batch.byteSize() * count / batch.size();
      from += count;
      account();
      if (pendingRows > PAGE_ROWS - Batch.ROWS / 2
          || pendingBytes >= (refused ? floor / 2 : PENDING_BYTES)) {
        endPages();
      }
    }
  }

  private void account() {
    long bytes = pendingBytes + encodedBytes;
    // Giving bytes back always succeeds, so it does not show that there is room again.
    if (bytes > held.bytes()) {
      refused = !held.tryResize(bytes);
    }
    held.resize(bytes);
  }

  /**
   * Whether it is time to {@link #finish()}, by the row group's size or because memory is short.
   * One that copies columns is never full.
   */
  public boolean isFull() {
    return copied.isEmpty()
        && (groupRows >= GROUP_ROWS
            || storedBytes >= GROUP_BYTES
            || (refused && held.bytes() > floor));
  }

  /** The rows of the row group so far. */
  public long rows() {
    return groupRows + (copied.isEmpty() ? pendingRows : 0);
  }

  /** About what the pages encoded so far will take in a file. */
  public long bufferedBytes() {
    return storedBytes;
  }

  /** The memory that the writer holds, which passes to the row group. */
  public long heldBytes() {
    return held.bytes();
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
   * Makes the {@code chosen} columns of an empty row group, all {@link #copyable}, those of another
   * file's. Write as many rows as that row group has. The source must stay open until the row group
   * has been added to a file.
   */
  public void copy(ParquetFile source, int group, BitSet chosen) {
    if (rows() > 0) {
      throw new IllegalStateException("Only an empty row group can copy columns");
    }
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
        pendingBytes,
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
    storedBytes = encoded.values().stream().mapToLong(ChunkWriter::storedBytes).sum();
    encodedBytes = encoded.values().stream().mapToLong(ChunkWriter::heldBytes).sum();
    account();
  }

  /** Ends the row group, which may have no rows, and starts the next. */
  public RowGroup finish() {
    endPages();
    Chunk[] chunks = new Chunk[groupRows == 0 ? 0 : leaves.size()];
    forEach(
        chunks.length,
        encodedBytes,
        (leaf, buffers) -> {
          Chunk copy = copied.get(leaf);
          chunks[leaf] = copy != null ? copy : writer(leaf).finish(buffers);
        });
    held.resize(encoded.values().stream().mapToLong(ChunkWriter::heldBytes).sum());
    RowGroup group = new RowGroup(groupRows, List.of(chunks), held);
    held = memory.buffer();
    close();
    return group;
  }

  /** Drops the rows that are in no finished row group. */
  @Override
  public void close() {
    pending.clear();
    encoded.clear();
    copied.clear();
    scratch.clear();
    pendingRows = 0;
    pendingBytes = 0;
    encodedBytes = 0;
    storedBytes = 0;
    groupRows = 0;
    refused = false;
    encodeAllBut(new BitSet());
    held.close();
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

  private void forEach(int count, long bytes, BiConsumer<Integer, ChunkWriter.Scratch> action) {
    IntConsumer withBuffers =
        index -> {
          ChunkWriter.Scratch buffers =
              Objects.requireNonNullElseGet(scratch.poll(), ChunkWriter.Scratch::new);
          action.accept(index, buffers);
          scratch.add(buffers);
        };
    if (bytes < PARALLEL_BYTES) {
      IntStream.range(0, count).forEach(withBuffers);
    } else {
      options.workers().forEach(count, withBuffers);
    }
  }
}
