package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.action.AddFile;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.log.Operation;
import dev.silt.log.SiltConfig;
import dev.silt.log.Transaction;
import dev.silt.storage.HadoopStorage;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "Hadoop needs winutils there")
class HadoopStorageTest extends StorageContract {
  @TempDir static Path root;
  private static Hdfs hdfs;

  @BeforeAll
  static void start() throws IOException {
    hdfs = new Hdfs(root.resolve("hdfs"));
  }

  @AfterAll
  static void stop() {
    hdfs.close();
  }

  @Override
  protected String newFolder() {
    return hdfs.newFolder();
  }

  @Test
  void aPathWithoutASchemeIsOnTheTablesOwnFileSystem() {
    DeltaTable source = DeltaTable.create(newFolder()).rows(TableFixture.items(0, 2)).execute();
    AddFile file = TableFixture.files(source).get(0);
    DeltaTable table = DeltaTable.create(newFolder()).schema(source.schema()).execute();
    Transaction transaction = table.log().begin();
    transaction.add(file.withPath(URI.create(source.location()).getPath() + "/" + file.path()));
    transaction.commit(new Operation("WRITE"));
    DeltaTable clone = table.cloneTo(newFolder()).shallow().execute();
    assertThat(URI.create(TableFixture.files(clone).get(0).path()).getPort()).isPositive();
    assertThat(TableFixture.text(table)).isEqualTo("[0,n0] [1,n1]");

    source.delete().execute();
    assertThat(TableFixture.vacuumAll(source).files()).isEmpty();
    assertThat(TableFixture.text(clone)).isEqualTo("[0,n0] [1,n1]");
  }

  @Test
  void aLocalCloneThatThisMachineCannotSeeIsNotTakenAsDropped() throws IOException {
    DeltaTable source = DeltaTable.create(newFolder()).rows(TableFixture.items(0, 2)).execute();
    source.cloneTo(root.resolve("laptop/clone").toString()).shallow().execute();
    source.delete().execute();
    Files.move(root.resolve("laptop"), root.resolve("elsewhere"));
    assertThatThrownBy(() -> TableFixture.vacuumAll(source))
        .hasMessageContaining("another machine");
    Files.createDirectory(root.resolve("laptop"));
    assertThat(TableFixture.vacuumAll(source).files()).hasSize(1);
  }

  /** A file system whose rename overwrites. */
  public static final class Unsafe extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create("unsafe://host");
    }
  }

  @Test
  void otherFileSystemsAreReadButNotWritten() {
    Path local = root.resolve("local");
    DeltaTable.create(local)
        .rows(TableFixture.items(0, 2))
        .execute()
        .delete()
        .where("id = 0")
        .execute();
    Configuration configuration = new Configuration();
    configuration.set("fs.unsafe.impl", Unsafe.class.getName());
    DeltaTable table =
        DeltaTable.open(
            "unsafe://host" + local,
            SiltConfig.defaults().withStorage("unsafe://", new HadoopStorage(configuration)));
    assertThat(TableFixture.text(table)).isEqualTo("[1,n1]");
    for (Runnable write :
        List.<Runnable>of(
            () -> table.append(TableFixture.items(2, 3)).execute(),
            () -> table.delete().execute(),
            () -> TableFixture.vacuumAll(table))) {
      assertThatThrownBy(write::run)
          .isInstanceOf(UnsupportedFeatureException.class)
          .hasMessageContaining("no atomic put-if-absent");
    }
    assertThat(table.scan().versionAsOf(0).toList()).hasSize(2);
    assertThatThrownBy(() -> DeltaTable.open("nothing://host/table"))
        .hasMessageContaining("There is no storage for nothing:");
  }
}
