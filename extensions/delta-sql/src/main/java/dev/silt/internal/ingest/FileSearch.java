package dev.silt.internal.ingest;

import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.util.Failures;
import dev.silt.storage.Storage;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the files to read. */
public final class FileSearch {
  private FileSearch() {}

  /**
   * Returns a file, or those in and below a folder. A location that does not exist may end in a
   * glob. The option pathGlobFilter must match a file's path below the folder, or if it has no
   * slash the file's name.
   *
   * @param required whether finding none is an error
   */
  public static List<ParquetFiles.Found> find(
      Storage storage, String location, FileOptions options, boolean required) {
    String glob = options.text("pathGlobFilter");
    List<ParquetFiles.Found> all = ParquetFiles.find(storage, location);
    Matcher wildcard = Pattern.compile("(.*?[^/])/([^/]*[*?{\\[].*)").matcher(location);
    if (all.isEmpty() && wildcard.matches()) {
      all =
          matching(
              ParquetFiles.find(storage, wildcard.group(1)), wildcard.group(2) + "{,/**}", false);
    } else if (all.isEmpty()
        && Locations.isLocal(location)
        && Failures.io("read", location, () -> storage.stat(location)).isEmpty()) {
      throw new InvalidOperationException(location + " does not exist. Check the path.");
    }
    List<ParquetFiles.Found> files =
        (glob == null ? all : matching(all, glob, !glob.contains("/")))
            .stream().filter(file -> options.admits(file.entry())).toList();
    if (files.isEmpty() && required) {
      throw new InvalidOperationException(
          "There are no files at %s%s. Check the path."
              .formatted(location, glob == null ? "" : " that match " + glob));
    }
    return files;
  }

  private static List<ParquetFiles.Found> matching(
      List<ParquetFiles.Found> files, String glob, boolean byName) {
    try {
      PathMatcher matcher =
          FileSystems.getDefault().getPathMatcher("glob:" + glob.replace("[^", "[!"));
      return files.stream()
          .filter(
              file ->
                  matcher.matches(
                      Path.of(
                          byName
                              ? file.path().substring(file.path().lastIndexOf('/') + 1)
                              : file.relativePath())))
          .toList();
    } catch (IllegalArgumentException e) {
      throw new InvalidOperationException(
          "%s is no glob: %s. Correct it."
              .formatted(glob, String.valueOf(e.getMessage()).lines().findFirst().orElse("")),
          e);
    }
  }
}
