package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.ConflictException;
import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.StorageException;
import dev.silt.internal.util.Json;
import dev.silt.log.SiltConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The source's VACUUM and its shallow clones. */
class ShallowCloneTest extends TableFixture {
  private static final String ROWS = "[1,n1] [2,n2]";

  private final FaultyStorage storage = new FaultyStorage();
  private DeltaTable source;

  /** Version 1 has a data file and a deletion vector, which version 2 no longer needs. */
  @BeforeEach
  void createSource() {
    source =
        define("id BIGINT, name STRING", "enableDeletionVectors", "true")
            .rows(items(0, 3))
            .execute();
    source.delete().where("id = 0").execute();
    source.overwrite(items(9, 10)).execute();
  }

  private Clone shallow(DeltaTable of, String name) {
    return of.cloneTo(root.resolve(name).toString()).shallow();
  }

  private DeltaTable faulty() {
    return DeltaTable.open(folder.toString(), storage.config());
  }

  private void drop(String name) throws IOException {
    Files.move(root.resolve(name), Files.createDirectories(root.resolve("far")).resolve(name));
  }

  private void once(String wantedVerb, String pathPart, FaultyStorage.Hook hook) {
    AtomicBoolean done = new AtomicBoolean();
    storage.before =
        (verb, path) -> {
          if (verb.equals(wantedVerb) && path.contains(pathPart) && !done.getAndSet(true)) {
            hook.on(verb, path);
          }
        };
  }

  @Test
  void aCloneKeepsItsFilesUntilItIsDropped() throws IOException {
    DeltaTable clone = shallow(source, "clone").versionAsOf(1).execute();
    assertThat(source.version()).isEqualTo(2);
    assertThat(
            source
                .vacuum()
                .retain(Duration.ZERO)
                .allowShortRetention()
                .includeOtherFiles()
                .execute()
                .files())
        .isEmpty();
    assertThat(text(clone)).isEqualTo(ROWS);
    drop("clone");
    DeltaTable.create(root.resolve("clone")).rows(items(0, 1)).execute();
    assertThat(vacuumAll(source).files()).hasSize(2);
    assertThat(storedFiles()).hasSize(1);
  }

  private VacuumResult vacuumAfter(int days) {
    Clock clock = Clock.offset(Clock.systemUTC(), Duration.ofDays(days));
    return DeltaTable.open(folder.toString(), SiltConfig.defaults().withClock(clock))
        .vacuum()
        .execute();
  }

