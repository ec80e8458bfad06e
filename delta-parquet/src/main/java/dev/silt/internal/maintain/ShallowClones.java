package dev.silt.internal.maintain;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.errors.DeltaException;
import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.OperationInterruptedException;
import dev.silt.errors.StorageException;
import dev.silt.errors.TableNotFoundException;
import dev.silt.errors.VersionNotFoundException;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.table.Upkeep;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Json;
import dev.silt.internal.write.Job;
import dev.silt.log.DeltaLog;
import dev.silt.log.Snapshot;
import dev.silt.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The shallow clones that read a table's files, as their {@link CloneRecords} tell. A record only
 * says where a clone is; what it needs is read from its own log, so it lets go of a file by itself.
 */
public final class ShallowClones {
  /** A clone that has not committed after this long is taken to have been killed. */
  private static final Duration MAX_MAKING = Duration.ofDays(1);

  private static final Logger LOG = LoggerFactory.getLogger(ShallowClones.class);

  private final DeltaLog log;
  private final long noticed;
  private final long cutOff;
  private final CloneSearch search;
  private final Set<String> read = new HashSet<>();
  private final Set<String> found = new HashSet<>();

  /** What is to be done to the records, unless the run is dry. */
  private final List<Runnable> updates = new ArrayList<>();

  /**
   * A clone.
   *
   * @param record the file that records it, if any
   * @param missing whether it is no longer at its location
   * @param files those that it needs, by their paths inside the table
   */
  public record Reader(
      String location, @Nullable String record, boolean missing, List<String> files) {}

  /** Gives up no clone that is missing. */
  public ShallowClones(DeltaLog log) {
    this(log, null);
  }

  /** Gives up a clone that has been missing for a whole retention period. */
  ShallowClones(DeltaLog log, @Nullable Duration retention) {
    this.log = log;
    noticed = log.config().clock().millis();
    cutOff = retention == null ? Long.MIN_VALUE : NeededFiles.cutOff(log, retention);
    search = new CloneSearch(log);
  }

  /** The recorded clones, but for those that an earlier call has returned. */
  public List<Reader> unread() {
    String folder = log.location() + "/" + CloneRecords.FOLDER;
    List<Reader> readers = new ArrayList<>();
    for (Storage.Entry entry : Failures.io("list", folder, () -> log.storage().list(folder, ""))) {
      String record = folder + "/" + entry.name();
      if (record.endsWith(".json") && read.add(record)) {
        try {
          read(record).ifPresent(readers::add);
        } catch (OperationInterruptedException e) {
          throw e;
        } catch (DeltaException | IOException | IllegalArgumentException e) {
          throw new InvalidOperationException(
                  "Cannot tell which files a shallow clone needs (%s). Make the clone readable or, if it is no longer wanted, delete its record %s."
                      .formatted(e.getMessage(), record),
                  e)
              .about(log.location());
        }
      }
    }
    return readers;
  }

  /** The clones in the folder around the table for which {@link #unread} has found no record. */
  public List<Reader> unrecorded() {
    List<String> spellings =
        Stream.of(log.location(), CloneSearch.real(log.location())).distinct().toList();
    return search.beside(log.location()).stream()
        .filter(clone -> found.add(clone.location()))
        .map(
            clone ->
                new Reader(
                    clone.location(),
                    null,
                    false,
                    spellings.stream().flatMap(owner -> needs(owner, clone)).toList()))
        .toList();
  }

  void updateRecords() {
    updates.forEach(update -> Upkeep.quietly(log.location(), update));
  }

