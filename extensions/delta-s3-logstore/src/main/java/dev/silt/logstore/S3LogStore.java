package dev.silt.logstore;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delta.storage.S3SingleDriverLogStore;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Commits for Delta Spark by a PUT with {@code If-None-Match: *}, as Silt does, so that any number
 * of both can write one table. Name this class in {@code spark.delta.logStore.s3a.impl}.
 *
 * <p>It writes through S3A, from Hadoop 3.4.2 on, and so with Spark's own credentials, endpoint and
 * encryption.
 */
public final class S3LogStore extends S3SingleDriverLogStore {
  private static final String CONDITIONAL = "fs.option.create.conditional.overwrite";

  /** The object's metadata that tells which call has written it. */
  private static final String WRITER = "header.silt-writer";

  private static final int MAX_CONFLICTS = 10;

  private final Set<URI> checkedBuckets = ConcurrentHashMap.newKeySet();

  /** For Delta Spark. */
  public S3LogStore(Configuration configuration) {
    super(configuration);
  }

  @Override
  public void write(
      Path path, Iterator<String> actions, Boolean overwrite, Configuration configuration)
      throws IOException {
    if (overwrite) {
      super.write(path, actions, true, configuration);
      return;
    }
    FileSystem system = path.getFileSystem(configuration);
    // A PUT may need repeating, and the commit of a large CONVERT need not fit in memory.
    java.nio.file.Path content = Files.createTempFile("silt-", ".json");
    try {
      if (!checkedBuckets.contains(system.getUri())) {
        checkCondition(system, path.getParent(), content);
        checkedBuckets.add(system.getUri());
      }
      try (Writer lines = Files.newBufferedWriter(content, UTF_8)) {
        while (actions.hasNext()) {
          lines.append(actions.next()).append('\n');
        }
      }
      if (!putIfAbsent(system, path, content)) {
        throw new FileAlreadyExistsException(path.toString());
      }
    } finally {
      Files.deleteIfExists(content);
    }
  }

  /** Some stores accept the condition and then overwrite, which a scratch object shows. */
  private static void checkCondition(FileSystem system, Path log, java.nio.file.Path content)
      throws IOException {
    if (!system.hasPathCapability(log, CONDITIONAL)) {
      throw new IOException(
          "The file system of %s cannot write conditionally, so nothing was committed. Use S3A from Hadoop 3.4.2 or later, and leave fs.s3a.create.conditional.enabled on."
              .formatted(log));
    }
    Path scratch = new Path(log, "." + UUID.randomUUID() + ".tmp");
    putIfAbsent(system, scratch, content);
    boolean overwritten = putIfAbsent(system, scratch, content);
    try {
      system.delete(scratch, false);
    } catch (IOException expected) {
      // A writer need not be allowed to delete. Silt's VACUUM removes such files.
    }
    if (overwritten) {
      throw new IOException(
          "The endpoint of %s does not honour If-None-Match, so writers could overwrite each other's commits. Nothing was committed; use a store with conditional writes."
              .formatted(log));
    }
  }

  private static boolean putIfAbsent(FileSystem system, Path path, java.nio.file.Path content)
      throws IOException {
    String writer = UUID.randomUUID().toString();
    for (int attempt = 0; ; attempt++) {
      try {
        put(system, path, content, writer);
        return true;
      } catch (IOException e) {
        if (system.exists(path)) {
          // S3A repeats a request whose answer was lost, and then meets its own object.
          return Arrays.equals(system.getXAttrs(path).get(WRITER), writer.getBytes(UTF_8));
        }
        if (attempt == MAX_CONFLICTS || !String.valueOf(e).contains("Status Code: 409")) {
          throw e;
        }
        // Another request on the key was under way, and S3 asks for a new try.
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(1_000_000L << attempt));
      }
    }
  }

  private static void put(FileSystem system, Path path, java.nio.file.Path content, String writer)
      throws IOException {
    FSDataOutputStreamBuilder<?, ?> request = system.createFile(path);
    request.must(CONDITIONAL, true);
    request.opt("fs.s3a.create." + WRITER, writer);
    FSDataOutputStream object = request.build();
    try {
      Files.copy(content, object);
    } catch (IOException | RuntimeException e) {
      // Closing would upload half a commit.
      object.abort();
      throw e;
    }
    object.close();
  }
}
