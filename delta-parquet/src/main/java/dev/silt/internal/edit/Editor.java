package dev.silt.internal.edit;

import dev.silt.action.AddFile;
import dev.silt.action.DeletionVector;
import dev.silt.internal.deletion.DeletionVectors;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.read.TableReader;
import dev.silt.internal.stats.StatisticsWriter;
import dev.silt.internal.table.TableFeature;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Lazy;
import dev.silt.internal.util.Workers;
import dev.silt.internal.write.ChangeWriter;
import dev.silt.internal.write.FileFormat;
import dev.silt.internal.write.Job;
import dev.silt.internal.write.RowRules;
import dev.silt.internal.write.RowWriter;
import dev.silt.io.FileOutput;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.Vector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Changes rows in two passes. The first reads the columns that decide which rows are touched. The
 * second marks them in deletion vectors or rewrites their files, and writes the change feed.
 */
public final class Editor implements AutoCloseable {
  private final Job job;
  private final TableReader reader;
  private final List<RowAction> actions;
  private final long[] counts;
  private final List<FileEdits> edits = new ArrayList<>();
  private final LongAdder copiedRows = new LongAdder();
  private final Map<AddFile, RoaringBitmap> vectors =
      Collections.synchronizedMap(new LinkedHashMap<>());
  private @Nullable ChangeWriter changes;
  private boolean oneAtATime;
  private long scanMillis;
  private boolean movedOut;

  /** Decides about some live rows of a file. */
  interface Finder {
    /** Reports each touched row, in ascending order. Called from several threads. */
    void find(Columns rows, Touch touch);
  }

  /** Takes note that a row gets an action. {@code sourceRow} is -1 unless the action reads one. */
  interface Touch {
    void row(int row, int action, int sourceRow);
  }

  Editor(Job job, List<RowAction> actions) {
    this.job = job;
    this.actions = actions;
    reader = job.reader();
    counts = new long[actions.size()];
  }

  /** Finds the rows for which a condition is true, to apply one action to them. */
  public static Editor where(Job job, Expr condition, RowAction action) {
    job.transaction().checkRowsMayChange();
    Editor editor = new Editor(job, List.of(action));
    List<AddFile> files = List.copyOf(job.transaction().readFiles(condition));
    // A change feed may consist of removed files, but only if it has nothing else.
    if (action.update() == null
        && files.stream().allMatch(file -> editor.reader.matchesWhole(file, condition))) {
      editor.counts[0] = job.removeAll(files);
    } else {
      editor.findMatches(files, condition, action.update());
    }
    return editor;
  }

  /**
   * With deletion vectors, updated rows move out as they are found, so that no column is decoded
   * twice. Remote files are better read again, as only then is it known which to fetch whole.
   */
  private void findMatches(List<AddFile> files, Expr condition, RowRules.@Nullable Plan update) {
    movedOut =
        update != null
            && marks()
            && !job.layout().get(TableProperty.CHANGE_DATA_FEED)
            && !job.log().storage().isRemote();
    try (RowWriter moved = new RowWriter(job, FileFormat.Kind.KEPT_ROWS)) {
      find(
          files,
          condition,
          new Batch(StructType.of(), 0, List.of()),
          (rows, touch) -> {
            int[] touched = condition.select(rows);
            for (int row : touched) {
              touch.row(row, 0, -1);
            }
            if (update != null && movedOut && touched.length > 0) {
              moved.write(
                  FileEditor.updated(
                      job.layout(), update, rows.keep(touched), Columns.none(touched.length)));
            }
          });
      moved.finish();
    }
  }

  private boolean marks() {
    return job.layout().uses(TableFeature.DELETION_VECTORS, TableProperty.DELETION_VECTORS);
  }

  /** Reads the files side by side, and passes on their rows with each file's number. */
  void scan(List<AddFile> files, Expr pruning, BiConsumer<Integer, Columns> action) {
    job.progress().expect(2 * Job.bytes(files));
    TableReader keys = job.reader().expecting(Exprs.columns(pruning));
    reader
        .workers(files)
        .forEach(
            files.size(),
            file -> {
              keys.candidates(files.get(file), pruning, 0, Integer.MAX_VALUE)
                  .drain(rows -> action.accept(file, rows));
              job.progress().advance(files.get(file).size());
            });
  }

