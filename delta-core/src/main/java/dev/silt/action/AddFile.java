package dev.silt.action;

import dev.silt.internal.util.Json;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A data file that belongs to the table.
 *
 * @param path a URI, usually relative to the table
 * @param partitionValues by physical column name; a value may be null
 * @param dataChange false if the commit only rearranges rows
 * @param stats per-column statistics as JSON
 * @param deletionVector the rows of the file that are deleted
 */
public record AddFile(
    String path,
    Map<String, String> partitionValues,
    long size,
    long modificationTime,
    boolean dataChange,
    @Nullable String stats,
    Map<String, String> tags,
    @Nullable DeletionVector deletionVector,
    @Nullable Long baseRowId,
    @Nullable Long defaultRowCommitVersion,
    @Nullable String clusteringProvider)
    implements Action {

  /** Describes a newly written file of new rows. */
  public AddFile(
      String path,
      Map<String, String> partitionValues,
      long size,
      long modificationTime,
      @Nullable String stats) {
    this(
        path,
        partitionValues,
        size,
        modificationTime,
        true,
        stats,
        Map.of(),
        null,
        null,
        null,
        null);
  }

  /** The rows stored in the file, deleted ones included, if the statistics tell. */
  public OptionalLong storedRows() {
    try {
      return stats != null && Json.parse(stats).get("numRecords") instanceof Number rows
          ? OptionalLong.of(rows.longValue())
          : OptionalLong.empty();
    } catch (IllegalArgumentException e) {
      return OptionalLong.empty();
    }
  }

  /** The rows that the deletion vector hides. */
  public long deletedRows() {
    return deletionVector == null ? 0 : deletionVector.cardinality();
  }

  public AddFile withPath(String path) {
    return new AddFile(
        path,
        partitionValues,
        size,
        modificationTime,
        dataChange,
        stats,
        tags,
        deletionVector,
        baseRowId,
        defaultRowCommitVersion,
        clusteringProvider);
  }

  public AddFile withDataChange(boolean dataChange) {
    return new AddFile(
        path,
        partitionValues,
        size,
        modificationTime,
        dataChange,
        stats,
        tags,
        deletionVector,
        baseRowId,
        defaultRowCommitVersion,
        clusteringProvider);
  }

  public AddFile withDeletionVector(
      @Nullable DeletionVector deletionVector, @Nullable String stats) {
    return new AddFile(
        path,
        partitionValues,
        size,
        modificationTime,
        dataChange,
        stats,
        tags,
        deletionVector,
        baseRowId,
        defaultRowCommitVersion,
        clusteringProvider);
  }

  public AddFile withRowIds(@Nullable Long baseRowId, @Nullable Long defaultRowCommitVersion) {
    return new AddFile(
        path,
        partitionValues,
        size,
        modificationTime,
        dataChange,
        stats,
        tags,
        deletionVector,
        baseRowId,
        defaultRowCommitVersion,
        clusteringProvider);
  }

  public AddFile withClustering(String clusteringProvider, Map<String, String> tags) {
    return new AddFile(
        path,
        partitionValues,
        size,
        modificationTime,
        dataChange,
        stats,
        tags,
        deletionVector,
        baseRowId,
        defaultRowCommitVersion,
        clusteringProvider);
  }

  /** Returns the action that takes this file out of the table. */
  public RemoveFile remove(long time, boolean dataChange) {
    return new RemoveFile(
        path,
        time,
        dataChange,
        partitionValues,
        size,
        deletionVector,
        baseRowId,
        defaultRowCommitVersion);
  }
}
