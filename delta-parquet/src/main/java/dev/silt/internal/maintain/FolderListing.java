package dev.silt.internal.maintain;

import dev.silt.internal.protocol.Locations;
import dev.silt.internal.util.Failures;
import dev.silt.log.DeltaLog;
import dev.silt.storage.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;

/**
 * What is in a table's folder, by paths inside it. The search follows no link, and enters no hidden
 * folder and no other table.
 */
final class FolderListing {
  final Map<String, Storage.Entry> files = new TreeMap<>();
  final List<String> links = new ArrayList<>();

  /** What writers that were killed left in the log. */
  final Map<String, Storage.Entry> temporaries = new TreeMap<>();

  int folderCount;

  private final DeltaLog log;
  private final WriterNames names;

  FolderListing(DeltaLog log, WriterNames names) {
    this.log = log;
    this.names = names;
    for (List<String> level = List.of(""); !level.isEmpty(); ) {
      level = visit(level);
    }
    for (String folder : List.of("_delta_log/", "_delta_log/_sidecars/")) {
      list(folder).stream()
          .filter(entry -> Locations.isTemporary(entry.name()))
          .forEach(entry -> temporaries.put(folder + entry.name(), entry));
    }
  }

  /** Whether the locale could not decode a name, which then does not lead back to its file. */
  static boolean isGarbled(String path) {
    return path.indexOf('\uFFFD') >= 0;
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
        String path = folder + entry.name();
        if (names.isHidden(entry.name())) {
          continue;
        }
        if (entry.kind() == Storage.Kind.FILE) {
          files.put(path, entry);
        } else if (entry.kind() == Storage.Kind.LINK) {
          links.add(path);
        } else if (!isGarbled(path)) {
          next.add(path + "/");
        } else {
          LoggerFactory.getLogger(FolderListing.class)
              .warn(
                  "VACUUM passes over {}/{}, as the JVM cannot spell its name; start it in a UTF-8 locale",
                  log.location(),
                  path);
        }
      }
    }
    return next;
  }

  private List<Storage.Entry> list(String folder) {
    String path = (log.location() + "/" + folder).replaceFirst("/$", "");
    return Failures.io("list", path, () -> log.storage().list(path, ""));
  }
}
