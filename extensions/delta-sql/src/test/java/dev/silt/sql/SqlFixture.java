package dev.silt.sql;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.DeltaTable;
import dev.silt.RowForm;
import dev.silt.errors.DeltaException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A session on an empty warehouse. */
abstract class SqlFixture {
  @TempDir Path root;
  SqlSession sql;

  @BeforeEach
  final void openSession() {
    sql = SqlSession.open(root.resolve("warehouse").toString()).set("root", root.toString());
  }

  /** Runs a script, and returns the sorted rows of its last statement without quotes. */
  String run(String script, Object... parameters) {
    String result = "";
    for (String statement : SqlSession.split(script)) {
      result =
          String.join(" ", RowForm.lines(sql.execute(statement, parameters))).replace("\"", "");
    }
    return result;
  }

  void refused(String script, String... message) {
    assertThatThrownBy(() -> run(script))
        .isInstanceOf(DeltaException.class)
        .hasMessageContainingAll(message);
  }

  DeltaTable table(String name) {
    return DeltaTable.open(sql.location(name));
  }

  /** The file is a minute old, so that no load waits for it. */
  Path write(String name, String text) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    return Files.setLastModifiedTime(
        Files.writeString(root.resolve(name), text), FileTime.from(Instant.now().minusSeconds(60)));
  }
}
