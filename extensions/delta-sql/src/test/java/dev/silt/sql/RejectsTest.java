package dev.silt.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the values and records go that a load does not take. */
class RejectsTest extends TextFixture {
  @ParameterizedTest
  @ValueSource(strings = {"in", "in/rejects", "in/a/b"})
  void reportsInsideTheSourceAreNeverLoaded(String folder) throws IOException {
    write("in/a.json", "{\"i\":1}\n{\"i\":\n");
    copy().option("badRecordsPath", root + "/" + folder).execute();
    load();
    assertThat(contents()).isEqualTo("i BIGINT: [1]");
    assertThat(run("SELECT i FROM read_files('${root}/in', badRecordsPath => '${root}/other')"))
        .isEqualTo("[1]");
    assertThat(run("SELECT line FROM read_files('${root}/%s/*/bad_records')".formatted(folder)))
        .isEqualTo("[2]");

    Files.delete(root.resolve("in/a.json"));
    copy().option("badRecordsPath", root + "/" + folder).mergeSchema().execute();
    assertThat(contents()).isEqualTo("i BIGINT: [1]");
    assertThat(run("SELECT line FROM read_files('${root}/%s')".formatted(folder))).isEqualTo("[2]");
  }
}
