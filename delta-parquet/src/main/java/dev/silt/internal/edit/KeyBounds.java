package dev.silt.internal.edit;

import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.skip.MinMax;
import dev.silt.internal.util.Selections;
import dev.silt.vector.Vector;
import java.util.ArrayList;
import java.util.List;

/**
 * What a MERGE's source keys tell of the target rows that can match: the keys themselves, or if
 * they are many their range.
 */
final class KeyBounds {
  /** More keys than this are not worth sorting to prune by each. */
  private static final int MAX_LISTED_KEYS = 200_000;

  private final JoinCondition condition;
  private final List<MinMax> ranges;

  /** The keys that are not NULL, while they have all come in one go and are few. */
  private final List<Vector> listed = new ArrayList<>();

  private long rows;

  KeyBounds(JoinCondition condition) {
    this.condition = condition;
    ranges = condition.targetKeys().stream().map(key -> new MinMax()).toList();
  }

  void add(List<Vector> keys, int size) {
    rows += size;
    listed.clear();
    for (int key = 0; key < keys.size(); key++) {
      Vector all = keys.get(key);
      Vector values = all.take(Selections.where(size, row -> !all.isNull(row)));
      ranges.get(key).count(size - values.size(), 0);
      if (!all.type().isNested()) {
        ranges.get(key).add(values);
      }
      if (rows == size && size <= MAX_LISTED_KEYS) {
        listed.add(values);
      }
    }
  }

  /** A condition on the target alone that every matching row meets. */
  Expr pruning() {
    List<Expr> parts = new ArrayList<>(condition.targetOnly());
    for (int key = 0; key < ranges.size(); key++) {
      Expr column = condition.targetKeys().get(key);
      MinMax range = ranges.get(key);
      if (!column.type().isNested() && (!listed.isEmpty() || range.nans() == 0)) {
        Expr among =
            listed.isEmpty() ? between(column, range) : Predicates.in(column, listed.get(key));
        parts.add(
            condition.nullSafe().get(key) && range.nulls() > 0
                ? Predicates.or(List.of(among, Predicates.isNull(column)))
                : among);
      }
    }
    return rows == 0 ? Predicates.or(List.of()) : Predicates.and(parts);
  }

  private static Expr between(Expr column, MinMax range) {
    Vector lower = range.lower(Integer.MAX_VALUE);
    Vector upper = range.upper(Integer.MAX_VALUE);
    return lower == null || upper == null
        ? Predicates.or(List.of())
        : Predicates.and(
            List.of(
                Predicates.compare(">=", column, new Expr.Literal(lower)),
                Predicates.compare("<=", column, new Expr.Literal(upper))));
  }
}
