package dev.silt.internal.edit;

import dev.silt.action.AddFile;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.parquet.ParquetFile;
import dev.silt.internal.parquet.ParquetWriter;
import dev.silt.internal.read.ChangeFeed;
import dev.silt.internal.read.TableReader;
import dev.silt.internal.table.Layout;
import dev.silt.internal.util.Selections;
import dev.silt.internal.write.ChangeWriter;
import dev.silt.internal.write.DataFile;
import dev.silt.internal.write.FileFormat;
import dev.silt.internal.write.Job;
import dev.silt.internal.write.RowRules;
import dev.silt.internal.write.RowWriter;
import dev.silt.types.Primitive;
import dev.silt.vector.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Applies the edits of one file. */
final class FileEditor {
  private final Job job;
  private final Layout layout;
  private final TableReader reader;
  private final FileEdits edits;
  private final AddFile file;
  private final List<RowAction> actions;

  private final ChangeWriter changes;

  /** Takes the updated rows that do not stay in their place. */
  private final RowWriter moved;

  private final RoaringBitmap deleted;
  private final int width;

  /** New values for some rows of a stretch. */
  private record Update(int[] rows, Columns values, BitSet changed) {}

  FileEditor(
      Job job,
      TableReader reader,
      FileEdits edits,
      List<RowAction> actions,
      ChangeWriter changes,
      RowWriter moved) {
    this.job = job;
    this.reader = reader;
    this.edits = edits;
    this.actions = actions;

    this.changes = changes;
    this.moved = moved;
    layout = job.layout();
    file = edits.file();
    deleted = reader.deleted(file.deletionVector());
    width = layout.schema().size();
  }

  /** Returns the file's new deletion vector, unless no row is left. */
  Optional<RoaringBitmap> mark() {
    RoaringBitmap all = RoaringBitmap.or(deleted, edits.positions());
    return all.getLongCardinality() == reader.storedRows(file)
        ? Optional.empty()
        : Optional.of(all);
  }

  /** Writes the updated rows elsewhere, and all changes to the feed. */
  void moveOut() {
    if (changes.isOn() || actions.stream().anyMatch(action -> action.update() != null)) {
      RoaringBitmap positions = edits.positions();
      try (ParquetFile parquet = reader.open(file.path())) {
        reader
            .rows(file, parquet, Predicates.TRUE, 0, parquet.rowGroups())
            .drain(
                rows -> {
                  int[] touched = reader.among(rows, positions);
                  edit(
                      rows.keep(touched),
                      some ->
                          Arrays.stream(reader.among(rows, some))
                              .map(row -> Arrays.binarySearch(touched, row))
                              .toArray(),
                      action -> false);
                });
      }
    }
  }

  /** Writes the file anew, and returns how many rows were carried over unchanged. */
  long rewrite() {
    RoaringBitmap gone = deleted.clone();
    IntStream.range(0, actions.size())
        .filter(action -> !staysInPlace(action))
        .forEach(action -> gone.or(edits.positions(action)));
    if (gone.getLongCardinality() == reader.storedRows(file)) {
      moveOut();
      return 0;
    }
    try (ParquetFile parquet = reader.open(file.path());
        DataFile out = new DataFile(job, FileFormat.Kind.KEPT_ROWS, file.partitionValues())) {
      for (int group = 0; group < parquet.rowGroups(); group++) {
        rewrite(parquet, group, gone, out.writer());
      }
      out.finish(added -> added);
      return parquet.rows() - deleted.getLongCardinality() - edits.positions().getLongCardinality();
    }
  }

