package dev.silt.s3;

import dev.silt.errors.StorageException;
import dev.silt.internal.util.Lazy;
import dev.silt.storage.Storage;
import java.util.Optional;
import java.util.ServiceLoader;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;

/** Serves {@code s3://} and {@code s3a://} locations with one client that the SDK configures. */
public final class S3Provider implements Storage.Provider {
  private static final Lazy<Storage> STANDARD = new Lazy<>(S3Provider::standard);

  /** For {@link ServiceLoader}. */
  public S3Provider() {}

  @Override
  public Optional<Storage> open(String location) {
    return location.startsWith("s3://") || location.startsWith("s3a://")
        ? Optional.of(STANDARD.get())
        : Optional.empty();
  }

  private static Storage standard() {
    boolean pathStyle =
        Boolean.parseBoolean(
            System.getProperty("silt.s3.pathStyle", System.getenv("SILT_S3_PATH_STYLE")));
    try {
      return new S3Storage(
          S3Client.builder().forcePathStyle(pathStyle).crossRegionAccessEnabled(true).build());
    } catch (SdkException e) {
      throw new StorageException(
          "The S3 client cannot start: %s. Set AWS_REGION, or pass an S3Storage with your own client to SiltConfig.withStorage."
              .formatted(e.getMessage()),
          e);
    }
  }
}
