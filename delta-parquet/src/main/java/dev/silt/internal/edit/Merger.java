package dev.silt.internal.edit;

import dev.silt.action.Metadata;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.read.ChangeFeed;
import dev.silt.internal.read.Prefetch;
import dev.silt.internal.read.Source;
import dev.silt.internal.schema.SchemaMerge;
import dev.silt.internal.table.MetadataRules;
import dev.silt.internal.write.FileFormat;
import dev.silt.internal.write.Job;
import dev.silt.internal.write.RowWriter;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs one MERGE. The source is read once: into memory or, past the budget, to disk. */
public final class Merger {
  private final Job job;
  private final MergePlan plan;
  private final Source data;
  private long sourceRows;
  private long sourceMillis;

  /** What was committed, with the metrics under Spark's names. */
  public record Outcome(long version, Map<String, Long> metrics) {}

  public Merger(Job job, MergeSpec spec, Source data) {
    this.job = job;
    spec.validate();
    MetadataRules.checkDistinct(data.schema().names());
    Metadata before = job.layout().metadata();
    if (spec.evolve()) {
      job.evolve(spec.written(before.schema(), data.schema()));
    }
    if (spec.evolve() && spec.casts()) {
      SchemaMerge.checkMerged(
          before, job.layout().schema(), spec.takesAll() ? data.schema() : StructType.of());
    }
    plan = MergePlan.bind(job, spec, data.schema(), before.schema().size());
    if (!plan.actions().isEmpty()) {
      job.transaction().checkRowsMayChange();
    }
    this.data = only(job.progress().track(data), plan.sourceColumns());
  }

  /**
   * The other columns keep their places as VOID, so that their values are neither read nor held.
   */
  private static Source only(Source rows, BitSet columns) {
    List<Field> fields = new ArrayList<>(rows.schema().fields());
    List<Expr> values = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      values.add(
          columns.get(i)
              ? Expr.Column.of(rows.schema(), i)
              : Expr.Literal.of(Primitive.VOID, null));
      fields.set(i, new Field(fields.get(i).name(), values.get(i).type()));
    }
    return rows.project(new StructType(fields), values);
  }

  public Outcome run() {
    try (Editor editor = new Editor(job, plan.actions());
        SpilledJoin spilled = new SpilledJoin(job, plan, data.schema());
        RowWriter inserts = new RowWriter(job, FileFormat.Kind.NEW_ROWS)) {
      Batch source = load(spilled);
      sourceMillis = job.elapsedMillis();
      Consumer<Columns> unmatched =
          rows ->
              plan.insert(
                  rows,
                  inserted -> {
                    inserts.write(inserted);
                    editor.changes().write(inserted, ChangeFeed.INSERT);
                  });
      if (source != null) {
        joinInMemory(editor, source, unmatched);
      } else {
        spilled.run(editor, unmatched);
      }
      long inserted = inserts.finish();
      editor.apply();
      Map<String, Long> metrics = metrics(editor, inserted);
      return new Outcome(job.commit("MERGE", plan.spec().parameters(), metrics), metrics);
    }
  }

  /** Returns the source, or null if it went to disk. */
  private @Nullable Batch load(SpilledJoin spilled) {
    long room = Math.min(job.log().config().memoryBudget() / 2, 1 << 30);
    List<Batch> batches = new ArrayList<>();
    AtomicLong bytes = new AtomicLong();
    Prefetch.inOrder(data, job.workers())
        .drain(
            rows -> {
              Batch batch = rows.toBatch(data.schema());
              // The few rows that a filter leaves would hold on to all the strings around them.
              batches.add(
                  batch.size() < Batch.ROWS / 2
                      ? Batch.concat(data.schema(), List.of(batch))
                      : batch);
              sourceRows += batch.size();
              if (bytes.addAndGet(batches.get(batches.size() - 1).byteSize()) > room) {
                while (!batches.isEmpty()) {
                  spilled.addSource(Columns.of(batches.remove(0)));
                }
              }
            });
    return bytes.get() > room ? null : Source.concat(data.schema(), batches, job.workers());
  }

  private void joinInMemory(Editor editor, Batch source, Consumer<Columns> unmatched) {
    Join join = plan.join(source);
    Expr pruning = plan.notInSource().size() == 0 ? join.pruning() : Predicates.TRUE;
    editor.find(
        List.copyOf(job.transaction().readFiles(pruning)),
        pruning,
        source,
        (rows, touch) -> plan.decide(join, rows, touch));
    int[] rows = join.unmatched();
    for (int from = 0; from < rows.length; from += Batch.ROWS) {
      unmatched.accept(
          Columns.of(source)
              .take(Arrays.copyOfRange(rows, from, Math.min(from + Batch.ROWS, rows.length))));
    }
  }

  private Map<String, Long> metrics(Editor editor, long inserted) {
    Map<String, Long> metrics = new TreeMap<>();
    // DELETE's numAddedFiles is MERGE's numTargetFilesAdded, and so on.
    editor
        .metrics()
        .forEach(
            (name, value) ->
                metrics.put(
                    name.replaceFirst("^num(Added|Removed|Copied)(\\w+)", "num$2$1")
                        .replaceFirst("^num", "numTarget"),
                    value));
    for (String verb : List.of("Updated", "Deleted")) {
      long inMatched = count(editor, plan.matched(), 0, verb.equals("Deleted"));
      long inOthers =
          count(editor, plan.notInSource(), plan.matched().size(), verb.equals("Deleted"));
      metrics.put("numTargetRowsMatched" + verb, inMatched);
      metrics.put("numTargetRowsNotMatchedBySource" + verb, inOthers);
      metrics.put("numTargetRows" + verb, inMatched + inOthers);
    }
    metrics.put("numSourceRows", sourceRows);
    metrics.put("numTargetRowsInserted", inserted);
    metrics.put(
        "numOutputRows",
        inserted + editor.copiedRows() + metrics.getOrDefault("numTargetRowsUpdated", 0L));
    metrics.put("materializeSourceTimeMs", sourceMillis);
    return metrics;
  }

  private static long count(Editor editor, BoundClauses clauses, int firstAction, boolean deletes) {
    return IntStream.range(0, clauses.size())
        .filter(i -> (clauses.actions().get(i).update() == null) == deletes)
        .mapToLong(i -> editor.count(firstAction + i))
        .sum();
  }
}
