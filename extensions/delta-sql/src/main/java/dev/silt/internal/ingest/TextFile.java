package dev.silt.internal.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.silt.errors.DeltaException;
import dev.silt.errors.InvalidValueException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.errors.StorageException;
import dev.silt.internal.expr.Assignments;
import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Names;
import dev.silt.io.FileInput;
import dev.silt.storage.Storage;
import dev.silt.types.StructType;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/**
 * Opens a text file, plain or gzipped, or a piece of a plain one. Bytes that are not in its
 * encoding are an error.
 */
record TextFile(
    Storage storage, ParquetFiles.Found found, FileOptions options, long start, long end) {
  private static final int BUFFER = 1 << 16;
  private static final int REMOTE_BUFFER = 8 << 20;

  TextFile(Storage storage, ParquetFiles.Found found, FileOptions options) {
    this(storage, found, options, 0, Long.MAX_VALUE);
  }

  /** Chooses places in a file. */
  interface Cutter {
    List<Long> cuts(FileInput file) throws IOException;
  }

  String path() {
    return found.path();
  }

  long bytes() {
    return Math.max(1, Math.min(end, found.entry().size()) - start);
  }

  boolean isGzipped() {
    return Names.lower(path()).endsWith(".gz");
  }

  /** Whether it is worth cutting, and a byte below 128 is always that character. */
  boolean canBeCut() {
    return bytes() > 2 * Cuts.PIECE_BYTES
        && !isGzipped()
        && requireNonNullElse(options.encoding(), UTF_8).equals(UTF_8);
  }

  List<TextFile> pieces(Cutter cutter) throws IOException {
    List<TextFile> pieces = new ArrayList<>();
    long from = 0;
    try (FileInput file = storage.open(path())) {
      for (long cut : cutter.cuts(file)) {
        pieces.add(new TextFile(storage, found, options, from, cut));
        from = cut;
      }
    }
    pieces.add(new TextFile(storage, found, options, from, end));
    return pieces;
  }

  InputStream openBytes() throws IOException {
    FileInput file = storage.open(path());
    try {
      InputStream bytes =
          new BufferedInputStream(
              stream(file),
              (int) Math.min(file.length() + 1, file.isRemote() ? REMOTE_BUFFER : BUFFER));
      return isGzipped() ? new GZIPInputStream(bytes, BUFFER) : bytes;
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  BufferedReader open() throws IOException {
    Charset encoding = requireNonNullElse(options.encoding(), UTF_8);
    BufferedReader text =
        new BufferedReader(new InputStreamReader(openBytes(), encoding.newDecoder()));
    try {
      text.mark(1);
      if (text.read() != '\uFEFF' || start > 0) {
        text.reset();
      }
      return text;
    } catch (IOException | RuntimeException e) {
      text.close();
      throw e;
    }
  }

  private InputStream stream(FileInput file) {
    long limit = Math.min(end, file.length());
    return new InputStream() {
      private long position = start;

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        int count = Math.min(length, available());
        file.read(position, into, offset, count);
        position += count;
        if (count > 0 && position == file.length() && !file.isRemote()) {
          checkWhole();
        }
        return count == 0 && length > 0 ? -1 : count;
      }

      @Override
      public int available() {
        return (int) Math.min(Integer.MAX_VALUE, Math.max(0, limit - position));
      }

      @Override
      public void close() throws IOException {
        file.close();
      }
    };
  }

  /** A file is read once, so what is written to it from here on would be lost. */
  private void checkWhole() throws IOException {
    if (storage
        .stat(path())
        .filter(now -> now.kind() == Storage.Kind.FILE && now.size() != found.entry().size())
        .isPresent()) {
      throw new StorageException(
          path() + " is still being written. Nothing was loaded; try again when it is whole.");
    }
  }

  /** The number in the whole file of a line of this piece. */
  long line(long line) {
    return start == 0
        ? line
        : line
            + Failures.io(
                "read",
                path(),
                () -> {
                  FileOptions anyBytes = new FileOptions(Map.of("encoding", ISO_8859_1.name()));
                  try (BufferedReader before =
                      new TextFile(storage, found, anyBytes, 0, start).open()) {
                    return before.lines().count();
                  }
                });
  }

  InvalidValueException malformed(long line, String cause) {
    return new InvalidValueException("%s, line %s: %s".formatted(path(), line(line), cause));
  }

  SchemaMismatchException unknownColumn(long line, String name, StructType table) {
    return new SchemaMismatchException(
        "%s, line %s: %s"
            .formatted(
                path(), line(line), Assignments.unknownColumn(name, name, table).getMessage()));
  }

  /** Words a failure to read or parse the file, near a line. */
  DeltaException failure(long line, IOException cause) {
    if (cause instanceof CharacterCodingException
        || String.valueOf(cause.getMessage()).startsWith("Invalid UTF-")) {
      return new InvalidValueException(
          "%s, at or after line %s: the text is not %s. Name its encoding in the option encoding, such as windows-1252 or UTF-16."
              .formatted(path(), line(line), requireNonNullElse(options.encoding(), UTF_8)),
          cause);
    }
    if (cause instanceof JsonProcessingException syntax) {
      return malformed(
          line,
          syntax
                  .getOriginalMessage()
                  .lines()
                  .findFirst()
                  .orElse("")
                  .replaceFirst(" *\\(start marker.*", "")
              + ". Correct the file, or check the options format, quote and escape.");
    }
    return cause instanceof ZipException
        ? malformed(line, "it is not gzip, or is damaged. Check its name.")
        : Failures.of("read", path(), cause);
  }
}
