package dev.silt.internal.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.internal.util.ByteSink;
import dev.silt.io.FileOutput;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** Lays finished row groups out in a file, then their indexes, then the footer. */
final class FileLayout {
  private final FileOutput file;
  private final OutputStream out;
  private final List<SchemaElement> schema;
  private final List<FileColumn> leaves;
  private final List<RowGroup> groups = new ArrayList<>();
  private final List<Indexes> indexes = new ArrayList<>();
  private long position = 4;

  private record Indexes(
      ColumnChunk chunk,
      @Nullable ColumnIndex columnIndex,
      @Nullable OffsetIndex offsetIndex,
      byte @Nullable [] bloomFilter) {}

  FileLayout(FileOutput file, List<SchemaElement> schema, List<FileColumn> leaves) {
    this.file = file;
    this.schema = schema;
    this.leaves = leaves;
    out = new BufferedOutputStream(file, 1 << 15);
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
    for (Chunk chunk : chunks) {
      chunk.shift(position);
      chunk.pages().writeTo(out);
      position += chunk.metadata().total_compressed_size;
      ColumnChunk column =
          new ColumnChunk(0)
              .setMeta_data(
                  chunk.metadata().setPath_in_schema(leaves.get(columns.size()).asLeaf().path()));
      columns.add(column);
      indexes.add(
          new Indexes(column, chunk.columnIndex(), chunk.offsetIndex(), chunk.bloomFilter()));
    }
    groups.add(
        new RowGroup(
                columns,
                chunks.stream().mapToLong(chunk -> chunk.metadata().total_uncompressed_size).sum(),
                rows)
            .setFile_offset(start)
            .setTotal_compressed_size(position - start));
  }

  /** Writes the footer and commits the file. */
  void finish() throws IOException {
    if (groups.isEmpty()) {
      writeMagic();
    }
    ByteSink tail = new ByteSink();
    for (Indexes entry : indexes) {
      int start = tail.size();
      if (entry.columnIndex != null) {
        Util.writeColumnIndex(entry.columnIndex, tail);
        entry
            .chunk
            .setColumn_index_offset(position + start)
            .setColumn_index_length(tail.size() - start);
        start = tail.size();
      }
      if (entry.offsetIndex != null) {
        Util.writeOffsetIndex(entry.offsetIndex, tail);
        entry
            .chunk
            .setOffset_index_offset(position + start)
            .setOffset_index_length(tail.size() - start);
        start = tail.size();
      }
      if (entry.bloomFilter != null) {
        BloomFilters.write(entry.bloomFilter, tail);
        entry
            .chunk
            .meta_data
            .setBloom_filter_offset(position + start)
            .setBloom_filter_length(tail.size() - start);
      }
    }
    int footerStart = tail.size();
    // Readers distrust the statistics of a writer whose name they cannot parse as this.
    Util.writeFileMetaData(
        new FileMetaData(
                1, schema, groups.stream().mapToLong(group -> group.num_rows).sum(), groups)
            .setCreated_by(ParquetWriter.NAME + " version 0.1.0 (build release)")
            .setKey_value_metadata(List.of(LegacyCalendar.prolepticMark()))
            .setColumn_orders(
                Collections.nCopies(leaves.size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder()))),
        tail);
    tail.writeInt(tail.size() - footerStart);
    tail.writeInt(ParquetFile.MAGIC);
    out.write(tail.array(), 0, tail.size());
    position += tail.size();
    out.flush();
    file.commit();
  }

  private void writeMagic() throws IOException {
    out.write("PAR1".getBytes(UTF_8));
  }
}
