package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.log.SiltConfig;
import dev.silt.storage.HadoopStorage;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
