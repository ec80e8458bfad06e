package dev.silt.internal.statement;

import dev.silt.internal.util.Failures;
import java.nio.file.Files;
import java.nio.file.Path;

/** Files of SQL. */
public final class Scripts {
  private Scripts() {}

  /** Reads one as UTF-8, without the byte order mark that some editors write. */
  public static String read(Path file) {
    return Failures.io("read", file.toString(), () -> Files.readString(file))
        .replaceFirst("^\uFEFF", "");
  }
}