  /** A row group that loses no row keeps the chunks of its unchanged columns as they are. */
  private void rewrite(ParquetFile parquet, int group, RoaringBitmap gone, ParquetWriter out) {
    long first = parquet.firstRow(group);
    long end = parquet.firstRow(group + 1);
    BitSet copied =
        first == end || gone.intersects(first, end) ? new BitSet() : out.copyable(parquet, group);
    copied.clear(width, width + 2);
    IntStream.range(0, actions.size())
        .filter(action -> first < end && edits.positions(action).intersects(first, end))
        .mapToObj(action -> actions.get(action).update())
        .filter(Objects::nonNull)
        .forEach(plan -> copied.andNot(plan.changed()));
    if (!copied.isEmpty()) {
      out.copyRowGroup(parquet, group, copied);
    }
    reader
        .rows(file, parquet, Predicates.TRUE, group, group + 1)
        .drain(
            rows ->
                out.write(
                    patch(
                        rows,
                        edit(rows, some -> reader.among(rows, some), this::staysInPlace),
                        reader.among(rows, gone))));
    if (!copied.isEmpty()) {
      out.endRowGroup();
    }
  }

  private boolean staysInPlace(int action) {
    RowRules.Plan plan = actions.get(action).update();
    return plan != null && Arrays.stream(layout.partitionColumns()).noneMatch(plan.changed()::get);
  }

  /**
   * Carries out the edits of some rows, and returns the updates that stay in place. {@code among}
   * finds the rows that have given positions in the file.
   */
  private List<Update> edit(
      Columns rows, Function<RoaringBitmap, int[]> among, IntPredicate inPlace) {
    int[] joined = among.apply(edits.joined());
    Columns sources = joined.length == 0 ? Columns.none(0) : edits.nextSources(joined.length);
    List<Update> updates = new ArrayList<>();
    for (int action = 0; action < actions.size(); action++) {
      int[] touched = among.apply(edits.positions(action));
      Columns before = rows.filter(touched);
      RowRules.Plan plan = actions.get(action).update();
      if (plan == null) {
        changes.write(before, ChangeFeed.DELETE);
      } else if (touched.length > 0) {
        Update update =
            update(
                plan,
                touched,
                before,
                sources.take(
                    Arrays.stream(touched).map(row -> Arrays.binarySearch(joined, row)).toArray()));
        changes.write(before, "update_preimage");
        changes.write(update.values, "update_postimage");
        if (inPlace.test(action)) {
          updates.add(update);
        } else {
          moved.write(update.values);
        }
      }
    }
    return updates;
  }

  private Update update(RowRules.Plan plan, int[] touched, Columns before, Columns sources) {
    BitSet changed = (BitSet) plan.changed().clone();
    changed.set(TableReader.Extra.ROW_COMMIT_VERSION.in(layout));
    return new Update(touched, updated(layout, plan, before, sources), changed);
  }

  /** An updated row keeps its row id, and gets the version of this commit by having none. */
  static Columns updated(Layout layout, RowRules.Plan plan, Columns before, Columns sources) {
    int width = layout.schema().size();
    return plan.compute()
        .apply(before.beside(width, sources))
        .beside(
            width,
            new Columns(
                before.size(),
                extra ->
                    extra == 0 ? before.get(width) : Vectors.nulls(Primitive.LONG, before.size())));
  }

  /** The stretch with the updates in place and the {@code gone} rows left out. */
  private static Columns patch(Columns rows, List<Update> updates, int[] gone) {
    int[] kept = Selections.complement(gone, rows.size());
    Columns unchanged = rows.filter(kept);
    int[] origins = Selections.range(0, rows.size());
    int next = rows.size();
    for (Update update : updates) {
      for (int row : update.rows) {
        origins[row] = next++;
      }
    }
    int[] picked = Selections.take(origins, kept);
    return new Columns(
        kept.length,
        column ->
            updates.stream().noneMatch(update -> update.changed.get(column))
                ? unchanged.get(column)
                : Vectors.concat(
                        rows.get(column).type(),
                        Stream.concat(
                                Stream.of(rows.get(column)),
                                updates.stream().map(update -> update.values.get(column)))
                            .toList())
                    .take(picked));
  }
}
