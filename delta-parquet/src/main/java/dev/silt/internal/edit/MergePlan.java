package dev.silt.internal.edit;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.AmbiguousMergeException;
import dev.silt.internal.edit.MergeClause.When;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Padding;
import dev.silt.internal.sql.Scope;
import dev.silt.internal.util.Selections;
import dev.silt.internal.write.Job;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A MERGE with its SQL bound. The actions are those of MATCHED, then those of NOT MATCHED BY
 * SOURCE.
 */
record MergePlan(
    MergeSpec spec,
    JoinCondition condition,
    BoundClauses matched,
    BoundClauses notMatched,
    BoundClauses notInSource) {
  /** The columns after the first {@code known} are new, so their bare names mean the source's. */
  static MergePlan bind(Job job, MergeSpec spec, StructType source, int known) {
    StructType schema = job.layout().schema();
    Scope.Relation target = new Scope.Relation(spec.targetAlias(), schema, 0, known);
    Scope.Relation incoming = new Scope.Relation(spec.sourceAlias(), source, schema.size());
    Instant now = Instant.now();
    Scope both = new Scope(List.of(target, incoming), now);
    return new MergePlan(
        spec,
        JoinCondition.of(
            Padding.ofKeys(
                job.layout().comparable(spec.condition().condition(both)), schema.size()),
            schema.size()),
        BoundClauses.bind(job, spec, When.MATCHED, source, both),
        BoundClauses.bind(job, spec, When.NOT_MATCHED, source, new Scope(List.of(incoming), now)),
        BoundClauses.bind(
            job, spec, When.NOT_MATCHED_BY_SOURCE, source, new Scope(List.of(target), now)));
  }

  List<RowAction> actions() {
    return Stream.concat(matched.actions().stream(), notInSource.actions().stream()).toList();
  }

  /** The source columns that the condition or a clause takes. */
  BitSet sourceColumns() {
    BitSet read = Exprs.columns(condition.parts());
    read.or(matched.read());
    read.or(notMatched.read());
    return read.get(condition.width(), Math.max(condition.width(), read.length()));
  }

  /** The target columns that {@link #decide} reads. */
  int[] decidingColumns() {
    return Exprs.columns(
            Stream.of(
                    condition.targetKeys(),
                    condition.rest(),
                    matched.conditions(),
                    notInSource.conditions())
                .flatMap(List::stream)
                .toList())
        .get(0, condition.width())
        .stream()
        .toArray();
  }

  /**
   * Prepares to match target rows with some source rows, which include all that have their keys.
   */
  Join join(Batch source) {
    Join join = new Join(condition, source);
    if (spec.uniqueKeys() && join.duplicate() >= 0) {
      throw new AmbiguousMergeException(
          "The source has several rows %s. Nothing was changed; keep one row a key."
              .formatted(join.describe(join.duplicate())));
    }
    return join;
  }

  /** Chooses the action for each of some target rows. */
  void decide(Join join, Columns rows, Editor.Touch touch) {
    decide(join, rows, partners(join, rows), touch);
  }

  /** The source row that each target row matches, or -1. */
  int[] partners(Join join, Columns rows) {
    int[] partners = new int[rows.size()];
    Arrays.fill(partners, -1);
    join.match(
        rows,
        (row, sourceRow) -> {
          if (partners[row] >= 0) {
            checkRepeat(join, sourceRow);
          }
          partners[row] = sourceRow;
        });
    return partners;
  }

  /** As in Spark: deleting a row twice is harmless, and any other second match is an error. */
  void checkRepeat(Join join, int sourceRow) {
    if (!spec.clauses(When.MATCHED).stream()
        .allMatch(clause -> clause.deletes() && clause.condition() == null)) {
      throw new AmbiguousMergeException(
          "Several source rows match one target row, %s. Nothing was changed; keep one source row for each target row."
              .formatted(join.describe(sourceRow)));
    }
  }

  void decide(Join join, Columns rows, int[] partners, Editor.Touch touch) {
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
        touch.row(
            row,
            actions[row] - 1,
            partners[row] >= 0 && matched.actions().get(actions[row] - 1).update() != null
                ? partners[row]
                : -1);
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

  /** Passes on the table rows that the NOT MATCHED clauses make of source rows. */
  void insert(Columns unmatched, Consumer<Columns> out) {
    Columns rows = condition.sourceSide(unmatched);
    List<int[]> routes = notMatched.route(rows);
    for (int clause = 0; clause < routes.size(); clause++) {
      out.accept(
          requireNonNull(notMatched.actions().get(clause).update())
              .compute()
              .apply(rows.filter(routes.get(clause))));
    }
  }
}