  @Test
  void aCloneBesideItsSourceNeedsNoRecord() {
    DeltaTable clone = shallow(source, "clone").unprotected().versionAsOf(1).execute();
    assertThat(vacuumAll(source).files()).isEmpty();
    assertThat(text(clone)).isEqualTo(ROWS);
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aCloneOutlivesTheLinkThatItWasMadeThrough() throws IOException {
    Path link =
        Files.createSymbolicLink(root.resolve("link"), Files.createDirectory(root.resolve("real")));
    shallow(source, "link/clone").versionAsOf(1).execute();
    Files.delete(link);
    assertThat(vacuumAll(source).files()).isEmpty();
    assertThat(text(DeltaTable.open(root.resolve("real/clone")))).isEqualTo(ROWS);
  }

  @Test
  void aRenamedCloneIsFoundAndRecordedAnew() throws IOException {
    shallow(source, "clones/a").versionAsOf(1).execute().log().checkpoint();
    Path renamed = Files.move(root.resolve("clones/a"), root.resolve("clones/b"));
    assertThat(vacuumAll(source).files()).isEmpty();
    // As once its log has expired, nothing but the record now tells that it is a clone.
    Path first = renamed.resolve("_delta_log/00000000000000000000.json");
    Files.writeString(first, Files.readString(first).replace("CLONE", "WRITE"));
    assertThat(vacuumAll(source).files()).isEmpty();
    assertThat(text(DeltaTable.open(renamed))).isEqualTo(ROWS);
  }

  @Test
  void aCloneThatIsMissedKeepsItsFilesForOneRetentionPeriod() throws IOException {
    shallow(source, "clone").versionAsOf(1).execute();
    drop("clone");
    assertThat(vacuumAfter(10).files()).isEmpty();
    assertThat(vacuumAfter(16).files()).isEmpty();
    assertThat(text(DeltaTable.open(root.resolve("far/clone")))).isEqualTo(ROWS);
    assertThat(vacuumAfter(18).files()).hasSize(2);
    assertThat(storedFiles()).hasSize(1);
  }

  @Test
  void aClonesHistoryKeepsFilesForItsOwnRetentionPeriod() {
    DeltaTable clone = shallow(source, "clone").versionAsOf(1).execute();
    clone.overwrite(items(5, 6)).execute();
    assertThat(vacuumAll(source).files()).isEmpty();
    assertThat(text(clone.scan().versionAsOf(0))).isEqualTo(ROWS);
    assertThat(vacuumAfter(8).files()).hasSize(2);
  }

  @Test
  void aCloneOfACloneIsKnownToBothItsSources() throws IOException {
    DeltaTable first = shallow(source, "first").versionAsOf(1).execute();
    first.append(items(3, 4)).execute();
    DeltaTable second = shallow(first, "second").execute();
    first.delete().execute();
    first.alter().setProperty("delta.deletedFileRetentionDuration", "interval 0 hours").execute();
    assertThat(vacuumAll(first).files()).isEmpty();
    assertThat(vacuumAll(source).files()).isEmpty();
    assertThat(text(second)).isEqualTo(ROWS + " [3,n3]");
    drop("second");
    assertThat(vacuumAll(first).files()).hasSize(1);
    assertThat(vacuumAll(source).files()).hasSize(2);
  }

  @Test
  void aCloneThatHasNotYetCommittedKeepsItsFiles() {
    once("put", "0.json", (verb, path) -> assertThat(vacuumAll(source).files()).isEmpty());
    assertThat(text(shallow(faulty(), "clone").versionAsOf(1).execute())).isEqualTo(ROWS);
  }

  @Test
  void aCloneThatIsMadeJustBeforeTheVacuumStartsKeepsItsFiles() {
    once("put", ".json", (verb, path) -> shallow(source, "clone").versionAsOf(1).execute());
    assertThat(vacuumAll(faulty()).files()).isEmpty();
    assertThat(text(DeltaTable.open(root.resolve("clone")))).isEqualTo(ROWS);
  }

  @Test
  void aCloneOfFilesThatAreBeingDeletedIsRefusedAndLeavesNoRecord() {
    once(
        "delete",
        "",
        (verb, path) ->
            assertThatThrownBy(shallow(source, "clone").versionAsOf(1)::execute)
                .isInstanceOf(ConflictException.class));
    assertThat(vacuumAll(faulty()).files()).hasSize(2);
    assertThat(storedFiles()).hasSize(1);
  }

  @Test
  void aCloneThatCannotBeReadStopsTheVacuum() throws IOException {
    shallow(source, "clone").versionAsOf(1).execute();
    Files.writeString(root.resolve("clone/_delta_log/00000000000000000001.json"), "{");
    assertRefused(
        () -> vacuumAll(source),
        InvalidOperationException.class,
        "delete its record",
        "_shallow_clones");
  }

  @Test
  void aCloneWhosePathAnotherLocaleSpelledIsNotTakenAsDropped() throws IOException {
    String id = shallow(source, "clone").versionAsOf(1).execute().log().snapshot().metadata().id();
    Path record = folder.resolve("_shallow_clones/" + id + ".json");
    Map<String, Object> json = new HashMap<>(Json.parse(Files.readString(record)));
    drop("clone");
    json.putAll(Map.of("clone", root + "/klÃ¶n", "native.encoding", "ISO-8859-15"));
    Files.writeString(record, Json.write(json));
    assertRefused(() -> vacuumAll(source), InvalidOperationException.class, "delete its record");
  }

  @Test
  void aReadOnlySourceIsClonedOnlyAtTheUsersRisk() {
    storage.before =
        (verb, path) -> {
          if (verb.equals("replace")) {
            throw new IOException("Read-only file system");
          }
        };
    assertThatThrownBy(shallow(faulty(), "clone")::execute)
        .isInstanceOf(StorageException.class)
        .hasMessageContainingAll("Read-only", "unprotected()");
    assertThat(text(shallow(faulty(), "clone").unprotected().execute())).isEqualTo("[9,n9]");
  }
}
