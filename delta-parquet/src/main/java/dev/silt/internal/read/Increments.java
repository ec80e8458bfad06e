package dev.silt.internal.read;

import dev.silt.action.Action;
import dev.silt.action.AddFile;
import dev.silt.action.Metadata;
import dev.silt.action.RemoveFile;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.log.DeltaLog;
import dev.silt.log.Snapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Finds the files that hold a table's rows after an offset: first those that it has, then those
 * that are added.
 */
public record Increments(DeltaLog log, int maxFiles, long maxBytes, boolean skipChanges) {
  /** An offset is a version, whether the starting snapshot is done, and a number of files. */
  private static final int FILE_BITS = 24;

  /**
   * Some files of a version, and the offset after them.
   *
   * @param blocked whether there are none because that version updates or deletes rows
   */
  public record Step(long version, List<AddFile> files, long offset, boolean blocked) {}

  /** The offset from which only the rows added after a version are read. */
  public static long offsetAfter(long version) {
    return offset(version, true, 0);
  }

  public static long version(long offset) {
    return offset >> (FILE_BITS + 1);
  }

  private static long offset(long version, boolean snapshotDone, int files) {
    return ((2 * version + (snapshotDone ? 1 : 0)) << FILE_BITS) + files;
  }

  /** The first offset is 0. */
  public Step after(long offset, Snapshot latest) {
    int done = (int) (offset & ((1 << FILE_BITS) - 1));
    if (offset == 0) {
      return fromSnapshot(latest, 0);
    }
    return ((offset >> FILE_BITS) & 1) == 0
        ? fromSnapshot(log.snapshotAt(version(offset)), done)
        : fromCommits(version(offset), done, latest.version());
  }

  private Step fromSnapshot(Snapshot snapshot, int done) {
    List<AddFile> all =
        snapshot.files().stream()
            .sorted(
                Comparator.comparingLong(AddFile::modificationTime).thenComparing(AddFile::path))
            .toList();
    List<AddFile> taken = new ArrayList<>();
    int end = take(all, done, taken);
    return new Step(
        snapshot.version(),
        taken,
        end == all.size()
            ? offsetAfter(snapshot.version())
            : offset(snapshot.version(), false, end),
        false);
  }

  private Step fromCommits(long after, int alreadyDone, long latest) {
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
        return new Step(version + 1, List.of(), offsetAfter(version), true);
      }
      List<AddFile> added =
          actions.stream()
              .filter(action -> !changes && action instanceof AddFile file && file.dataChange())
              .map(AddFile.class::cast)
              .toList();
      int end = take(added, done, taken);
      if (end < added.size()) {
        return new Step(version + 1, taken, offset(version, true, end), false);
      }
    }
    return new Step(version, taken, offsetAfter(version), false);
  }

  /** Takes files while the limits allow, and returns the position after the last. */
  private int take(List<AddFile> files, int from, List<AddFile> taken) {
    if (files.size() >= 1 << FILE_BITS) {
      throw new UnsupportedFeatureException(
          "A version has more than 16,777,215 files to follow. Compact the table first.");
    }
    int next = from;
    for (long bytes = taken.stream().mapToLong(AddFile::size).sum(); next < files.size(); next++) {
      bytes += files.get(next).size();
      if (!taken.isEmpty() && (taken.size() >= maxFiles || bytes > maxBytes)) {
        break;
      }
      taken.add(files.get(next));
    }
    return next;
  }
}
