package dev.silt.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.errors.ConflictException;
import dev.silt.errors.CorruptDataException;
import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.table.Upkeep;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Json;
import dev.silt.internal.util.Workers;
import dev.silt.internal.write.Job;
import dev.silt.log.DeltaLog;
import dev.silt.log.Snapshot;
import dev.silt.storage.Storage;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Keeps a table's progress in its folder {@code _pipeline}, which VACUUM leaves alone. Each attempt
 * at a batch has a number and writes to a folder of that name. The commit that adds the batch's
 * rows records the number as an application version, so rows, offsets and state advance together,
 * and of two attempts only one commits.
 */
public final class Journal {
  public static final String APP = "silt.pipeline";

  private static final String FOLDER = "_pipeline";
  private static final String FILE = "progress.json";

  /** An attempt's number is that of its batch, followed by so many random bits. */
  private static final int RANDOM_BITS = 30;

  private final DeltaLog log;

  public Journal(DeltaLog log) {
    this.log = log;
  }

  public Bookmark read(Snapshot table) {
    if (table.appVersion(APP).isEmpty()) {
      return Bookmark.NONE;
    }
    String path = log.location() + "/" + folder(table.appVersion(APP).getAsLong()) + "/" + FILE;
    try {
      return Bookmark.parse(new String(log.storage().read(path), UTF_8));
    } catch (IOException | Json.Malformed e) {
      if (!log.snapshot().appVersion(APP).equals(table.appVersion(APP))) {
        throw overtaken();
      }
      throw e instanceof IOException failure && !(e instanceof NoSuchFileException)
          ? Failures.of("read", path, failure)
          : new CorruptDataException(
              "The table has no record of what it has read: %s is damaged or missing, as it is after a RESTORE or CLONE. Bring that file back, or refresh the table fully."
                  .formatted(path),
              e);
    }
  }

  public static InvalidOperationException overtaken() {
    return new InvalidOperationException(
        "Another run of the pipeline is updating its tables, so this one stops. Run one at a time.");
  }

  /** The number of the batch that an attempt is at. */
  public static long batch(long attempt) {
    return attempt >> RANDOM_BITS;
  }

  /**
   * A quarantine knows batches by their rising numbers. A RESTORE or REPLACE takes back the table's
   * number, but leaves its folder.
   */
  public long newAttempt(Snapshot table) {
    long last = Math.max(table.appVersion(APP).orElse(0), attempts().max().orElse(0));
    return ((batch(last) + 1) << RANDOM_BITS)
        + ThreadLocalRandom.current().nextLong(1 << RANDOM_BITS);
  }

  private LongStream attempts() {
    return list(FOLDER).stream()
        .filter(name -> name.matches("\\d{1,18}"))
        .mapToLong(Long::parseLong);
  }

  /** An attempt's folder, in the table's. */
  public static String folder(long attempt) {
    return FOLDER + "/" + attempt;
  }

  public void write(long attempt, Bookmark progress) {
    String path = log.location() + "/" + folder(attempt) + "/" + FILE;
    if (!Failures.io(
        "write", path, () -> log.storage().putIfAbsent(path, progress.toJson().getBytes(UTF_8)))) {
      throw new ConflictException("An earlier attempt has left " + path + ". Try again.");
    }
  }

  /**
   * Deletes all that a committed attempt does not need. The attempts at later batches may be
   * another run's.
   */
  public void tidy(long attempt, Bookmark progress) {
    Set<String> needed =
        Stream.concat(progress.files(), Stream.of(folder(attempt) + "/" + FILE))
            .collect(Collectors.toSet());
    Upkeep.quietly(
        log.location(),
        () ->
            attempts()
                .filter(other -> batch(other) <= batch(attempt))
                .forEach(other -> delete(other, needed)));
  }

  /** Deletes the files of an attempt that surely has not committed. */
  public void abandon(long attempt) {
    Workers.despiteInterrupt(() -> Upkeep.quietly(log.location(), () -> delete(attempt, Set.of())));
  }

  private void delete(long attempt, Set<String> needed) {
    List<String> all =
        list(folder(attempt)).stream().map(name -> folder(attempt) + "/" + name).toList();
    Stream<String> emptied =
        all.stream().anyMatch(needed::contains) ? Stream.empty() : Stream.of(folder(attempt) + "/");
    Job.delete(
        log,
        Stream.concat(all.stream().filter(path -> !needed.contains(path)), emptied)
            .map(path -> log.location() + "/" + path)
            .toList());
  }

  private List<String> list(String folder) {
    String path = log.location() + "/" + folder;
    return Failures.io("list", path, () -> log.storage().list(path, "")).stream()
        .map(Storage.Entry::name)
        .toList();
  }
}
