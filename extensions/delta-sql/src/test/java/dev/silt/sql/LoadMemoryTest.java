package dev.silt.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.DeltaTable;
import dev.silt.Jvms;
import dev.silt.errors.InvalidValueException;
import dev.silt.log.SiltConfig;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Loads in a small heap. */
class LoadMemoryTest extends SqlFixture {
  private static final int LOADS = 4;
  private static final List<String> ENDINGS = List.of("csv", "json", "csv.gz", "json");

  @ParameterizedTest
  @CsvSource({"2, 100", "32, 100", "2, 1000000", "32, 1000000", "2, 10000000", "32, 10000000"})
  void severalLoadsAtOnceFitInTheHeap(int processors, int rowBytes) {
    Jvms.run(
        Loads.class,
        List.of("-Xmx256m", "-XX:ActiveProcessorCount=" + processors),
        root.toString(),
        Integer.toString(rowBytes),
        Integer.toString(Jvms.size(40_000_000, 400_000_000) / rowBytes));
  }

  /** The arguments are a folder, the bytes of a row, and the number of rows. */
  static final class Loads {
    public static void main(String[] arguments) throws IOException {
      Path root = Path.of(arguments[0]);
      int rowBytes = Integer.parseInt(arguments[1]);
      int rows = Integer.parseInt(arguments[2]);
      for (String ending : Set.copyOf(ENDINGS)) {
        write(Files.createDirectories(root.resolve(ending)).resolve("a." + ending), rowBytes, rows);
      }
      SiltConfig config = SiltConfig.defaults();
      Stream.iterate(0, load -> load + 1)
          .limit(LOADS)
          .map(
              load ->
                  CompletableFuture.supplyAsync(
                      CopyInto.creating(root + "/t" + load, root + "/" + ENDINGS.get(load), config)
                          ::execute,
                      task -> new Thread(task).start()))
          .toList()
          .forEach(load -> assertThat(load.join().rowsLoaded()).isEqualTo(rows));
      assertThat(config.memoryUsage().working() + config.memoryUsage().buffered()).isZero();
      for (int load = 0; load < LOADS; load++) {
        assertThat(
                DeltaTable.open(root + "/t" + load)
                    .scan()
                    .where("length(text) = ?", rowBytes)
                    .count())
            .isEqualTo(rows);
      }
    }

    private static void write(Path path, int rowBytes, int rows) throws IOException {
      Random random = new Random(1);
      byte[] noise = new byte[rowBytes / 4 * 3];
      boolean csv = path.toString().contains("a.csv");
      try (OutputStream file = Files.newOutputStream(path);
          OutputStream out =
              new BufferedOutputStream(path.toString().endsWith(".gz") ? quickGzip(file) : file)) {
        out.write((csv ? "id,text\n" : "").getBytes(UTF_8));
        for (int id = 0; id < rows; id++) {
          random.nextBytes(noise);
          out.write((csv ? id + ",\"" : "{\"id\":" + id + ",\"text\":\"").getBytes(UTF_8));
          out.write(Base64.getEncoder().encode(noise));
          out.write((csv ? "\"\n" : "\"}\n").getBytes(UTF_8));
        }
      }
      Files.setLastModifiedTime(path, FileTime.from(Instant.now().minusSeconds(60)));
    }

    private static OutputStream quickGzip(OutputStream file) throws IOException {
      return new GZIPOutputStream(file, 1 << 16) {
        {
          def.setLevel(0);
        }
      };
    }
  }

  @Test
  void aValueThatNeverEndsIsRefusedBeforeItFillsTheHeap() throws IOException {
    String rest = "and so on, ".repeat(8_000_000);
    write("csv/a.csv", "id,text\n1,x\n2,\"" + rest);
    write("json/a.json", "{\"id\":1}\n\n{\"text\":\"" + rest);
    write("list/a.json", "{\"id\":1}\n\n{\"text\":[" + "1,".repeat(8_000_000));
    assertThat(Jvms.run(Runaway.class, List.of("-Xmx128m"), root.toString()).lines())
        .hasSize(3)
        .allSatisfy(line -> assertThat(line).contains("line 3", "column `text`", "quote", "-Xmx"));
  }

  /** Prints why the folders csv, json and list cannot be loaded. */
  static final class Runaway {
    public static void main(String[] arguments) {
      SiltConfig config = SiltConfig.defaults();
      for (String format : List.of("csv", "json", "list")) {
        assertThatThrownBy(
                CopyInto.creating(arguments[0] + "/t", arguments[0] + "/" + format, config)
                    ::execute)
            .isInstanceOf(InvalidValueException.class)
            .satisfies(failure -> System.out.println(failure.getMessage()));
        assertThat(config.memoryUsage().working()).isZero();
      }
    }
  }
}
