package dev.silt.internal.maintain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/**
 * Records a new shallow clone with each table whose files it reads, for {@link ShallowClones}.
 *
 * <p>The clone writes its records and then looks for a running VACUUM; a VACUUM announces itself
 * and then reads the records. So at least one of them sees the other. A record also says which
 * version the clone is made from, for as long as the clone itself cannot be asked.
 */
public final class CloneRecords implements AutoCloseable {
  static final String FOLDER = "_shallow_clones";
  static final String CLONE = "clone";

  /** The clone's location without links, which may be removed while the clone stays. */
  static final String REAL = "realClone";

  static final String ID = "cloneId";

  /** The table's location as the clone's log spells it. */
  static final String OWNER = "table";

  /** The system property, and the record's key, for the charset in which the JVM spells paths. */
  static final String CHARSET = "native.encoding";

  static final String MAKING = "making";

  /** When a VACUUM first found the clone gone. */
  static final String MISSED = "missedSince";

  static final String SOURCE = "source";
  static final String VERSION = "version";
  static final String TIME = "time";

  private final Job job;
  private final List<DeltaLog> owners = new ArrayList<>();
  private final Map<String, Object> origin = new HashMap<>();

  /** For the job that makes the clone. */
  public CloneRecords(Job job) {
    this.job = job;
  }

  /** Keeps VACUUM from a version's files. Ask only afterwards whether they are all there. */
  public void protect(DeltaLog source, Snapshot original, List<AddFile> files) {
    origin.putAll(
        Json.of(
            SOURCE,
            source.location(),
            VERSION,
            original.version(),
            TIME,
            source.config().clock().millis()));
    for (String location : owners(source, files.stream().flatMap(NeededFiles::logPaths))) {
      boolean direct = location.equals(source.location());
      DeltaLog owner = direct ? source : DeltaLog.at(location, source.config());
      owners.add(owner);
      try {
        write(owner, true);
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
  private static Set<String> owners(DeltaLog source, Stream<String> logPaths) {
    Map<String, Boolean> isTable = new ConcurrentHashMap<>();
    Set<String> found = new TreeSet<>();
    Set<String> folders = new TreeSet<>();
    logPaths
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
        .map(List.copyOf(folders), folder -> tableAround(source, folder, isTable))
        .forEach(table -> table.ifPresent(found::add));
    return found;
  }

  private static Optional<String> tableAround(
      DeltaLog source, String start, Map<String, Boolean> isTable) {
    for (String folder = start; !isRoot(folder); folder = parent(folder)) {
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

  /** Such as C: or s3:/. */
  static boolean isRoot(String folder) {
    return folder.matches("(.*:)?/*");
  }

  static String parent(String path) {
    return path.substring(0, Math.max(path.lastIndexOf('/'), 0));
  }

  /** Call it before a table is deleted. The result, run afterwards, deletes its records. */
  public static Runnable releaser(DeltaLog table) {
    List<String> owners = new ArrayList<>();
    AtomicReference<String> id = new AtomicReference<>("");
    Upkeep.quietly(
        table.location(),
        () -> {
          if (CloneSearch.isShallowClone(table.storage(), table.location())) {
            id.set(table.snapshot().metadata().id());
            owners.addAll(owners(table, table.actions(0).stream().flatMap(NeededFiles::logPaths)));
          }
        });
    return () ->
        owners.forEach(
            owner ->
                Upkeep.quietly(
                    owner,
                    () ->
                        Job.delete(
                            DeltaLog.at(owner, table.config()),
                            List.of(path(owner, requireNonNull(id.get()))))));
  }

  private static String path(String owner, String cloneId) {
    return "%s/%s/%s.json".formatted(owner, FOLDER, cloneId);
  }

  private String path(DeltaLog owner) {
    return path(owner.location(), job.layout().metadata().id());
  }

  private void write(DeltaLog owner, boolean making) {
    Map<String, Object> record =
        Json.of(
            CLONE,
            job.log().location(),
            REAL,
            CloneSearch.real(job.log().location()),
            ID,
            job.layout().metadata().id(),
            OWNER,
            owner.location(),
            CHARSET,
            System.getProperty(CHARSET),
            MAKING,
            making);
    record.putAll(origin);
    write(owner, path(owner), record);
  }

  static void write(DeltaLog owner, String path, Map<String, Object> record) {
    try (FileOutput file = owner.storage().replace(path)) {
      file.write(Json.write(record).getBytes(UTF_8));
      file.commit();
    } catch (IOException e) {
      throw Failures.of("write", path, e);
    }
  }

  /** Completes the records, or deletes them if the clone has surely failed. */
  @Override
  public void close() {
    for (DeltaLog owner : owners) {
      Runnable end =
          job.mayHaveCommitted()
              ? () -> write(owner, false)
              : () -> Job.delete(owner, List.of(path(owner)));
      Workers.despiteInterrupt(() -> Upkeep.quietly(owner.location(), end));
    }
  }
}