  /** The first pass. Rows for which {@code pruning} is not true may be passed over. */
  void find(List<AddFile> files, Expr pruning, Batch source, Finder finder) {
    int position = TableReader.Extra.POSITION.in(job.layout());
    List<FileEdits> all = files.stream().map(file -> new FileEdits(file, actions.size())).toList();
    List<IntStream.Builder> sourceRows =
        Stream.generate(IntStream::builder).limit(files.size()).toList();
    scan(
        files,
        pruning,
        (file, rows) -> {
          Lazy<Vector> positions = new Lazy<>(() -> rows.get(position));
          finder.find(
              rows,
              (row, action, sourceRow) -> {
                all.get(file).add(positions.get().getLong(row), action, sourceRow >= 0);
                if (sourceRow >= 0) {
                  sourceRows.get(file).add(sourceRow);
                }
              });
        });
    for (int file = 0; file < files.size(); file++) {
      PrimitiveIterator.OfInt remaining = sourceRows.get(file).build().iterator();
      all.get(file)
          .sources(
              count ->
                  Columns.of(source)
                      .take(IntStream.range(0, count).map(i -> remaining.nextInt()).toArray()));
    }
    found(all, false);
  }

  /** Ends the first pass. With {@code oneAtATime}, the files share one stream of source rows. */
  void found(List<FileEdits> all, boolean oneAtATime) {
    this.oneAtATime = oneAtATime;
    for (FileEdits own : all) {
      if (own.positions().isEmpty()) {
        job.progress().advance(own.file().size());
      } else {
        edits.add(own);
        Arrays.setAll(
            counts, action -> counts[action] + own.positions(action).getLongCardinality());
      }
    }
    scanMillis = job.elapsedMillis();
  }

  /** Where rows that the same commit inserts must be reported. */
  public ChangeWriter changes() {
    if (changes == null) {
      changes = new ChangeWriter(job, !edits.isEmpty());
    }
    return changes;
  }

  /** The second pass. It finishes the change feed, so inserts come first. */
  public void apply() {
    ChangeWriter feed = changes();
    try (RowWriter moved = new RowWriter(job, FileFormat.Kind.KEPT_ROWS)) {
      (oneAtATime ? new Workers(1) : reader.workers(edits.stream().map(FileEdits::file).toList()))
          .forEach(
              edits.size(),
              i -> {
                FileEdits own = edits.get(i);
                FileEditor editor = new FileEditor(job, reader, own, actions, feed, moved);
                if (marks()) {
                  if (!movedOut) {
                    editor.moveOut();
                  }
                  editor
                      .mark()
                      .ifPresent(
                          deleted ->
                              vectors.put(
                                  own.file()
                                      .withDeletionVector(
                                          own.file().deletionVector(),
                                          StatisticsWriter.widen(
                                              own.file().stats(), reader.storedRows(own.file()))),
                                  deleted));
                } else {
                  copiedRows.add(editor.rewrite());
                }
                job.remove(own.file(), true);
                job.progress().advance(own.file().size());
              });
      moved.finish();
    }
    feed.finish();
    writeVectors();
  }

  private void writeVectors() {
    if (vectors.isEmpty()) {
      return;
    }
    UUID id = UUID.randomUUID();
    try (FileOutput file = job.create(DeletionVectors.name(id))) {
      Iterator<DeletionVector> written =
          DeletionVectors.write(file, id, List.copyOf(vectors.values())).iterator();
      vectors
          .keySet()
          .forEach(
              marked ->
                  job.addAgain(
                      marked
                          .withDeletionVector(written.next(), marked.stats())
                          .withDataChange(true)));
    } catch (IOException e) {
      throw Failures.of("write", job.log().location() + "/" + DeletionVectors.name(id), e);
    }
  }

  /** How many rows got an action. */
  public long count(int action) {
    return counts[action];
  }

  public long copiedRows() {
    return copiedRows.sum();
  }

  /** The files that left the table, as opposed to getting a new deletion vector. */
  public List<AddFile> removedFiles() {
    Set<String> marked = vectors.keySet().stream().map(AddFile::path).collect(Collectors.toSet());
    return job.removed().stream().filter(file -> !marked.contains(file.path())).toList();
  }

  /** The metrics that DELETE and UPDATE share, under Spark's names. */
  public Map<String, Long> metrics() {
    Map<String, Long> metrics = new TreeMap<>();
    metrics.put("numAddedFiles", (long) job.added().size());
    metrics.put("numAddedBytes", Job.bytes(job.added()));
    metrics.put("numRemovedFiles", (long) removedFiles().size());
    metrics.put("numRemovedBytes", Job.bytes(removedFiles()));
    metrics.put("numAddedChangeFiles", job.changeFiles());
    metrics.put("numCopiedRows", copiedRows());
    metrics.put("numDeletionVectorsAdded", (long) vectors.size());
    metrics.put(
        "numDeletionVectorsUpdated",
        vectors.keySet().stream().filter(file -> file.deletionVector() != null).count());
    metrics.put(
        "numDeletionVectorsRemoved",
        job.removed().stream().filter(file -> file.deletionVector() != null).count());
    metrics.put("scanTimeMs", scanMillis);
    metrics.put("rewriteTimeMs", job.elapsedMillis() - scanMillis);
    metrics.put("executionTimeMs", job.elapsedMillis());
    return metrics;
  }

  @Override
  public void close() {
    if (changes != null) {
      changes.close();
    }
  }
}
