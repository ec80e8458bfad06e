package dev.silt;

/** What an UPDATE did. {@code version} is unchanged if no row matched. */
public record UpdateResult(long version, long rowsUpdated, long filesAdded, long filesRemoved) {}
