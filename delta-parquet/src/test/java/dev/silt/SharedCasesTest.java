package dev.silt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.silt.errors.DeltaException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Reads tables and files that others wrote, and compares the rows with Delta Spark's. */
@Tag("shared")
class SharedCasesTest {
  /** What our error must say where Spark's has this class. */
  private static final Map<String, String> CAUSES =
      Map.of(
          "FAILED_READ_FILE.FILE_NOT_EXIST",
          "(does not|no longer) exist",
          "DELTA_INVALID_PROTOCOL_VERSION",
          "protocol version",
          "DELTA_STATE_RECOVER_ERROR",
          "has no (protocol|metaData) action",
          "DELTA_MISSING_CHANGE_DATA",
          "change data feed was off",
          "DELTA_VERSIONS_NOT_CONTIGUOUS",
          "gap");

  @TestFactory
  Stream<DynamicTest> everyCaseGivesSparksResult() throws IOException {
    return Files.readAllLines(SharedFiles.path("tables/cases.tsv")).stream()
        .skip(1)
        .map(line -> line.split("\t", -1))
        .map(
            fields ->
                dynamicTest(
                    fields[0] + " " + fields[1],
                    () -> check(fields[0], fields[1], fields[2], fields[3])));
  }

  private static void check(String input, String read, String count, String digest)
      throws IOException {
    if (count.equals("error")) {
      assertThatThrownBy(() -> lines(input, read), input)
          .isInstanceOf(DeltaException.class)
          .hasMessageContaining(input)
          .hasMessageFindingMatch(CAUSES.get(digest));
    } else if (count.equals("unjudged")) {
      try {
        assertThat(lines(input, read)).as(input).hasSize((int) rows(input, read).count());
      } catch (DeltaException e) {
        assertThat(e).hasMessageContaining(input);
      }
    } else {
      List<String> lines = lines(input, read);
      Path expected = SharedFiles.path("tables/expected").resolve(input + "/" + read + ".jsonl.gz");
      if (Files.exists(expected) && Runtime.version().feature() == 17) {
        try (InputStream text = new GZIPInputStream(Files.newInputStream(expected))) {
          assertThat(lines)
              .as(input + " " + read)
              .isEqualTo(new String(text.readAllBytes(), UTF_8).lines().toList());
        }
      }
      assertThat(lines.size() + " " + RowForm.digest(lines))
          .as(input + " " + read)
          .isEqualTo(count + " " + digest);
    }
  }

  private static List<String> lines(String input, String read) {
    List<String> lines = RowForm.lines(rows(input, read));
    // The expected changes have no _commit_timestamp.
    return read.equals("changes")
        ? lines.stream()
            .map(line -> line.substring(0, line.lastIndexOf(',')) + "]")
            .sorted()
            .toList()
        : lines;
  }

  private static Rows rows(String input, String read) {
    if (read.equals("file")) {
      return Rows.parquet(SharedFiles.path("tables/parquet/" + input));
    }
    DeltaTable table = DeltaTable.open(SharedFiles.path("tables/delta/" + input));
    return switch (read) {
      case "latest" -> table.scan();
      case "changes" -> table.changes();
      default -> table.scan().versionAsOf(Long.parseLong(read.substring(1)));
    };
  }

  /** Writing any of the rows and reading them back must change nothing, whatever their types. */
  @TestFactory
  Stream<DynamicTest> everyCaseSurvivesACopy(@TempDir Path folder) throws IOException {
    return Files.readAllLines(SharedFiles.path("tables/cases.tsv")).stream()
        .skip(1)
        .map(line -> line.split("\t", -1))
        .filter(
            fields ->
                fields[1].matches("latest|file")
                    && fields[2].matches("\\d{1,5}")
                    && !fields[0].equals("null_list.parquet"))
        .map(
            fields ->
                dynamicTest(
                    fields[0],
                    () -> {
                      DeltaTable copy =
                          DeltaTable.create(folder.resolve(fields[0]))
                              .property("delta.columnMapping.mode", "name")
                              .rows(rows(fields[0], fields[1]))
                              .execute();
                      assertThat(RowForm.digest(RowForm.lines(copy.scan())))
                          .as(fields[0])
                          .isEqualTo(fields[3]);
                    }));
  }
}
