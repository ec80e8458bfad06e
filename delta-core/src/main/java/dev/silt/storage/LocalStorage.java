package dev.silt.storage;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.StorageException;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.util.Failures;
import dev.silt.io.FileInput;
import dev.silt.io.FileOutput;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A local disk. Files and their directory entries are synced before they count as written, and
 * put-if-absent is a hard link, which is atomic between processes.
 */
public final class LocalStorage implements Storage {
  /** Larger reads and writes would make the JDK keep a native buffer of their size per thread. */
  private static final int MAX_TRANSFER = 1 << 20;

  private static final boolean SYNCS_DIRECTORIES = File.separatorChar == '/';

  /** Makes a storage for all local paths. */
  public LocalStorage() {}

  @Override
  public List<Entry> list(String directory, String from) throws IOException {
    List<Entry> entries = new ArrayList<>();
    try (DirectoryStream<Path> children = Files.newDirectoryStream(path(directory))) {
      for (Path child : children) {
        if (child.getFileName().toString().compareTo(from) >= 0) {
          stat(child).ifPresent(entries::add);
        }
      }
    } catch (NoSuchFileException | NotDirectoryException e) {
      return List.of();
    }
    entries.sort(Comparator.comparing(Entry::name));
    return entries;
  }

  @Override
  public Optional<Entry> stat(String path) throws IOException {
    return stat(path(path));
  }

  private static Optional<Entry> stat(Path path) throws IOException {
    try {
      BasicFileAttributes file =
          Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      Kind plain = file.isDirectory() ? Kind.DIRECTORY : Kind.FILE;
      return Optional.of(
          new Entry(
              String.valueOf(path.getFileName()),
              file.isSymbolicLink() ? Kind.LINK : plain,
              file.size(),
              file.lastModifiedTime().toMillis(),
              ""));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public FileInput open(String path) throws IOException {
    FileChannel channel = FileChannel.open(path(path));
    return new Input(path, channel, channel.size());
  }

  @Override
  public FileOutput create(String path) throws IOException {
    return new Output(path(path), path(path));
  }

  @Override
  public FileOutput replace(String path) throws IOException {
    return new Output(temporary(path(path)), path(path));
  }

  @Override
  public boolean putIfAbsent(String path, byte[] content) throws IOException {
    return link(path, content, true);
  }

  @Override
  public boolean putHint(String path, byte[] content) throws IOException {
    return link(path, content, false);
  }

  private static boolean link(String path, byte[] content, boolean sync) throws IOException {
    Path target = path(path);
    Path temporary = temporary(target);
    try (Output output = new Output(temporary, temporary)) {
      output.write(content);
      // Time travel goes by this time, and the kernel's own clock for files lags by milliseconds.
      Files.setLastModifiedTime(temporary, FileTime.from(Instant.now()));
      if (sync) {
        output.channel.force(true);
      }
      Files.createLink(target, temporary);
    } catch (FileAlreadyExistsException e) {
      return false;
    } catch (IOException e) {
      if (!Files.notExists(target)) {
        throw e;
      }
      throw Failures.of("write", path, e);
    }
    if (sync) {
      syncParent(target);
    }
    return true;
  }

  @Override
  public void delete(List<String> paths) throws IOException {
    for (String path : paths) {
      try {
        Files.deleteIfExists(path(path));
        deleteHadoopChecksum(path(path));
      } catch (DirectoryNotEmptyException expected) {
        // It still has files, or a writer has just put one there.
      }
    }
  }

  private static Path path(String path) throws IOException {
    try {
      return Path.of(path);
    } catch (InvalidPathException e) {
      throw new IOException("the JVM cannot spell this file name; start it in a UTF-8 locale", e);
    }
  }

  private static Path temporary(Path target) {
    return target.resolveSibling(Locations.temporaryName());
  }

  /** Hadoop keeps one beside each local file, and refuses the file if it is stale. */
  private static void deleteHadoopChecksum(Path file) {
    File checksum = file.resolveSibling("." + file.getFileName() + ".crc").toFile();
    if (!checksum.delete() && checksum.exists()) {
      throw new StorageException("Cannot delete " + checksum + ". Check its permissions.");
    }
  }

  private static void syncParent(Path path) throws IOException {
    if (SYNCS_DIRECTORIES) {
      try (FileChannel directory = FileChannel.open(requireNonNull(path.getParent()))) {
        directory.force(true);
      }
    }
  }

  private static void createDirectory(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      createDirectory(requireNonNull(directory.getParent()));
      try {
        Files.createDirectory(directory);
      } catch (FileAlreadyExistsException e) {
        if (!Files.isDirectory(directory)) {
          throw new NotDirectoryException(directory.toString());
        }
      }
      syncParent(directory);
    }
  }

  private record Input(String name, FileChannel channel, long length) implements FileInput {
    @Override
    public void read(long position, byte[] into, int offset, int count) throws IOException {
      for (int done = 0; done < count; ) {
        int read =
            channel.read(
                ByteBuffer.wrap(into, offset + done, Math.min(MAX_TRANSFER, count - done)),
                position + done);
        if (read < 0) {
          throw new EOFException(name);
        }
        done += read;
      }
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }

  private static final class Output extends FileOutput {
    private final Path written;
    private final Path target;
    private final FileChannel channel;
    private boolean committed;

    Output(Path written, Path target) throws IOException {
      this.written = written;
      this.target = target;
      channel = openNew(written);
    }

    /** VACUUM may remove an empty directory at any moment, so this tries more than once. */
    private static FileChannel openNew(Path file) throws IOException {
      for (int attempt = 0; ; attempt++) {
        try {
          if (attempt > 0) {
            createDirectory(requireNonNull(file.getParent()));
          }
          return FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        } catch (NoSuchFileException e) {
          if (attempt == 4) {
            throw e;
          }
        }
      }
    }

    @Override
    public String name() {
      return target.toString();
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      for (int done = 0; done < length; ) {
        done +=
            channel.write(
                ByteBuffer.wrap(bytes, offset + done, Math.min(MAX_TRANSFER, length - done)));
      }
    }

    @Override
    public void commit() throws IOException {
      channel.force(true);
      channel.close();
      if (!written.equals(target)) {
        deleteHadoopChecksum(target);
        Files.move(written, target, StandardCopyOption.ATOMIC_MOVE);
      }
      syncParent(target);
      committed = true;
    }

    @Override
    public void close() throws IOException {
      channel.close();
      if (!committed) {
        Files.deleteIfExists(written);
      }
    }
  }
}
