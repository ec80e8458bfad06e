package dev.silt.examples;

import dev.silt.Rows;
import dev.silt.errors.DeltaException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What the examples share. */
final class Examples {
  private Examples() {}

  /** The folder given as the argument, or a new temporary one. */
  static Path folder(String[] arguments) throws IOException {
    return arguments.length > 0
        ? Path.of(arguments[0])
        : Files.createTempDirectory("silt-example-");
  }

  static void show(String title, Rows rows) {
    System.out.println("\n" + title);
    rows.toList().stream().map(row -> "  " + row).sorted().forEach(System.out::println);
  }

  static void show(String title, Object result) {
    System.out.println("\n" + title + "\n  " + result);
  }

  /** Runs something that must fail, and shows the error. */
  static void showRefusal(String title, Runnable mistake) {
    try {
      mistake.run();
    } catch (DeltaException e) {
      show(title, e.getClass().getSimpleName() + ": " + e.getMessage());
      return;
    }
    throw new IllegalStateException(title + " was accepted");
  }
}
