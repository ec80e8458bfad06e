package dev.silt.internal.edit;

import dev.silt.action.AddFile;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.keys.KeyIndex;
import dev.silt.internal.read.TableReader;
import dev.silt.internal.spill.ExternalSort;
import dev.silt.internal.spill.SortedRows;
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
import java.util.stream.LongStream;

/**
 * The first pass of a MERGE whose source exceeds the memory budget. Both sides are sorted by the
 * hash of their keys and joined a range at a time. The source rows that are needed afterwards are
 * sorted again: those to insert into their first order, then the others by the rows they update.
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

  private long sourceRows;

  SpilledJoin(Job job, MergePlan plan, StructType source) {
    this.job = job;
    this.plan = plan;
    sourceWidth = source.size();
    deciding = plan.decidingColumns();
    SiltConfig config = job.log().config();
    budget = config.memoryBudget() / 2;
    sources = new ExternalSort(source.plus(ADDRESS), config, budget);
    targets =
        new ExternalSort(job.layout().schema().select(deciding).plus(ADDRESS), config, budget);
    needed = new ExternalSort(source, config, budget);
  }

  /** A source row's address is negative, and rises in the source's order. */
  void addSource(Columns rows) {
    long first = Long.MIN_VALUE + sourceRows;
    sourceRows += rows.size();
    sources.add(
        sources.keyed(
            addressed(rows, sourceWidth, row -> first + row),
            KeyIndex.hash(plan.condition().keysOfSource(rows), rows.size())));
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
  void run(Editor editor, List<AddFile> files, Expr pruning, Consumer<Columns> unmatched) {
    List<FileEdits> edits =
        files.stream().map(file -> new FileEdits(file, plan.actions().size())).toList();
    SortedRows sourceSide = sources.sorted();
    editor.scan(files, pruning, this::addTarget);
    SortedRows targetSide = targets.sorted();
    for (boolean more = true; more; ) {
      Batch source = sourceSide.about(budget / 8);
      more = source.size() > 0;
      join(
          source,
          targetSide,
          more ? ExternalSort.keys(source)[source.size() - 1] : Long.MAX_VALUE,
          edits);
    }
    sources.close();
    targets.close();
    SortedRows rows = needed.sorted();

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
        targets.keyed(
            narrow,
            KeyIndex.hash(Exprs.evaluate(plan.condition().targetKeys(), rows), rows.size())));
  }

  private void join(Batch source, SortedRows targetSide, long maxHash, List<FileEdits> edits) {
    Join join = plan.join(source);
    IntStream.Builder kept = IntStream.builder();
    LongStream.Builder addresses = LongStream.builder();
    targetSide.drain(
        maxHash,
        rows ->
            plan.decide(
                join,
                new Columns(
                    rows.size(), column -> rows.column(Arrays.binarySearch(deciding, column))),
                (row, action, sourceRow) -> {
                  long address = rows.column(deciding.length).getLong(row);
                  edits
                      .get((int) (address >> POSITION_BITS))
                      .add(address & ((1L << POSITION_BITS) - 1), action, sourceRow >= 0);
                  if (sourceRow >= 0) {
                    kept.add(sourceRow);
                    addresses.add(address);
                  }
                }));
    for (int row : plan.notMatched().size() == 0 ? new int[0] : join.unmatched()) {
      kept.add(row);
      addresses.add(source.column(sourceWidth).getLong(row));
    }
    needed.add(
        needed.keyed(Columns.of(source).take(kept.build().toArray()), addresses.build().toArray()));
  }

  @Override
  public void close() {

    List.of(sources, targets, needed).forEach(ExternalSort::close);
  }
}
