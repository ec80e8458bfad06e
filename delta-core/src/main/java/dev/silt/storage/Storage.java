package dev.silt.storage;

import dev.silt.errors.StorageException;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.util.Bytes;
import dev.silt.io.FileInput;
import dev.silt.io.FileOutput;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/**
 * The file operations that a table needs. A path is an absolute local path or {@code
 * scheme://host/key}, with no URI escapes. Implementations are thread-safe.
 */
public interface Storage {
  /** What a directory entry is. A link is reported as such and not followed. */
  enum Kind {
    FILE,
    DIRECTORY,
    LINK
  }

  /** A file or directory. {@code modified} is in milliseconds since 1970. */
  record Entry(String name, Kind kind, long size, long modified) {}

  /** Supplies the storage for a URI scheme. Found through {@link ServiceLoader}. */
  interface Provider {
    Optional<Storage> open(String location);
  }

  /**
   * Lists a directory's entries from the name {@code from} on, sorted; none if it does not exist.
   */
  List<Entry> list(String directory, String from) throws IOException;

  Optional<Entry> stat(String path) throws IOException;

  /** Opens a file, or throws {@link NoSuchFileException}. */
  FileInput open(String path) throws IOException;

  /** Starts a file with a name that nobody else uses. It may be visible before it is whole. */
  FileOutput create(String path) throws IOException;

  /** Starts a file that appears whole or not at all, replacing any of that name. */
  FileOutput replace(String path) throws IOException;

  /**
   * Creates a whole file atomically, or returns false if it exists.
   *
   * @throws IOException if it is unknown whether the file was created
   * @throws StorageException if it certainly was not
   */
  boolean putIfAbsent(String path, byte[] content) throws IOException;

  /**
   * As {@link #putIfAbsent}, for a file that readers can do without, so it need not survive a
   * crash.
   */
  default boolean putHint(String path, byte[] content) throws IOException {
    return putIfAbsent(path, content);
  }

  /** Deletes a file or an empty directory. Returns false if there was none to delete. */
  boolean delete(String path) throws IOException;

  /** Reads a whole file. */
  default byte[] read(String path) throws IOException {
    try (FileInput input = open(path)) {
      return input.read(0, Bytes.checkedSize(input.length()));
    }
  }

  /** Returns the storage for a location's scheme. */
  static Storage of(String location) {
    if (Locations.isLocal(location)) {
      return new LocalStorage();
    }
    return ServiceLoader.load(Provider.class).stream()
        .flatMap(provider -> provider.get().open(location).stream())
        .findFirst()
        .orElseThrow(
            () ->
                new UnsupportedFeatureException(
                    "There is no storage for %s: locations. Use a local path, or put a Storage.Provider for that scheme on the class path."
                        .formatted(location.substring(0, location.indexOf(':')))));
  }
}
