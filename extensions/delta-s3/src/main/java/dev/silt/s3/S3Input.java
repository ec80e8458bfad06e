package dev.silt.s3;

import dev.silt.io.FileInput;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/**
 * An object that is read by ranges. Opening it fetches its end, where a Parquet file has its footer
 * and indexes.
 */
final class S3Input implements FileInput {
  private static final int TAIL_BYTES = 256 << 10;

  private final S3Path path;
  private final long length;
  private final byte[] tail;
  private final @Nullable String tag;

  private S3Input(S3Path path, long length, byte[] tail, @Nullable String tag) {
    this.path = path;
    this.length = length;
    this.tail = tail;
    this.tag = tag;
  }

  static FileInput open(S3Path path) throws IOException {
    try {
      ResponseBytes<GetObjectResponse> end = get(path, "bytes=-" + TAIL_BYTES, null);
      byte[] tail = end.asByteArrayUnsafe();
      String range = end.response().contentRange();
      long length =
          range == null ? tail.length : Long.parseLong(range.substring(range.indexOf('/') + 1));
      return length == tail.length
          ? FileInput.of(path.location(), tail)
          : new S3Input(path, length, tail, end.response().eTag());
    } catch (IOException e) {
      // An empty object has no range at all.
      if (S3Path.status(e) == 416) {
        return FileInput.of(path.location(), new byte[0]);
      }
      throw e;
    }
  }

  static ResponseBytes<GetObjectResponse> get(
      S3Path path, @Nullable String range, @Nullable String tag) throws IOException {
    return path.call(
        s3 ->
            s3.getObjectAsBytes(
                get -> get.bucket(path.bucket()).key(path.key()).range(range).ifMatch(tag)));
  }

  @Override
  public String name() {
    return path.location();
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public void read(long position, byte[] into, int offset, int count) throws IOException {
    if (position > length - count) {
      throw new EOFException(name());
    }
    long tailStart = length - tail.length;
    int before = (int) Math.max(0, Math.min(count, tailStart - position));
    if (before > 0) {
      System.arraycopy(fetch(position, before), 0, into, offset, before);
    }
    if (before < count) {
      System.arraycopy(
          tail, (int) (position + before - tailStart), into, offset + before, count - before);
    }
  }

  private byte[] fetch(long position, int count) throws IOException {
    try {
      byte[] bytes =
          get(path, "bytes=" + position + "-" + (position + count - 1), tag).asByteArrayUnsafe();
      if (bytes.length != count) {
        throw new IOException(
            "the endpoint sent " + bytes.length + " bytes for a range of " + count);
      }
      return bytes;
    } catch (IOException e) {
      // The object that was opened has been replaced.
      throw S3Path.status(e) == 412
          ? (IOException) new NoSuchFileException(name()).initCause(e)
          : e;
    }
  }

  @Override
  public void close() {}
}
