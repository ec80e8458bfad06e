package dev.silt.internal.edit;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.AmbiguousMergeException;
import dev.silt.internal.edit.MergeClause.When;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.read.ChangeFeed;
import dev.silt.internal.read.Source;
import dev.silt.internal.sql.Scope;
import dev.silt.internal.table.MetadataRules;
import dev.silt.internal.write.ChangeWriter;
import dev.silt.internal.write.FileFormat;
import dev.silt.internal.write.Job;
import dev.silt.internal.write.RowWriter;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.Selections;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs one MERGE. The source is read once, into memory. */
public final class Merger {
  private final Job job;
  private final MergeSpec spec;
  private final BoundClauses matched;
  private final BoundClauses notMatched;
  private final BoundClauses notInSource;
  private final Batch source;
  private final Join join;

  /** Set from several threads, and read only after they have all finished. */
  private final boolean[] sourceMatched;

  private final long sourceMillis;

  /** What was committed, with the metrics under Spark's names. */
  public record Outcome(long version, Map<String, Long> metrics) {}

  public Merger(Job job, MergeSpec spec, Source data) {
    this.job = job;
    this.spec = spec;
    spec.validate();
    MetadataRules.checkDistinct(data.schema().names());
    if (spec.evolve()) {
      job.evolve(spec.written(data.schema()));
    }
    StructType schema = job.layout().schema();
    Scope.Relation target = new Scope.Relation(spec.targetAlias(), schema, 0);
    Scope.Relation incoming = new Scope.Relation(spec.sourceAlias(), data.schema(), schema.size());
    Instant now = Instant.now();
    Scope both = new Scope(List.of(target, incoming), now);
    Expr condition = job.layout().comparable(spec.condition().condition(both));
    matched = BoundClauses.bind(job, spec, When.MATCHED, data.schema(), both);
    notMatched =
        BoundClauses.bind(
            job, spec, When.NOT_MATCHED, data.schema(), new Scope(List.of(incoming), now));
    notInSource =
        BoundClauses.bind(
            job, spec, When.NOT_MATCHED_BY_SOURCE, data.schema(), new Scope(List.of(target), now));
    if (matched.size() + notInSource.size() > 0) {
      job.transaction().checkRowsMayChange();
    }
    source = job.progress().track(data).collect(job.workers());
    sourceMillis = job.elapsedMillis();
    join = new Join(condition, schema.size(), source);
    sourceMatched = new boolean[source.size()];
  }

  public Outcome run() {
    if (spec.uniqueKeys() && join.duplicate() >= 0) {
      throw new AmbiguousMergeException(
          "The source has several rows %s. Nothing was changed; keep one row a key."
              .formatted(join.describe(join.duplicate())));
    }
    Expr pruning = notInSource.size() == 0 ? join.pruning() : Predicates.TRUE;
    try (Editor editor =
        new Editor(
            job,
            Stream.concat(matched.actions().stream(), notInSource.actions().stream()).toList(),
            source)) {
      editor.find(List.copyOf(job.transaction().readFiles(pruning)), pruning, this::decide);
      long inserted = insert(editor.changes());
      editor.apply();
      Map<String, Long> metrics = metrics(editor, inserted);
      return new Outcome(job.commit("MERGE", spec.parameters(), metrics), metrics);
    }
  }

  private void decide(Columns rows, Editor.Touch touch) {
    int[] partners = new int[rows.size()];
    Arrays.fill(partners, -1);
    // As in Spark: deleting a row twice is harmless, and any other second match is an error.
    boolean mayRepeat =
        spec.clauses(When.MATCHED).stream()
            .allMatch(clause -> clause.deletes() && clause.condition() == null);
    join.match(
        rows,
        (row, sourceRow) -> {
          if (partners[row] >= 0 && !mayRepeat) {
            throw new AmbiguousMergeException(
                "Several source rows match one target row, %s. Nothing was changed; keep one source row for each target row."
                    .formatted(join.describe(sourceRow)));
          }
          partners[row] = sourceRow;
          sourceMatched[sourceRow] = true;
        });
    int[] actions = new int[rows.size()];
    int[] paired = Selections.where(rows.size(), row -> partners[row] >= 0);
    assign(
        matched.route(join.pairs(rows, paired, Selections.take(partners, paired))),
        paired,
        1,
        actions);
    if (notInSource.size() > 0) {
      int[] single = Selections.complement(paired, rows.size());
      assign(notInSource.route(rows.filter(single)), single, 1 + matched.size(), actions);
    }
    for (int row = 0; row < actions.length; row++) {
      if (actions[row] > 0) {
        touch.row(row, actions[row] - 1, partners[row]);
      }
    }
  }

  private static void assign(List<int[]> routes, int[] rows, int firstAction, int[] actions) {
    for (int clause = 0; clause < routes.size(); clause++) {
      for (int row : routes.get(clause)) {
        actions[rows[row]] = firstAction + clause;
      }
    }
  }

  private long insert(ChangeWriter changes) {
    int[] unmatched =
        notMatched.size() == 0
            ? new int[0]
            : Selections.where(source.size(), row -> !sourceMatched[row]);
    try (RowWriter writer = new RowWriter(job, FileFormat.Kind.NEW_ROWS)) {
      for (int from = 0; from < unmatched.length; from += Batch.ROWS) {
        Columns rows =
            join.sourceSide(
                Columns.of(source)
                    .take(
                        Arrays.copyOfRange(
                            unmatched, from, Math.min(from + Batch.ROWS, unmatched.length))));
        List<int[]> routes = notMatched.route(rows);
        for (int clause = 0; clause < routes.size(); clause++) {
          Columns inserted =
              requireNonNull(notMatched.actions().get(clause).update())
                  .compute()
                  .apply(rows.filter(routes.get(clause)));
          writer.write(inserted);
          changes.write(inserted, ChangeFeed.INSERT);
        }
      }
      return writer.finish();
    }
  }

  private Map<String, Long> metrics(Editor editor, long inserted) {
    Map<String, Long> metrics = new TreeMap<>();
    editor
        .metrics()
        .forEach(
            (name, value) ->
                metrics.put(
                    name.replaceFirst("^num(Added|Removed|Copied)(\\w+)", "num$2$1")
                        .replaceFirst("^num", "numTarget"),
                    value));
    for (String verb : List.of("Updated", "Deleted")) {
      long inMatched = count(editor, matched, 0, verb.equals("Deleted"));
      long inOthers = count(editor, notInSource, matched.size(), verb.equals("Deleted"));
      metrics.put("numTargetRowsMatched" + verb, inMatched);
      metrics.put("numTargetRowsNotMatchedBySource" + verb, inOthers);
      metrics.put("numTargetRows" + verb, inMatched + inOthers);
    }
    metrics.put("numSourceRows", (long) source.size());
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
