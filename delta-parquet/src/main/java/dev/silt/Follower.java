package dev.silt;

import dev.silt.action.Action;
import dev.silt.action.AddFile;
import dev.silt.action.Metadata;
import dev.silt.action.RemoveFile;
import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.errors.VersionNotFoundException;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.read.Source;
import dev.silt.internal.read.TableReader;
import dev.silt.internal.util.Failures;
import dev.silt.internal.write.Job;
import dev.silt.log.DeltaLog;
import dev.silt.log.SiltConfig;
import dev.silt.log.Snapshot;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table incrementally: first the rows that it has, then those that are added. Compaction is
 * passed over. Progress is one rising number, so it can be committed with the rows as an {@code
 * idempotent} version, which copies each row exactly once.
 */
public final class Follower {
  /** An offset is a version, whether the starting snapshot is done, and a number of files. */
  private static final int FILE_BITS = 24;

  private final DeltaLog log;
  private int maxFiles = 1000;
  private long maxBytes = 1L << 30;
  private boolean skipChanges;
  private @Nullable String tableId;

  /** Some new rows. Pass {@link #offset()} to the next call once you have dealt with them. */
  public record Increment(Rows rows, long offset) {}

  Follower(DeltaLog log) {
    this.log = log;
  }

  /** The most files in one increment. Default: 1,000. */
  public Follower maxFiles(int files) {
    maxFiles = files;
    return this;
  }

  /** The most bytes of files in one increment, though always one file. Default: 1 GiB. */
  public Follower maxBytes(long bytes) {
    maxBytes = bytes;
    return this;
  }

  /** Passes over whole commits that update or delete rows. By default such a commit is an error. */
  public Follower skipChanges() {
    skipChanges = true;
    return this;
  }

  /** The offset from which only the rows added after a version are read. */
  public static long offsetAfter(long version) {
    return offset(version, true, 0);
  }

  private static long offset(long version, boolean snapshotDone, int files) {
    return ((2 * version + (snapshotDone ? 1 : 0)) << FILE_BITS) + files;
  }

  /**
   * Returns the rows after an offset, or nothing if there are none yet. Start with 0.
   *
   * @throws InvalidOperationException if the next commit updates or deletes rows
   * @throws VersionNotFoundException if the log no longer reaches back to the offset
   */
  public Optional<Increment> next(long offset) {
    return Failures.about(
        log.location(),
        () -> {
          Snapshot latest = log.snapshot();
          long version = offset == 0 ? latest.version() : offset >> (FILE_BITS + 1);
          int done = (int) (offset & ((1 << FILE_BITS) - 1));
          tableId = tableId == null || offset == 0 ? latest.metadata().id() : tableId;
          if (offset < 0 || version > latest.version() || !latest.metadata().id().equals(tableId)) {
            throw new VersionNotFoundException(
                "The offset %s is not one of this table, which may have been made anew. Start again from 0."
                    .formatted(offset));
          }
          return ((offset >> FILE_BITS) & 1) == 0
              ? fromSnapshot(log.snapshotAt(version), done)
              : fromCommits(version, done, latest.version());
        });
  }

  private Optional<Increment> fromSnapshot(Snapshot snapshot, int done) {
    List<AddFile> all =
        snapshot.files().stream()
            .sorted(
                Comparator.comparingLong(AddFile::modificationTime).thenComparing(AddFile::path))
            .toList();
    List<AddFile> taken = new ArrayList<>();
    int end = take(all, done, taken);
    return increment(
        snapshot.version(),
        taken,
        end == all.size()
            ? offsetAfter(snapshot.version())
            : offset(snapshot.version(), false, end));
  }

  private Optional<Increment> fromCommits(long after, int alreadyDone, long latest) {
    List<AddFile> taken = new ArrayList<>();
    long version = after;
    for (int done = alreadyDone; version < latest; version++, done = 0) {
      List<Action> actions = log.actions(version + 1);
      boolean changes =
          actions.stream()
              .anyMatch(action -> action instanceof RemoveFile file && file.dataChange());
      // What precedes a failure or a new schema is delivered first.
      if (!taken.isEmpty()
          && ((changes && !skipChanges) || actions.stream().anyMatch(Metadata.class::isInstance))) {
        break;
      }
      if (changes && !skipChanges) {
        throw new InvalidOperationException(
            "Version %s updates or deletes rows, which following cannot pass on. Use skipChanges() to ignore such commits, or read changes()."
                .formatted(version + 1));
      }
      List<AddFile> added =
          actions.stream()
              .filter(action -> !changes && action instanceof AddFile file && file.dataChange())
              .map(AddFile.class::cast)
              .toList();
      int end = take(added, done, taken);
      if (end < added.size()) {
        return increment(version + 1, taken, offset(version, true, end));
      }
    }
    return increment(version, taken, offsetAfter(version));
  }

  /** Takes files while the limits allow, and returns the position after the last. */
  private int take(List<AddFile> files, int from, List<AddFile> taken) {
    if (files.size() >= 1 << FILE_BITS) {
      throw new UnsupportedFeatureException(
          "A version has more than 16,777,215 files to follow. Compact the table first.");
    }
    int next = from;
    for (long bytes = Job.bytes(taken); next < files.size(); next++) {
      bytes += files.get(next).size();
      if (!taken.isEmpty() && (taken.size() >= maxFiles || bytes > maxBytes)) {
        break;
      }
      taken.add(files.get(next));
    }
    return next;
  }

  private Optional<Increment> increment(long version, List<AddFile> files, long offset) {
    return files.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Increment(
                new TableRows(log) {
                  @Override
                  Source open(StructType target, SiltConfig config) {
                    return new TableReader(log, log.snapshotAt(version))
                        .source(files, Predicates.TRUE);
                  }
                },
                offset));
  }
}
