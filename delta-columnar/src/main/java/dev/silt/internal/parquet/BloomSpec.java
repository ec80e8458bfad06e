package dev.silt.internal.parquet;

/**
 * Asks for a Bloom filter on a column.
 *
 * @param fpp the wanted share of false positives
 * @param maxItems a filter is sized for its distinct values, but for no more than this many
 * @param maxFpp a filter that is expected to do worse than this is left out
 */
public record BloomSpec(double fpp, long maxItems, double maxFpp) {}
