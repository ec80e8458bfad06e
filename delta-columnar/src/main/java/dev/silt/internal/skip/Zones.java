package dev.silt.internal.skip;

import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.types.DataType;
import dev.silt.vector.Vector;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** What is known, without reading them, about a number of files, row groups or pages. */
public interface Zones {
  int size();

  /** Returns the statistics of the column at an {@link Exprs#path}, or null if there are none. */
  @Nullable Bounds bounds(List<Integer> path, DataType type);

  /** Evaluates an expression that has one value in each zone; null for any other. */
  default @Nullable Vector constant(Expr expression) {
    return null;
  }

  /** Whether a zone may hold any of the values, by a source other than its bounds. */
  default boolean mayContain(int zone, List<Integer> path, Vector values) {
    return true;
  }

  /**
   * One entry a zone.
   *
   * @param min at most the least value, or NULL if unknown
   * @param max at least the greatest value but NaN, or NULL if unknown
   * @param noNulls true if no value is NULL
   * @param onlyNulls true if all are
   * @param noNans true if no value is NaN, which sorts above every number
   */
  record Bounds(
      Vector min, Vector max, IntPredicate noNulls, IntPredicate onlyNulls, IntPredicate noNans) {
    Bounds withoutNans() {
      return new Bounds(min, max, noNulls, onlyNulls, zone -> true);
    }
  }
}
