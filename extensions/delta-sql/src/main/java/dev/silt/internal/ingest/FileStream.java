package dev.silt.internal.ingest;

import dev.silt.errors.StorageException;
import dev.silt.io.FileInput;
import dev.silt.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The stored bytes of a {@link TextFile}. Reading them gives their checksums too. */
final class FileStream extends InputStream {
  private final TextFile text;
  private final FileInput file;
  private final long limit;
  private final Checksums.@Nullable Tap tap;
  private @Nullable InputStream remote;
  private long position;

  /** Reads nothing yet. */
  FileStream(TextFile text) throws IOException {
    this.text = text;
    file = text.storage().open(text.path());
    limit = Math.min(text.end(), file.length());
    Checksums checksums = text.options().checksums();
    position = text.start() - (checksums == null ? 0 : text.start() % Checksums.BLOCK_BYTES);
    tap = checksums == null ? null : checksums.new Tap(text.found(), position);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    // A piece starts a little way into a block.
    while (position < Math.min(text.start(), limit) && length > 0) {
      fill(into, offset, (int) Math.min(length, text.start() - position));
    }
    int count = fill(into, offset, length);
    return count == 0 && length > 0 ? -1 : count;
  }

  private int fill(byte[] into, int offset, int most) throws IOException {
    int count = Math.min(most, available());
    if (count == 0) {
      return 0;
    } else if (file.isRemote()) {
      remote =
          remote != null ? remote : AheadStream.of(file, position, limit, text.config().workers());
      IOUtils.readFully(remote, into, offset, count);
    } else {
      file.read(position, into, offset, count);
    }
    position += count;
    if (tap != null) {
      tap.add(into, offset, offset + count);
    }
    if (position == file.length() && !file.isRemote()) {
      checkWhole();
    }
    return count;
  }

  long position() {
    return position;
  }

  /** Whether the rest of the file from a place on is zeros, or nothing. */
  boolean isZeroFrom(long from) throws IOException {
    for (long at = from; at < limit; at += TextWindow.BYTES) {
      byte[] some = file.read(at, (int) Math.min(TextWindow.BYTES, limit - at));
      if (!Arrays.equals(some, new byte[some.length])) {
        return false;
      }
    }
    return true;
  }

  /** A file is read once, so what is written to it from here on would be lost. */
  private void checkWhole() throws IOException {
    if (text.storage()
        .stat(text.path())
        .filter(now -> now.kind() == Storage.Kind.FILE && now.size() != text.found().entry().size())
        .isPresent()) {
      throw new StorageException(
          text.path() + " is still being written. Nothing was loaded; try again when it is whole.");
    }
  }

  /** Exact, as gzip goes by it to tell whether another member follows. */
  @Override
  public int available() {
    return (int) Math.min(Integer.MAX_VALUE, Math.max(0, limit - position));
  }

  @Override
  public void close() throws IOException {
    (remote != null ? remote : file).close();
  }
}
