package dev.silt.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.silt.action.Action;
import dev.silt.errors.CorruptDataException;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Padding;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.skip.Pruner;
import dev.silt.internal.stats.FileZones;
import dev.silt.internal.stats.HiddenPartitions;
import dev.silt.internal.table.Layout;
import dev.silt.internal.util.Bytes;
import dev.silt.internal.util.Json;
import dev.silt.internal.util.Lazy;
import dev.silt.internal.util.Selections;
import dev.silt.types.Field;
import dev.silt.vector.Batch;
import dev.silt.vector.BytesVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vectors;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * The {@code add} or the {@code remove} actions of a version, held as blocks of columns. Immutable;
 * versions share the blocks that did not change between them.
 */
final class FileSet {
  private static final int SMALL_BLOCK = 256;

  private final LogStore store;
  private final Field kind;
  private final List<Block> blocks;

  private record Block(Batch rows, Lazy<int[]> keyHashes, Lazy<Long> bytes, long heapBytes) {}

  private FileSet(LogStore store, Field kind, List<Block> blocks) {
    this.store = store;
    this.kind = kind;
    this.blocks = blocks;
  }

  static FileSet of(LogStore store, Field kind, List<StructVector> actions) {
    return new FileSet(
        store,
        kind,
        actions.stream()
            .filter(rows -> rows.size() > 0)
            .map(rows -> block(store.table(), Batch.of(rows)))
            .toList());
  }

  private static Block block(String table, Batch rows) {
    return new Block(
        rows,
        new Lazy<>(
            () ->
                IntStream.range(0, rows.size())
                    .map(row -> keyHash(table, (BytesVector) rows.column(0), row))
                    .toArray()),
        new Lazy<>(
            () -> IntStream.range(0, rows.size()).mapToLong(rows.column("size")::getLong).sum()),
        rows.byteSize() + 4L * rows.size());
  }

  /** Most paths are their own keys, and then need no string. */
  private static int keyHash(String table, BytesVector paths, int row) {
    byte[] data = paths.data();
    int start = paths.start(row);
    int length = paths.length(row);
    boolean plain =
        length > 0
            && data[start] != '/'
            && !Bytes.contains(data, start, length, '%')
            && !Bytes.contains(data, start, length, ':');
    return plain
        ? (int) Bytes.hash(data, start, length)
        : hash(Locations.relativize(table, paths.getString(row)));
  }

  private static int hash(String key) {
    byte[] bytes = key.getBytes(UTF_8);
    return (int) Bytes.hash(bytes, 0, bytes.length);
  }

  /** Returns the set as it is after the changes. */
  FileSet apply(FileChanges changes) {
    if (changes.keys().isEmpty()) {
      return this;
    }
    BitSet touched = new BitSet();
    int mask = Integer.highestOneBit(Math.min(changes.keys().size(), 1 << 20)) * 1024 - 1;
    changes.keys().forEach(key -> touched.set(hash(key) & mask));
    List<Block> result =
        new ArrayList<>(
            store
                .config()
                .workers()
                .map(
                    blocks,
                    block -> {
                      int[] hashes = block.keyHashes.get();
                      int[] kept =
                          Selections.where(
                              hashes.length,
                              row ->
                                  !touched.get(hashes[row] & mask)
                                      || !changes.supersedes(action(block.rows, row)));
                      return kept.length == hashes.length
                          ? block
                          : block(store.table(), block.rows.take(kept));
                    }));
    result.removeIf(block -> block.rows.size() == 0);
    List<Action> fresh =
        List.copyOf(kind.equals(ActionCodec.REMOVE) ? changes.removed() : changes.added());
    for (int from = 0; from < fresh.size(); from += Batch.ROWS) {
      Batch rows = encode(kind, fresh.subList(from, Math.min(from + Batch.ROWS, fresh.size())));
      if (!result.isEmpty() && result.get(result.size() - 1).rows.size() < SMALL_BLOCK) {
        rows = Batch.concat(rows.schema(), List.of(result.remove(result.size() - 1).rows, rows));
      }
      result.add(block(store.table(), rows));
    }
    return new FileSet(store, kind, result);
  }

  static Batch encode(Field kind, List<? extends Action> actions) {
    return Batch.of(
        (StructVector) Vectors.of(kind.type(), actions.stream().map(ActionCodec::body).toArray()));
  }

  List<Batch> batches() {
    return blocks.stream().map(Block::rows).toList();
  }

  int size() {
    return blocks.stream().mapToInt(block -> block.rows.size()).sum();
  }

  long bytes() {
    return blocks.stream().mapToLong(block -> block.bytes.get()).sum();
  }

  long heapBytes() {
    return blocks.stream().mapToLong(Block::heapBytes).sum();
  }

  /** The files that may hold rows for which the condition is true. */
  FileSet filter(Layout layout, Expr condition, boolean byStatistics) {
    Expr extended = HiddenPartitions.extend(layout, Padding.onStored(condition, layout.schema()));
    return Exprs.conjuncts(condition).isEmpty()
        ? this
        : of(
            store,
            kind,
            store
                .config()
                .workers()
                .map(
                    batches(),
                    rows ->
                        rows.asStruct()
                            .take(
                                Pruner.candidates(
                                    extended, new FileZones(layout, rows, byStatistics)))));
  }

  /** A list that makes each action when it is asked for. */
  <T extends Action> List<T> asList(Class<T> type) {
    int[] starts = new int[blocks.size() + 1];
    for (int i = 0; i < blocks.size(); i++) {
      starts[i + 1] = starts[i] + blocks.get(i).rows.size();
    }
    return new AbstractList<>() {
      @Override
      public T get(int index) {
        int found = Arrays.binarySearch(starts, Objects.checkIndex(index, size()));
        int block = found >= 0 ? found : -found - 2;
        return type.cast(action(blocks.get(block).rows, index - starts[block]));
      }

      @Override
      public int size() {
        return starts[blocks.size()];
      }
    };
  }

  private Action action(Batch rows, int row) {
    try {
      return requireNonNull(ActionCodec.decode(kind.name(), Json.object(rows.asStruct().get(row))));
    } catch (IllegalArgumentException e) {
      throw new CorruptDataException(
          "A checkpoint of %s is malformed: %s. Restore it from a backup."
              .formatted(store.table(), e.getMessage()),
          e);
    }
  }
}
