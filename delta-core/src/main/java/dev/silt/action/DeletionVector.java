package dev.silt.action;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Where the deleted rows of a data file are listed.
 *
 * @param storageType {@code u} for a file in the table, {@code p} for any path, {@code i} for
 *     inline
 * @param cardinality the number of deleted rows
 */
public record DeletionVector(
    String storageType,
    String pathOrInlineDv,
    @Nullable Integer offset,
    int sizeInBytes,
    long cardinality)
    implements Serializable {
  /** Tells the states of one data file apart. Empty for no deletion vector. */
  public static String id(@Nullable DeletionVector vector) {
    return vector == null
        ? ""
        : vector.storageType
            + vector.pathOrInlineDv
            + (vector.offset == null ? "" : "@" + vector.offset);
  }
}
