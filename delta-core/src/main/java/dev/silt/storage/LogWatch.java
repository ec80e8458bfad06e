package dev.silt.storage;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.OVERFLOW;
import static java.util.Objects.requireNonNull;

import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Workers;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Finds Delta Spark's temporary files in a log. A listing takes as long as the log is, so a long
 * log is listed once and then followed through the kernel's notices of new files, for as long as
 * commits come.
 */
final class LogWatch {
  /** Listing this many names costs about as much as waiting for a notice. */
  private static final int SHORT_LOG = 128;

  /** An idle watch is kept for so long per name, which is thousands of times a listing's cost. */
  private static final Duration KEPT_PER_NAME = Duration.ofMillis(10);

  private static final Duration SWEEP_PAUSE = Duration.ofSeconds(1);
  private static final Duration NOTICE_PATIENCE = Duration.ofMillis(200);

  /** Where Linux tells of every change. A network's file system keeps quiet about other hosts. */
  private static final Set<String> WATCHABLE =
      Set.of("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay");

  /** By their folders' identity, since two paths of one folder would share its notices. */
  private static final Map<Object, LogWatch> WATCHES = new HashMap<>();

  private static @Nullable WatchService service;

  private final WatchKey key;
  private final Set<String> temporary = new HashSet<>();
  private boolean complete;
  private volatile long lastUsed = System.nanoTime();
  private volatile long names = Integer.MAX_VALUE;

  private LogWatch(WatchKey key) {
    this.key = key;
  }

  /** Returns at least those that were there before a commit that was just made, and still are. */
  static List<String> temporaryFilesBefore(Path commit) throws IOException {
    Path log = requireNonNull(commit.getParent());
    Object identity = Files.readAttributes(log, BasicFileAttributes.class).fileKey();
    LogWatch watch = find(identity);
    if (watch == null) {
      Set<String> found = new HashSet<>();
      if (list(log, SHORT_LOG, found) < SHORT_LOG) {
        return List.copyOf(found);
      }
      watch = start(log, identity);
    }
    return watch == null
        ? listTemporaryFiles(log)
        : watch.before(log, String.valueOf(commit.getFileName()));
  }

  /** Returns all that are there, whatever that costs. */
  static List<String> listTemporaryFiles(Path log) throws IOException {
    Set<String> found = new HashSet<>();
    list(log, Long.MAX_VALUE, found);
    return List.copyOf(found);
  }

  /** Collects the temporary files among so many names at most, and returns how many it has read. */
  private static long list(Path log, long limit, Collection<String> found) throws IOException {
    long count = 0;
    try (DirectoryStream<Path> files = Files.newDirectoryStream(log)) {
      for (Path file : files) {
        collect(String.valueOf(file.getFileName()), found);
        if (++count == limit) {
          break;
        }
      }
    } catch (DirectoryIteratorException e) {
      throw new IOException(e.getMessage(), e);
    }
    return count;
  }

  private static void collect(String name, Collection<String> found) {
    if (name.endsWith(".tmp") && name.contains(".json.")) {
      found.add(name);
    }
  }

  private synchronized List<String> before(Path log, String commit) throws IOException {
    long start = System.nanoTime();
    // Notices come late but in order, so all that matter have come once the commit's has.
    boolean noticed = takeNotices(commit);
    while (complete && !noticed && SparkRace.pause(start, NOTICE_PATIENCE)) {
      noticed = takeNotices(commit);
    }
    if (!complete || !noticed) {
      complete = false;
      names = list(log, Long.MAX_VALUE, temporary);
      complete = true;
    }
    lastUsed = System.nanoTime();
    temporary.removeIf(name -> Files.notExists(log.resolve(name)));
    return List.copyOf(temporary);
  }

  /** Returns whether one of them tells of the commit. */
  private boolean takeNotices(String commit) {
    boolean noticed = false;
    for (WatchEvent<?> notice : key.pollEvents()) {
      complete &= !notice.kind().equals(OVERFLOW);
      String name = String.valueOf(notice.context());
      collect(name, temporary);
      noticed |= name.equals(commit);
    }
    return noticed;
  }

  private static synchronized @Nullable LogWatch find(@Nullable Object identity) {
    LogWatch watch = WATCHES.get(identity);
    if (watch == null || !watch.key.isValid()) {
      return null;
    }
    watch.lastUsed = System.nanoTime();
    return watch;
  }

  /** Returns null if the folder cannot be watched. */
  private static synchronized @Nullable LogWatch start(Path log, @Nullable Object identity) {
    try {
      if (identity != null
          && find(identity) == null
          && System.getProperty("os.name", "").equals("Linux")
          && WATCHABLE.contains(Files.getFileStore(log).type())) {
        WATCHES.put(identity, new LogWatch(log.register(service(), ENTRY_CREATE)));
      }
    } catch (IOException expected) {
      // The system allows each user only so many watches.
    }
    return find(identity);
  }

  private static WatchService service() throws IOException {
    if (service == null) {
      service = FileSystems.getDefault().newWatchService();
      Thread sweeper =
          new Thread(
              () -> {
                do {
                  Workers.despiteInterrupt(() -> LockSupport.parkNanos(SWEEP_PAUSE.toNanos()));
                } while (dropIdle());
              },
              "silt-log-watch");
      sweeper.setDaemon(true);
      sweeper.start();
    }
    return service;
  }

  /** Returns whether any is left. If not, the service and its thread end too. */
  private static synchronized boolean dropIdle() {
    for (LogWatch watch : WATCHES.values()) {
      if ((System.nanoTime() - watch.lastUsed) / KEPT_PER_NAME.toNanos() > watch.names) {
        watch.key.cancel();
      }
    }
    WATCHES.values().removeIf(watch -> !watch.key.isValid());
    if (WATCHES.isEmpty() && service != null) {
      Failures.closeQuietly(service);
      service = null;
    }
    return service != null;
  }
}
