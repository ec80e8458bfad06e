package dev.silt.internal.spill;

import dev.silt.errors.DeltaException;
import dev.silt.errors.StorageException;
import dev.silt.internal.types.Types;
import dev.silt.internal.util.Bytes;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.TemporaryFolder;
import dev.silt.internal.util.Workers;
import dev.silt.types.DataType;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.BytesVector;
import dev.silt.vector.ListVector;
import dev.silt.vector.LongVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyError;

/**
 * A temporary file of compressed batches, each read back by itself. It is deleted when closed, and
 * on POSIX systems even if the process is killed. Thread-safe.
 */
final class SpillFile implements AutoCloseable {
  private final Path folder;
  private final StructType schema;
  private final FileChannel channel;
  private final AtomicLong end = new AtomicLong();

  /** Where a batch is. */
  record Block(long position, int length, int rows) {}

  SpillFile(Path folder, StructType schema) {
    this.folder = folder;
    this.schema = schema;
    try {
      channel =
          FileChannel.open(
              Files.createTempFile(folder, "silt-", ".spill"),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  Block write(Batch batch) {
    ByteBuffer plain =
        ByteBuffer.allocate(Bytes.checkedSize(size(batch.asStruct())))
            .order(ByteOrder.nativeOrder());
    write(batch.asStruct(), plain);
    try {
      byte[] packed = new byte[Snappy.maxCompressedLength(plain.position())];
      ByteBuffer stored =
          ByteBuffer.wrap(
              packed, 0, Snappy.compress(plain.array(), 0, plain.position(), packed, 0));
      Block block = new Block(end.getAndAdd(stored.limit()), stored.limit(), batch.size());
      while (stored.hasRemaining()) {
        channel.write(stored, block.position + stored.position());
      }
      return block;
    } catch (IOException e) {
      throw failure(e);
    } catch (LinkageError | SnappyError e) {
      throw TemporaryFolder.cannotLoadSnappy(e);
    }
  }

  Batch read(Block block) {
    try {
      ByteBuffer stored = ByteBuffer.allocate(block.length);
      while (stored.hasRemaining()) {
        if (channel.read(stored, block.position + stored.position()) < 0) {
          throw new EOFException();
        }
      }
      return Batch.of((StructVector) read(schema, block.rows, Snappy.uncompress(stored.array())));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private DeltaException failure(IOException cause) {
    return Thread.currentThread().isInterrupted()
        ? Workers.interrupted()
        : new StorageException(
            "Cannot spill rows to %s: %s. Nothing was changed; free some space there, or choose another folder with SiltConfig.withSpillDirectory or -Djava.io.tmpdir=FOLDER."
                .formatted(folder, cause),
            cause);
  }

  /** At least the bytes that {@link #write(Vector, ByteBuffer)} needs. */
  private static long size(Vector vector) {
    long size = 9 + 9L * vector.size();
    if (vector instanceof BytesVector bytes) {
      for (int row = 0; row < vector.size(); row++) {
        size += bytes.length(row);
      }
    }
    return size + children(vector).stream().mapToLong(SpillFile::size).sum();
  }

  private static List<Vector> children(Vector vector) {
    if (vector instanceof StructVector struct) {
      return struct.fields();
    }
    return vector instanceof ListVector list ? List.of(list.elements()) : List.of();
  }

  private static void write(Vector vector, ByteBuffer out) {
    int size = vector.size();
    out.put((byte) (vector.nulls() == null ? 0 : 1));
    for (int row = 0; row < size && vector.nulls() != null; row++) {
      out.put((byte) (vector.isNull(row) ? 1 : 0));
    }
    if (vector instanceof LongVector longs) {
      out.asLongBuffer().put(longs.values(), 0, size);
      out.position(out.position() + 8 * size);
    } else if (vector instanceof ListVector list) {
      out.asIntBuffer().put(list.offsets(), 0, size + 1);
      out.position(out.position() + 4 * (size + 1));
    } else if (vector instanceof BytesVector bytes) {
      for (int row = 0; row < size; row++) {
        out.putInt(bytes.length(row));
      }
      for (int row = 0; row < size; row++) {
        out.put(bytes.data(), bytes.start(row), bytes.length(row));
      }
    }
    children(vector).forEach(child -> write(child, out));
  }

  private static Vector read(DataType type, int size, byte[] bytes) {
    return read(type, size, ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()));
  }

  private static Vector read(DataType type, int size, ByteBuffer in) {
    boolean[] nulls = in.get() == 0 ? null : new boolean[size];
    for (int row = 0; nulls != null && row < size; row++) {
      nulls[row] = in.get() != 0;
    }
    StructType layout = StructVector.layout(type);
    if (layout != null) {
      List<Vector> fields = new ArrayList<>();
      layout.fields().forEach(field -> fields.add(read(field.type(), size, in)));
      return new StructVector(type, size, fields, nulls);
    }
    if (LongVector.holds(type)) {
      long[] values = new long[size];
      in.asLongBuffer().get(values);
      in.position(in.position() + 8 * size);
      return new LongVector(type, size, values, nulls);
    }
    int[] numbers = new int[type.isNested() ? size + 1 : size];
    in.asIntBuffer().get(numbers);
    in.position(in.position() + 4 * numbers.length);
    if (type.isNested()) {
      return new ListVector(
          type, size, numbers, read(Types.element(type), numbers[size], in), nulls);
    }
    int[] starts = new int[size + 1];
    for (int row = 0; row < size; row++) {
      starts[row + 1] = starts[row] + numbers[row];
    }
    byte[] data = new byte[starts[size]];
    in.get(data);
    return new BytesVector(type, size, data, starts, numbers, nulls);
  }

  @Override
  public void close() {
    Failures.closeQuietly(channel);
  }
}
