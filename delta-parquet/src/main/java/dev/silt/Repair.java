package dev.silt;

import dev.silt.action.AddFile;
import dev.silt.errors.StorageException;
import dev.silt.internal.maintain.FileCheck;
import dev.silt.log.DeltaLog;
import dev.silt.log.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Takes the data files that are missing from storage out of the table, so that the other rows can
 * be read again. Their rows are given up. SQL calls this FSCK REPAIR.
 */
public final class Repair extends Command<Repair> {
  private boolean dryRun;

  Repair(DeltaLog log) {
    super(log);
  }

  /** Only reports the missing files. */
  public Repair dryRun() {
    dryRun = true;
    return this;
  }

  /**
   * Looks for each file, and commits the removal of those that are missing.
   *
   * @throws StorageException if it cannot be told whether a file exists
   */
  public RepairResult execute() {
    return run(
        version -> new RepairResult(version, List.of()),
        job -> {
          Snapshot snapshot = job.transaction().snapshot();
          // A file whose deletion vector is gone stays: dropping it would lose rows that are still
          // there.
          List<AddFile> missing =
              log
                  .io()
                  .map(
                      snapshot.files(),
                      file -> Optional.of(file).filter(each -> !FileCheck.exists(log, each.path())))
                  .stream()
                  .flatMap(Optional::stream)
                  .toList();
          List<String> paths = missing.stream().map(AddFile::path).toList();
          if (dryRun) {
            return new RepairResult(snapshot.version(), paths);
          }
          missing.forEach(file -> job.remove(file, true));
          return new RepairResult(
              job.commit("FSCK", Map.of(), Map.of("numRemovedFiles", (long) missing.size())),
              paths);
        });
  }
}
