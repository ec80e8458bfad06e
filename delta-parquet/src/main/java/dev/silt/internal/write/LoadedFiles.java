package dev.silt.internal.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.action.Metadata;
import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.table.TableProperty;
import dev.silt.log.Snapshot;
import dev.silt.log.Transaction;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The record of the files that a table has loaded: one application transaction a file. Every Delta
 * engine keeps those through checkpoints, and two commits with the same one conflict. As versions
 * only rise, an even one means that the file's rows are in the table, and an odd one that they were
 * taken back.
 */
public final class LoadedFiles {
  private static final String PREFIX = "silt.copy.";

  private LoadedFiles() {}

  /** Fails if the table would forget its application transactions. */
  public static void checkRemembers(Map<String, String> properties) {
    if (properties.containsKey(TableProperty.APP_VERSION_RETENTION.key())) {
      throw new InvalidOperationException(
          "With %s the table would forget what it has read, and read it again. Unset that property."
              .formatted(TableProperty.APP_VERSION_RETENTION.key()));
    }
  }

  /** Records a file with the transaction, or returns false if the table has it already. */
  public static boolean record(Transaction transaction, Metadata table, String path) {
    checkRemembers(table.configuration());
    // A table that is replaced has another time of creation, and so starts afresh.
    String file = table.createdTime() + " " + path.replaceFirst("^s3a:", "s3:");
    return set(transaction, PREFIX + UUID.nameUUIDFromBytes(file.getBytes(UTF_8)), true);
  }

  /** Makes the record that of the version whose rows the transaction takes over. */
  public static void adopt(Transaction transaction, Snapshot other) {
    Stream.concat(
            other.appIds().stream(),
            transaction.createsTable() ? Stream.empty() : transaction.snapshot().appIds().stream())
        .filter(id -> id.startsWith(PREFIX))
        .forEach(id -> set(transaction, id, other.appVersion(id).orElse(1) % 2 == 0));
  }

  private static boolean set(Transaction transaction, String id, boolean loaded) {
    long version =
        transaction.createsTable() ? -1 : transaction.snapshot().appVersion(id).orElse(-1);
    return (version % 2 == 0) != loaded && transaction.advance(id, version + 1);
  }
}
