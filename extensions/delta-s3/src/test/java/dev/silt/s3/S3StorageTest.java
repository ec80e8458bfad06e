package dev.silt.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.DeltaTable;
import dev.silt.Rows;
import dev.silt.StorageContract;
import dev.silt.errors.StorageException;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Workers;
import dev.silt.storage.Storage;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class S3StorageTest extends StorageContract {
  @Override
  protected String newFolder() {
    return S3Server.newFolder();
  }

  @Test
  void listsAndDeletesMoreThanAPage() throws IOException {
    List<String> paths =
        IntStream.range(1000, 2050).mapToObj(number -> folder + "/" + number).toList();
    Workers.REMOTE.map(
        paths, path -> Failures.io("write", path, () -> storage.putIfAbsent(path, new byte[1])));
    assertThat(storage.list(folder, "1020"))
        .hasSize(1030)
        .first()
        .extracting(Storage.Entry::name)
        .isEqualTo("1020");
    storage.delete(paths);
    assertThat(storage.list(folder, "")).isEmpty();
  }

  @Test
  void s3aIsTheSameStore() {
    DeltaTable.create(folder.replace("s3:", "s3a:") + "/")
        .rows(Rows.ofMaps(List.of(Map.of("id", 1))))
        .execute();
    assertThat(DeltaTable.open(URI.create(folder)).scan().toList()).hasToString("[{id=1}]");
  }

  @Test
  void aMissingBucketIsNamed() {
    assertThatThrownBy(() -> DeltaTable.open("s3://no-such-bucket/table"))
        .isInstanceOf(StorageException.class)
        .hasMessageContainingAll("s3://no-such-bucket/table", "bucket does not exist");
  }
}
