package dev.silt.logstore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.Test;

/** The answers of S3 that a test server does not give. Spark's own use is tested in delta-peers. */
class S3LogStoreTest {
  private final Bucket bucket = new Bucket();
  private final Configuration configuration = new Configuration(false);
  private final S3LogStore store = new S3LogStore(configuration);
  private final Path commit =
      new Path("s3a://tables/t/_delta_log/00000000000000000001.json") {
        @Override
        public FileSystem getFileSystem(Configuration ignored) {
          return bucket;
        }
      };

  enum Fault {
    CONFLICT,
    DENIED,
    /** The request lands, and S3A's repeat of it is refused. */
    LOST_ANSWER
  }

  private void write(String... lines) throws IOException {
    store.write(commit, List.of(lines).iterator(), false, configuration);
  }

  @Test
  void aTakenVersionIsRefusedEvenWithTheSameContent() throws IOException {
    write("a", "é");
    assertThatThrownBy(() -> write("b")).isInstanceOf(FileAlreadyExistsException.class);
    assertThatThrownBy(() -> write("a", "é")).isInstanceOf(FileAlreadyExistsException.class);
    assertThat(bucket.objects).isEqualTo(Map.of(commit, "a\né\n"));
  }

  @Test
  void aConflictIsTriedAgainAndOurOwnObjectIsSuccess() throws IOException {
    bucket.faults.addAll(List.of(Fault.CONFLICT, Fault.CONFLICT, Fault.LOST_ANSWER));
    write("a");
    assertThat(bucket.objects).isEqualTo(Map.of(commit, "a\n"));
  }

  @Test
  void aFailureLeavesNothing() {
    bucket.faults.add(Fault.DENIED);
    assertThatThrownBy(() -> write("a")).hasMessageContaining("403");
    Iterator<String> breaking = Stream.of(1, 0).map(number -> "" + 1 / number).iterator();
    assertThatThrownBy(() -> store.write(commit, breaking, false, configuration))
        .isInstanceOf(ArithmeticException.class);
    assertThat(bucket.objects).isEmpty();
  }

  @Test
  void aStoreOrHadoopWithoutTheConditionIsRefused() {
    bucket.honours = false;
    assertThatThrownBy(() -> write("a")).hasMessageContaining("does not honour If-None-Match");
    bucket.capable = false;
    assertThatThrownBy(() -> write("a")).hasMessageContaining("Hadoop 3.4.2");
    assertThat(bucket.objects).isEmpty();
  }

  /** As much of S3A as the store uses. */
  private static final class Bucket extends FilterFileSystem {
    final Map<Path, String> objects = new HashMap<>();
    final Map<Path, String> writers = new HashMap<>();
    final Queue<Fault> faults = new ArrayDeque<>();
    boolean capable = true;
    boolean honours = true;

    @Override
    public URI getUri() {
      return URI.create("s3a://tables");
    }

    @Override
    public boolean hasPathCapability(Path path, String capability) {
      return capable;
    }

    @Override
    public boolean exists(Path path) {
      return objects.containsKey(path);
    }

    @Override
    public boolean delete(Path path, boolean recursive) {
      return objects.remove(path) != null;
    }

    @Override
    public Map<String, byte[]> getXAttrs(Path path) {
      return Map.of("header.silt-writer", writers.get(path).getBytes(UTF_8));
    }

    @Override
    public FSDataOutputStreamBuilder<?, ?> createFile(Path path) {
      return new Put(this, path);
    }

    void put(Path path, String content, Configuration options) throws IOException {
      Fault fault = path.getName().endsWith(".json") ? faults.poll() : null;
      if (fault == Fault.CONFLICT || fault == Fault.DENIED) {
        throw new IOException("Status Code: " + (fault == Fault.CONFLICT ? 409 : 403));
      }
      boolean refused =
          honours
              && options.getBoolean("fs.option.create.conditional.overwrite", false)
              && exists(path);
      if (!refused) {
        objects.put(path, content);
        writers.put(path, options.get("fs.s3a.create.header.silt-writer"));
      }
      if (refused || fault == Fault.LOST_ANSWER) {
        throw new IOException("Status Code: 412");
      }
    }
  }

  private static final class Put extends FSDataOutputStreamBuilder<FSDataOutputStream, Put> {
    private final Bucket bucket;

    Put(Bucket bucket, Path path) {
      super(local(), path);
      this.bucket = bucket;
    }

    /** The builder takes its defaults from a real file system. */
    private static FileSystem local() {
      FileSystem local = new RawLocalFileSystem();
      local.setConf(new Configuration(false));
      return local;
    }

    @Override
    public Put getThisBuilder() {
      return this;
    }

    @Override
    public FSDataOutputStream build() {
      return new FSDataOutputStream(
          new ByteArrayOutputStream() {
            @Override
            public void close() throws IOException {
              bucket.put(getPath(), toString(UTF_8), getOptions());
            }
          },
          null);
    }
  }
}
