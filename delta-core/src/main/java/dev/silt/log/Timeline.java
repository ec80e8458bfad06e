package dev.silt.log;

import static java.util.Objects.requireNonNullElse;

import dev.silt.action.Action;
import dev.silt.action.CommitInfo;
import dev.silt.errors.VersionNotFoundException;
import dev.silt.internal.table.Layout;
import dev.silt.internal.table.TableFeature;
import dev.silt.internal.table.TableProperty;
import dev.silt.storage.Storage;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * When each retained version was committed: by the time in the commit if the table has in-commit
 * timestamps, else by its file's time, made to rise strictly.
 */
public final class Timeline {
  private final LogStore store;
  private final LogListing listing;
  private final NavigableMap<Long, Long> fileTimes = new TreeMap<>();
  private final long inCommitFrom;
  private final long inCommitSince;

  Timeline(LogStore store, Snapshot latest) {
    this.store = store;
    listing = new LogListing(store, 0);
    long previous = Long.MIN_VALUE;
    for (Map.Entry<Long, Storage.Entry> commit :
        listing.commits().headMap(latest.version(), true).entrySet()) {
      previous = Math.max(previous + 1, commit.getValue().modified());
      fileTimes.put(commit.getKey(), previous);
    }
    Layout layout = latest.layout();
    boolean inCommit =
        layout.uses(TableFeature.IN_COMMIT_TIMESTAMPS, TableProperty.IN_COMMIT_TIMESTAMPS);
    inCommitFrom = inCommit ? layout.get(TableProperty.TIMESTAMPS_SINCE_VERSION) : Long.MAX_VALUE;
    inCommitSince = inCommit ? layout.get(TableProperty.TIMESTAMPS_SINCE_TIME) : Long.MAX_VALUE;
  }

  /** The versions whose commits are still in the log, ascending. */
  public List<Long> versions() {
    return List.copyOf(fileTimes.keySet());
  }

  /**
   * When a version was committed.
   *
   * @throws VersionNotFoundException if the log no longer has its commit
   */
  public Instant timestamp(long version) {
    return version >= inCommitFrom
        ? commit(version).timestamp()
        : Instant.ofEpochMilli(fileTime(version));
  }

  /**
   * Reads what a version's commit says of itself.
   *
   * @throws VersionNotFoundException if the log no longer has it
   */
  public Commit commit(long version) {
    long fileTime = fileTime(version);
    CommitInfo info = info(store.readCommit(version));
    long time =
        version >= inCommitFrom
            ? requireNonNullElse(info.number("inCommitTimestamp"), fileTime)
            : fileTime;
    return new Commit(
        version,
        Instant.ofEpochMilli(time),
        requireNonNullElse(info.text("operation"), ""),
        info.texts("operationParameters"),
        info.texts("operationMetrics"),
        info);
  }

  /** The last version committed at or before a time, or -1 if the log has none. */
  public long versionAt(Instant time) {
    // File times may be later than the first in-commit time, for instance in a copied table.
    boolean inCommit = !time.isBefore(Instant.ofEpochMilli(inCommitSince));
    List<Long> versions =
        List.copyOf(
            (inCommit ? fileTimes.tailMap(inCommitFrom) : fileTimes.headMap(inCommitFrom))
                .keySet());
    int low = 0;
    for (int high = versions.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (timestamp(versions.get(middle)).isAfter(time)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low == 0 ? -1 : versions.get(low - 1);
  }

  static CommitInfo info(List<Action> actions) {
    return actions.stream()
        .filter(CommitInfo.class::isInstance)
        .map(CommitInfo.class::cast)
        .findFirst()
        .orElse(new CommitInfo(Map.of()));
  }

  LogListing listing() {
    return listing;
  }

  private long fileTime(long version) {
    Long time = fileTimes.get(version);
    if (time == null) {
      throw new VersionNotFoundException(
          "The log has no commit of version %s. Choose one that history() lists."
              .formatted(version));
    }
    return time;
  }
}
