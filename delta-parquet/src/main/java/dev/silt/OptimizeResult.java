package dev.silt;

/** What an OPTIMIZE did. {@code version} is unchanged if there was nothing to do. */
public record OptimizeResult(
    long version, long filesAdded, long filesRemoved, long bytesAdded, long bytesRemoved) {}
