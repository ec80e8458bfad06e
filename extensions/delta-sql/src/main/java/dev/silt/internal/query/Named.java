package dev.silt.internal.query;

import dev.silt.internal.expr.Expr;
import org.jspecify.annotations.Nullable;

/**
 * A column as a query can name it.
 *
 * @param hidden whether only its qualified name finds it, as after a join with USING
 */
record Named(@Nullable String qualifier, String name, Expr value, boolean hidden) {
  Named(String name, Expr value) {
    this(null, name, value, false);
  }

  boolean matches(@Nullable String wantedQualifier, String wanted) {
    return name.equalsIgnoreCase(wanted)
        && (wantedQualifier == null ? !hidden : wantedQualifier.equalsIgnoreCase(qualifier));
  }
}
