package dev.silt.internal.query;

import dev.silt.internal.expr.Expr;
import dev.silt.internal.ingest.FileRows;
import org.jspecify.annotations.Nullable;

/**
 * A column as a query can name it.
 *
 * @param hidden whether a star leaves it out. After a join with USING, only its qualified name then
 *     finds it.
 */
record Named(@Nullable String qualifier, String name, Expr value, boolean hidden) {
  Named(String name, Expr value) {
    this(null, name, value, false);
  }

  boolean isFileMetadata() {
    return hidden && name.equals(FileRows.METADATA.name());
  }

  /** Whether its name alone finds it. */
  private boolean standsAlone() {
    return !hidden || isFileMetadata() || TimeWindows.NAME.equals(qualifier);
  }

  boolean matches(@Nullable String wantedQualifier, String wanted) {
    return name.equalsIgnoreCase(wanted)
        && (wantedQualifier == null ? standsAlone() : wantedQualifier.equalsIgnoreCase(qualifier));
  }
}
