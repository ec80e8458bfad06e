package dev.silt.log;

import dev.silt.action.Action;
import dev.silt.action.CommitInfo;
import dev.silt.internal.table.TableFeature;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.table.Upkeep;
import dev.silt.storage.Storage;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What follows a commit and cannot fail it: checksum, manifests, checkpoint and clean-up. Also
 * compaction.
 */
final class LogUpkeep {
  private static final Duration CLEAN_UP_PAUSE = Duration.ofHours(1);
  private static final Duration IN_PROGRESS = Duration.ofDays(1);

  private final LogStore store;
  private volatile long nextCleanUp = Long.MIN_VALUE;

  LogUpkeep(LogStore store) {
    this.store = store;
  }

  void afterCommit(@Nullable Snapshot before, Snapshot snapshot, CommitInfo info) {
    quietly(() -> VersionChecksum.write(store, snapshot, info));
    if (snapshot.layout().get(TableProperty.SYMLINK_MANIFESTS)) {
      quietly(() -> new SymlinkManifests(store).update(snapshot));
    } else if (before != null) {
      quietly(() -> new SymlinkManifests(store).deleteIfKeptBy(before));
    }
    if (snapshot.version() > 0
        && snapshot.version() % snapshot.layout().get(TableProperty.CHECKPOINT_INTERVAL) == 0) {
      checkpoint(snapshot, false);
    }
  }

  void quietly(Runnable step) {
    Upkeep.quietly(store.table(), step);
  }

  void checkpoint(Snapshot snapshot, boolean alwaysCleanUp) {
    TableFeature.checkWritable(snapshot.protocol());
    new CheckpointWriter(store, snapshot).write();
    // Cleaning up lists the whole log, and files expire only once a day.
    if (snapshot.layout().get(TableProperty.LOG_CLEANUP)
        && (alwaysCleanUp || store.now() >= nextCleanUp)) {
      nextCleanUp = store.now() + CLEAN_UP_PAUSE.toMillis();
      cleanUp(snapshot);
    }
  }

  /** Deletes what precedes the newest checkpoint that is older than the retention period. */
  private void cleanUp(Snapshot snapshot) {
    Instant cutOff =
        store
            .config()
            .clock()
            .instant()
            .minus(snapshot.layout().get(TableProperty.LOG_RETENTION))
            .truncatedTo(ChronoUnit.DAYS);
    Timeline timeline = new Timeline(store, snapshot);
    LogListing listing = timeline.listing();
    Map.Entry<Long, List<String>> kept =
        listing.checkpoints().floorEntry(timeline.versionAt(cutOff));
    if (kept == null) {
      return;
    }
    List<String> expired =
        listing.entries().stream()
            .filter(entry -> isExpired(entry, kept.getKey()))
            .map(Storage.Entry::name)
            .toList();
    if (expired.isEmpty()) {
      return;
    }
    // It is about to be the only record of the table, so it must be readable.
    CheckpointReader checkpoint = new CheckpointReader(store, kept.getValue());
    checkpoint.header();
    checkpoint.fileActions(ActionCodec.ADD);
    store.delete(expired);
    List<Storage.Entry> sidecars = store.list(LogStore.SIDECARS, "");
    if (!sidecars.isEmpty()) {
      Set<String> used =
          store.list("", "").stream()
              .map(Storage.Entry::name)
              .filter(name -> LogListing.version(name) >= 0 && name.contains(".checkpoint."))
              .flatMap(name -> new CheckpointReader(store, List.of(name)).sidecars().stream())
              .collect(Collectors.toSet());
      store.delete(
          sidecars.stream()
              .filter(this::isOld)
              .map(entry -> LogStore.SIDECARS + "/" + entry.name())
              .filter(name -> !used.contains(name))
              .toList());
    }
  }

  private static boolean isExpired(Storage.Entry entry, long keptVersion) {
    long version = LogListing.version(entry.name());
    return version >= 0
        && (version < keptVersion
            || (version == keptVersion && entry.name().endsWith(".compacted.json")));
  }

  private boolean isOld(Storage.Entry entry) {
    return entry.modified() < store.now() - IN_PROGRESS.toMillis();
  }

  void compact(long fromVersion, long toVersion, List<List<Action>> commits) {
    List<Action> all = commits.stream().flatMap(List::stream).toList();
    FileChanges files = new FileChanges(store.table());
    all.forEach(files::apply);
    Stream<Action> net =
        Stream.of(
                Header.EMPTY.then(all).actions(), files.removed().stream(), files.added().stream())
            .flatMap(part -> part);
    byte[] lines = ActionCodec.lines(net.map(ActionCodec::encode));
    if (lines.length > 0) {
      store.replace(LogListing.compactionName(fromVersion, toVersion), lines);
    }
  }
}
