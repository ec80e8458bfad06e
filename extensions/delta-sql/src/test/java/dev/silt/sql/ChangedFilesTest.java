package dev.silt.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.FaultyStorage;
import dev.silt.log.Operation;
import dev.silt.log.SiltConfig;
import dev.silt.log.Transaction;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that COPY INTO meets again: changed, touched, or by another path. */
class ChangedFilesTest extends SqlFixture {
  private static final String COPY = "COPY INTO t FROM '${root}/in' ";
  private static final String REPLACE = COPY + "COPY_OPTIONS (changedFiles = 'replace');";
  private static final String ROWS = "SELECT * FROM t";

  private CopyInto copy() {
    return CopyInto.of(table("t"), root + "/in");
  }

  private void deliver(String name, String ids) throws IOException {
    Path file = root.resolve("in/" + name);
    Files.createDirectories(file.getParent());
    if (name.endsWith(".gz")) {
      try (OutputStream gzip = new GZIPOutputStream(Files.newOutputStream(file))) {
        gzip.write(("id\n" + ids.replace(' ', '\n') + "\n").getBytes(UTF_8));
      }
    } else if (name.endsWith(".parquet")) {
      run(
          "CREATE OR REPLACE TABLE p AS SELECT explode(array(%s)) AS id"
              .formatted(ids.replace(' ', ',')));
      Files.copy(
          Path.of(sql.location("p"), table("p").log().snapshot().files().get(0).path()),
          file,
          StandardCopyOption.REPLACE_EXISTING);
    } else {
      write("in/" + name, "id\n" + ids.replace(' ', '\n') + "\n");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {".csv", ".csv.gz", ".parquet"})
  void theNewFilesLoadAndEachWayOutWorks(String ending) throws IOException {
    run("CREATE TABLE t (id INT)");
    deliver("a" + ending, "1");
    deliver("b" + ending, "2");
    run(COPY);
    deliver("a" + ending, "1 5");
    deliver("c" + ending, "3");
    assertThatThrownBy(() -> copy().execute())
        .hasMessageContainingAll(
            "a" + ending + " has changed", "changedFiles", "replace puts", "add", "ignore")
        .isInstanceOfSatisfying(
            ChangedFilesException.class,
            failure -> {
              assertThat(failure.files()).containsExactly(root + "/in/a" + ending);
              assertThat(failure.result()).isEqualTo(new CopyResult(2, 1, 1, 2));
            });
    refused(COPY, "has changed");
    refused(COPY + "VALIDATE", "has changed");
    assertThat(run(ROWS)).isEqualTo("[1] [2] [3]");

    assertThat(run(REPLACE)).isEqualTo("[3,2,0,0,0,0,1,null]");
    assertThat(run(COPY + ";" + ROWS)).isEqualTo("[1] [2] [3] [5]");
    deliver("b" + ending, "7");
    copy().changedFiles(ChangedFiles.ADD).execute();
    assertThat(run(COPY + ";" + ROWS)).isEqualTo("[1] [2] [3] [5] [7]");
    deliver("b" + ending, "8");
    assertThat(copy().changedFiles(ChangedFiles.IGNORE).execute().report().notes())
        .singleElement()
        .asString()
        .contains("b" + ending, "ignored");
    assertThat(run(COPY + ";" + ROWS)).isEqualTo("[1] [2] [3] [5] [7]");
    deliver("b" + ending, "9");
    assertThat(run(REPLACE + ROWS)).isEqualTo("[1] [3] [5] [9]");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aChangeInTheMiddleIsSeenThoughSizeAndTimeStay() throws IOException {
    String half = "1\n".repeat(5000);
    Path file = write("in/a.csv", "id\n" + half + "2\n" + half);
    FileTime time = Files.getLastModifiedTime(file);
    run("CREATE TABLE t (id INT);" + COPY);
    Files.setLastModifiedTime(write("in/a.csv", "id\n" + half + "3\n" + half), time);
    refused(COPY, "a.csv has changed");
    write("in/a.csv", "");
    refused(COPY, "a.csv has changed");
    assertThat(run(REPLACE + COPY + ";" + ROWS)).isEmpty();
  }

  @Test
  void aTouchedFileIsReadOnceMoreAndOthersNever() throws IOException {
    deliver("a.csv", "1");
    deliver("b.csv", "2");
    run("CREATE TABLE t (id INT);" + COPY);
    FaultyStorage disk = new FaultyStorage();
    List<String> opened = new ArrayList<>();
    disk.before =
        (verb, path) -> {
          if (verb.equals("open") && path.endsWith(".csv")) {
            opened.add(path);
          }
        };
    CopyInto copy = CopyInto.creating(sql.location("t"), root + "/in", disk.config());
    assertThat(copy.execute()).isEqualTo(new CopyResult(1, 0, 0, 2));
    assertThat(opened).isEmpty();
    deliver("a.csv", "1");
    assertThat(copy.execute()).isEqualTo(new CopyResult(2, 0, 0, 2));
    assertThat(copy.execute()).isEqualTo(new CopyResult(2, 0, 0, 2));
    assertThat(opened).containsExactly(root + "/in/a.csv");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "PARTITIONED BY (id)",
        "TBLPROPERTIES (delta.enableDeletionVectors = true, delta.enableRowTracking = true, delta.columnMapping.mode = 'name')",
        "TBLPROPERTIES (delta.enableChangeDataFeed = true)"
      })
  void replacingLeavesExactlyTheLatestDeliveries(String clauses) throws IOException {
    run("CREATE TABLE t (id INT, file INT) " + clauses);
    Random random = new Random(5);
    Map<Integer, List<String>> latest = new TreeMap<>();
    for (int round = 0; round < 8; round++) {
      for (int delivered = 0; delivered < 3; delivered++) {
        int file = random.nextInt(5);
        latest.put(
            file, random.ints(random.nextInt(6), 0, 4).mapToObj(id -> id + "," + file).toList());
        write("in/" + file + ".csv", "id,file\n" + String.join("\n", latest.get(file)));
      }
      run(REPLACE + (round % 3 == 1 ? "OPTIMIZE t" : ""));
      table("t").log().checkpoint();
      assertThat(run(ROWS))
          .isEqualTo(
              String.join(
                  " ",
                  latest.values().stream()
                      .flatMap(List::stream)
                      .map(row -> "[" + row + "]")
                      .sorted()
                      .toList()));
    }
  }

  @Test
  void theChangeFeedHasJustTheReplacedRows() throws IOException {
    deliver("a.csv", "1");
    deliver("b.csv", "2");
    run("CREATE TABLE t (id INT) TBLPROPERTIES (delta.enableChangeDataFeed = true);" + COPY);
    deliver("a.csv", "3");
    assertThat(run(REPLACE + "SELECT id, _change_type FROM table_changes('t', 2)"))
        .isEqualTo("[1,delete] [3,insert]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void rowsThatWereEditedAreNotReplaced(boolean vectors) throws IOException {
    deliver("a.csv", "1 2");
    run(
        "CREATE TABLE t (id INT) TBLPROPERTIES (delta.enableDeletionVectors = %s);"
                .formatted(vectors)
            + COPY);
    run("UPDATE t SET id = 10 WHERE id = 1");
    deliver("a.csv", "4");
    deliver("b.csv", "5");
    refused(REPLACE, "a.csv cannot be told from other rows", "choose add");
    assertThat(run(ROWS)).isEqualTo("[10] [2] [5]");
    assertThat(
            run(
                "DELETE FROM t WHERE id <> 5;"
                    + COPY
                    + "COPY_OPTIONS (changedFiles = 'add');"
                    + ROWS))
        .isEqualTo("[4] [5]");
  }

  @Test
  void whatWasForcedIsReplacedTooAndRestoreTakesAReplacementBack() throws IOException {
    deliver("a.csv", "1");
    run("CREATE TABLE t (id INT);" + COPY + ";" + COPY + "COPY_OPTIONS (force = true)");
    deliver("a.csv", "2");
    assertThat(run(REPLACE + ROWS)).isEqualTo("[2]");
    refused("RESTORE t TO VERSION AS OF 2;" + COPY, "has changed");
    assertThat(run(REPLACE + ROWS)).isEqualTo("[2]");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void oneFileLoadsOnceByWhateverPath() throws IOException {
    Path file = write("in/b.csv", "id\n1\n");
    Files.createSymbolicLink(root.resolve("in/a.csv"), file);
    Files.createLink(root.resolve("in/hard.csv"), file);
    Files.createSymbolicLink(root.resolve("in/loop"), root.resolve("in"));
    Files.createSymbolicLink(root.resolve("other"), root.resolve("in"));
    run("CREATE TABLE t (id INT, file_name STRING)");
    run("COPY INTO t FROM (SELECT id, _metadata.file_name FROM '${root}/in')");
    assertThat(run("SELECT id FROM read_files('${root}/in')")).isEqualTo("[1]");
    run("COPY INTO t FROM '${root}/other'; COPY INTO t FROM '${root}/in/a.csv'");
    Files.delete(file);
    assertThat(run(COPY + ";" + ROWS)).isEqualTo("[1,b.csv]");
  }

  @Test
  void hardLinksInDifferentPartitionFoldersGiveDifferentRows() throws IOException {
    Path file = write("in/day=1/a.csv", "id\n7\n");
    Files.createLink(Files.createDirectory(root.resolve("in/day=2")).resolve("a.csv"), file);
    assertThat(run("CREATE TABLE t (id INT, day INT);" + COPY + ";" + ROWS))
        .isEqualTo("[7,1] [7,2]");
  }

  @Test
  void rowsOfASelectOverManyPartitionsAreReplaced() throws IOException {
    String ids = IntStream.range(0, 150).mapToObj(id -> id + "\n").collect(Collectors.joining());
    write("in/a.csv", "id\n" + ids.repeat(100));
    write("in/b.csv", "id\n" + ids);
    run("CREATE TABLE t (id INT, file STRING) PARTITIONED BY (id)");
    CopyInto copy =
        CopyInto.creating(
                sql.location("t"), root + "/in", SiltConfig.defaults().withMemoryBudget(1 << 18))
            .select("id, _metadata.file_name AS file")
            .changedFiles(ChangedFiles.REPLACE);
    copy.execute();
    write("in/a.csv", "id\n1\n");
    assertThat(copy.execute().report().rowsReplaced()).isEqualTo(15_000);
    assertThat(run("SELECT file, count(*) FROM t GROUP BY file"))
        .isEqualTo("[a.csv,1] [b.csv,150]");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aLinkIsJudgedByItsTarget() throws IOException {
    Path link = Files.createDirectory(root.resolve("in")).resolve("a.csv");
    Files.createSymbolicLink(link, root.resolve("far/one"));
    run("CREATE TABLE t (id INT)");
    assertThat(copy().execute().report().unfinishedFiles()).containsExactly(link.toString());
    Path target = write("far/one", "id\n1\n");
    run(COPY);
    Files.writeString(target, "2\n", StandardOpenOption.APPEND);
    refused(COPY, "a.csv has changed");
    assertThat(run(REPLACE + ROWS)).isEqualTo("[1] [2]");

    Files.delete(link);
    Files.createSymbolicLink(link, Files.move(target, root.resolve("far/moved")));
    assertThat(run(COPY + ";" + ROWS)).isEqualTo("[1] [2]");
    Files.delete(link);
    Files.createSymbolicLink(link, write("far/two", "id\n3\n"));
    refused(COPY, "a.csv has changed");
    assertThat(run(REPLACE + ROWS)).isEqualTo("[3]");
    Files.delete(link);
    Files.createSymbolicLink(link, root.resolve("far/moved"));
    assertThat(run(REPLACE + REPLACE + ROWS)).isEqualTo("[1] [2]");
  }

  /** The numbers are those that the first release recorded for these files. */
  @Test
  @DisabledOnOs(OS.WINDOWS)
  void theFirstReleasesRecordCarriesOn() throws IOException {
    write("in/a.csv", "id\n1\n");
    write("in/grown.csv", "id\n1\n7\n");
    write("in/big.csv", "id\n" + "2\n".repeat(5000));
    write("far/c.csv", "id\n" + "3\n".repeat(20));
    Files.createSymbolicLink(root.resolve("in/link.csv"), Path.of("../far/c.csv"));
    write("in/new.csv", "id\n4\n");
    run("CREATE TABLE t (id INT)");
    Transaction old = table("t").log().begin();
    Map.of("a", 6084031L, "grown", 6084031L, "big", 10489309195L, "link", 13030455L)
        .forEach(
            (name, end) -> {
              String file = "%s %s/in/%s.csv".formatted(old.metadata().createdTime(), root, name);
              old.setAppVersion("silt.copy." + UUID.nameUUIDFromBytes(file.getBytes(UTF_8)), end);
            });
    old.commit(new Operation("COPY INTO"));
    Files.setLastModifiedTime(root.resolve("in/a.csv"), FileTime.from(Instant.now()));

    refused(REPLACE, "/grown.csv has changed", "cannot be told");
    run(COPY + "COPY_OPTIONS (changedFiles = 'ignore'); COPY INTO t FROM '${root}/far'");
    assertThat(run(COPY + ";" + ROWS)).isEqualTo("[4]");
    write("in/big.csv", "id\n5\n" + "2\n".repeat(4999));
    refused(COPY, "/big.csv has changed");
  }

  @Test
  void aCommitListsItsFiles() throws IOException {
    deliver("a.csv", "1");
    deliver("it's [b].csv", "2");
    run("CREATE TABLE t (id INT);" + COPY);
    deliver("c.csv", "3");
    assertThat(CopyInto.loadedFiles(table("t"), copy().execute().version()))
        .containsExactly(root + "/in/c.csv");
    assertThat(CopyInto.loadedFiles(table("t"), 1))
        .hasSize(2)
        .allMatch(path -> Files.exists(Path.of(path)));
    assertThat(run("SELECT version, count(path) FROM loaded_files('t') GROUP BY version"))
        .isEqualTo("[1,2] [2,1]");
    assertThat(run("SELECT * FROM loaded_files('t', 2)")).isEqualTo("[2," + root + "/in/c.csv]");
  }
}
