package dev.silt.internal.parquet;

import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.util.Bytes;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Reservation;
import dev.silt.io.FileInput;
import java.io.ByteArrayInputStream;
import org.apache.parquet.format.FileMetaData;

/** A file's parsed footer. Nothing changes it, so all who have the file open can share it. */
final class Footer {
  /** About the heap that the description of one column chunk takes. */
  static final int CHUNK_BYTES = 640;

  private static final int ENCRYPTED_MAGIC = 0x45524150;

  final FileMetaData metadata;
  final FileColumn root;
  final LegacyCalendar calendar;
  final long[] firstRows;
  final long heapBytes;

  /** Reads the footer, and adds what it takes to {@code held}. */
  Footer(FileInput input, Reservation held) {
    if (input.length() < 12) {
      throw new IllegalArgumentException("it is too short to be Parquet");
    }
    byte[] tail = Failures.io("read", input.name(), () -> input.read(input.length() - 8, 8));
    if (Bytes.getInt(tail, 4) == ENCRYPTED_MAGIC) {
      throw new UnsupportedFeatureException(
          "The file uses Parquet encryption, which is not supported. Decrypt it first.");
    }
    int length = Bytes.getInt(tail, 0);
    if (Bytes.getInt(tail, 4) != ParquetFile.MAGIC) {
      throw new IllegalArgumentException(
          "it does not end as Parquet does, so it is truncated or of another format");
    }
    byte[] bytes =
        Failures.io("read", input.name(), () -> input.read(input.length() - 8 - length, length));
    // Its objects take several times its stored bytes.
    heapBytes = 6L * length;
    held.require(held.bytes() + heapBytes);
    metadata =
        ParquetFile.parse(
            "its footer", new FileMetaData(), new ByteArrayInputStream(bytes), length);
    root = SchemaReader.read(metadata.schema);
    calendar = LegacyCalendar.of(metadata);
    firstRows = new long[metadata.row_groups.size() + 1];
    for (int group = 0; group < metadata.row_groups.size(); group++) {
      var stored = metadata.row_groups.get(group);
      if (stored.num_rows < 0
          || stored.columns.stream()
              .anyMatch(chunk -> chunk.meta_data.num_values < stored.num_rows)) {
        throw new IllegalArgumentException("a row group's number of rows does not fit its columns");
      }
      firstRows[group + 1] = firstRows[group] + stored.num_rows;
    }
  }
}
