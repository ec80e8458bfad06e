package dev.silt.s3;

import dev.silt.io.FileInput;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.exception.RetryableException;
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
      ResponseBytes<GetObjectResponse> end = get(path, "bytes=-" + TAIL_BYTES);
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

  static ResponseBytes<GetObjectResponse> get(S3Path path, @Nullable String range)
      throws IOException {
    return path.call(
        s3 -> s3.getObjectAsBytes(get -> get.bucket(path.bucket()).key(path.key()).range(range)));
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
      fetch(position, into, offset, before);
    }
    if (before < count) {
      System.arraycopy(
          tail, (int) (position + before - tailStart), into, offset + before, count - before);
    }
  }

  /** Reads straight into the caller's array, which is on the memory account, with no copy. */
  private void fetch(long position, byte[] into, int offset, int count) throws IOException {
    String range = "bytes=" + position + "-" + (position + count - 1);
    try {
      long sent =
          path.call(
              s3 ->
                  s3.getObject(
                      get -> get.bucket(path.bucket()).key(path.key()).range(range).ifMatch(tag),
                      (response, body) -> {
                        try {
                          return body.readNBytes(into, offset, count)
                              + body.transferTo(OutputStream.nullOutputStream());
                        } catch (IOException e) {
                          throw RetryableException.create(e.getMessage(), e);
                        }
                      }));
      if (sent != count) {
        throw new IOException("the endpoint sent " + sent + " bytes for a range of " + count);
      }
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
