package dev.silt.internal.ingest;

import dev.silt.internal.read.FileTree;
import dev.silt.internal.write.LoadedFiles;
import dev.silt.log.DeltaLog;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * COPY INTO's record. A file has two of the table's {@link LoadedFiles} numbers: its content, and
 * its rows and stamp together.
 */
public record CopyLedger(DeltaLog table, LoadedFiles numbers) implements Ledger {
  /** No path has this character. */
  private static final String DETAILS = "\0";

  @Override
  public String name(FileTree.Leaf file) {
    return name(file.file().path());
  }

  @Override
  public String targetName(FileTree.Leaf file) {
    return name(file.target());
  }

  private static String name(String path) {
    return path.startsWith("s3a:") ? "s3:" + path.substring("s3a:".length()) : path;
  }

  @Override
  public String scope() {
    return "";
  }

  @Override
  public @Nullable Fingerprint find(String name) {
    OptionalLong content = numbers.find(name);
    if (content.isEmpty()) {
      return null;
    }
    if (content.getAsLong() % 2 == 1) {
      return Fingerprint.ofEnd(content.getAsLong(), 0);
    }
    long details = numbers.find(name + DETAILS).orElse(0);
    return new Fingerprint(
        content.getAsLong(), Integer.toUnsignedLong((int) details), (details >>> Integer.SIZE) - 1);
  }

  public void record(String name, Fingerprint file) {
    long rows = file.rows() < Integer.MAX_VALUE ? file.rows() : Fingerprint.UNKNOWN;
    numbers.record(name, file.content());
    numbers.record(name + DETAILS, (rows + 1) << Integer.SIZE | file.stamp());
  }
}
