package dev.silt.internal.deletion;

import static java.util.Objects.requireNonNullElse;

import dev.silt.action.DeletionVector;
import dev.silt.errors.CorruptDataException;
import dev.silt.errors.DeltaException;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.util.Bytes;
import dev.silt.internal.util.Failures;
import dev.silt.io.FileInput;
import dev.silt.io.FileOutput;
import dev.silt.storage.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads and writes the bitmaps of deleted rows. Positions count from a data file's first row. */
public final class DeletionVectors {
  private static final int PORTABLE_MAGIC = 1681511377;
  private static final int UUID_LENGTH = 20;

  private DeletionVectors() {}

  /** The path of the vector's file as the log would spell it, or null for an inline vector. */
  public static @Nullable String logPath(@Nullable DeletionVector vector) {
    if (vector == null || !vector.storageType().equals("u")) {
      return vector != null && vector.storageType().equals("p") ? vector.pathOrInlineDv() : null;
    }
    String text = vector.pathOrInlineDv();
    try {
      String prefix = text.substring(0, text.length() - UUID_LENGTH);
      ByteBuffer id = Z85.decode(text.substring(prefix.length()));
      return Locations.toLogPath(
          (prefix.isEmpty() ? "" : prefix + "/") + name(new UUID(id.getLong(), id.getLong())));
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new CorruptDataException(
          "The log names the deletion vector %s, which is no file name. Restore the log from a backup."
              .formatted(text),
          e);
    }
  }

  /** Returns the same vector in a file at an absolute path, or in one that {@link #name} named. */
  public static DeletionVector at(DeletionVector vector, String logPath) {
    boolean absolute = Locations.isAbsolute(logPath);
    String place =
        absolute
            ? logPath
            : encode(
                UUID.fromString(
                    logPath.substring(logPath.lastIndexOf('_') + 1, logPath.lastIndexOf('.'))));
    return new DeletionVector(
        absolute ? "p" : "u", place, vector.offset(), vector.sizeInBytes(), vector.cardinality());
  }

  private static String encode(UUID id) {
    return Z85.encode(
        ByteBuffer.allocate(16)
            .putLong(id.getMostSignificantBits())
            .putLong(id.getLeastSignificantBits())
            .flip());
  }

  public static String name(UUID id) {
    return "deletion_vector_" + id + ".bin";
  }

  /** Returns the deleted rows; none for a null vector. */
  public static RoaringBitmap read(Storage storage, String table, @Nullable DeletionVector vector) {
    if (vector == null) {
      return new RoaringBitmap();
    }
    String path = logPath(vector);
    String file = path == null ? table + "/_delta_log" : Locations.resolve(table, path);
    try {
      RoaringBitmap rows =
          parse(
              (path == null ? Z85.decode(vector.pathOrInlineDv()) : load(storage, file, vector))
                  .order(ByteOrder.LITTLE_ENDIAN));
      if (rows.getLongCardinality() != vector.cardinality()) {
        throw new IllegalArgumentException(
            "it has %s rows where the log says %s"
                .formatted(rows.getLongCardinality(), vector.cardinality()));
      }
      return rows;
    } catch (IOException e) {
      throw Failures.of("read", file, e);
    } catch (DeltaException e) {
      throw e;
    } catch (RuntimeException e) {
      throw Failures.corrupt(file, "a deletion vector does not decode (" + e.getMessage() + ")", e);
    }
  }

  private static ByteBuffer load(Storage storage, String file, DeletionVector vector)
      throws IOException {
    int size = vector.sizeInBytes();
    try (FileInput input = storage.open(file)) {
      ByteBuffer stored =
          ByteBuffer.wrap(input.read(requireNonNullElse(vector.offset(), 0), size + 8));
      if (stored.getInt(0) != size
          || stored.getInt(4 + size) != Bytes.checksum(stored.array(), 4, size)) {
        throw new IllegalArgumentException("it fails its checksum");
      }
      return stored.slice(4, size);
    }
  }

  private static RoaringBitmap parse(ByteBuffer bytes) throws IOException {
    int magic = bytes.getInt();
    if (magic != PORTABLE_MAGIC) {
      throw new IllegalArgumentException("it has an unknown format");
    }
    long buckets = bytes.getLong();
    RoaringBitmap rows = new RoaringBitmap();
    if (buckets > 1 || (buckets == 1 && bytes.getInt() != 0)) {
      throw new UnsupportedFeatureException(
          "A deletion vector lists rows past the 4,294,967,296th of its file, which is more than Silt reads. Rewrite the file with another engine.");
    }
    if (buckets == 1) {
      rows.deserialize(bytes);
    }
    if (!rows.validate()) {
      throw new IllegalArgumentException("its rows are out of order");
    }
    return rows;
  }

  /**
   * Writes the bitmaps into the file {@link #name} of {@code id}, and returns their descriptors.
   */
  public static List<DeletionVector> write(FileOutput file, UUID id, List<RoaringBitmap> bitmaps)
      throws IOException {

    List<DeletionVector> vectors = new ArrayList<>();
    file.write(1);
    int offset = 1;
    for (RoaringBitmap rows : bitmaps) {
      rows.runOptimize();
      int size = 16 + rows.serializedSizeInBytes();
      ByteBuffer bytes =
          ByteBuffer.allocate(size + 8)
              .putInt(size)
              .order(ByteOrder.LITTLE_ENDIAN)
              .putInt(PORTABLE_MAGIC)
              .putLong(1)
              .putInt(0);
      rows.serialize(bytes);
      file.write(
          bytes
              .order(ByteOrder.BIG_ENDIAN)
              .putInt(4 + size, Bytes.checksum(bytes.array(), 4, size))
              .array());
      vectors.add(new DeletionVector("u", encode(id), offset, size, rows.getLongCardinality()));
      offset = Math.addExact(offset, size + 8);
    }
    file.commit();
    return vectors;
  }
}
