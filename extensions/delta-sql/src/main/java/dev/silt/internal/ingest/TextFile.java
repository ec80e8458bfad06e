package dev.silt.internal.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.silt.errors.DeltaException;
import dev.silt.errors.InvalidValueException;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Names;
import dev.silt.io.FileInput;
import dev.silt.storage.Storage;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Opens a text file, plain or gzipped. Bytes that are not in its encoding are an error. */
record TextFile(Storage storage, String path, FileOptions options) {
  private static final int BUFFER = 1 << 16;
  private static final int REMOTE_BUFFER = 8 << 20;

  BufferedReader open() throws IOException {
    FileInput file = storage.open(path);
    try {
      InputStream bytes =
          new BufferedInputStream(
              stream(file),
              (int) Math.min(file.length() + 1, file.isRemote() ? REMOTE_BUFFER : BUFFER));
      InputStream plain =
          Names.lower(path).endsWith(".gz") ? new GZIPInputStream(bytes, BUFFER) : bytes;
      BufferedReader text =
          new BufferedReader(
              new InputStreamReader(
                  plain, requireNonNullElse(options.encoding(), UTF_8).newDecoder()));
      text.mark(1);
      if (text.read() != '\uFEFF') {
        text.reset();
      }
      return text;
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  private static InputStream stream(FileInput file) {
    return new InputStream() {
      private long position;

      @Override
      public int read() throws IOException {
        return position < file.length() ? file.read(position++, 1)[0] & 0xff : -1;
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        int count = (int) Math.min(length, file.length() - position);
        file.read(position, into, offset, count);
        position += count;
        return count == 0 && length > 0 ? -1 : count;
      }

      @Override
      public int available() {
        return (int) Math.min(Integer.MAX_VALUE, file.length() - position);
      }

      @Override
      public void close() throws IOException {
        file.close();
      }
    };
  }

  InvalidValueException malformed(long line, String cause) {
    return new InvalidValueException("%s, line %s: %s".formatted(path, line, cause));
  }

  /** Words a failure to read or parse the file, near a line. */
  DeltaException failure(long line, IOException cause) {
    if (cause instanceof CharacterCodingException) {
      return new InvalidValueException(
          "%s, at or after line %s: the text is not %s. Name its encoding in the option encoding, such as windows-1252 or UTF-16."
              .formatted(path, line, requireNonNullElse(options.encoding(), UTF_8)),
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
        : Failures.of("read", path, cause);
  }
}
