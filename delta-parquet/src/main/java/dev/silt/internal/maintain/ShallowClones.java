package dev.silt.internal.maintain;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.errors.DeltaException;
import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.OperationInterruptedException;
import dev.silt.errors.StorageException;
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
import java.util.stream.Stream;

/**
 * The shallow clones that read a table's files, as their {@link CloneRecords} tell. A record only
 * says where a clone is; what it needs is read from its own log, so it lets go of a file by itself.
 */
public final class ShallowClones {
  /** A clone that has not committed after this long is taken to have been killed. */
  private static final Duration MAX_MAKING = Duration.ofDays(1);

  private final DeltaLog log;
  private final Set<String> read = new HashSet<>();
  private final List<String> dropped = new ArrayList<>();

  /**
   * A clone, and the file that records it.
   *
   * @param files those that it needs, by their paths inside the table
   */
  public record Reader(String location, String record, List<String> files) {}

  public ShallowClones(DeltaLog log) {
    this.log = log;
  }

  /** The clones that exist, but for those that an earlier call has returned. */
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

  void forgetDropped() {
    if (!dropped.isEmpty()) {
      Upkeep.quietly(log.location(), () -> Job.delete(log, dropped));
    }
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
    DeltaLog clone = DeltaLog.at(location, log.config());
    Optional<Snapshot> made =
        clone
            .findSnapshot()
            .filter(table -> table.metadata().id().equals(json.get(CloneRecords.ID)));
    Map<String, Object> making = Json.object(json.getOrDefault(CloneRecords.MAKING, Map.of()));
    Stream<String> files;
    if (made.isPresent()) {
      Duration retention = made.get().layout().get(TableProperty.FILE_RETENTION);
      files =
          inside(
              owner,
              clone,
              NeededFiles.since(NeededFiles.cutOff(clone, retention), clone, made.get()));
    } else if (!making.isEmpty()
        && Json.required(making, CloneRecords.TIME, Number.class).longValue()
            > NeededFiles.cutOff(log, MAX_MAKING)) {
      DeltaLog source =
          DeltaLog.at(Json.required(making, CloneRecords.SOURCE, String.class), log.config());
      long version = Json.required(making, CloneRecords.VERSION, Number.class).longValue();
      files =
          inside(
              owner,
              source,
              source.snapshotAt(version).files().stream().flatMap(NeededFiles::logPaths));
    } else {
      checkVisible(location, Json.required(json, CloneRecords.CHARSET, String.class));
      dropped.add(record);
      return Optional.empty();
    }
    return Optional.of(new Reader(location, record, files.toList()));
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
