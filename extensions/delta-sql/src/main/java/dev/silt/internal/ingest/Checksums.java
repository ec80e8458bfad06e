package dev.silt.internal.ingest;

import dev.silt.internal.read.ParquetFiles;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Memory;
import dev.silt.internal.util.Reservation;
import dev.silt.internal.util.Selections;
import dev.silt.internal.util.Workers;
import dev.silt.io.FileInput;
import dev.silt.storage.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/**
 * The checksums of files' blocks, kept by whoever reads a block first, so that a load need not read
 * a file again for its {@link Fingerprint}. Thread-safe.
 */
final class Checksums {
  static final int BLOCK_BYTES = 8 << 20;

  private static final long UNKNOWN = -1;
  private static final int LOCAL_READ_BYTES = 1 << 18;

  private final Map<ParquetFiles.Found, AtomicLongArray> files = new ConcurrentHashMap<>();

  private AtomicLongArray blocks(ParquetFiles.Found file) {
    return files.computeIfAbsent(
        file,
        key ->
            new AtomicLongArray(
                LongStream.generate(() -> UNKNOWN)
                    .limit((file.entry().size() + BLOCK_BYTES - 1) / BLOCK_BYTES)
                    .toArray()));
  }

  /** Takes the bytes of a file in their order. */
  final class Tap {
    private final AtomicLongArray blocks;
    private final long size;
    private final Checksum check = new CRC32C();
    private long position;

    /** {@code from} is the start of a block. */
    Tap(ParquetFiles.Found file, long from) {
      blocks = blocks(file);
      size = file.entry().size();
      position = from;
    }

    void add(byte[] bytes, int from, int to) {
      for (int at = from; at < to && position < size; ) {
        int block = (int) (position / BLOCK_BYTES);
        long end = Math.min(size, (block + 1L) * BLOCK_BYTES);
        int count = (int) Math.min(to - at, end - position);
        check.update(bytes, at, count);
        at += count;
        position += count;
        if (position == end) {
          blocks.compareAndSet(block, UNKNOWN, check.getValue());
          check.reset();
        }
      }
    }
  }

  /** The checksum of a file's checksums. Blocks that nobody has read are read side by side. */
  long of(Storage storage, ParquetFiles.Found file, Workers workers) {
    AtomicLongArray blocks = blocks(file);
    int[] unread = Selections.where(blocks.length(), block -> blocks.get(block) == UNKNOWN);
    workers.forEach(unread.length, i -> read(storage, file, unread[i], workers.memory()));
    ByteBuffer all = ByteBuffer.allocate(blocks.length() * Integer.BYTES);
    IntStream.range(0, blocks.length()).forEach(block -> all.putInt((int) blocks.get(block)));
    Checksum check = new CRC32C();
    check.update(all.array());
    return check.getValue();
  }

  private void read(Storage storage, ParquetFiles.Found file, int block, Memory memory) {
    long from = (long) block * BLOCK_BYTES;
    long to = Math.min(file.entry().size(), from + BLOCK_BYTES);
    int most = (int) Math.min(to - from, storage.isRemote() ? BLOCK_BYTES : LOCAL_READ_BYTES);
    Tap tap = new Tap(file, from);
    try (Reservation held = memory.work();
        FileInput input = storage.open(file.path())) {
      held.require(most);
      byte[] bytes = new byte[most];
      for (long at = from; at < to; at += most) {
        int count = (int) Math.min(to - at, most);
        input.read(at, bytes, 0, count);
        tap.add(bytes, 0, count);
      }
    } catch (IOException e) {
      throw Failures.of("read", file.path(), e);
    }
  }
}
