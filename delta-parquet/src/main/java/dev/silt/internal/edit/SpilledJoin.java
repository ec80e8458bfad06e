package dev.silt.internal.edit;

import dev.silt.action.AddFile;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.keys.KeyIndex;
import dev.silt.internal.read.TableReader;
import dev.silt.internal.spill.ExternalSort;
import dev.silt.internal.util.Selections;
import dev.silt.internal.write.Job;
import dev.silt.log.SiltConfig;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.LongVector;
import dev.silt.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * The first pass of a MERGE whose source exceeds the memory budget. Both sides are sorted by the
 * hash of their keys and joined a range at a time; with no keys, each part of the source meets the
 * whole target. The source rows that are needed afterwards are sorted again: those to insert into
 * their first order, then the others by the rows they update.
 */
final class SpilledJoin implements AutoCloseable {
  /** A target row's address is its file's number above these bits and its position in them. */
  private static final int POSITION_BITS = 36;

  private static final Field ADDRESS = new Field("address", Primitive.LONG);

  private final Job job;
  private final MergePlan plan;
  private final int sourceWidth;
  private final long budget;
  private final ExternalSort sources;
  private final ExternalSort targets;
  private final ExternalSort needed;
  private final int[] deciding;

  private final KeyBounds bounds;
  private long sourceRows;

  SpilledJoin(Job job, MergePlan plan, StructType source) {
    this.job = job;
    this.plan = plan;
    sourceWidth = source.size();
    deciding = plan.decidingColumns();
    bounds = new KeyBounds(plan.condition());
    SiltConfig config = job.log().config();
    budget = config.memoryBudget() / 2;
    sources = sort(source.plus(ADDRESS), config);
    targets = sort(job.layout().schema().select(deciding).plus(ADDRESS), config);
    needed = sort(source, config);
  }

  /** A source row's address is negative, and rises in the source's order. */
  void addSource(Columns rows) {
    long first = Long.MIN_VALUE + sourceRows;
    sourceRows += rows.size();
    List<Vector> keys = plan.condition().keysOfSource(rows);
    bounds.add(keys, rows.size());
    long[] hashes = KeyIndex.hash(keys, rows.size());
    // Rows with one hash are joined together, so those that need not be are spread out.
    Arrays.setAll(
        hashes,
        row ->
            keys.isEmpty() || plan.condition().cannotMatch(keys, row) ? first + row : hashes[row]);
    sources.add(keyed(sources, addressed(rows, sourceWidth, row -> first + row), hashes));
  }

  private static ExternalSort sort(StructType columns, SiltConfig config) {
    return new ExternalSort(
        columns.plus(new Field("key", Primitive.LONG)), new int[] {columns.size()}, config);
  }

  private static Batch keyed(ExternalSort sort, Columns rows, long[] keys) {
    return rows.beside(sort.schema().size() - 1, keys).toBatch(sort.schema());
  }

  private static Columns addressed(Columns rows, int width, IntToLongFunction address) {
    return rows.beside(
        width,
        new Columns(
            rows.size(),
            column ->
                new LongVector(
                    Primitive.LONG,
                    rows.size(),
                    IntStream.range(0, rows.size()).mapToLong(address).toArray(),
                    null)));
  }

  /**
   * Decides about every row, tells the editor, and passes on the source rows that match nothing.
   */
  void run(Editor editor, Consumer<Columns> unmatched) {
    Expr pruning = plan.notInSource().size() == 0 ? bounds.pruning() : Predicates.TRUE;
    List<AddFile> files = List.copyOf(job.transaction().readFiles(pruning));
    List<FileEdits> edits =
        files.stream().map(file -> new FileEdits(file, plan.actions().size())).toList();
    SortedRows sourceSide = new SortedRows(sources);
    Consumer<Part> meetTargets;
    if (plan.condition().targetKeys().isEmpty()) {
      job.progress().expect(Job.bytes(files));
      List<RoaringBitmap> matched =
          Stream.generate(RoaringBitmap::new).limit(files.size()).toList();
      meetTargets =
          part ->
              IntStream.range(0, files.size())
                  .forEach(
                      file ->
                          job.reader()
                              .candidates(files.get(file), pruning, 0, Integer.MAX_VALUE)
                              .drain(rows -> part.meetAny(file, rows, matched.get(file))));
    } else {
      editor.scan(files, pruning, this::addTarget);
      SortedRows targetSide = new SortedRows(targets);
      meetTargets = part -> targetSide.drain(part.maxHash(), part::meetSorted);
    }
    for (boolean more = true; more; ) {
      Part part = new Part(sourceSide.about(budget / 8), edits);
      more = part.source.size() > 0;
      meetTargets.accept(part);
      part.finish();
    }
    sources.close();
    targets.close();
    SortedRows rows = new SortedRows(needed);
    edits.forEach(own -> own.sources(count -> Columns.of(rows.exactly(count))));
    editor.found(edits, true);
    rows.drain(-1, batch -> unmatched.accept(Columns.of(batch)));
  }

