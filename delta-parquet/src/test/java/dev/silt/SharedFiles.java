package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The folder of tables that other engines wrote, which the system property silt.shared names. */
public final class SharedFiles {
  private SharedFiles() {}

  /** Skips the test if the property is not set. */
  public static Path path(String relative) {
    String root = System.getProperty("silt.shared");
    assumeTrue(root != null, "silt.shared is not set");
    Path path = Path.of(root, relative);
    assertThat(path).exists();
    return path;
  }

  /** Makes a writable copy of a folder. */
  public static Path copy(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy = to.resolve(from.relativize(file));
        Files.createDirectories(copy.getParent());
        Files.write(copy, Files.readAllBytes(file));
      }
    }
    return to;
  }
}
