package dev.silt.sql;

/**
 * What a {@link CopyInto} did.
 *
 * @param version the table's version afterwards; unchanged if no file was new
 * @param filesSkipped the files that are empty or had been loaded before
 */
public record CopyResult(long version, long rowsLoaded, long filesLoaded, long filesSkipped) {}
