package dev.silt.internal.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.internal.util.ByteSink;
import dev.silt.internal.util.Reservation;
import dev.silt.io.FileOutput;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;

/** Lays finished row groups out in a file, then their indexes, then the footer. */
final class FileLayout implements AutoCloseable {
  private static final int BUFFER_BYTES = 1 << 15;

  private final FileOutput file;
  private final OutputStream out;
  private final List<SchemaElement> schema;
  private final List<FileColumn> leaves;
  private final List<RowGroup> groups = new ArrayList<>();

  /** The indexes of each row group. Until the file ends, their chunks' offsets count from here. */
  private final List<byte[]> indexes = new ArrayList<>();

  private final Reservation held;
  private long position = 4;

  FileLayout(
      FileOutput file, List<SchemaElement> schema, List<FileColumn> leaves, Reservation held) {
    this.file = file;
    this.schema = schema;
    this.leaves = leaves;
    this.held = held;
    out = new BufferedOutputStream(file, BUFFER_BYTES);
  }

  long size() {
    return position;
  }

  void addRowGroup(long rows, List<Chunk> chunks) throws IOException {
    if (groups.isEmpty()) {
      writeMagic();
    }
    long start = position;
    List<ColumnChunk> columns = new ArrayList<>();
    ByteSink groupIndexes = new ByteSink();
    for (Chunk chunk : chunks) {
      chunk.shift(position);
      chunk.pages().writeTo(out);
      position += chunk.metadata().total_compressed_size;
      ColumnChunk column =
          new ColumnChunk(0)
              .setMeta_data(
                  chunk.metadata().setPath_in_schema(leaves.get(columns.size()).asLeaf().path()));
      columns.add(column);
      writeIndexes(chunk, column, groupIndexes);
    }
    indexes.add(groupIndexes.toArray());
    held.add(groupIndexes.size() + (long) Footer.CHUNK_BYTES * chunks.size());
    groups.add(
        new RowGroup(
                columns,
                chunks.stream().mapToLong(chunk -> chunk.metadata().total_uncompressed_size).sum(),
                rows)
            .setFile_offset(start)
            .setTotal_compressed_size(position - start));
  }

  private static void writeIndexes(Chunk chunk, ColumnChunk column, ByteSink out)
      throws IOException {
    int start = out.size();
    if (chunk.columnIndex() != null) {
      Util.writeColumnIndex(chunk.columnIndex(), out);
      column.setColumn_index_offset(start).setColumn_index_length(out.size() - start);
      start = out.size();
    }
    if (chunk.offsetIndex() != null) {
      Util.writeOffsetIndex(chunk.offsetIndex(), out);
      column.setOffset_index_offset(start).setOffset_index_length(out.size() - start);
      start = out.size();
    }
    if (chunk.bloomFilter() != null) {
      BloomFilters.write(chunk.bloomFilter(), out);
      column.meta_data.setBloom_filter_offset(start).setBloom_filter_length(out.size() - start);
    }
  }

  /** Writes the footer and commits the file. */
  void finish() throws IOException {
    if (groups.isEmpty()) {
      writeMagic();
    }
    for (int group = 0; group < groups.size(); group++) {
      // An offset that is not set stays so, and is not written.
      for (ColumnChunk column : groups.get(group).columns) {
        column.column_index_offset += position;
        column.offset_index_offset += position;
        column.meta_data.bloom_filter_offset += position;
      }
      out.write(indexes.get(group));
      position += indexes.get(group).length;
    }
    ByteSink tail = new ByteSink();
    // Readers distrust the statistics of a writer whose name they cannot parse as this.
    Util.writeFileMetaData(
        new FileMetaData(
                1, schema, groups.stream().mapToLong(group -> group.num_rows).sum(), groups)
            .setCreated_by(ParquetWriter.NAME + " version 0.1.0 (build release)")
            .setKey_value_metadata(List.of(LegacyCalendar.prolepticMark()))
            .setColumn_orders(
                Collections.nCopies(leaves.size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder()))),
        tail);
    tail.writeInt(tail.size());
    tail.writeInt(ParquetFile.MAGIC);
    out.write(tail.array(), 0, tail.size());
    position += tail.size();
    out.flush();
    file.commit();
    close();
  }

  @Override
  public void close() {
    groups.clear();
    indexes.clear();
    held.close();
  }

  private void writeMagic() throws IOException {
    out.write("PAR1".getBytes(UTF_8));
  }
}
