package dev.silt.internal.join;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.keys.KeyIndex;
import dev.silt.internal.util.Workers;
import dev.silt.vector.Batch;
import dev.silt.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds the pairs of probe and build rows that may meet a condition, without trying them all.
 * Thread-safe.
 *
 * @param buildRows the build side's row for each one of the index, unless that has them all
 * @param probeOnly what a probe row must meet to be searched for
 */
record PairSearch(
    JoinCondition condition,
    KeyIndex index,
    @Nullable RangeIndex ranges,
    @Nullable IntUnaryOperator buildRows,
    Expr probeOnly) {
  /** Hears of pairs, those of one probe row in a row. */
  interface Pairs {
    /** Returns whether more pairs of this probe row are wanted. */
    boolean pair(int probeRow, int buildRow);
  }

  /** By the condition's equalities alone, whose build values are in the index. */
  static PairSearch byKeys(JoinCondition condition, KeyIndex index) {
    return new PairSearch(condition, index, null, null, Predicates.TRUE);
  }

  /** By its inequalities too, among the rows that meet its parts on one side. */
  static PairSearch byAll(JoinCondition condition, Batch build, Workers workers) {
    int[] rows = condition.buildOnly().select(condition.buildSide(Columns.of(build)));
    Columns chosen = Columns.of(build).filter(rows);
    KeyIndex keys = new KeyIndex(condition.keysOfBuild(chosen), rows.length, workers);
    return new PairSearch(
        condition,
        keys,
        condition.bounds().isEmpty()
            ? null
            : new RangeIndex(condition.bounds(), condition.buildSide(chosen), keys),
        row -> rows[row],
        Predicates.and(condition.probeOnly()));
  }

  /** For each probe row the first indexed row with its key, or -1. */
  int[] firstRows(Columns probe) {
    List<Vector> keys = Exprs.evaluate(condition.probeKeys(), probe);
    int[] first = index.find(keys, probe.size());
    if (keys.stream().anyMatch(key -> key.nulls() != null)) {
      Arrays.setAll(
          first, row -> first[row] >= 0 && condition.cannotMatch(keys, row) ? -1 : first[row]);
    }
    return first;
  }

  /** Computes all that the search needs of some probe rows, and returns what runs it. */
  Consumer<Pairs> probe(Columns probe) {
    int[] first = firstRows(probe);
    Vector wanted = probeOnly.evaluate(probe);
    for (int row = 0; row < first.length; row++) {
      if (first[row] >= 0 && (wanted.isNull(row) || !wanted.getBoolean(row))) {
        first[row] = -1;
      }
    }
    Consumer<Pairs> search =
        ranges != null
            ? ranges.probe(probe, first)
            : found -> {
              for (int row = 0; row < first.length; row++) {
                int match = first[row];
                while (match >= 0 && found.pair(row, match)) {
                  match = index.next(match);
                }
              }
            };
    IntUnaryOperator rows = buildRows;
    return rows == null
        ? search
        : found -> search.accept((row, match) -> found.pair(row, rows.applyAsInt(match)));
  }
}
