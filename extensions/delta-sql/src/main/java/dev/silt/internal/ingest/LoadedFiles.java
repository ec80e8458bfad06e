package dev.silt.internal.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.action.Metadata;
import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.table.TableProperty;
import dev.silt.log.Transaction;
import java.util.UUID;

/**
 * The record of the files that a table has loaded: one application transaction a file. Every Delta
 * engine keeps those through checkpoints, and two commits with the same one conflict.
 */
public final class LoadedFiles {
  private LoadedFiles() {}

  /** Records a file with the transaction, or returns false if the table has it already. */
  public static boolean record(Transaction transaction, Metadata table, String path) {
    if (table.configuration().containsKey(TableProperty.APP_VERSION_RETENTION.key())) {
      throw new InvalidOperationException(
          "With %s the table would forget which files it has loaded, and load them again. Unset that property."
              .formatted(TableProperty.APP_VERSION_RETENTION.key()));
    }
    // A table that is replaced has another time of creation, and so starts afresh.
    String file = table.createdTime() + " " + path.replaceFirst("^s3a:", "s3:");
    return transaction.advance("silt.copy." + UUID.nameUUIDFromBytes(file.getBytes(UTF_8)), 0);
  }
}
