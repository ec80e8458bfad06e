package dev.silt;

import dev.silt.action.AddFile;
import dev.silt.internal.maintain.FileCheck;
import dev.silt.log.DeltaLog;
import dev.silt.log.Snapshot;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds what is missing or damaged in the newest version. */
final class TableCheck {
  private TableCheck() {}

  static List<Problem> of(DeltaLog log) {
    Snapshot snapshot = log.snapshot();
    List<Problem> problems = new ArrayList<>();
    log.verifyChecksum().forEach(cause -> problems.add(new Problem("_delta_log", false, cause)));
    Set<String> seen = new HashSet<>();
    for (AddFile file : snapshot.files()) {
      if (!seen.add(file.path())) {
        problems.add(
            new Problem(
                "_delta_log",
                false,
                "The log lists " + file.path() + " twice, so its rows are read twice."));
      }
    }
    log.config()
        .workers()
        .map(snapshot.files(), file -> of(log, snapshot, file))
        .forEach(found -> found.ifPresent(problems::add));
    return List.copyOf(problems);
  }

  private static Optional<Problem> of(DeltaLog log, Snapshot snapshot, AddFile file) {
    return FileCheck.missing(log, file)
        .map(path -> new Problem(path, true, "It does not exist."))
        .or(
            () ->
                FileCheck.damage(log, snapshot, file)
                    .map(cause -> new Problem(file.path(), false, cause)));
  }
}
