package dev.silt;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalStorageTest extends StorageContract {
  @TempDir static Path root;

  @Override
  protected String newFolder() {
    return root.resolve(UUID.randomUUID().toString()).toString();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "s3a://AKIA:top/secret@bucket/t",
        "s3://AKIA:secret@bucket",
        "abfss://box@account/t?sv=1&sig=secret"
      })
  void credentialsInALocationAreRefusedAndNotRepeated(String location) {
    assertThatThrownBy(() -> DeltaTable.open(location))
        .hasMessageContaining("credentials")
        .hasMessageNotContaining("secret");
  }
}
