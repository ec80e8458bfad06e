package dev.silt.internal.run;

import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.model.Places;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.util.Failures;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a second run of a pipeline out, on a local disk. The system releases it when the process
 * ends, however that happens.
 */
final class RunLock implements AutoCloseable {
  /**
   * Closing any channel of a file would release the whole process's lock, so a second one is never
   * opened.
   */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private @Nullable Path path;
  private @Nullable FileChannel channel;

  RunLock(Places places) {
    if (!Locations.isLocal(places.home())) {
      return;
    }
    boolean locked = false;
    try {
      locked =
          Failures.io(
              "lock",
              places.home(),
              () ->
                  lock(
                      Files.createDirectories(Path.of(places.home()))
                          .toRealPath()
                          .resolve("lock")));
    } finally {
      if (!locked) {
        close();
      }
    }
    if (!locked) {
      throw new InvalidOperationException(
          "Another run of the pipeline %s is under way. Wait for it, or stop it."
              .formatted(places.pipeline));
    }
  }

  private boolean lock(Path file) throws IOException {
    if (!HELD.add(file)) {
      return false;
    }
    path = file;
    channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    return channel.tryLock() != null;
  }

  @Override
  public void close() {
    if (channel != null) {
      Failures.closeQuietly(channel);
    }
    if (path != null) {
      HELD.remove(path);
    }
  }
}