  private Optional<Reader> read(String record) throws IOException {
    Map<String, Object> json;
    try {
      json = Json.parse(new String(log.storage().read(record), UTF_8));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
    String location = Json.required(json, CloneRecords.CLONE, String.class);
    String owner = Json.required(json, CloneRecords.OWNER, String.class);
    DeltaLog clone = find(json);
    if (clone != null) {
      if (!clone.location().equals(location) || json.containsKey(CloneRecords.MISSED)) {
        json.remove(CloneRecords.MISSED);
        json.put(CloneRecords.CLONE, clone.location());
        json.put(CloneRecords.REAL, CloneSearch.real(clone.location()));
        updates.add(() -> CloneRecords.write(log, record, json));
      }
      found.add(clone.location());
      return Optional.of(new Reader(clone.location(), record, false, needs(owner, clone).toList()));
    }
    boolean making =
        Boolean.TRUE.equals(json.get(CloneRecords.MAKING))
            && number(json, CloneRecords.TIME) > NeededFiles.cutOff(log, MAX_MAKING);
    if (!making) {
      checkVisible(location, Json.required(json, CloneRecords.CHARSET, String.class));
      if (!waitsFor(location, record, json)) {
        return Optional.empty();
      }
    }
    return Optional.of(new Reader(location, record, !making, cloned(owner, json)));
  }

  /** Where the record says, or under another name beside that or beside the table. */
  private @Nullable DeltaLog find(Map<String, Object> record) {
    List<String> places =
        Stream.of(CloneRecords.CLONE, CloneRecords.REAL)
            .filter(record::containsKey)
            .map(key -> Json.required(record, key, String.class))
            .distinct()
            .toList();
    Predicate<DeltaLog> isIt =
        table ->
            table
                .findSnapshot()
                .filter(latest -> latest.metadata().id().equals(record.get(CloneRecords.ID)))
                .isPresent();
    return places.stream()
        .map(place -> DeltaLog.at(place, log.config()))
        .filter(isIt)
        .findFirst()
        .or(
            () ->
                Stream.concat(places.stream(), Stream.of(log.location()))
                    .flatMap(place -> search.beside(place).stream())
                    .filter(isIt)
                    .findFirst())
        .orElse(null);
  }

  /**
   * A clone that was moved looks like one that was deleted, so its user gets time to hear of it.
   */
  private boolean waitsFor(String clone, String record, Map<String, Object> json) {
    boolean news = !json.containsKey(CloneRecords.MISSED);
    if (cutOff == Long.MIN_VALUE) {
      return true;
    } else if ((news ? noticed : number(json, CloneRecords.MISSED)) <= cutOff) {
      LOG.warn(
          "The shallow clone {} is no longer there, and VACUUM of {} gives it up. If it was moved, it may now lack files.",
          clone,
          log.location());
      updates.add(() -> Job.delete(log, List.of(record)));
      return false;
    }
    LOG.warn(
        "The shallow clone {} is no longer there. VACUUM of {} keeps its files for one retention period. If it was moved, move it back or make a shallow clone of it; if it was deleted, you can delete {}.",
        clone,
        log.location(),
        record);
    if (news) {
      json.put(CloneRecords.MISSED, noticed);
      updates.add(() -> CloneRecords.write(log, record, json));
    }
    return true;
  }

  private static long number(Map<String, Object> record, String key) {
    return Json.required(record, key, Number.class).longValue();
  }

  private static Stream<String> needs(String owner, DeltaLog clone) {
    Snapshot latest = clone.snapshot();
    Duration retention = latest.layout().get(TableProperty.FILE_RETENTION);
    return inside(
        owner, clone, NeededFiles.since(NeededFiles.cutOff(clone, retention), clone, latest));
  }

  /** The files of the version that was cloned or, if the log has lost that, all that may be. */
  private List<String> cloned(String owner, Map<String, Object> record) {
    DeltaLog source =
        DeltaLog.at(Json.required(record, CloneRecords.SOURCE, String.class), log.config());
    try {
      Snapshot original = source.snapshotAt(number(record, CloneRecords.VERSION));
      return inside(owner, source, original.files().stream().flatMap(NeededFiles::logPaths))
          .toList();
    } catch (VersionNotFoundException | TableNotFoundException e) {
      long made = number(record, CloneRecords.TIME);
      return new FolderListing(log, new WriterNames(log.snapshot().layout()))
          .files.entrySet().stream()
              .filter(file -> file.getValue().modified() <= made)
              .map(Map.Entry::getKey)
              .toList();
    }
  }

  /** Fails if a clone that is not found may yet exist. */
  private void checkVisible(String clone, String charset) {
    if (!Locations.isLocal(clone)) {
      return;
    }
    if (!NeededFiles.isAscii(clone) && !charset.equals(System.getProperty(CloneRecords.CHARSET))) {
      throw new StorageException(
          clone + " may be found only in a locale with the charset " + charset);
    }
    // A remote table is vacuumed from many machines, and only one of them sees a local clone.
    if (!Locations.isLocal(log.location())
        && !Files.isDirectory(Path.of(clone).resolveSibling(""))) {
      throw new StorageException(clone + " may be on the disk of another machine");
    }
  }

  /** Those of a table's files that are in the owner's folder, by their paths there. */
  private static Stream<String> inside(String owner, DeltaLog table, Stream<String> logPaths) {
    return logPaths
        .map(path -> Locations.toLogPath(Locations.resolve(table.location(), path)))
        .map(path -> Locations.relativize(owner, path))
        .filter(path -> !Locations.isAbsolute(path));
  }
}
