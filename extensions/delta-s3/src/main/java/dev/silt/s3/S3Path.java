package dev.silt.s3;

import dev.silt.errors.InvalidOperationException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.NoSuchBucketException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** A bucket and a key in it, with the calls of one client on them. */
record S3Path(S3Client client, String location, String bucket, String key) {
  static S3Path of(S3Client client, String location) {
    String[] parts = location.split("/", 4);
    if (parts.length < 3 || !parts[0].startsWith("s3") || parts[2].isEmpty()) {
      throw new InvalidOperationException(
          "%s is not an S3 location. Write s3://bucket/folder.".formatted(location));
    }
    return new S3Path(client, location, parts[2], parts.length > 3 ? parts[3] : "");
  }

  /** Whether the bucket is a directory bucket, or the alias of an access point for one. */
  boolean inDirectoryBucket() {
    return bucket.endsWith("--x-s3") || bucket.endsWith("--xa-s3");
  }

  /** Makes a request. Its failure becomes an {@link IOException} whose cause is the SDK's. */
  <T> T call(Function<S3Client, T> request) throws IOException {
    try {
      return request.apply(client);
    } catch (CancellationException e) {
      // The HTTP client throws this if an interrupt comes while it waits for a connection.
      Thread.currentThread().interrupt();
      throw (IOException) new InterruptedIOException().initCause(e);
    } catch (SdkException | UncheckedIOException e) {
      // A HEAD has no body to say whether the key or the bucket is missing.
      boolean missing =
          e instanceof S3Exception s3
              && s3.statusCode() == 404
              && !(e instanceof NoSuchBucketException);
      throw (IOException)
          (missing ? new NoSuchFileException(location) : new IOException(e.getMessage()))
              .initCause(e);
    }
  }

  /** The HTTP status behind a failure of {@link #call}, or 0 if no answer came. */
  static int status(IOException failure) {
    return failure.getCause() instanceof S3Exception s3 ? s3.statusCode() : 0;
  }
}
