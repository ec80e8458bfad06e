package dev.silt.storage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.silt.internal.util.Workers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps Delta Spark from replacing a commit on a local disk after anybody has relied on it.
 *
 * <p>Spark writes {@code .NAME.UUID.tmp}, checks that NAME is absent, and renames its file, which
 * replaces a commit that has arrived since the check. So whoever can still replace a commit had its
 * temporary file in the log before that commit. Once those files are gone, the commit is final.
 */
final class SparkRace {
  /** Spark's file lives for milliseconds. After this long it is deleted, which fails its rename. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** How long a reader leaves it to a commit's writer to confirm it. */
  private static final Duration WRITER_TURN = Duration.ofMillis(100);

  /** Older commits are not examined, since a backup by hard links makes all look unconfirmed. */
  private static final Duration RECENT = Duration.ofMinutes(1);

  private static final long PAUSE_NANOS = 50_000;

  private SparkRace() {}

  static boolean isCommit(String name) {
    return name.length() == 25 && name.endsWith(".json") && name.startsWith("00");
  }

  /**
   * Waits until a new commit is final, and returns whether it is still the one that was linked from
   * {@code temporary}. That link must stay until then, as it marks the commit as unconfirmed.
   */
  static boolean confirm(Path commit, Path temporary) throws IOException {
    outlast(commit, LogWatch.temporaryFilesBefore(commit));
    return Files.isSameFile(commit, temporary);
  }

  static boolean mayBeUnconfirmed(Storage.Entry file) {
    return isCommit(file.name())
        && System.currentTimeMillis() - file.modified() < RECENT.toMillis();
  }

  /** Waits until a commit that another writer has made is final, even if that writer is dead. */
  static void awaitFinal(Path commit) throws IOException {
    if (commit.getFileSystem().supportedFileAttributeViews().contains("unix")) {
      long start = System.nanoTime();
      do {
        if ((Integer) Files.getAttribute(commit, "unix:nlink", NOFOLLOW_LINKS) < 2) {
          return;
        }
      } while (pause(start, WRITER_TURN));
    } else if (Files.exists(
        commit.resolveSibling(String.valueOf(commit.getFileName()).replace(".json", ".crc")))) {
      // Links cannot be counted here, but a checksum is written for final commits only.
      return;
    }
    outlast(commit, LogWatch.listTemporaryFiles(requireNonNull(commit.getParent())));
  }

  private static void outlast(Path commit, List<String> temporaryFiles) throws IOException {
    long start = System.nanoTime();
    for (String name : temporaryFiles) {
      if (name.startsWith("." + commit.getFileName() + ".")) {
        outlast(commit.resolveSibling(name), start);
      }
    }
  }

  private static void outlast(Path rival, long start) throws IOException {
    try {
      while (System.currentTimeMillis() - Files.getLastModifiedTime(rival).toMillis()
          < PATIENCE.toMillis()) {
        if (!pause(start, PATIENCE)) {
          break;
        }
      }
      // Who may only read the table builds nothing on its commits.
      if (Files.isWritable(requireNonNull(rival.getParent()))) {
        Files.delete(rival);
        Files.deleteIfExists(rival.resolveSibling("." + rival.getFileName() + ".crc"));
      }
    } catch (NoSuchFileException expected) {
      // Spark has renamed it, or has seen the commit and given up.
    }
  }

  /**
   * Pauses for a moment, even if the thread is interrupted, and returns whether there is time left.
   */
  static boolean pause(long startNanos, Duration limit) {
    long waited = System.nanoTime() - startNanos;
    Workers.despiteInterrupt(() -> LockSupport.parkNanos(Math.max(PAUSE_NANOS, waited / 16)));
    return waited < limit.toNanos();
  }
}
