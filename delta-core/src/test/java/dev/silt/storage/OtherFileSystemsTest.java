package dev.silt.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Feature;
import com.google.common.jimfs.Jimfs;
import dev.silt.errors.StorageException;
import dev.silt.io.FileOutput;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** File systems in memory, none of which can sync a directory. */
class OtherFileSystemsTest {
  private static final String COMMIT = "00000000000000000000.json";

  @ParameterizedTest
  @ValueSource(strings = {"C:\\data\\tß", "C:/data/tß", "/C:/data/tß"})
  void windowsPathsNameOneFolder(String table) throws IOException {
    try (FileSystem windows = Jimfs.newFileSystem(Configuration.windows())) {
      Storage storage = new LocalStorage(windows);
      try (FileOutput file = storage.replace(table + "/p=1/part")) {
        file.write(new byte[] {1});
        file.commit();
      }
      assertThat(storage.putIfAbsent(table + "/_delta_log/" + COMMIT, new byte[] {2})).isTrue();
      assertThat(storage.putIfAbsent(table + "/_delta_log/" + COMMIT, new byte[] {3})).isFalse();
      assertThat(storage.list(table + "/_delta_log", ""))
          .containsExactly(storage.stat(table + "/_delta_log/" + COMMIT).orElseThrow());
      assertThat(Files.readAllBytes(windows.getPath("C:\\data\\tß\\_delta_log\\" + COMMIT)))
          .containsExactly(2);
      storage.delete(List.of(table + "/p=1/part", table + "/p=1/"));
      assertThat(storage.list(table, "")).map(Storage.Entry::name).containsExactly("_delta_log");
      assertThatThrownBy(() -> storage.create("Z:\\t/part")).isInstanceOf(IOException.class);
    }
  }

  @Test
  void oneWithoutHardLinksSaysSoAndKeepsNothing() throws IOException {
    try (FileSystem fat =
        Jimfs.newFileSystem(
            Configuration.unix().toBuilder().setSupportedFeatures(Feature.FILE_CHANNEL).build())) {
      Storage storage = new LocalStorage(fat);
      assertThatThrownBy(() -> storage.putIfAbsent("/t/_delta_log/" + COMMIT, new byte[1]))
          .isInstanceOf(StorageException.class)
          .hasMessageContainingAll("/t/_delta_log/" + COMMIT, "hard links", "Move the table");
      assertThat(storage.list("/t/_delta_log", "")).isEmpty();
    }
  }

  @Test
  void aFullOneKeepsItsCause() throws IOException {
    try (FileSystem full =
        Jimfs.newFileSystem(Configuration.unix().toBuilder().setMaxSize(1 << 13).build())) {
      Storage storage = new LocalStorage(full);
      assertThatThrownBy(() -> storage.putIfAbsent("/t/" + COMMIT, new byte[1 << 14]))
          .isInstanceOf(StorageException.class)
          .hasMessageContaining("out of disk space")
          .hasCauseInstanceOf(IOException.class);
      assertThat(storage.list("/t", "")).isEmpty();
    }
  }
}
