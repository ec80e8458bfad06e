package dev.silt;

/**
 * What an append, an overwrite or a writer's commit did.
 *
 * @param version the table's version afterwards; unchanged if there was nothing to commit
 * @param skipped whether an idempotent write had been done before
 */
public record WriteResult(
    long version,
    long rowsWritten,
    long rowsDeleted,
    long filesAdded,
    long filesRemoved,
    boolean skipped) {
  static WriteResult skipped(long version) {
    return new WriteResult(version, 0, 0, 0, 0, true);
  }
}
