package dev.silt.log;

import dev.silt.errors.CorruptDataException;
import dev.silt.storage.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** What a listing of the log found, and which of those files make up a version. */
final class LogListing {
  private final NavigableMap<Long, Storage.Entry> commits = new TreeMap<>();
  private final NavigableMap<Long, List<String>> checkpoints = new TreeMap<>();

  /**
   * The last version of a compaction file by its first. Among several, Delta Spark takes the
   * shortest.
   */
  private final Map<Long, Long> compactions = new HashMap<>();

  private final List<Storage.Entry> entries;

  /**
   * The files to replay.
   *
   * @param checkpointVersion -1 if there is no checkpoint
   */
  record Segment(long checkpointVersion, List<String> checkpoint, List<String> commits) {}

  LogListing(LogStore store, long from) {
    entries = store.list("", LogStore.pad(from));
    Map<String, List<String>> parts = new HashMap<>();
    for (Storage.Entry entry : entries) {
      long version = version(entry.name());
      String[] words = entry.name().split("\\.", -1);
      if (version < 0) {
        continue;
      }
      if (words.length == 2 && words[1].equals("json")) {
        commits.put(version, entry);
      } else if (entry.name().endsWith(".compacted.json") && version(words[1] + ".") > version) {
        compactions.merge(version, version(words[1] + "."), Math::min);
      } else if (words[1].equals("checkpoint")
          && entry.size() > 0
          && (entry.name().endsWith(".parquet") || entry.name().endsWith(".json"))) {
        boolean multiPart = words.length == 5 && words[3].matches("0\\d{9}");
        List<String> found =
            multiPart
                ? parts.computeIfAbsent(words[0] + words[3], key -> new ArrayList<>())
                : new ArrayList<>();
        found.add(entry.name());
        if (words.length <= 4 || (multiPart && found.size() == Integer.parseInt(words[3]))) {
          checkpoints.put(version, found);
        }
      }
    }
  }

  /** The version that a file's name starts with, or -1. */
  static long version(String name) {
    boolean numbered =
        name.indexOf('.') == 20
            && name.startsWith("00")
            && name.chars().limit(20).allMatch(c -> c >= '0' && c <= '9');
    return numbered ? Long.parseLong(name, 0, 20, 10) : -1;
  }

  static String compactionName(long from, long to) {
    return LogStore.pad(from) + "." + LogStore.pad(to) + ".compacted.json";
  }

  List<Storage.Entry> entries() {
    return entries;
  }

  NavigableMap<Long, Storage.Entry> commits() {
    return commits;
  }

  /** The names of each complete checkpoint's files. */
  NavigableMap<Long, List<String>> checkpoints() {
    return checkpoints;
  }

  /** The newest version, or -1 if there is none. */
  long latest() {
    return Math.max(
        commits.isEmpty() ? -1 : commits.lastKey(),
        checkpoints.isEmpty() ? -1 : checkpoints.lastKey());
  }

  /** The oldest version that can be rebuilt, or -1 if none can. */
  long earliest() {
    if (commits.containsKey(0L)) {
      return 0;
    }
    return checkpoints.isEmpty() ? -1 : checkpoints.firstKey();
  }

  /** Chooses the files for a version, using no checkpoint newer than {@code newestCheckpoint}. */
  Segment segment(long version, long newestCheckpoint) {
    Map.Entry<Long, List<String>> checkpoint =
        checkpoints.floorEntry(Math.min(version, newestCheckpoint));
    long base = checkpoint == null ? -1 : checkpoint.getKey();
    List<String> files = new ArrayList<>();
    for (long next = base + 1; next <= version; next++) {
      Long last = compactions.get(next);
      if (last != null && last <= version) {
        files.add(compactionName(next, last));
        next = last;
      } else if (commits.containsKey(next)) {
        files.add(LogStore.commitName(next));
      } else {
        throw new CorruptDataException(
            "The log has a gap: version %s needs the commit %s, which is missing. Restore that file from a backup."
                .formatted(version, LogStore.commitName(next)));
      }
    }
    return new Segment(base, checkpoint == null ? List.of() : checkpoint.getValue(), files);
  }
}
