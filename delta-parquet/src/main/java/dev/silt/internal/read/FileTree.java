package dev.silt.internal.read;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.TableExistsException;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.util.Failures;
import dev.silt.storage.Storage;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Lists the files in and below a folder whose names start with neither . nor _. On a local disk a
 * link stands for its target.
 */
public final class FileTree {
  private static final boolean UNIX =
      FileSystems.getDefault().supportedFileAttributeViews().contains("unix");

  /**
   * A file. Its entry is of the kind LINK only if it leads nowhere.
   *
   * @param target its path without links
   * @param identity is equal for all the paths of one file, hard links too, during one listing
   */
  public record Leaf(ParquetFiles.Found file, String target, String identity) {}

  private final Storage storage;
  private final List<Leaf> files = new ArrayList<>();

  /** The targets of the folders that the walk is in. A link to one of them is a cycle. */
  private final Set<String> open = new HashSet<>();

  private FileTree(Storage storage) {
    this.storage = storage;
  }

  /** The location may be a file. Nothing is found if it does not exist. */
  public static List<Leaf> find(Storage storage, String location) {
    // An object store has no entry for a folder.
    Storage.Entry root =
        Failures.io("read", location, () -> storage.stat(location))
            .orElse(new Storage.Entry("", Storage.Kind.DIRECTORY, 0, 0, ""));
    FileTree tree = new FileTree(storage);
    tree.visit(location, "", target(location), root);
    return tree.files;
  }

  /** The entry that {@link #find} would now give a file; empty if it is gone. */
  public static Optional<Storage.Entry> current(Storage storage, String path) {
    return Failures.io("read", path, () -> storage.stat(path))
        .map(own -> describe(new ParquetFiles.Found(path, "", own), "").file.entry());
  }

  /** A path without links, or the path itself if it leads to nothing on a local disk. */
  public static String target(String path) {
    try {
      return Locations.isLocal(path) ? Path.of(path).toRealPath().toString() : path;
    } catch (IOException | InvalidPathException e) {
      return path;
    }
  }

  private void visit(String path, String relative, String place, Storage.Entry listed) {
    boolean linked = listed.kind() == Storage.Kind.LINK;
    String target = linked ? target(path) : place;
    Leaf leaf = describe(new ParquetFiles.Found(path, relative, listed), target);
    Storage.Kind kind = leaf.file.entry().kind();
    if (kind == Storage.Kind.FILE || (kind == Storage.Kind.LINK && Locations.isLocal(path))) {
      files.add(leaf);
    } else if (open.add(target)) {
      List<Storage.Entry> children = list(path);
      if (children.isEmpty() && kind == Storage.Kind.LINK) {
        files.add(leaf);
      }
      for (Storage.Entry child : children) {
        String name = child.name();
        if (name.equals("_delta_log")
            && list(path + "/" + name).stream().anyMatch(file -> file.name().endsWith(".json"))) {
          throw new TableExistsException(
              "%s is a Delta table, and its files may hold deleted rows. Read it with DeltaTable.open(...).scan()."
                  .formatted(path));
        }
        if (!name.startsWith(".") && (!name.startsWith("_") || name.contains("="))) {
          visit(
              path + "/" + name,
              relative.isEmpty() ? name : relative + "/" + name,
              target + "/" + name,
              child);
        }
      }
      open.remove(target);
    }
  }

  private List<Storage.Entry> list(String folder) {
    return Failures.io("list", folder, () -> storage.list(folder, ""));
  }

  /**
   * Takes a local file's details from its target. The tag is the time at which its inode changed,
   * which tools that preserve the time of modification cannot set back.
   */
  private static Leaf describe(ParquetFiles.Found listed, String target) {
    if (!Locations.isLocal(listed.path())) {
      return new Leaf(listed, target, target);
    }
    try {
      Map<String, Object> details =
          Files.readAttributes(
              Path.of(listed.path()),
              (UNIX ? "unix:ctime,dev,ino,nlink," : "") + "isDirectory,size,lastModifiedTime");
      FileTime modified = (FileTime) requireNonNull(details.get("lastModifiedTime"));
      Storage.Entry entry =
          new Storage.Entry(
              listed.entry().name(),
              Boolean.TRUE.equals(details.get("isDirectory"))
                  ? Storage.Kind.DIRECTORY
                  : Storage.Kind.FILE,
              (Long) requireNonNull(details.get("size")),
              modified.toMillis(),
              Long.toString(
                  ((FileTime) details.getOrDefault("ctime", modified)).to(TimeUnit.NANOSECONDS)));
      return new Leaf(
          new ParquetFiles.Found(listed.path(), listed.relativePath(), entry),
          target,
          (Integer) details.getOrDefault("nlink", 1) > 1
              ? details.get("dev") + ":" + details.get("ino")
              : target);
    } catch (IOException | InvalidPathException e) {
      // Reading the file will tell what is wrong, unless the storage is not the disk at all.
      return new Leaf(listed, target, target);
    }
  }
}
