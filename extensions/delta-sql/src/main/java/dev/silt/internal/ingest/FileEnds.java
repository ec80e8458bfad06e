package dev.silt.internal.ingest;

import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.util.Bytes;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Lazy;
import dev.silt.io.FileInput;
import dev.silt.log.DeltaLog;
import dev.silt.sql.ChangedFiles;
import dev.silt.storage.Storage;
import java.io.IOException;

/**
 * Compares files with the records of the first release. That kept only a file's <em>end</em>: its
 * size, followed by 20 bits of a checksum of its last bytes. For a link it took the size of the
 * link itself.
 */
final class FileEnds {
  private static final int CHECK_BITS = 20;
  private static final int CHECKED_BYTES = 4096;

  private final Storage storage;
  private final FileOptions options;
  private final Lazy<Long> lastCommitMillis;

  FileEnds(Storage storage, DeltaLog table, FileOptions options) {
    this.storage = storage;
    this.options = options;
    lastCommitMillis = new Lazy<>(() -> table.history(1).get(0).timestamp().toEpochMilli());
  }

  static long size(long end) {
    return end >>> CHECK_BITS;
  }

  /** Whether a file counts as the one that was recorded. */
  boolean matches(Fingerprint known, ParquetFiles.Found file) {
    long size = size(known.content());
    Storage.Entry entry = file.entry();
    if (size != entry.size()) {
      // Such an end tells next to nothing of the target, so its time must.
      return size < entry.size()
          && Failures.io("read", file.path(), () -> storage.stat(file.path()))
              .filter(own -> own.kind() == Storage.Kind.LINK && own.size() == size)
              .filter(own -> Math.max(own.modified(), entry.modified()) <= lastCommitMillis.get())
              .isPresent()
          && at(file, size) == known.content();
    }
    if (at(file, size) != known.content()) {
      return false;
    }
    boolean timed = known.stamp() != 0;
    if (size > CHECKED_BYTES
        && (timed
            ? entry.modified() != known.stamp()
            : entry.modified() > lastCommitMillis.get())) {
      if (timed && options.changedFiles() == ChangedFiles.ADD) {
        // A stream that allowed overwrites went by the time.
        return false;
      }
      options
          .findings()
          .note(
              file.path()
                  + " was written after an earlier Silt had loaded it. It has the same size and ending, and counts as unchanged.");
    }
    return true;
  }

  private long at(ParquetFiles.Found file, long size) {
    long from = Math.max(0, size - CHECKED_BYTES);
    try (FileInput input = storage.open(file.path())) {
      byte[] end = input.read(from, (int) (size - from));
      return size << CHECK_BITS
          | Bytes.checksum(end, 0, end.length) >>> (Integer.SIZE - CHECK_BITS)
          | 1;
    } catch (IOException e) {
      throw Failures.of("read", file.path(), e);
    }
  }
}
