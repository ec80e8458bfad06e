package dev.silt.internal.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.silt.errors.DeltaException;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.read.FileTree;
import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.util.Workers;
import dev.silt.io.FileInput;
import dev.silt.log.SiltConfig;
import dev.silt.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Waits for files that are still being written. No file system tells that, so a file must have been
 * left alone for a while: briefly if it ends as a whole file does, and longer if not.
 */
final class Settling {
  private static final long WHOLE_MILLIS = 100;
  private static final long CUT_MILLIS = 1500;
  private static final long SEEN_GROWING_MILLIS = 3000;
  private static final long PATIENCE_MILLIS = 10_000;
  private static final long POLL_MILLIS = 100;
  private static final int TAIL_BYTES = 4;
  private static final long MAX_GZIP_BYTES = 16 << 20;

  /** The files as they are now, but for those that are gone. */
  final List<FileSearch.Match> whole = new ArrayList<>();

  final List<FileSearch.Match> unfinished = new ArrayList<>();

  private record Watch(FileSearch.Match file, long untilMillis) {}

  Settling(Storage storage, List<FileSearch.Match> files, FileOptions options, SiltConfig config) {
    Workers workers = config.workers().orRemote(storage.isRemote());
    Duration given = options.quietPeriod();
    // Files are timed by the system's clock, whatever the configuration's says.
    long start = System.currentTimeMillis();
    List<Watch> watched = new ArrayList<>();
    for (Watch watch :
        workers.map(
            files,
            file ->
                new Watch(
                    file, until(new TextFile(storage, file.found(), options, config), start)))) {
      if (watch.file.found().entry().kind() == Storage.Kind.LINK
          && Locations.isLocal(watch.file.found().path())) {
        unfinished.add(watch.file);
      } else if (watch.untilMillis == 0) {
        whole.add(watch.file);
      } else {
        watched.add(watch);
      }
    }
    while (!watched.isEmpty()) {
      long last = watched.stream().mapToLong(Watch::untilMillis).max().orElseThrow();
      sleep(Math.min(POLL_MILLIS, last - System.currentTimeMillis()));
      watched = look(storage, watched, given, start + PATIENCE_MILLIS);
    }
  }

  /** Returns the files that must be watched for longer. One that changes late is given up. */
  private List<Watch> look(
      Storage storage, List<Watch> watched, @Nullable Duration given, long deadline) {
    List<Watch> left = new ArrayList<>();
    for (Watch watch : watched) {
      long now = System.currentTimeMillis();
      Storage.Entry before = watch.file.found().entry();
      Storage.Entry entry = FileTree.current(storage, watch.file.found().path()).orElse(null);
      if (entry == null) {
        continue;
      }
      boolean changed = entry.size() != before.size() || entry.modified() != before.modified();
      if (changed && now > deadline) {
        unfinished.add(watch.file);
      } else if (changed) {
        left.add(
            new Watch(
                watch.file.with(entry),
                now + (given == null ? SEEN_GROWING_MILLIS : given.toMillis())));
      } else if (now < watch.untilMillis) {
        left.add(watch);
      } else {
        whole.add(watch.file.with(entry));
      }
    }
    return left;
  }

  /** When the file will have been quiet for long enough; 0 if it needs no watching. */
  private static long until(TextFile text, long now) {
    ParquetFiles.Found file = text.found();
    Duration given = text.options().quietPeriod();
    long since = Math.min(now, file.entry().modified());
    if (appearsWhole(file) || now - since >= (given == null ? CUT_MILLIS : given.toMillis())) {
      return 0;
    }
    return since
        + (given != null ? given.toMillis() : looksWhole(text) ? WHOLE_MILLIS : CUT_MILLIS);
  }

  /** An object store shows an object only once it is whole. */
  private static boolean appearsWhole(ParquetFiles.Found file) {
    return !Locations.isLocal(file.path()) && !file.entry().tag().isEmpty();
  }

  private static boolean looksWhole(TextFile text) {
    ParquetFiles.Found file = text.found();
    long size = file.entry().size();
    try {
      if (text.isGzipped()) {
        return size <= MAX_GZIP_BYTES && inflates(text);
      }
      String tail;
      try (FileInput input = text.storage().open(file.path())) {
        int count = (int) Math.min(size, TAIL_BYTES);
        tail = new String(input.read(size - count, count), ISO_8859_1);
      }
      String format = FileRows.formatOf(file, text.options());
      return format.equals("parquet")
          ? tail.equals("PAR1")
          : tail.matches(format.equals("json") ? "(?s).*[\\n}\\]]\\x00?" : "(?s).*[\\r\\n]\\x00?");
    } catch (IOException | DeltaException e) {
      Workers.checkInterrupt();
      return false;
    }
  }

  private static boolean inflates(TextFile file) throws IOException {
    try (InputStream bytes = file.openContent().bytes()) {
      return bytes.transferTo(OutputStream.nullOutputStream()) > 0;
    }
  }

  /** Whether a file has been written to since it was found. One that is gone has not. */
  static boolean hasChanged(Storage storage, ParquetFiles.Found file) {
    return !appearsWhole(file)
        && FileTree.current(storage, file.path())
            .filter(entry -> Fingerprint.stamp(entry) != Fingerprint.stamp(file.entry()))
            .isPresent();
  }

  private static void sleep(long millis) {
    try {
      Thread.sleep(Math.max(0, millis));
    } catch (InterruptedException e) {
      throw Workers.interrupted();
    }
  }
}
