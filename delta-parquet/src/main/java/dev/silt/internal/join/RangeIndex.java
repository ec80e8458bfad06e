package dev.silt.internal.join;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.keys.KeyIndex;
import dev.silt.internal.keys.Order;
import dev.silt.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Finds the build rows that meet one or two inequalities with a probe row, in time that grows with
 * their number. The rows are in the order of the first, so those that meet it are a prefix; a tree
 * of minima passes over the ones that fail the second. Thread-safe.
 */
final class RangeIndex {
  private final Ranks first;
  private final Ranks second;

  /** A row's group above its first rank, ascending. */
  private final long[] keys;

  private final int[] rows;

  /** A binary heap: each node has the least second rank below it. The leaves follow the rows. */
  private final int[] least;

  /** An inequality's build values, from the one that meets it most easily. */
  private record Ranks(JoinCondition.Bound bound, Vector sorted, int[] ofRow) {
    static Ranks of(JoinCondition.Bound bound, Columns build) {
      Vector values = bound.build().evaluate(build);
      int[] order = Order.sort(values);
      int[] ofRow = new int[build.size()];
      Arrays.fill(ofRow, Integer.MAX_VALUE);
      for (int i = 0; i < order.length; i++) {
        ofRow[order[i]] = bound.fromBelow() ? i : order.length - 1 - i;
      }
      return new Ranks(bound, values.take(order), ofRow);
    }

    /** For each probe row, the ranks below this meet the inequality. */
    int[] limits(Columns probe) {
      Vector values = bound.probe().evaluate(probe);
      int[] limits = new int[probe.size()];
      for (int row = 0; row < limits.length; row++) {
        if (!values.isNull(row)) {
          int below = Order.bound(sorted, values, row, bound.fromBelow() != bound.strict());
          limits[row] = bound.fromBelow() ? below : sorted.size() - below;
        }
      }
      return limits;
    }
  }

  /** {@code groups} has the build side's keys: only rows with the same key are searched. */
  RangeIndex(List<JoinCondition.Bound> bounds, Columns build, KeyIndex groups) {
    first = Ranks.of(bounds.get(0), build);
    second =
        bounds.stream()
            .filter(bound -> bound.fromBelow() != bounds.get(0).fromBelow())
            .findFirst()
            .map(bound -> Ranks.of(bound, build))
            .orElse(first);
    long[] unsorted = new long[build.size()];
    for (int group : groups.firstRows()) {
      for (int row = group; row >= 0; row = groups.next(row)) {
        unsorted[row] = key(group, first.ofRow[row]);
      }
    }
    rows = Order.sort(unsorted);
    keys = Arrays.stream(rows).mapToLong(row -> unsorted[row]).toArray();
    least = new int[2 * rows.length];
    for (int node = least.length - 1; node > 0; node--) {
      least[node] =
          node >= rows.length
              ? second.ofRow[rows[node - rows.length]]
              : Math.min(least[2 * node], least[2 * node + 1]);
    }
  }

  private static long key(int group, int rank) {
    return ((long) group << Integer.SIZE) | rank;
  }

  /** Prepares to search for some probe rows, each in the group with the given first row, if any. */
  Consumer<PairSearch.Pairs> probe(Columns probe, int[] groups) {
    int[] firstLimits = first.limits(probe);
    int[] secondLimits = second.limits(probe);
    return found -> {
      for (int row = 0; row < groups.length; row++) {
        if (groups[row] < 0) {
          continue;
        }
        int from = position(key(groups[row], 0));
        int to = position(key(groups[row], firstLimits[row]));
        for (boolean more = true; more && from < to; from >>= 1, to >>= 1) {
          if ((from & 1) == 1) {
            more = report(from++, secondLimits[row], row, found);
          }
          if (more && (to & 1) == 1) {
            more = report(--to, secondLimits[row], row, found);
          }
        }
      }
    };
  }

  /** The first leaf that is not below a key. */
  private int position(long key) {
    int found = Arrays.binarySearch(keys, key);
    return rows.length + (found < 0 ? ~found : found);
  }

  /** Returns whether more pairs are wanted. */
  private boolean report(int node, int limit, int probeRow, PairSearch.Pairs found) {
    if (least[node] >= limit) {
      return true;
    }
    return node >= rows.length
        ? found.pair(probeRow, rows[node - rows.length])
        : report(2 * node, limit, probeRow, found) && report(2 * node + 1, limit, probeRow, found);
  }
}
