package dev.silt.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.FaultyStorage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that are still being written. The writer acts on the loader's own calls to the disk. */
class UnfinishedFilesTest extends SqlFixture {
  private final FaultyStorage disk = new FaultyStorage();

  @BeforeEach
  void createTable() throws IOException {
    run("CREATE TABLE t (id INT)");
    Files.createDirectory(root.resolve("in"));
  }

  private CopyInto copy() {
    return CopyInto.creating(sql.location("t"), root + "/in", disk.config());
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.csv", "a.json", "a.csv.gz"})
  void aFileThatEndsInMidRowIsWaitedFor(String name) throws IOException {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    try (OutputStream out = name.endsWith("gz") ? new GZIPOutputStream(content) : content) {
      out.write(
          (name.endsWith("json") ? "{\"id\":1}\n{\"id\":234}\n" : "id\n1\n234\n").getBytes(UTF_8));
    }
    byte[] whole = content.toByteArray();
    Path file = root.resolve("in/" + name);
    AtomicInteger looks = new AtomicInteger();
    disk.before =
        (verb, path) -> {
          if (verb.equals("list") && path.endsWith("/in")) {
            Files.write(file, Arrays.copyOf(whole, whole.length - 3));
          }
          // A file that looks whole is looked at once before it is read.
          if (verb.equals("stat") && path.equals(file.toString()) && looks.incrementAndGet() == 3) {
            Files.write(file, whole);
          }
        };
    assertThat(copy().execute()).isEqualTo(new CopyResult(1, 2, 1, 0));
    assertThat(run("SELECT * FROM t")).isEqualTo("[1] [234]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"read", "create"})
  void aFileThatGrowsDuringTheLoadIsReadAgain(String moment) throws IOException {
    Path file = write("in/a.csv", "id\n1\n2");
    AtomicBoolean grown = new AtomicBoolean();
    disk.before =
        (verb, path) -> {
          if (verb.equals(moment) && !path.contains("_delta_log") && !grown.getAndSet(true)) {
            Files.writeString(file, "3\n4\n", StandardOpenOption.APPEND);
          }
        };
    assertThat(copy().execute()).isEqualTo(new CopyResult(1, 3, 1, 0));
    assertThat(run("SELECT * FROM t")).isEqualTo("[1] [23] [4]");
  }

  @Test
  void aFileThatKeepsGrowingIsNamedAndLeftForLater() throws IOException {
    write("in/a.csv", "id\n1\n");
    write("in/c.csv.crdownload", "id\n5");
    Path file = Files.writeString(root.resolve("in/b.csv"), "id\n");
    disk.before =
        (verb, path) -> {
          if (verb.equals("list") || path.equals(file.toString())) {
            Files.writeString(file, "2\n", StandardOpenOption.APPEND);
          }
        };
    CopyResult result = copy().execute();
    assertThat(result.rowsLoaded()).isEqualTo(1);
    assertThat(result.report().unfinishedFiles())
        .containsExactly(file.toString(), root + "/in/c.csv.crdownload");
    disk.before = (verb, path) -> {};
    assertThat(copy().option("quietPeriod", "0 seconds").execute().rowsLoaded())
        .isEqualTo(Files.readAllLines(file).size() - 1);
    assertThat(copy().format("csv").files("c.csv.crdownload").execute().rowsLoaded()).isEqualTo(1);
  }
}
