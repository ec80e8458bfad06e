package dev.silt.internal.parquet;

import dev.silt.internal.util.Reservation;
import java.util.List;

/** An encoded row group on its way to a file. It holds memory until it is added or closed. */
public final class RowGroup implements AutoCloseable {
  private final long rows;
  private final long bytes;
  private final Reservation held;
  private List<Chunk> chunks;

  RowGroup(long rows, List<Chunk> chunks, Reservation held) {
    this.rows = rows;
    this.chunks = chunks;
    this.held = held;
    bytes = chunks.stream().mapToLong(chunk -> chunk.metadata().total_compressed_size).sum();
  }

  public long rows() {
    return rows;
  }

  /** What it adds to a file's size. */
  public long bytes() {
    return bytes;
  }

  List<Chunk> chunks() {
    if (rows > 0 && chunks.isEmpty()) {
      throw new IllegalStateException("The row group is closed");
    }
    return chunks;
  }

  @Override
  public void close() {
    chunks = List.of();
    held.close();
  }
}
