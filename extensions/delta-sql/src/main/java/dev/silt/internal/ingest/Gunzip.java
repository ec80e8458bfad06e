package dev.silt.internal.ingest;

import java.io.IOException;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/**
 * Inflates all the members of a gzip file. The JDK takes whatever is not a whole header for the
 * end, and so would lose a member that is damaged or cut short.
 */
final class Gunzip extends GZIPInputStream {
  private static final int BUFFER = 1 << 16;
  private static final int TRAILER_BYTES = 8;

  private final FileStream stored;

  /** Where in the file the bytes end that the inflater was last given. */
  private long given;

  Gunzip(FileStream stored) throws IOException {
    super(stored, BUFFER);
    this.stored = stored;
  }

  @Override
  protected void fill() throws IOException {
    super.fill();
    given = stored.position();
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    int count = super.read(into, offset, length);
    if (count < 0 && !stored.isZeroFrom(given - inf.getRemaining() + TRAILER_BYTES)) {
      throw new ZipException("more than padding follows the last whole member");
    }
    return count;
  }
}
