package dev.silt.internal.ingest;

import dev.silt.errors.InvalidValueException;
import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.util.Failures;
import dev.silt.io.FileInput;
import dev.silt.log.SiltConfig;
import dev.silt.storage.Storage;
import java.util.List;
import java.util.zip.CRC32;

/**
 * Tells a file that was read before it was whole from one that was replaced afterwards. The first
 * has more bytes behind the same ones, and passing over it would lose them. A file's <em>end</em>
 * is its size, followed by 20 bits of a checksum of its last bytes.
 */
public final class FileEnds {
  private static final int CHECK_BITS = 20;
  private static final int CHECKED_BYTES = 4096;

  private FileEnds() {}

  /** The end of each file, which is read. */
  public static List<Long> of(Storage storage, List<ParquetFiles.Found> files, SiltConfig config) {
    return config
        .workers()
        .orRemote(storage.isRemote())
        .map(files, file -> at(storage, file.path(), file.entry().size()));
  }

  /** The end of a file that is not read, and so may grow. */
  public static long unread(ParquetFiles.Found file) {
    return file.entry().size() << CHECK_BITS;
  }

  public static long size(long end) {
    return end >>> CHECK_BITS;
  }

  /**
   * Fails if the file goes on past the end that it had.
   *
   * @param otherWay how to read the whole file again, as the rest of a sentence
   */
  public static void checkNotGrown(
      Storage storage, ParquetFiles.Found file, long end, String otherWay) {
    if (file.entry().size() > size(end) && at(storage, file.path(), size(end)) == end) {
      throw new InvalidValueException(
          "%s was loaded with %s bytes and has grown to %s. A file loads once, so the rest would be lost. Move the new rows to a file of their own, or %s."
              .formatted(file.path(), size(end), file.entry().size(), otherWay));
    }
  }

  private static long at(Storage storage, String path, long size) {
    byte[] last = new byte[(int) Math.min(size, CHECKED_BYTES)];
    return Failures.io(
        "read",
        path,
        () -> {
          try (FileInput file = storage.open(path)) {
            file.read(size - last.length, last, 0, last.length);
          }
          CRC32 check = new CRC32();
          check.update(last);
          // The low bit sets it apart from the end of a file that was not read.
          return size << CHECK_BITS | check.getValue() >>> (Integer.SIZE - CHECK_BITS) | 1;
        });
  }
}
