package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.protocol.Locations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The lists of files for Presto and Athena follow every commit. */
class ManifestTest extends TableFixture {
  private static final String SCHEMA = "id BIGINT, name STRING";
  private static final String ENABLED = "compatibility.symlinkFormatManifest.enabled";

  private Path manifests() {
    return folder.resolve("_symlink_format_manifest");
  }

  /** Checks that the manifests list just the table's files, and returns their own paths. */
  private List<String> assertCurrent() throws IOException {
    List<String> paths = new ArrayList<>();
    List<Path> listed = new ArrayList<>();
    try (Stream<Path> all = Files.walk(manifests())) {
      for (Path manifest : all.filter(file -> file.endsWith("manifest")).toList()) {
        paths.add(manifests().relativize(manifest).toString().replace('\\', '/'));
        for (String line : Files.readAllLines(manifest)) {
          assertThat(line).startsWith("file:/");
          listed.add(Path.of(line.replaceFirst("^file:(/(?=\\w:))?", "")));
        }
      }
    }
    assertThat(listed)
        .containsExactlyInAnyOrderElementsOf(
            files(DeltaTable.open(folder)).stream()
                .map(file -> folder.resolve(Locations.decode(file.path())))
                .toList());
    return paths.stream().sorted().toList();
  }

  @Test
  void everyKindOfWriteKeepsThemCurrent() throws IOException {
    DeltaTable table = define(SCHEMA).partitionBy("name").rows(items(0, 2)).execute();
    assertThat(manifests()).doesNotExist();
    table.alter().setProperty("delta." + ENABLED, "true").execute();
    assertThat(assertCurrent()).containsExactly("name=n0/manifest", "name=n1/manifest");

    table.append(rows(SCHEMA, 5, "n1", 6, "a/b c", 7, null)).execute();
    table.delete().where("name = 'n0'").execute();
    assertThat(assertCurrent())
        .containsExactly(
            "name=__HIVE_DEFAULT_PARTITION__/manifest",
            "name=a%2Fb c/manifest",
            "name=n1/manifest");
    assertThat(manifests().resolve("name=n0")).doesNotExist();

    table.optimize().execute();
    assertCurrent();
    table.update().set("name", "'moved'").where("id > 5").execute();
    assertThat(assertCurrent()).containsExactly("name=moved/manifest", "name=n1/manifest");
    table.overwrite(items(0, 3)).overwriteSchema().partitionBy().execute();
    assertThat(assertCurrent()).containsExactly("manifest");
    table.delete().execute();
    assertThat(assertCurrent()).containsExactly("manifest");
    table.restore().toVersion(1).execute();
    vacuumAll(table);
    assertThat(assertCurrent()).containsExactly("name=n0/manifest", "name=n1/manifest");
  }

  @Test
  void aWriteMakesUpForOneThatFailedAfterItsCommit() throws IOException {
    DeltaTable table = define(SCHEMA, ENABLED, "true").partitionBy("name").execute();
    Path obstacle = Files.createFile(manifests().resolve("name=n0"));
    table.append(items(0, 1)).execute();
    Files.delete(obstacle);
    table.append(items(1, 2)).execute();
    assertThat(assertCurrent()).containsExactly("name=n0/manifest", "name=n1/manifest");
  }

  @Test
  void theyGoWithTheProperty() throws IOException {
    DeltaTable table =
        define(SCHEMA, ENABLED, "true").partitionBy("name").rows(items(0, 2)).execute();
    define(SCHEMA).orReplace().rows(items(5, 6)).execute();
    assertThat(manifests()).doesNotExist();
    table.restore().toVersion(0).execute();
    assertThat(assertCurrent()).hasSize(2);
    table.alter().unsetProperty("delta." + ENABLED).execute();
    assertThat(manifests()).doesNotExist();
  }

  @Test
  void aMovedTableGetsThemAnew() throws IOException {
    define(SCHEMA, ENABLED, "true").partitionBy("name").rows(items(0, 2)).execute();
    folder = Files.move(folder, root.resolve("moved"));
    DeltaTable.open(folder).append(items(1, 2)).execute();
    assertCurrent();
  }

  @Test
  void writersAtTheSameTimeLeaveThemCurrent() throws IOException {
    define(SCHEMA, ENABLED, "true").execute();
    for (int round = 0; round < 5; round++) {
      IntStream.range(0, 4)
          .parallel()
          .forEach(i -> DeltaTable.open(folder).append(items(0, 1)).execute());
      assertCurrent();
    }
  }

  @Test
  void theyExcludeWhatTheirReadersCannotSee() {
    DeltaTable table = define(SCHEMA, "enableDeletionVectors", "true").rows(items(0, 5)).execute();
    Runnable enable = () -> table.alter().setProperty("delta." + ENABLED, "true").execute();
    table.delete().where("id = 1").execute();
    assertRefused(enable, InvalidOperationException.class, "delta.enableDeletionVectors");
    table.alter().unsetProperty("delta.enableDeletionVectors").execute();
    assertRefused(enable, InvalidOperationException.class, "purge()");
    table.optimize().purge().execute();
    enable.run();
    assertRefused(
        () -> table.alter().setProperty("delta.columnMapping.mode", "name").execute(),
        InvalidOperationException.class,
        "column mapping");
  }
}
