package dev.silt.engines;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * Hadoop's local file system, held up between its last check that a commit is absent and the
 * rename. It then makes the file {@code _renaming} in the table, and waits for a rival's commit.
 */
final class LateRename extends DelegateToFileSystem {
  /** For the setting {@code fs.AbstractFileSystem.file.impl}. */
  LateRename(URI uri, Configuration configuration) throws IOException, URISyntaxException {
    super(uri, new Disk(), configuration, "file", false);
  }

  @Override
  public int getUriDefaultPort() {
    return -1;
  }

  private static final class Disk extends RawLocalFileSystem {
    @Override
    public boolean rename(Path from, Path to) throws IOException {
      File commit = pathToFile(to);
      if (to.getName().endsWith(".json")
          && pathToFile(new Path(to.getParent().getParent(), "_renaming")).createNewFile()) {
        for (int millis = 0; millis < 60_000 && !commit.exists(); millis++) {
          LockSupport.parkNanos(1_000_000);
        }
      }
      return super.rename(from, to);
    }
  }
}
