package dev.silt.internal.join;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.util.Lazy;
import dev.silt.internal.util.Workers;
import dev.silt.vector.Batch;
import java.util.Arrays;

/** Tests the pairs that a search finds, many at a time, and notes the partners. */
final class PairTester implements PairSearch.Pairs {
  private static final int PAIRS = 4 * Batch.ROWS;

  /** A probe row with this many pairs is tested early, in case it needs no more. */
  private static final int MANY_PAIRS = 32;

  private final JoinTable table;
  private final JoinCondition condition;
  private final Expr rest;
  private final Columns probe;
  private final int[] partners;
  private final int[] probeRows;
  private final int[] buildRows;
  private final Lazy<GatherSizes> probeSizes;
  private int count;
  private int lastRow = -1;
  private int pairsOfRow;

  PairTester(
      JoinTable table, JoinCondition searched, Columns probe, int[] partners, Workers workers) {
    this.table = table;
    condition = searched;
    rest = Predicates.and(searched.rest());
    this.probe = probe;
    this.partners = partners;
    probeRows = new int[Math.min(PAIRS, Math.max(probe.size(), table.rows().size()))];
    buildRows = new int[probeRows.length];
    probeSizes =
        new Lazy<>(
            () ->
                new GatherSizes(
                    Exprs.columns(rest).get(0, condition.width()).stream()
                        .mapToObj(probe::get)
                        .toList(),
                    workers.alone()));
  }

  @Override
  public boolean pair(int probeRow, int buildRow) {
    HashJoin.Rules rules = table.rules();
    boolean anyWillDo = rules.secondMatch() == null;
    if (anyWillDo
        && partners[probeRow] >= 0
        && (!rules.keepsUnmatched() || table.isMatched(buildRow))) {
      return rules.keepsUnmatched();
    }
    pairsOfRow = probeRow == lastRow ? pairsOfRow + 1 : 1;
    lastRow = probeRow;
    probeRows[count] = probeRow;
    buildRows[count++] = buildRow;
    if (count == probeRows.length
        || (anyWillDo && pairsOfRow >= MANY_PAIRS && Integer.bitCount(pairsOfRow) == 1)) {
      flush();
    }
    return true;
  }

  void flush() {
    for (int from = 0, to; from < count; from = to) {
      to = probeSizes.get().end(probeRows, from, table.sizes().end(buildRows, from, count));
      test(Arrays.copyOfRange(probeRows, from, to), Arrays.copyOfRange(buildRows, from, to));
    }
    count = 0;
  }

  private void test(int[] left, int[] right) {
    Workers.checkInterrupt();
    for (int pair : rest.select(condition.pairs(probe.take(left), table.rows(), right))) {
      if (partners[left[pair]] >= 0) {
        table.secondMatch(right[pair]);
      }
      partners[left[pair]] = right[pair];
      table.setMatched(right[pair]);
    }
  }
}
