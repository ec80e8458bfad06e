package dev.silt.internal.write;

import dev.silt.action.AddFile;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.read.ChangeFeed;
import dev.silt.internal.read.Source;
import dev.silt.internal.read.TableReader;
import dev.silt.internal.table.Layout;
import dev.silt.internal.util.Selections;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import org.roaringbitmap.RoaringBitmap;

/**
 * Tells which loaded file a table's rows came from, so that they can be replaced. A loader gives
 * each file a number, its {@link Source.Split#origin}. The numbers travel as a last column to the
 * writer, which keeps them as {@link OriginRuns}. Compaction carries them on; any other rewriting
 * of a row forgets its origin.
 */
public final class RowOrigins {
  private static final Field COLUMN =
      new Field("silt.origin", Primitive.LONG).withMetadata("silt.hidden", true);

  private RowOrigins() {}

  /** The rows with their splits' origins as a last column, if any split has one. */
  public static Source beside(Source rows) {
    if (rows.splits().stream().allMatch(split -> split.origin() == Source.Split.NO_ORIGIN)) {
      return rows;
    }
    int width = rows.schema().size();
    return new Source(
        rows.schema().plus(COLUMN),
        rows.splits().stream()
            .map(
                split ->
                    split.map(
                        cursor -> cursor.map(some -> beside(some, width, row -> split.origin()))))
            .toList());
  }

  private static Columns beside(Columns rows, int width, IntToLongFunction origin) {
    long[] origins = new long[rows.size()];
    Arrays.setAll(origins, origin);
    return rows.beside(width, origins);
  }

  /** Some columns, and then the one that {@link #beside} may have added to some rows. */
  public static StructType after(StructType columns, Source rows) {
    return areIn(rows.schema()) ? columns.plus(COLUMN) : columns;
  }

  /** Whether a data file tells the origins of its rows. */
  public static boolean areIn(AddFile file) {
    return OriginRuns.areIn(file);
  }

  static boolean areIn(StructType columns) {
    return columns.fields().contains(COLUMN);
  }

  /** Data files as {@link FileFormat.Kind#KEPT_ROWS}, followed by their origins if any has some. */
  public static Source read(Job job, List<AddFile> files) {
    return read(
        job.reader(), job.layout(), job.format().rowSchema(FileFormat.Kind.KEPT_ROWS), files);
  }

  /** The same for the first of the columns that a reader gives. */
  public static Source read(
      TableReader reader, Layout layout, StructType schema, List<AddFile> files) {
    if (files.stream().noneMatch(OriginRuns::areIn)) {
      return new Source(schema, reader.source(files, Predicates.TRUE).splits());
    }
    int position = TableReader.Extra.POSITION.in(layout);
    List<Source.Split> splits = new ArrayList<>();
    for (AddFile file : files) {
      OriginRuns runs = OriginRuns.of(file);
      splits.addAll(
          reader
              .source(List.of(file), Predicates.TRUE)
              .map(
                  schema,
                  rows -> {
                    Vector positions = rows.get(position);
                    return beside(rows, schema.size(), row -> runs.at(positions.getLong(row)));
                  })
              .splits());
    }
    return new Source(schema.plus(COLUMN), splits);
  }

  /** How many rows that are not deleted the files have of each origin. */
  public static Map<Long, Long> count(TableReader reader, List<AddFile> files) {
    return count(files, file -> reader.deleted(file.deletionVector()));
  }

  /** How many rows a job has written of each origin. */
  public static Map<Long, Long> written(Job job) {
    return count(job.added(), file -> new RoaringBitmap());
  }

  private static Map<Long, Long> count(
      List<AddFile> files, Function<AddFile, RoaringBitmap> deletions) {
    Map<Long, Long> rows = new HashMap<>();
    for (AddFile file : files) {
      if (OriginRuns.areIn(file)) {
        RoaringBitmap deleted = deletions.apply(file);
        OriginRuns.of(file)
            .forEach(
                (origin, from, to) ->
                    rows.merge(origin, to - from - deleted.rangeCardinality(from, to), Long::sum));
      }
    }
    rows.remove(Source.Split.NO_ORIGIN);
    return rows;
  }

  /**
   * Deletes the rows that the table had of some origins, once the job has written its new rows.
   * Returns how many they were.
   */
  public static long delete(Job job, Set<Long> origins) {
    List<AddFile> files =
        origins.isEmpty()
            ? List.of()
            : job.transaction().snapshot().files().stream()
                .filter(file -> OriginRuns.of(file).hasAny(origins))
                .toList();
    if (files.isEmpty()) {
      return 0;
    }
    job.transaction().checkRowsMayChange();
    try (ChangeWriter changes = new ChangeWriter(job, true)) {
      if (changes.isOn()) {
        job.reader()
            .source(job.added(), Predicates.TRUE)
            .sequential()
            .drain(rows -> changes.write(rows, ChangeFeed.INSERT));
      }
      List<Long> deleted = job.workers().map(files, file -> rewrite(job, file, origins, changes));
      changes.finish();
      return deleted.stream().mapToLong(Long::longValue).sum();
    }
  }

  private static long rewrite(Job job, AddFile file, Set<Long> origins, ChangeWriter changes) {
    Source all = read(job, List.of(file));
    try (RowWriter kept = new RowWriter(job, FileFormat.Kind.KEPT_ROWS, all.schema())) {
      all.sequential()
          .drain(
              rows -> {
                Vector own = rows.get(all.schema().size() - 1);
                int[] gone =
                    Selections.where(rows.size(), row -> origins.contains(own.getLong(row)));
                changes.write(rows.filter(gone), ChangeFeed.DELETE);
                kept.write(rows.filter(Selections.complement(gone, rows.size())));
              });
      return job.removeAll(List.of(file)) - kept.finish();
    }
  }
}
