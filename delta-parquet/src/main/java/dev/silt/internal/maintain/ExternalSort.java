package dev.silt.internal.maintain;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.keys.Order;
import dev.silt.internal.parquet.Codec;
import dev.silt.internal.parquet.ParquetWriter;
import dev.silt.internal.read.Cursor;
import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.read.Prefetch;
import dev.silt.internal.read.Source;
import dev.silt.internal.table.Upkeep;
import dev.silt.internal.util.Failures;
import dev.silt.log.SiltConfig;
import dev.silt.storage.LocalStorage;
import dev.silt.storage.Storage;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.LongVector;
import dev.silt.vector.Selections;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts rows by their last column, a BIGINT. What exceeds the budget goes to disk in sorted runs.
 */
final class ExternalSort implements AutoCloseable {
  private static final long MAX_RUN_BYTES = 1 << 30;

  private final StructType schema;
  private final SiltConfig config;
  private final long runBytes;
  private final Storage disk = new LocalStorage();
  private final List<Batch> buffer = new ArrayList<>();
  private final List<Path> runs = new ArrayList<>();
  private final List<Cursor> cursors = new ArrayList<>();
  private @Nullable Path folder;
  private long bufferedBytes;

  ExternalSort(StructType columns, SiltConfig config, long budget) {
    // Plain names and no ids, so that any schema reads back by position.
    schema =
        new StructType(
            IntStream.range(0, columns.size())
                .mapToObj(i -> new Field("c" + i, columns.field(i).type()))
                .toList());
    this.config = config;
    // Sorting needs the rows twice.
    runBytes = Math.min(budget / 2, MAX_RUN_BYTES);
  }

  void add(Columns rows) {
    buffer.add(rows.toBatch(schema));
    bufferedBytes += buffer.get(buffer.size() - 1).byteSize();
    if (bufferedBytes > runBytes) {
      spill();
    }
  }

  /** Passes on all rows in order. */
  void finish(Consumer<Columns> out) {
    if (runs.isEmpty()) {
      emit(out);
      return;
    }
    spill();
    runs.forEach(
        run -> cursors.add(ParquetFiles.cursor(ParquetFiles.open(disk, run.toString()), schema)));
    Map<Cursor, Batch> heads = new LinkedHashMap<>();
    cursors.forEach(cursor -> refill(heads, cursor, List.of()));
    while (!heads.isEmpty()) {
      // No run has anything lower than this beyond the rows at hand.
      long safe =
          heads.values().stream()
              .mapToLong(head -> keys(head)[head.size() - 1])
              .min()
              .orElseThrow();
      new LinkedHashMap<>(heads)
          .forEach(
              (cursor, head) -> {
                int count = Selections.where(head.size(), row -> keys(head)[row] <= safe).length;
                buffer.add(head.slice(0, count));
                refill(
                    heads,
                    cursor,
                    count == head.size()
                        ? List.of()
                        : List.of(head.slice(count, head.size() - count)));
              });
      emit(out);
    }
  }

  /** Tops a run's rows at hand up when they are few, so that each round moves many. */
  private void refill(Map<Cursor, Batch> heads, Cursor cursor, List<Batch> rest) {
    List<Batch> parts = new ArrayList<>(rest);
    Columns more = rest.isEmpty() || rest.get(0).size() < Batch.ROWS / 8 ? cursor.next() : null;
    if (more != null) {
      parts.add(more.toBatch(schema));
    }
    if (parts.isEmpty()) {
      heads.remove(cursor);
    } else {
      heads.put(cursor, parts.size() == 1 ? parts.get(0) : Batch.concat(schema, parts));
    }
  }

  private long[] keys(Batch batch) {
    return ((LongVector) batch.column(schema.size() - 1)).values();
  }

  /** Sorts the buffer, passes it on and empties it. */
  private void emit(Consumer<Columns> out) {
    Batch all = Source.concat(schema, buffer, config.workers());
    buffer.clear();
    bufferedBytes = 0;
    int[] order = Order.sort(keys(all));
    int step =
        (int)
            Math.max(
                16, Math.min(Batch.ROWS, (4L << 20) * order.length / Math.max(1, all.byteSize())));
    List<Source.Split> slices =
        IntStream.iterate(0, from -> from < order.length, from -> from + step)
            .mapToObj(
                from ->
                    new Source.Split(
                        1,
                        () -> {
                          Iterator<int[]> once =
                              List.of(
                                      Arrays.copyOfRange(
                                          order, from, Math.min(from + step, order.length)))
                                  .iterator();
                          return () -> once.hasNext() ? Columns.of(all).take(once.next()) : null;
                        }))
            .toList();
    Prefetch.inOrder(new Source(schema, slices), config.workers()).drain(out);
  }

  private void spill() {
    Path parent =
        folder != null
            ? folder
            : Failures.io(
                "spill to",
                config.spillDirectory().toString(),
                () -> Files.createTempDirectory(config.spillDirectory(), "silt-"));
    folder = parent;
    Path run = parent.resolve(runs.size() + ".parquet");
    runs.add(run);
    try (ParquetWriter writer =
        new ParquetWriter(
            () -> Failures.io("spill to", run.toString(), () -> disk.create(run.toString())),
            schema,
            new ParquetWriter.Options(Codec.UNCOMPRESSED, Map.of(), config.workers()))) {
      emit(writer::write);
      writer.finish();
    }
  }

  @Override
  public void close() {
    cursors.forEach(Cursor::close);
    Stream.concat(runs.stream(), Stream.ofNullable(folder))
        .map(Path::toString)
        .forEach(
            path ->
                Upkeep.quietly(path, () -> Failures.io("delete", path, () -> disk.delete(path))));
  }
}