  private void addTarget(int file, Columns rows) {
    Vector positions = rows.get(TableReader.Extra.POSITION.in(job.layout()));
    Columns narrow =
        addressed(
            new Columns(rows.size(), column -> rows.get(deciding[column])),
            deciding.length,
            row -> ((long) file << POSITION_BITS) + positions.getLong(row));
    targets.add(
        keyed(
            targets,
            narrow,
            KeyIndex.hash(Exprs.evaluate(plan.condition().targetKeys(), rows), rows.size())));
  }

  /** Some source rows that fit in memory. The last part is empty. */
  private final class Part {
    private final Batch source;
    private final List<FileEdits> edits;
    private final Join join;
    private final int[] kept;
    private final long[] addresses;
    private int keptCount;

    Part(Batch source, List<FileEdits> edits) {
      this.source = source;
      this.edits = edits;
      join = plan.join(source);
      kept = new int[source.size()];
      addresses = new long[source.size()];
    }

    long maxHash() {
      return source.size() > 0 ? SortedRows.keys(source)[source.size() - 1] : Long.MAX_VALUE;
    }

    /** Decides about target rows that can match no other part. */
    void meetSorted(Batch rows) {
      plan.decide(
          join,
          new Columns(rows.size(), column -> rows.column(Arrays.binarySearch(deciding, column))),
          (row, action, sourceRow) ->
              touch(rows.column(deciding.length).getLong(row), action, sourceRow));
    }

    /**
     * Decides about the rows that match this part first or, in the last part, have matched none.
     */
    void meetAny(int file, Columns rows, RoaringBitmap matched) {
      Vector positions = rows.get(TableReader.Extra.POSITION.in(job.layout()));
      int[] partners = plan.partners(join, rows);
      int[] due =
          Selections.where(
              rows.size(),
              row -> {
                int position = (int) positions.getLong(row);
                if (partners[row] < 0) {
                  return source.size() == 0 && !matched.contains(position);
                }
                boolean first = matched.checkedAdd(position);
                if (!first) {
                  plan.checkRepeat(join, partners[row]);
                }
                return first;
              });
      plan.decide(
          join,
          rows.filter(due),
          Selections.take(partners, due),
          (row, action, sourceRow) ->
              touch(
                  ((long) file << POSITION_BITS) + positions.getLong(due[row]), action, sourceRow));
    }

    private void touch(long address, int action, int sourceRow) {
      edits
          .get((int) (address >> POSITION_BITS))
          .add(address & ((1L << POSITION_BITS) - 1), action, sourceRow >= 0);
      if (sourceRow >= 0) {
        keep(sourceRow, address);
      }
    }

    private void keep(int sourceRow, long address) {
      kept[keptCount] = sourceRow;
      addresses[keptCount++] = address;
      if (keptCount == kept.length) {
        flush();
      }
    }

    void finish() {
      for (int row : plan.notMatched().size() == 0 ? new int[0] : join.unmatched()) {
        keep(row, source.column(sourceWidth).getLong(row));
      }
      flush();
    }

    private void flush() {
      if (keptCount > 0) {
        needed.add(
            keyed(
                needed,
                Columns.of(source).take(Arrays.copyOf(kept, keptCount)),
                Arrays.copyOf(addresses, keptCount)));
      }
      keptCount = 0;
    }
  }

  @Override
  public void close() {
    List.of(sources, targets, needed).forEach(ExternalSort::close);
  }
}
