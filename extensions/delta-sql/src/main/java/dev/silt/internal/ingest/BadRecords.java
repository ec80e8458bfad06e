package dev.silt.internal.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Json;
import dev.silt.internal.util.Lazy;
import dev.silt.io.FileOutput;
import dev.silt.log.SiltConfig;
import dev.silt.types.StructType;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One file of JSON lines under the option badRecordsPath. Its name follows from what was read, so a
 * read that is repeated reports nothing twice.
 */
final class BadRecords implements AutoCloseable {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss").withZone(ZoneOffset.UTC);
  private static final Pattern PATH =
      Pattern.compile("/\\d{8}T\\d{6}/bad_(records|files)/part-[-0-9a-f]{36}\\.json$");
  private static final int BUFFER_CHARACTERS = 1 << 16;

  private final String source;
  private final String path;
  private final Lazy<Long> linesBefore;
  private final Lazy<FileOutput> output;
  private final StringBuilder pending = new StringBuilder();
  private boolean finished;

  private BadRecords(
      String folder,
      String kind,
      ParquetFiles.Found file,
      String reading,
      Lazy<Long> linesBefore,
      SiltConfig config) {
    this.linesBefore = linesBefore;
    source = file.path();
    path =
        "%s/%s/%s/part-%s.json"
            .formatted(
                folder,
                TIME.format(Instant.ofEpochMilli(file.entry().modified())),
                kind,
                UUID.nameUUIDFromBytes(
                    List.of(source, file.entry(), reading).toString().getBytes(UTF_8)));
    output = new Lazy<>(() -> Failures.io("write", path, () -> config.storage(path).replace(path)));
  }

  /** For a piece that is read as some columns; null if its bad records are not to be kept. */
  static @Nullable BadRecords of(TextFile piece, StructType columns, SiltConfig config) {
    String folder = piece.options().badRecordsPath();
    return folder == null || piece.options().isTrial()
        ? null
        : new BadRecords(
            folder,
            "bad_records",
            piece.found(),
            piece.start() + " " + columns,
            new Lazy<>(() -> piece.line(0)),
            config);
  }

  static boolean isReport(String path) {
    return path.contains("/bad_") && PATH.matcher(path).find();
  }

  /** Reports a file that was skipped whole. */
  static void report(String folder, ParquetFiles.Found file, String reason, SiltConfig config) {
    try (BadRecords report =
        new BadRecords(folder, "bad_files", file, reason, new Lazy<>(() -> 0L), config)) {
      report.add(Json.of("path", file.path(), "reason", reason));
      report.finish();
    }
  }

  void add(long line, String record, String reason) {
    add(
        Json.of(
            "path", source, "line", linesBefore.get() + line, "record", record, "reason", reason));
  }

  private void add(Map<String, Object> entry) {
    if (pending.length() >= BUFFER_CHARACTERS) {
      flush(false);
    }
    pending.append(Json.write(entry)).append('\n');
  }

  /** Makes the file appear, if there is anything in it. */
  void finish() {
    if (!finished && !pending.isEmpty()) {
      flush(true);
    }
    finished = true;
  }

  private void flush(boolean last) {
    try {
      output.get().write(pending.toString().getBytes(UTF_8));
      pending.setLength(0);
      if (last) {
        output.get().commit();
      }
    } catch (IOException e) {
      throw Failures.of("write", path, e);
    }
  }

  @Override
  public void close() {
    FileOutput opened = output.peek();
    if (opened != null) {
      Failures.closeQuietly(opened);
    }
  }
}
