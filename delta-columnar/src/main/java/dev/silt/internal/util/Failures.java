package dev.silt.internal.util;

import dev.silt.errors.CorruptDataException;
import dev.silt.errors.DeltaException;
import dev.silt.errors.StorageException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.NoSuchFileException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns I/O failures into errors that name the file. */
public final class Failures {
  private Failures() {}

  /** An action on a file. */
  @FunctionalInterface
  public interface Io<T> {
    T run() throws IOException;
  }

  /** Runs an action, and names the table in its failure. */
  public static <T> T about(String table, Supplier<T> action) {
    try {
      return action.get();
    } catch (DeltaException e) {
      throw e.about(table);
    } catch (Json.Malformed e) {
      // The log holds JSON within JSON, which is parsed only when it is needed.
      throw new CorruptDataException(
              "The log's metadata is damaged: %s. Restore the log from a backup."
                  .formatted(e.getMessage()),
              e)
          .about(table);
    }
  }

  public static <T> T io(String verb, String file, Io<T> action) {
    try {
      return action.run();
    } catch (IOException e) {
      throw of(verb, file, e);
    }
  }

  public static DeltaException of(String verb, String file, IOException cause) {
    if (isInterrupt(cause)) {
      return Workers.interrupted();
    }
    if (cause instanceof EOFException) {
      return corrupt(file, "it is truncated", cause);
    }
    if (cause instanceof NoSuchFileException && verb.equals("read")) {
      return new CorruptDataException(
          "The file %s does not exist. Check the path, or restore the file from a backup."
              .formatted(file),
          cause);
    }
    return new StorageException(
        "Cannot %s %s: %s. Check the storage and its permissions, then try again."
            .formatted(verb, file, cause),
        cause);
  }

  /** Whether an interrupt is behind a failure. Some clients clear the thread's flag. */
  public static boolean isInterrupt(Exception failure) {
    return Thread.currentThread().isInterrupted()
        || failure instanceof ClosedByInterruptException
        || failure.getClass() == InterruptedIOException.class
        || failure.getCause() instanceof InterruptedException;
  }

  public static CorruptDataException corrupt(String file, @Nullable String why, Throwable cause) {
    return new CorruptDataException(
        "The file %s is damaged: %s. Restore it from a backup, or read a version that does not need it."
            .formatted(file, why),
        cause);
  }

  /** Closes something that was only read, or that is being thrown away. */
  public static void closeQuietly(AutoCloseable resource) {
    try {
      resource.close();
    } catch (Exception expected) {
      // No data depends on it.
    }
  }
}
