package dev.silt.internal.parquet;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.skip.MinMax;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Workers;
import dev.silt.io.FileOutput;
import dev.silt.types.StructType;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.parquet.format.SchemaElement;

/**
 * Writes row groups to one Parquet file, which appears only if {@link #finish()} succeeds. Not
 * thread-safe: to encode on many threads, give each a {@link RowGroupWriter}.
 */
public final class ParquetWriter implements Closeable {
  static final String NAME = "silt";

  private final FileOutput file;
  private final List<FileColumn> leaves;
  private final FileLayout layout;
  private final List<MinMax> summaries;
  private final RowGroupWriter current;
  private long rows;

  /** How to write. {@code bloomFilters} are by the name of a top-level column. */
  public record Options(Codec codec, Map<String, BloomSpec> bloomFilters, Workers workers) {}

  /**
   * What was written.
   *
   * @param columns the statistics of each leaf, by its names from the top
   */
  public record Result(long rows, long bytes, Map<List<String>, MinMax> columns) {}

  /** Creates the file, once it is clear that Parquet can hold the schema. */
  public ParquetWriter(Supplier<FileOutput> create, StructType schema, Options options) {
    List<SchemaElement> elements = SchemaWriter.write(schema);
    leaves = SchemaReader.read(elements).leaves().toList();
    summaries = leaves.stream().map(leaf -> new MinMax()).toList();
    current = new RowGroupWriter(schema, options);
    file = create.get();
    layout = new FileLayout(file, elements, leaves, options.workers().memory().buffer());
  }

  /** Writes a row group out, after any rows given to {@link #write}, and closes it. */
  public void add(RowGroup group) {
    try (group) {
      endRowGroup();
      put(group);
    }
  }

  private void put(RowGroup group) {
    try (group) {
      if (group.rows() > 0) {
        List<Chunk> chunks = group.chunks();
        layout.addRowGroup(group.rows(), chunks);
        for (int leaf = 0; leaf < chunks.size(); leaf++) {
          summaries.get(leaf).add(chunks.get(leaf).summary());
        }
        rows += group.rows();
      }
    } catch (IOException e) {
      throw Failures.of("write", file.name(), e);
    }
  }

  /** Encodes rows, and writes out each row group that they fill. */
  public void write(Columns rows) {
    current.write(rows, this::endRowGroup);
  }

  public void endRowGroup() {
    if (current.rows() > 0) {
      put(current.finish());
    }
  }

  /** About how large the file is with the pages encoded so far. */
  public long size() {
    return layout.size() + current.bufferedBytes();
  }

  public Result finish() {
    endRowGroup();
    try {
      layout.finish();
    } catch (IOException e) {
      throw Failures.of("write", file.name(), e);
    }
    Map<List<String>, MinMax> statistics = new HashMap<>();
    leaves.forEach(
        leaf -> statistics.put(leaf.asLeaf().path(), summaries.get(leaf.asLeaf().index())));
    return new Result(rows, layout.size(), statistics);
  }

  @Override
  public void close() {
    current.close();
    layout.close();
    Failures.closeQuietly(file);
  }
}
