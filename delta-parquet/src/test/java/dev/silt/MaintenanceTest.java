package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.action.RemoveFile;
import dev.silt.errors.ConstraintViolationException;
import dev.silt.errors.CorruptDataException;
import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.VersionNotFoundException;
import dev.silt.log.Commit;
import dev.silt.log.SiltConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MaintenanceTest extends TableFixture {
  private static final String SCHEMA = "id INT, part STRING";

  private DeltaTable later(Duration by) {
    return DeltaTable.open(
        folder.toString(), SiltConfig.defaults().withClock(Clock.offset(Clock.systemUTC(), by)));
  }

  @Test
  void compactsTheChosenPartitionsOnce() {
    DeltaTable table = define(SCHEMA, "appendOnly", "true").partitionBy("part").execute();
    IntStream.range(0, 3).forEach(i -> table.append(rows(SCHEMA, i, "a", i, "b")).execute());
    String before = text(table);
    List<Long> progress = new ArrayList<>();
    OptimizeResult result =
        table
            .optimize()
            .where("part = 'a'")
            .onProgress((done, total) -> progress.add(total - done))
            .execute();
    assertThat(List.of(result.filesRemoved(), result.filesAdded())).containsExactly(3L, 1L);
    assertThat(progress).hasSize(3).endsWith(0L);
    assertThat(table.optimize().execute().filesRemoved()).isEqualTo(3);
    assertThat(table.optimize().execute()).isEqualTo(new OptimizeResult(5, 0, 0, 0, 0));
    assertThat(text(table)).isEqualTo(before);
    assertRefused(
        () -> table.optimize().where("id = 1").execute(),
        InvalidOperationException.class,
        "partition columns [part]");
    assertRefused(
        () -> table.optimize().zOrderBy("part").execute(),
        InvalidOperationException.class,
        "`part`");
    assertRefused(
        () -> table.delete().execute(), ConstraintViolationException.class, "append-only");
  }

  record Point(int x, String y) {}

  private static Rows points(int count) {
    SplittableRandom random = new SplittableRandom(count);
    return Rows.of(
        Point.class,
        Stream.generate(() -> new Point(random.nextInt(1000), "y" + random.nextInt(1000, 2000)))
            .limit(count)
            .toList());
  }

  @ParameterizedTest
  @ValueSource(longs = {1 << 30, 2 << 20})
  void zOrderLetsEitherColumnSkipFilesWithinAnyBudget(long budget) throws IOException {
    Path spill = Files.createDirectory(root.resolve("spill"));
    DeltaTable table =
        DeltaTable.create(
                folder.toString(),
                SiltConfig.defaults().withMemoryBudget(budget).withSpillDirectory(spill))
            .rows(points(330_000))
            .execute();
    String before = RowForm.digest(RowForm.lines(table.scan()));
    assertThat(table.optimize().zOrderBy("x", "y").targetFileSize(1).execute().filesAdded())
        .isGreaterThanOrEqualTo(15);
    assertThat(RowForm.digest(RowForm.lines(table.scan()))).isEqualTo(before);
    for (String condition : List.of("x = 100", "y = 'y1100'")) {
      assertThat(table.scan().where(condition).report().filesOpened())
          .as(condition)
          .isLessThanOrEqualTo(files(table).size() / 2 + 1);
    }
    assertThat(spill).isEmptyDirectory();
  }

  @Test
  void clusteringIsIncremental() {
    DeltaTable table = DeltaTable.create(folder).clusterBy("x").rows(points(50_000)).execute();
    table.optimize().targetFileSize(1000).execute();
    assertThat(files(table))
        .hasSize(3)
        .allMatch(file -> "liquid".equals(file.clusteringProvider()));
    table.append(points(10)).execute();
    assertThat(table.optimize().targetFileSize(1000).execute().filesRemoved()).isEqualTo(1);
    assertThat(table.optimize().execute().filesRemoved()).isZero();
    table.alter().clusterBy("y").execute();
    assertThat(table.optimize().full().execute().filesRemoved()).isEqualTo(4);
    assertThat(table.detail().clusteringColumns()).containsExactly("y");
    assertThat(table.scan().toList()).hasSize(50_010);
  }

  @Test
  void deletionVectorsOutliveTheirSettingAndArePurged() {
    DeltaTable table =
        define("id INT", "enableDeletionVectors", "true").rows(rows("id INT", 1, 2, 3)).execute();
    table.append(rows("id INT", 4, 5)).execute();
    table.delete().where("id = 1").execute();
    table.log().checkpoint();
    table.alter().setProperty("delta.enableDeletionVectors", "false").execute();
    vacuumAll(table);
    assertThat(text(DeltaTable.open(folder))).isEqualTo("[2] [3] [4] [5]");

    assertThat(table.optimize().purge().execute().filesRemoved()).isEqualTo(1);
    table.restore().toVersion(2).execute();
    long version = table.optimize().execute().version();
    assertThat(table.log().actions(version))
        .anyMatch(action -> action instanceof RemoveFile file && file.deletionVector() != null);
    assertThat(text(DeltaTable.open(folder))).isEqualTo("[2] [3] [4] [5]");
    vacuumAll(table);
    assertThat(storedFiles()).hasSize(1);
  }

  @Test
  void vacuumKeepsAWeekAndTakesOrphansToo() throws IOException {
    DeltaTable table = define(SCHEMA).rows(rows(SCHEMA, 1, "a")).execute();
    String replaced = storedFiles().get(0);
    table.overwrite(rows(SCHEMA, 2, "b")).execute();
    String orphan = "part-" + new UUID(0, 0) + ".zstd.parquet";
    Files.writeString(folder.resolve(orphan), "left by a crash");
    assertRefused(
        () -> table.vacuum().retain(Duration.ofDays(6)).execute(),
        InvalidOperationException.class,
        "144 hours",
        "allowShortRetention()");
    assertThat(later(Duration.ofDays(6)).vacuum().execute().filesDeleted()).isZero();

    assertThat(later(Duration.ofDays(8)).vacuum().dryRun().execute().files())
        .containsExactly(orphan, replaced);
    assertThat(storedFiles()).hasSize(3);
    assertThat(later(Duration.ofDays(8)).vacuum().execute().filesDeleted()).isEqualTo(2);
    assertThat(storedFiles()).hasSize(1);
    assertThat(text(table)).isEqualTo("[2,b]");
    assertThat(table.history(2))
        .extracting(Commit::operation)
        .containsExactly("VACUUM END", "VACUUM START");
    assertRefused(
        () -> table.scan().versionAsOf(0).toList(),
        VersionNotFoundException.class,
        replaced,
        "VACUUM");
    assertRefused(
        () -> table.restore().toVersion(0).execute(),
        VersionNotFoundException.class,
        replaced,
        "VACUUM");
  }

  @Test
  void aLongerRetentionHoldsAfterACheckpointForgotTheTombstones() throws IOException {
    DeltaTable table = define(SCHEMA).rows(rows(SCHEMA, 1, "a")).execute();
    Files.setLastModifiedTime(folder.resolve(storedFiles().get(0)), FileTime.fromMillis(0));
    table.delete().execute();
    later(Duration.ofDays(10)).log().checkpoint();
    assertThat(
            later(Duration.ofDays(10))
                .vacuum()
                .retain(Duration.ofDays(14))
                .execute()
                .filesDeleted())
        .isZero();
    assertThat(later(Duration.ofDays(10)).vacuum().execute().filesDeleted()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2024-12-13 00:00:00", "a b", "a~b", "50%", "a+b"})
  void vacuumComparesDecodedPaths(String value) {
    String schema = "id INT, _h STRING";
    DeltaTable table = define(schema).partitionBy("_h").rows(rows(schema, 1, value)).execute();
    String replaced = storedFiles().get(0);
    table.update().set("id", "2").execute();
    VacuumResult result = vacuumAll(table);
    assertThat(result.files()).containsExactly(replaced);
    assertThat(result.filesDeleted()).isEqualTo(1);
    assertThat(storedFiles()).hasSize(1).doesNotContain(replaced);
    assertThat(text(table)).isEqualTo("[2," + value + "]");
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "Links need a privilege there")
  void vacuumLeavesLinksHiddenFilesAndOtherTablesAlone() throws IOException {
    DeltaTable table =
        define(SCHEMA, "enableChangeDataFeed", "true").rows(rows(SCHEMA, 1, "a", 2, "b")).execute();
    DeltaTable nested = DeltaTable.create(folder.resolve("nested")).rows(items(0, 1)).execute();
    Path outside =
        Files.writeString(Files.createDirectory(root.resolve("outside")).resolve("precious"), "x");
    Files.createSymbolicLink(folder.resolve("link"), outside.getParent());
    Files.writeString(folder.resolve("_notes"), "x");
    table.delete().where("id = 1").execute();
    assertThat(table.vacuum().execute().files()).isEmpty();
    assertThat(vacuumAll(table).files())
        .hasSize(2)
        .anyMatch(path -> path.startsWith("_change_data/"));
    assertThat(List.of(outside, folder.resolve("_notes"))).allMatch(Files::exists);
    assertThat(text(nested)).isEqualTo("[0,n0]");
  }

  @Test
  void restoreBringsBackRowsAndSchemaButNotUsedIdentities() {
    DeltaTable table =
        define("id BIGINT GENERATED ALWAYS AS IDENTITY, name STRING")
            .rows(rows("name STRING", "a"))
            .execute();
    Instant first = table.history().get(0).timestamp();
    table.overwrite(rows("name STRING, extra INT", "b", 1)).mergeSchema().execute();
    assertThat(table.restore().toTimestamp(first).execute()).isEqualTo(new RestoreResult(2, 1, 1));
    table.append(rows("name STRING", "c")).execute();
    assertThat(text(table)).isEqualTo("[1,a] [3,c]");
  }

  @Test
  void clonesAreIndependent() {
    DeltaTable table =
        define(SCHEMA, "enableDeletionVectors", "true", "enableRowTracking", "true")
            .partitionBy("part")
            .rows(rows(SCHEMA, 1, "a b", 2, "a b"))
            .execute();
    table.delete().where("id = 1").execute();
    DeltaTable shallow = table.cloneTo(root.resolve("shallow").toString()).shallow().execute();
    DeltaTable deep = shallow.cloneTo(root.resolve("deep").toString()).execute();
    assertThat(text(table.cloneTo(root.resolve("old").toString()).versionAsOf(0).execute()))
        .isEqualTo("[1,a b] [2,a b]");

    shallow.update().set("id", "3").execute();
    vacuumAll(shallow);
    assertThat(text(shallow)).isEqualTo("[3,a b]");
    assertThat(text(table)).isEqualTo("[2,a b]");
    table.delete().execute();
    vacuumAll(table);
    vacuumAll(deep);
    deep.append(rows(SCHEMA, 4, "c")).execute();
    assertThat(text(deep.scan().select("id").withRowIds())).startsWith("[2,1,0] [4,2,");
  }

  @Test
  void aMissingFileIsReportedAndRepaired() throws IOException {
    DeltaTable table =
        define(SCHEMA).partitionBy("part").rows(rows(SCHEMA, 1, "a", 2, "b")).execute();
    String lost = storedFiles().get(0);
    Files.delete(folder.resolve(lost));
    assertRefused(() -> table.scan().toList(), CorruptDataException.class, lost, "repair()");
    assertThat(table.check())
        .extracting(Problem::file, Problem::missing)
        .containsExactly(org.assertj.core.api.Assertions.tuple(lost, true));
    assertThat(table.repair().dryRun().execute()).isEqualTo(new RepairResult(0, List.of(lost)));
    table.repair().execute();
    assertThat(text(table)).isEqualTo("[2,b]");
    assertThat(table.check()).isEmpty();
  }
}
