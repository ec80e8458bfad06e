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
 * @param time the low 32 bits of its time of modification, which a rename keeps; or {@link
 *     #UNKNOWN}
 * @param origin what marks its rows, or 0 if that follows from its name, as it does until a file
 *     moves to or from that name
 */
public record Fingerprint(long content, long stamp, long rows, long time, long origin) {
  public static final long UNKNOWN = -1;

  private static final long UNREAD = 0;
  private static final long VACANT = 2;

  /** The bits of a digest that hold the checksum. Those above them come from the size. */
  private static final int CHECK_BITS = Integer.SIZE + 1;

  /** Of a record that the first release wrote. {@code modified} is 0 if it has no time. */
  public static Fingerprint ofEnd(long end, long modified) {
    return end % 2 == 1
        ? new Fingerprint(end, modified, UNKNOWN, UNKNOWN, 0)
        : unread(new Storage.Entry("", Storage.Kind.FILE, FileEnds.size(end), modified, ""));
  }

  /** Of a file that is passed over. With no content to compare, only its size and time count. */
  static Fingerprint unread(Storage.Entry file) {
    return new Fingerprint(UNREAD, stamp(file.size(), file.modified(), ""), 0, UNKNOWN, 0);
  }

  /** Of a file that is read anew whenever it may have changed. */
  static Fingerprint ofStamp(Storage.Entry file) {
    return new Fingerprint(UNREAD, stamp(file), UNKNOWN, UNKNOWN, 0);
  }

  /** Of a file that has been read. */
  static Fingerprint of(long content, Storage.Entry file, long rows) {
    return new Fingerprint(content, stamp(file), rows, time(file), 0);
  }

  /** Of a name whose file has moved away. The origin is for the next file of that name. */
  static Fingerprint vacant(long origin) {
    return new Fingerprint(VACANT, 0, 0, UNKNOWN, origin);
  }

  public boolean isVacant() {
    return content == VACANT;
  }

  Fingerprint withOrigin(long other) {
    return new Fingerprint(content, stamp, rows, time, other);
  }

  private static long time(Storage.Entry file) {
    return Integer.toUnsignedLong((int) file.modified());
  }

  boolean hasTimeOf(Storage.Entry file) {
    return time == time(file);
  }

  /** A number that is equal for files of one size, if their {@link #time} is known. */
  public long sizeBits() {
    return content >>> CHECK_BITS;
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
    return isUnread() ? stamp == unread(file).stamp : !isEnd() && stamp == stamp(file);
  }

  /** False if the size alone shows that the content is another. */
  boolean mayBeOf(Storage.Entry file) {
    return sizeBits() == sizeBits(file.size());
  }

  static long sizeBits(long size) {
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
