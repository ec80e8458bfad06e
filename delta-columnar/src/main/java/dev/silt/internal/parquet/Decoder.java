package dev.silt.internal.parquet;

import dev.silt.vector.Vector;
import org.jspecify.annotations.Nullable;

/** Decodes the values of one page, front to back. None of them is NULL. */
interface Decoder {
  /**
   * Returns the next {@code count} values, or only those at the ascending {@code positions} among
   * them.
   */
  Vector next(int count, int @Nullable [] positions);
}
