package dev.silt.internal.edit;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.keys.KeyIndex;
import dev.silt.vector.Batch;
import dev.silt.vector.Vector;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds the pairs of target and source rows that may meet a condition, without trying them all.
 * Thread-safe.
 *
 * @param sourceRows the source's row for each one of the index, unless that has them all
 * @param targetOnly what a target row must meet to be searched for
 */
record PairSearch(
    JoinCondition condition,
    KeyIndex index,
    @Nullable RangeIndex ranges,
    @Nullable IntUnaryOperator sourceRows,
    Expr targetOnly) {
  /** By the condition's equalities alone, whose source values are in the index. */
  static PairSearch byKeys(JoinCondition condition, KeyIndex index) {
    return new PairSearch(condition, index, null, null, Predicates.TRUE);
  }

  /** By its inequalities too, among the rows that meet its parts on one side. */
  static PairSearch byAll(JoinCondition condition, Batch source) {
    int[] rows = condition.sourceOnly().select(condition.sourceSide(Columns.of(source)));
    Columns chosen = Columns.of(source).filter(rows);
    KeyIndex keys = new KeyIndex(condition.keysOfSource(chosen), rows.length);
    return new PairSearch(
        condition,
        keys,
        condition.bounds().isEmpty()
            ? null
            : new RangeIndex(condition.bounds(), condition.sourceSide(chosen), keys),
        row -> rows[row],
        Predicates.and(condition.targetOnly()));
  }

  /** Computes all that the search needs of some target rows, and returns what runs it. */
  Consumer<Join.Matches> probe(Columns target) {
    List<Vector> keys = Exprs.evaluate(condition.targetKeys(), target);
    int[] first = index.find(keys, target.size());
    Vector wanted = targetOnly.evaluate(target);
    for (int row = 0; row < first.length; row++) {
      if (first[row] >= 0
          && (wanted.isNull(row) || !wanted.getBoolean(row) || condition.cannotMatch(keys, row))) {
        first[row] = -1;
      }
    }
    Consumer<Join.Matches> search =
        ranges != null
            ? ranges.probe(target, first)
            : found -> {
              for (int row = 0; row < first.length; row++) {
                for (int match = first[row]; match >= 0; match = index.next(match)) {
                  found.pair(row, match);
                }
              }
            };
    IntUnaryOperator rows = sourceRows;
    return rows == null
        ? search
        : found -> search.accept((row, match) -> found.pair(row, rows.applyAsInt(match)));
  }
}
