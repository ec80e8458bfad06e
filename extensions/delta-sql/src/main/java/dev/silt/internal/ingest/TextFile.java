package dev.silt.internal.ingest;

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
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/**
 * Opens a text file, plain or gzipped, or a piece of a plain one. Bytes that are not in its
 * encoding are an error.
 */
record TextFile(
    Storage storage, ParquetFiles.Found found, FileOptions options, long start, long end) {
  private static final int BUFFER = 1 << 16;
  private static final int REMOTE_BUFFER = 8 << 20;

  /** Half a surrogate pair, which no valid text has. */
  private static final char UNDECODED = Character.MIN_HIGH_SURROGATE;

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
  boolean canBeCut() throws IOException {
    if (bytes() <= 2 * Cuts.PIECE_BYTES || isGzipped()) {
      return false;
    }
    try (Content first = new TextFile(storage, found, options, 0, BUFFER).openContent()) {
      return first.encoding.equals(UTF_8);
    }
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

  /** The bytes after the byte order mark, which outranks the option encoding. */
  record Content(InputStream bytes, Charset encoding) implements Closeable {
    BufferedReader text() {
      return new BufferedReader(new InputStreamReader(bytes, encoding.newDecoder()));
    }

    /** With {@link #UNDECODED} in place of the bytes that are not in the encoding. */
    private BufferedReader markedText() {
      return new BufferedReader(
          new InputStreamReader(
              bytes,
              encoding
                  .newDecoder()
                  .onMalformedInput(CodingErrorAction.REPLACE)
                  .onUnmappableCharacter(CodingErrorAction.REPLACE)
                  .replaceWith(String.valueOf(UNDECODED))));
    }

    @Override
    public void close() throws IOException {
      bytes.close();
    }
  }

  Content openContent() throws IOException {
    Charset given = requireNonNullElse(options.encoding(), UTF_8);
    FileInput file = storage.open(path());
    try {
      InputStream bytes =
          new BufferedInputStream(
              stream(file),
              (int) Math.min(file.length() + 1, file.isRemote() ? REMOTE_BUFFER : BUFFER));
      if (start > 0) {
        return new Content(bytes, given);
      }
      BOMInputStream marked =
          BOMInputStream.builder()
              .setInputStream(isGzipped() ? new GZIPInputStream(bytes, BUFFER) : bytes)
              .setByteOrderMarks(
                  ByteOrderMark.UTF_8,
                  ByteOrderMark.UTF_16LE,
                  ByteOrderMark.UTF_16BE,
                  ByteOrderMark.UTF_32LE,
                  ByteOrderMark.UTF_32BE)
              .get();
      return new Content(
          marked, marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : given);
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  InputStream openBytes() throws IOException {
    return openContent().bytes;
  }

  BufferedReader open() throws IOException {
    return openContent().text();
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
                  try (BufferedReader before =
                      new TextFile(storage, found, options, 0, start).openContent().markedText()) {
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
      return Failures.io("read", path(), () -> undecodable(line));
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
    return cause instanceof ZipException || (cause instanceof EOFException && isGzipped())
        ? malformed(
            line,
            "it is not gzip, or is damaged or cut short. Check its name, or deliver it again.")
        : Failures.of("read", path(), cause);
  }

  /** A decoder reads ahead of the parser, so the line is found by reading again. */
  private InvalidValueException undecodable(long near) throws IOException {
    try (Content content = openContent()) {
      BufferedReader lines = content.markedText();
      long line = 1;
      String text = lines.readLine();
      while (text != null && text.codePoints().noneMatch(c -> c == UNDECODED)) {
        text = lines.readLine();
        line++;
      }
      return malformed(
          text == null ? near : line,
          "the text is not %s. Correct it, or name its encoding in the option encoding, such as windows-1252."
              .formatted(content.encoding));
    }
  }
}
