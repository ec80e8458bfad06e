package dev.silt.internal.edit;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.vector.Vector;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * A MERGE's condition, taken apart into equalities between the two sides and the rest. Its input is
 * {@code width} target columns, then the source's.
 *
 * @param nullSafe the keys for which NULL equals NULL
 * @param targetOnly the parts that read the target alone; they are in {@code rest} too
 */
record JoinCondition(
    int width,
    List<Expr> targetKeys,
    List<Expr> sourceKeys,
    BitSet nullSafe,
    List<Expr> rest,
    List<Expr> targetOnly) {
  static JoinCondition of(Expr condition, int width) {
    JoinCondition parts =
        new JoinCondition(
            width,
            new ArrayList<>(),
            new ArrayList<>(),
            new BitSet(),
            new ArrayList<>(),
            new ArrayList<>());
    for (Expr part : Exprs.conjuncts(condition)) {
      if (!(part instanceof Expr.Call call
          && (call.name().equals("=") || call.name().equals("<=>"))
          && (parts.addKey(call, 0) || parts.addKey(call, 1)))) {
        parts.rest.add(part);
      }
      if (Exprs.columns(part).length() <= width && Exprs.isDeterministic(part)) {
        parts.targetOnly.add(part);
      }
    }
    return parts;
  }

  private boolean addKey(Expr.Call equality, int targetSide) {
    BitSet left = Exprs.columns(equality.child(targetSide));
    BitSet right = Exprs.columns(equality.child(1 - targetSide));
    if (left.isEmpty()
        || left.length() > width
        || right.nextSetBit(0) < width
        || !Exprs.isDeterministic(equality)) {
      return false;
    }
    nullSafe.set(targetKeys.size(), equality.name().equals("<=>"));
    targetKeys.add(equality.child(targetSide));
    sourceKeys.add(equality.child(1 - targetSide));
    return true;
  }

  /** Source rows at the place that the condition and the clauses expect them. */
  Columns sourceSide(Columns rows) {
    return Columns.none(rows.size()).beside(width, rows);
  }

  /** Whether a row has a NULL in a key for which NULL equals nothing. */
  boolean cannotMatch(List<Vector> keys, int row) {
    for (int key = 0; key < keys.size(); key++) {
      if (keys.get(key).isNull(row) && !nullSafe.get(key)) {
        return true;
      }
    }
    return false;
  }

  List<Vector> keysOfSource(Columns rows) {
    return Exprs.evaluate(sourceKeys, sourceSide(rows));
  }
}
