package dev.silt.internal.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.util.Workers;
import dev.silt.storage.Storage;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/**
 * What a table remembers of a file that it has loaded.
 *
 * @param content a digest of all its bytes, which is even; or 0 if it was never read; or one of the
 *     {@link FileEnds}, which are odd
 * @param stamp a checksum of its size and times. While that stays the same, the file is not read
 *     again. Beside an end it is the file's time, or 0.
 * @param rows how many of the table's rows came from it, or {@link #UNKNOWN}
 */
public record Fingerprint(long content, long stamp, long rows) {
  public static final long UNKNOWN = -1;

  private static final long UNREAD = 0;

  /** The bits of a digest that hold the checksum. Those above them come from the size. */
  private static final int CHECK_BITS = Integer.SIZE + 1;

  /** Of a record that the first release wrote. {@code modified} is 0 if it has no time. */
  public static Fingerprint ofEnd(long end, long modified) {
    return end % 2 == 1
        ? new Fingerprint(end, modified, UNKNOWN)
        : unread(new Storage.Entry("", Storage.Kind.FILE, FileEnds.size(end), modified, ""));
  }

  /** Of a file that is passed over. With no content to compare, only its size and time count. */
  static Fingerprint unread(Storage.Entry file) {
    return new Fingerprint(UNREAD, stamp(file.size(), file.modified(), ""), 0);
  }

  /** Of a file that is read anew whenever it may have changed. */
  static Fingerprint ofStamp(Storage.Entry file) {
    return new Fingerprint(UNREAD, stamp(file), UNKNOWN);
  }

  static long stamp(Storage.Entry file) {
    return stamp(file.size(), file.modified(), file.tag());
  }

  private static long stamp(long size, long modified, String tag) {
    Checksum check = new CRC32C();
    check.update((size + " " + modified + " " + tag).getBytes(UTF_8));
    return check.getValue();
  }

  boolean isUnread() {
    return content == UNREAD;
  }

  boolean isEnd() {
    return content % 2 == 1;
  }

  /** Whether the file is the same for all that its entry tells. */
  boolean hasStampOf(Storage.Entry file) {
    return isUnread() ? equals(unread(file)) : !isEnd() && stamp == stamp(file);
  }

  /** False if the size alone shows that the content is another. */
  boolean mayBeOf(Storage.Entry file) {
    return content >>> CHECK_BITS == sizeBits(file.size());
  }

  private static long sizeBits(long size) {
    int bits = Long.SIZE - CHECK_BITS - 2;
    return 1L << bits | size % (1L << bits);
  }

  /** Reads a whole file, and returns its {@link #content}. */
  static long digest(Storage storage, ParquetFiles.Found file, Workers workers) {
    return digest(storage, file, new Checksums(), workers);
  }

  /** The same, but reads only the blocks whose checksums are not known. */
  static long digest(Storage storage, ParquetFiles.Found file, Checksums known, Workers workers) {
    return sizeBits(file.entry().size()) << CHECK_BITS | known.of(storage, file, workers) << 1;
  }
}
