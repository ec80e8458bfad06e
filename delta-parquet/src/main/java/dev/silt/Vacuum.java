package dev.silt;

import static java.util.Objects.requireNonNullElse;

import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.maintain.Sweep;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.util.Failures;
import dev.silt.internal.write.Job;
import dev.silt.internal.write.Progress;
import dev.silt.log.DeltaLog;
import dev.silt.log.Operation;
import dev.silt.log.Snapshot;
import dev.silt.log.VacuumStart;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the files in the table's folder that no version of the retention period needs: replaced
 * files, and any other file that the log does not know. Older versions can then no longer be read.
 * Links, other tables, and names that start with a dot or an underscore are left alone.
 */
public final class Vacuum {
  /** Before each so many files, the log is read for commits that need one of them. */
  private static final int FILES_AT_ONCE = 2000;

  private final DeltaLog log;
  private @Nullable Duration retention;
  private boolean dryRun;
  private boolean allowShortRetention;
  private ProgressListener listener = (done, total) -> {};

  Vacuum(DeltaLog log) {
    this.log = log;
  }

  /**
   * How far back versions stay readable. Default, and also the least that is accepted: the table's
   * {@code delta.deletedFileRetentionDuration}, or 7 days.
   */
  public Vacuum retain(Duration period) {
    retention = period;
    return this;
  }

  /**
   * Accepts a shorter period. A read that has been running for longer than the period can then
   * fail, and such a write conflicts.
   */
  public Vacuum allowShortRetention() {
    allowShortRetention = true;
    return this;
  }

  /** Only reports what would be deleted. */
  public Vacuum dryRun() {
    dryRun = true;
    return this;
  }

  /** Hears how many of the files are deleted. Default: nobody does. */
  public Vacuum onProgress(ProgressListener listener) {
    this.listener = listener;
    return this;
  }

  /**
   * Deletes the files, between two commits that tell other writers so. If it fails midway, only
   * files that no retained version needs are gone.
   *
   * @throws InvalidOperationException if the period is too short
   */
  public VacuumResult execute() {
    return Failures.about(
        log.location(),
        () -> {
          Snapshot snapshot = log.begin().snapshot();
          Duration standard = snapshot.layout().get(TableProperty.FILE_RETENTION);
          Duration period = requireNonNullElse(retention, standard);
          if (period.isNegative() || (period.compareTo(standard) < 0 && !allowShortRetention)) {
            throw new InvalidOperationException(
                period.isNegative()
                    ? "The retention period cannot be negative."
                    : "A retention of %s hours is shorter than the table's %s, and could delete files that readers and writers still need. Retain more, or add allowShortRetention() if nothing else uses the table."
                        .formatted(period.toHours(), standard.toHours()));
          }
          long now = log.config().clock().millis();
          Sweep sweep =
              new Sweep(
                  log,
                  snapshot.layout(),
                  period.toSeconds() > now / 1000 ? -1 : now - period.toMillis());
          Map<String, Long> garbage = sweep.garbage();
          return dryRun || garbage.isEmpty()
              ? result(snapshot.version(), List.copyOf(garbage.keySet()), garbage)
              : delete(sweep, garbage, standard);
        });
  }

  private VacuumResult delete(Sweep sweep, Map<String, Long> garbage, Duration standard) {
    List<String> files = List.copyOf(garbage.keySet());
    log.begin()
        .commit(
            VacuumStart.operation(
                standard,
                retention,
                !allowShortRetention,
                files.size(),
                result(0, files, garbage).bytesFreed()));
    Progress progress = new Progress(listener::onProgress);
    progress.expect(files.size());
    List<String> deleted = new ArrayList<>();
    for (int from = 0; from < files.size(); from += FILES_AT_ONCE) {
      List<String> some = files.subList(from, Math.min(from + FILES_AT_ONCE, files.size()));
      List<String> due = sweep.stillGarbage(some);
      int threads = log.config().workers().parallelism();
      log.config()
          .workers()
          .forEach(
              threads,
              i -> delete(due.subList(i * due.size() / threads, (i + 1) * due.size() / threads)));
      deleted.addAll(due);
      progress.advance(some.size());
    }
    delete(sweep.emptied(deleted));
    return result(
        log.begin()
            .commit(
                new Operation(
                    VacuumStart.END,
                    Map.of("status", "COMPLETED"),
                    Map.of(
                        "numDeletedFiles",
                        (long) deleted.size(),
                        "numVacuumedDirectories",
                        (long) sweep.folderCount()),
                    null)),
        deleted,
        garbage);
  }

  private void delete(List<String> relativePaths) {
    Job.delete(log, relativePaths.stream().map(path -> log.location() + "/" + path).toList());
  }

  private static VacuumResult result(long version, List<String> files, Map<String, Long> sizes) {
    return new VacuumResult(
        version,
        files.size(),
        files.stream().mapToLong(file -> sizes.getOrDefault(file, 0L)).sum(),
        files);
  }
}
