package dev.silt.s3;

import static java.util.Objects.requireNonNullElse;

import dev.silt.errors.StorageException;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.util.Failures;
import dev.silt.io.FileInput;
import dev.silt.io.FileOutput;
import dev.silt.storage.Storage;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.DeleteObjectsRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;

/**
 * S3, or a store with its API. Commits are conditional PUTs, so writers need no lock table. Before
 * its first commit to a bucket it checks that the endpoint honours the condition.
 *
 * <p>With this module on the class path, {@code s3://} and {@code s3a://} locations use a client
 * that the SDK configures. Pass an instance to {@code SiltConfig.withStorage} to use your own.
 */
public final class S3Storage implements Storage {
  private static final int KEYS_PER_DELETE = 1000;
  private static final int MAX_CONFLICTS = 10;

  private final S3Client client;
  private final Set<String> checkedBuckets = ConcurrentHashMap.newKeySet();

  /** The client stays the caller's to close. */
  public S3Storage(S3Client client) {
    this.client = client;
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public List<Entry> list(String directory, String from) throws IOException {
    S3Path path = S3Path.of(client, directory);
    String prefix = path.key().isEmpty() ? "" : path.key() + "/";
    // S3 starts after a key, so this asks for a little more. A directory bucket has no order of
    // keys, and so lists them all.
    String after =
        from.isEmpty() || path.inDirectoryBucket()
            ? null
            : prefix
                + from.substring(0, from.length() - 1)
                + (char) (from.charAt(from.length() - 1) - 1);
    return path.call(
        s3 ->
            s3
                .listObjectsV2Paginator(
                    list ->
                        list.bucket(path.bucket()).prefix(prefix).delimiter("/").startAfter(after))
                .stream()
                .flatMap(
                    page ->
                        Stream.concat(
                            page.contents().stream()
                                .map(
                                    file ->
                                        file(
                                            file.key().substring(prefix.length()),
                                            file.size(),
                                            file.lastModified(),
                                            file.eTag())),
                            page.commonPrefixes().stream()
                                .map(
                                    folder ->
                                        folder(
                                            folder
                                                .prefix()
                                                .substring(
                                                    prefix.length(),
                                                    folder.prefix().length() - 1)))))
                .filter(
                    entry ->
                        !entry.name().isEmpty()
                            && !entry.name().endsWith("/")
                            && entry.name().compareTo(from) >= 0)
                .sorted(Comparator.comparing(Entry::name))
                .toList());
  }

  /** A HEAD gives whole seconds only, and must agree with a listing. */
  private static Entry file(String name, long size, Instant modified, @Nullable String tag) {
    return new Entry(
        name,
        Kind.FILE,
        size,
        modified.getEpochSecond() * 1000,
        requireNonNullElse(tag, "").replace("\"", ""));
  }

  private static Entry folder(String name) {
    return new Entry(name, Kind.DIRECTORY, 0, 0, "");
  }

  @Override
  public Optional<Entry> stat(String location) throws IOException {
    S3Path path = S3Path.of(client, location);
    if (path.key().isEmpty()) {
      return Optional.empty();
    }
    try {
      HeadObjectResponse head =
          path.call(s3 -> s3.headObject(request -> request.bucket(path.bucket()).key(path.key())));
      return Optional.of(
          file(
              path.key().substring(path.key().lastIndexOf('/') + 1),
              head.contentLength(),
              head.lastModified(),
              head.eTag()));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public FileInput open(String path) throws IOException {
    return S3Input.open(S3Path.of(client, path));
  }

  @Override
  public byte[] read(String path) throws IOException {
    return S3Input.get(S3Path.of(client, path), null).asByteArrayUnsafe();
  }

  @Override
  public FileOutput create(String path) {
    return new S3Output(S3Path.of(client, path));
  }

  @Override
  public FileOutput replace(String path) {
    return create(path);
  }

  @Override
  public boolean putIfAbsent(String location, byte[] content) throws IOException {
    S3Path path = S3Path.of(client, location);
    if (!checkedBuckets.contains(path.bucket())) {
      checkCondition(
          location.substring(0, location.lastIndexOf('/') + 1) + Locations.temporaryName());
      checkedBuckets.add(path.bucket());
    }
    return put(path, content);
  }

  /**
   * Some stores accept {@code If-None-Match} and then overwrite. A scratch object shows that
   * without risking a commit.
   */
  private void checkCondition(String scratch) {
    S3Path path = S3Path.of(client, scratch);
    try {
      put(path, new byte[] {1});
      if (put(path, new byte[] {2})) {
        throw noConditionalPut(path);
      }
    } catch (IOException e) {
      throw Failures.of("write", scratch, e);
    } finally {
      Failures.closeQuietly(() -> delete(List.of(scratch)));
    }
  }

  private static boolean put(S3Path path, byte[] content) throws IOException {
    boolean unsure = false;
    for (int attempt = 0; ; attempt++) {
      try {
        path.call(
            s3 ->
                s3.putObject(
                    put -> put.bucket(path.bucket()).key(path.key()).ifNoneMatch("*"),
                    RequestBody.fromBytes(content)));
        return true;
      } catch (IOException e) {
        int status = S3Path.status(e);
        // Where the SDK has tried more than once, an earlier attempt may have landed.
        unsure |=
            !(e.getCause() instanceof SdkException sdk && Objects.equals(sdk.numAttempts(), 1));
        if (status == 412) {
          return false;
        } else if (!unsure && status == 501) {
          throw noConditionalPut(path);
        } else if (!unsure && status / 100 == 4 && status != 409) {
          throw new StorageException(
              "Cannot write %s: %s. Check the bucket and its permissions."
                  .formatted(path.location(), e.getMessage()),
              e);
        } else if (status != 409 || attempt == MAX_CONFLICTS) {
          throw e;
        }
        // A 409 means that another request on the key was under way, and asks for a new try.
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(1_000_000L << attempt));
      }
    }
  }

  private static UnsupportedFeatureException noConditionalPut(S3Path path) {
    return new UnsupportedFeatureException(
        "The endpoint of the bucket %s does not honour If-None-Match, so writers could overwrite each other's commits. Nothing was committed; use a store with conditional writes."
            .formatted(path.bucket()));
  }

  @Override
  public void delete(List<String> locations) throws IOException {
    List<String> failures = new ArrayList<>();
    for (List<S3Path> paths :
        locations.stream()
            .map(location -> S3Path.of(client, location))
            .collect(Collectors.groupingBy(S3Path::bucket))
            .values()) {
      for (int from = 0; from < paths.size(); from += KEYS_PER_DELETE) {
        S3Path first = paths.get(from);
        List<ObjectIdentifier> keys =
            paths.subList(from, Math.min(from + KEYS_PER_DELETE, paths.size())).stream()
                .map(path -> ObjectIdentifier.builder().key(path.key()).build())
                .toList();
        deleteObjects(first, keys)
            .forEach(
                error ->
                    failures.add(error.key() + " (" + error.code() + ": " + error.message() + ")"));
      }
    }
    if (!failures.isEmpty()) {
      throw new IOException(
          failures.size()
              + " objects were not deleted, among them "
              + String.join(", ", failures.subList(0, Math.min(5, failures.size()))));
    }
  }

  /** A directory bucket takes the checksum that the SDK sends by itself. */
  private static List<S3Error> deleteObjects(S3Path bucket, List<ObjectIdentifier> keys)
      throws IOException {
    DeleteObjectsRequest.Builder request =
        DeleteObjectsRequest.builder()
            .bucket(bucket.bucket())
            .delete(delete -> delete.objects(keys).quiet(true));
    if (!bucket.inDirectoryBucket()) {
      request.overrideConfiguration(settings -> settings.addPlugin(new ContentMd5()));
    }
    return bucket.call(s3 -> s3.deleteObjects(request.build())).errors();
  }
}
