package dev.silt.internal.compile;

import dev.silt.internal.ingest.Fingerprint;
import dev.silt.internal.ingest.Ledger;
import dev.silt.internal.read.FileTree;
import dev.silt.log.DeltaLog;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The files that one stream has read, by their paths below its folder. A target outside the folder
 * has its whole path.
 */
final class StreamLedger implements Ledger {
  private final DeltaLog table;
  private final String key;
  private final Map<String, Fingerprint> files;
  private final Map<String, String> folderTargets = new ConcurrentHashMap<>();

  StreamLedger(DeltaLog table, String key, Map<String, Fingerprint> files) {
    this.table = table;
    this.key = key;
    this.files = files;
  }

  @Override
  public String name(FileTree.Leaf file) {
    return file.file().relativePath();
  }

  @Override
  public String targetName(FileTree.Leaf file) {
    String path = file.file().path();
    if (name(file).isEmpty()) {
      return file.target().equals(path) ? "" : file.target();
    }
    String folder =
        folderTargets.computeIfAbsent(
                path.substring(0, path.length() - name(file).length() - 1), FileTree::target)
            + "/";
    return file.target().startsWith(folder)
        ? file.target().substring(folder.length())
        : file.target();
  }

  @Override
  public String scope() {
    return key;
  }

  @Override
  public @Nullable Fingerprint find(String name) {
    return files.get(name);
  }

  @Override
  public DeltaLog table() {
    return table;
  }
}
