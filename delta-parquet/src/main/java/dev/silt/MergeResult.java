package dev.silt;

/** What a MERGE or upsert did. {@code version} is unchanged if no row changed. */
public record MergeResult(
    long version,
    long rowsUpdated,
    long rowsInserted,
    long rowsDeleted,
    long filesAdded,
    long filesRemoved) {}
