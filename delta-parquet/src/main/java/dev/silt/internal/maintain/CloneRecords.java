package dev.silt.internal.maintain;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.action.AddFile;
import dev.silt.errors.StorageException;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.table.Upkeep;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Json;
import dev.silt.internal.util.Workers;
import dev.silt.internal.write.Job;
import dev.silt.io.FileOutput;
import dev.silt.log.DeltaLog;
import dev.silt.log.Snapshot;
import dev.silt.log.VacuumStart;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Records a new shallow clone with each table whose files it reads, for {@link ShallowClones}.
 *
 * <p>The clone writes its records and then looks for a running VACUUM; a VACUUM announces itself
 * and then reads the records. So at least one of them sees the other. Until the clone has
 * committed, a record also says which version it is being made from.
 */
public final class CloneRecords implements AutoCloseable {
  static final String FOLDER = "_shallow_clones";
  static final String CLONE = "clone";
  static final String ID = "cloneId";

  /** The table's location as the clone's log spells it. */
  static final String OWNER = "table";

  /** The system property, and the record's key, for the charset in which the JVM spells paths. */
  static final String CHARSET = "native.encoding";

  static final String MAKING = "making";
  static final String SOURCE = "source";
  static final String VERSION = "version";
  static final String TIME = "time";

  private final Job job;
  private final List<DeltaLog> owners = new ArrayList<>();
  private final Map<String, Boolean> isTable = new ConcurrentHashMap<>();

  /** For the job that makes the clone. */
  public CloneRecords(Job job) {
    this.job = job;
  }

  /** Keeps VACUUM from a version's files. Ask only afterwards whether they are all there. */
  public void protect(DeltaLog source, Snapshot original, List<AddFile> files) {
    Map<String, Object> making =
        Json.of(
            SOURCE,
            source.location(),
            VERSION,
            original.version(),
            TIME,
            source.config().clock().millis());
    for (String location : owners(source, files)) {
      boolean direct = location.equals(source.location());
      DeltaLog owner = direct ? source : DeltaLog.at(location, source.config());
      owners.add(owner);
      try {
        write(owner, making);
      } catch (StorageException | UnsupportedFeatureException e) {
        throw new StorageException(
            "Cannot record the clone in %s, whose VACUUM could then break it (%s). Get write access there, make a deep clone, or accept the risk with unprotected() or SET silt.clone.unprotected = true."
                .formatted(location, e.getMessage()),
            e);
      }
      VacuumStart.checkNoneRunning(owner, direct ? original.version() : 0);
    }
  }

  /** The source may itself be a clone, whose files are in other tables. */
  private Set<String> owners(DeltaLog source, List<AddFile> files) {
    Set<String> found = new TreeSet<>();
    Set<String> folders = new TreeSet<>();
    files.stream()
        .flatMap(NeededFiles::logPaths)
        .map(path -> Locations.relativize(source.location(), path))
        .forEach(
            path -> {
              if (Locations.isAbsolute(path)) {
                folders.add(parent(path));
              } else {
                found.add(source.location());
              }
            });
    source
        .io()
        .map(List.copyOf(folders), folder -> tableAround(source, folder))
        .forEach(table -> table.ifPresent(found::add));
    return found;
  }

  private Optional<String> tableAround(DeltaLog source, String start) {
    // The search ends at a root, such as C: or s3:/.
    for (String folder = start; !folder.matches("(.*:)?/*"); folder = parent(folder)) {
      if (isTable.computeIfAbsent(folder, each -> hasLog(source, each))) {
        return Optional.of(folder);
      }
    }
    return Optional.empty();
  }

  private static boolean hasLog(DeltaLog source, String folder) {
    String log = folder + "/_delta_log";
    return !Failures.io("list", log, () -> source.config().storage(log).list(log, "")).isEmpty();
  }

  private static String parent(String path) {
    return path.substring(0, Math.max(path.lastIndexOf('/'), 0));
  }

  private String path(DeltaLog owner) {
    return "%s/%s/%s.json".formatted(owner.location(), FOLDER, job.layout().metadata().id());
  }

  private void write(DeltaLog owner, @Nullable Map<String, Object> making) {
    Map<String, Object> record =
        Json.of(
            CLONE,
            job.log().location(),
            ID,
            job.layout().metadata().id(),
            OWNER,
            owner.location(),
            CHARSET,
            System.getProperty(CHARSET),
            MAKING,
            making);
    try (FileOutput file = owner.storage().replace(path(owner))) {
      file.write(Json.write(record).getBytes(UTF_8));
      file.commit();
    } catch (IOException e) {
      throw Failures.of("write", path(owner), e);
    }
  }

  /** Completes the records, or deletes them if the clone has surely failed. */
  @Override
  public void close() {
    for (DeltaLog owner : owners) {
      Runnable end =
          job.mayHaveCommitted()
              ? () -> write(owner, null)
              : () -> Job.delete(owner, List.of(path(owner)));
      Workers.despiteInterrupt(() -> Upkeep.quietly(owner.location(), end));
    }
  }
}
