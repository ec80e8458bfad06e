package dev.silt;

import dev.silt.action.AddFile;
import dev.silt.internal.maintain.FileCheck;
import dev.silt.internal.util.Failures;
import dev.silt.log.DeltaLog;
import dev.silt.log.Snapshot;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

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

  static List<Problem> check(DeltaLog log) {
    return Failures.about(
        log.location(),
        () -> {
          Snapshot snapshot = log.snapshot();
          Stream<Problem> inFiles =
              log
                  .config()
                  .workers()
                  .map(
                      snapshot.files(),
                      file ->
                          FileCheck.missing(log, file)
                              .map(path -> new Problem(path, true, "It does not exist."))
                              .or(
                                  () ->
                                      FileCheck.damage(log, snapshot, file)
                                          .map(cause -> new Problem(file.path(), false, cause))))
                  .stream()
                  .flatMap(Optional::stream);
          Set<String> seen = new HashSet<>();
          Stream<String> twice =
              snapshot.files().stream()
                  .map(AddFile::path)
                  .filter(path -> !seen.add(path))
                  .map(path -> "The log lists " + path + " twice, so its rows are read twice.");
          return Stream.concat(
                  Stream.concat(log.verifyChecksum().stream(), twice)
                      .map(cause -> new Problem("_delta_log", false, cause)),
                  inFiles)
              .toList();
        });
  }
}
