package dev.silt;

/** What a DELETE did. {@code version} is unchanged if no row matched. */
public record DeleteResult(long version, long rowsDeleted, long filesAdded, long filesRemoved) {}
