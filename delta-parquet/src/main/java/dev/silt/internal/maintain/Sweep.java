package dev.silt.internal.maintain;

import static java.util.Objects.requireNonNullElse;

import dev.silt.action.Action;
import dev.silt.action.AddFile;
import dev.silt.action.ChangeFile;
import dev.silt.action.DeletionVector;
import dev.silt.action.RemoveFile;
import dev.silt.internal.deletion.DeletionVectors;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.table.Layout;
import dev.silt.internal.table.PartitionValues;
import dev.silt.internal.util.Failures;
import dev.silt.internal.write.DataFile;
import dev.silt.log.DeltaLog;
import dev.silt.log.Snapshot;
import dev.silt.log.Timeline;
import dev.silt.storage.Storage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files in a table's folder that no retained version needs. It follows no link, and
 * enters no hidden folder and no other table.
 */
public final class Sweep {
  private final DeltaLog log;
  private final long cutOff;
  private final List<String> partitionPrefixes;
  private final Map<String, Storage.Entry> files = new TreeMap<>();
  private int folderCount;

  /** The newest version whose files are known to be needed. */
  private long version;

  private final Set<String> needed = new HashSet<>();

  /**
   * Needed files that the listing lacks may be there under another path, such as through a link.
   */
  private final Set<String> neededNames = new HashSet<>();

  /** Lists the folder first and reads the log then, so that a commit in between is seen. */
  public Sweep(DeltaLog log, Layout layout, long cutOff) {
    this.log = log;
    this.cutOff = cutOff;
    partitionPrefixes =
        layout.physicalSchema().select(layout.partitionColumns()).names().stream()
            .map(name -> PartitionValues.escape(name) + "=")
            .toList();
    for (List<String> level = List.of(""); !level.isEmpty(); ) {
      level = visit(level);
    }
    Snapshot snapshot = log.snapshot();
    version = snapshot.version();
    snapshot.files().forEach(file -> need(file.path(), file.deletionVector()));
    snapshot.tombstones().stream()
        .filter(file -> requireNonNullElse(file.deletionTimestamp(), Long.MIN_VALUE) > cutOff)
        .forEach(file -> need(file.path(), file.deletionVector()));
    readRecentCommits();
  }

  private List<String> visit(List<String> level) {
    List<List<Storage.Entry>> listings = log.io().map(level, this::list);
    List<String> next = new ArrayList<>();
    for (int i = 0; i < level.size(); i++) {
      String folder = level.get(i);
      if (!folder.isEmpty()
          && listings.get(i).stream().anyMatch(entry -> entry.name().equals("_delta_log"))) {
        continue;
      }
      folderCount++;
      for (Storage.Entry entry : listings.get(i)) {
        if (entry.kind() == Storage.Kind.FILE && !isHidden(entry.name())) {
          files.put(folder + entry.name(), entry);
        } else if (entry.kind() == Storage.Kind.DIRECTORY && !isHidden(entry.name())) {
          next.add(folder + entry.name() + "/");
        }
      }
    }
    return next;
  }

  private List<Storage.Entry> list(String folder) {
    String path = (log.location() + "/" + folder).replaceFirst("/$", "");
    return Failures.io("list", path, () -> log.storage().list(path, ""));
  }

  private boolean isHidden(String name) {
    return (name.startsWith(".") || name.startsWith("_"))
        && !name.equals(DataFile.CHANGE_FOLDER)
        && partitionPrefixes.stream().noneMatch(name::startsWith);
  }

  /**
   * Checkpoints forget change files at once, and removed files sooner than a caller may ask for.
   */
  private void readRecentCommits() {
    Timeline timeline = log.timeline();
    long lastExpired = timeline.versionAt(Instant.ofEpochMilli(cutOff));
    for (List<Action> actions :
        log.io()
            .map(
                timeline.versions().stream().filter(each -> each > lastExpired).toList(),
                log::actions)) {
      for (Action action : actions) {
        if (action instanceof RemoveFile file
            && requireNonNullElse(file.deletionTimestamp(), Long.MAX_VALUE) > cutOff) {
          need(file.path(), file.deletionVector());
        } else if (action instanceof ChangeFile file) {
          need(file.path(), null);
        }
      }
    }
  }

  private void need(String logPath, @Nullable DeletionVector vector) {
    Stream.of(logPath, DeletionVectors.logPath(vector))
        .filter(Objects::nonNull)
        .map(Locations::decode)
        .forEach(
            path -> {
              if (files.containsKey(path)) {
                needed.add(path);
              } else {
                neededNames.add(path.substring(path.lastIndexOf('/') + 1));
              }
            });
  }

  /** The files that may go, by their paths inside the table, with their sizes. */
  public Map<String, Long> garbage() {
    Map<String, Long> garbage = new TreeMap<>();
    files.forEach(
        (path, entry) -> {
          if (entry.modified() <= cutOff && !isNeeded(path)) {
            garbage.put(path, entry.size());
          }
        });
    // What a writer that was killed left in the log.
    for (String folder : List.of("_delta_log/", "_delta_log/_sidecars/")) {
      list(folder).stream()
          .filter(entry -> Locations.isTemporary(entry.name()) && entry.modified() <= cutOff)
          .forEach(entry -> garbage.put(folder + entry.name(), entry.size()));
    }
    return garbage;
  }

  /** Leaves out the files that a commit has added since the search. */
  public List<String> stillGarbage(List<String> paths) {
    for (long latest = log.snapshot().version(); version < latest; ) {
      for (Action action : log.actions(++version)) {
        if (action instanceof AddFile file) {
          need(file.path(), file.deletionVector());
        } else if (action instanceof ChangeFile file) {
          need(file.path(), null);
        }
      }
    }
    return paths.stream().filter(path -> !isNeeded(path)).toList();
  }

  private boolean isNeeded(String path) {
    return needed.contains(path) || neededNames.contains(path.substring(path.lastIndexOf('/') + 1));
  }

  /** The folders that may be empty once the files are deleted, each before the one around it. */
  public List<String> emptied(List<String> deleted) {
    TreeSet<String> candidates = new TreeSet<>(Comparator.reverseOrder());
    for (String path : deleted) {
      for (int slash = path.indexOf('/'); slash > 0; slash = path.indexOf('/', slash + 1)) {
        candidates.add(path.substring(0, slash + 1));
      }
    }
    return List.copyOf(candidates);
  }

  /** How many folders were searched. */
  public int folderCount() {
    return folderCount;
  }
}
