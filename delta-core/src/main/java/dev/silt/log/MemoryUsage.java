package dev.silt.log;

/**
 * What the operations of a {@link SiltConfig} hold of its memory budget, in bytes.
 *
 * @param working pages and batches that threads are working on, or have read ahead
 * @param buffered rows in sorts, joins and unfinished files, which go to disk when memory is short
 * @param cached what can be read again, and is given up first
 * @param peak the most that was ever working and buffered at once
 */
public record MemoryUsage(long budget, long working, long buffered, long cached, long peak) {
  /** All that is held now. */
  public long used() {
    return working + buffered + cached;
  }
}
