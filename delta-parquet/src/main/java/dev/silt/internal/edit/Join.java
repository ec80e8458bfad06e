package dev.silt.internal.edit;

import static java.util.stream.Collectors.joining;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.keys.KeyIndex;
import dev.silt.internal.util.Workers;
import dev.silt.vector.Batch;
import dev.silt.vector.Selections;
import dev.silt.vector.Values;
import dev.silt.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Matches target rows with the rows of a source in memory. Equalities in the condition go through a
 * hash table; the rest is evaluated on the pairs that they leave. Thread-safe.
 */
final class Join {
  private static final int PAIRS = 4 * Batch.ROWS;

  private final Batch source;
  private final JoinCondition condition;
  private final List<Expr> targetKeys;
  private final List<Vector> sourceKeys;

  /** Set from several threads, and read only after they have all finished. */
  private final boolean[] matched;

  private final Expr residual;
  private final KeyIndex index;

  /** Hears of matching pairs, ordered by target row. */
  interface Matches {
    void pair(int targetRow, int sourceRow);
  }

  Join(JoinCondition condition, Batch source) {
    this.condition = condition;
    this.source = source;
    targetKeys = condition.targetKeys();
    sourceKeys = condition.keysOfSource(Columns.of(source));
    residual = Predicates.and(condition.rest());
    index = new KeyIndex(sourceKeys, source.size());
    matched = new boolean[source.size()];
  }

  /** The source rows that no target row has matched. */
  int[] unmatched() {
    return Selections.where(matched.length, row -> !matched[row]);
  }

  /** Target and source rows side by side. */
  Columns pairs(Columns target, int[] targetRows, int[] sourceRows) {
    return target.take(targetRows).beside(condition.width(), Columns.of(source).take(sourceRows));
  }

  /** A condition on the target alone that every matching row meets. */
  Expr pruning() {
    KeyBounds bounds = new KeyBounds(condition);
    bounds.add(sourceKeys, source.size());
    return bounds.pruning();
  }

  /** A source row whose key another has too, or -1. */
  int duplicate() {
    return Arrays.stream(index.firstRows())
        .filter(row -> index.next(row) >= 0)
        .findFirst()
        .orElse(-1);
  }

  /** A source row's key, for messages. */
  String describe(int sourceRow) {
    return targetKeys.isEmpty()
        ? "as row " + (sourceRow + 1) + " of the source does"
        : IntStream.range(0, targetKeys.size())
            .mapToObj(
                key ->
                    targetKeys.get(key)
                        + " = "
                        + Values.abbreviate(sourceKeys.get(key).get(sourceRow)))
            .collect(joining(", ", "with ", ""));
  }

  void match(Columns target, Matches matches) {
    List<Vector> keys = Exprs.evaluate(targetKeys, target);
    int[] first = index.find(keys, target.size());
    int[] targetRows = new int[Math.min(PAIRS, Math.max(target.size(), source.size()))];
    int[] sourceRows = new int[targetRows.length];
    int count = 0;
    for (int row = 0; row < first.length; row++) {
      for (int match = first[row] < 0 || condition.cannotMatch(keys, row) ? -1 : first[row];
          match >= 0;
          match = index.next(match)) {
        targetRows[count] = row;
        sourceRows[count++] = match;
        if (count == targetRows.length) {
          test(target, targetRows, sourceRows, matches);
          count = 0;
        }
      }
    }
    if (count > 0) {
      test(target, Arrays.copyOf(targetRows, count), Arrays.copyOf(sourceRows, count), matches);
    }
  }

  private void test(Columns target, int[] targetRows, int[] sourceRows, Matches matches) {
    Workers.checkInterrupt();
    for (int pair : residual.select(pairs(target, targetRows, sourceRows))) {
      matched[sourceRows[pair]] = true;
      matches.pair(targetRows[pair], sourceRows[pair]);
    }
  }
}
