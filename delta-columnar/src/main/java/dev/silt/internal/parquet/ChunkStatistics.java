package dev.silt.internal.parquet;

import static java.util.Objects.requireNonNullElse;

import dev.silt.internal.expr.Exprs;
import dev.silt.internal.skip.MinMax;
import dev.silt.internal.skip.Zones;
import dev.silt.internal.util.ByteSink;
import dev.silt.internal.util.Bytes;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Reads the statistics of one leaf column, and knows which of them to trust. */
final class ChunkStatistics {
  private final ParquetFile file;
  private final FileColumn column;
  private final SchemaElement element;
  private final DataType type;
  private final UnaryOperator<Vector> convert;

  ChunkStatistics(ParquetFile file, FileColumn column, DataType type) {
    this.file = file;
    this.column = column;
    this.type = type;
    element = column.asLeaf().element();
    convert = LeafType.reader(column.asLeaf(), type, file.calendar());
  }

  /**
   * Returns the statistics of the leaf at an {@link Exprs#path}, or null if there is no such leaf.
   */
  static @Nullable ChunkStatistics at(ParquetFile file, StructType schema, List<Integer> path) {
    FileColumn column = file.root();
    List<Field> fields = Exprs.fields(schema, path);
    for (int i = 0; i < fields.size() && column != null; i++) {
      column = column.child(fields.get(i), path.get(i));
    }
    DataType type = fields.get(fields.size() - 1).type();
    return column == null
            || column.leaf() == null
            || column.depth() > 0
            || type.isNested()
            || type == Primitive.VOID
        ? null
        : new ChunkStatistics(file, column, type);
  }

  FileColumn column() {
    return column;
  }

  /** Whether the file says that its bounds follow the order of the column's type. */
  boolean ordered() {
    FileMetaData footer = file.footer();
    // Other writers have compared decimals held in bytes as if they had no sign.
    boolean doubtful =
        element.type == Type.INT96
            || (type instanceof DecimalType
                && element.type != Type.INT32
                && element.type != Type.INT64
                && !String.valueOf(footer.created_by).startsWith("parquet-mr")
                && !String.valueOf(footer.created_by).startsWith(ParquetWriter.NAME));
    return !doubtful
        && footer.isSetColumn_orders()
        && footer.column_orders.get(column.asLeaf().index()).isSetTYPE_ORDER();
  }

  Statistics of(int group) {
    return requireNonNullElse(file.chunk(group, column).meta_data.statistics, new Statistics());
  }

  Zones.Bounds bounds(int fromGroup, int toGroup) {
    List<Statistics> all = IntStream.range(fromGroup, toGroup).mapToObj(this::of).toList();
    return new Zones.Bounds(
        decode(all.size(), zone -> all.get(zone).min_value),
        decode(all.size(), zone -> all.get(zone).max_value),
        zone -> all.get(zone).isSetNull_count() && all.get(zone).null_count == 0,
        zone -> all.get(zone).null_count == file.rows(fromGroup + zone),
        zone ->
            !type.isFloating() || (all.get(zone).isSetNan_count() && all.get(zone).nan_count == 0));
  }

  /** The bounds of the given pages. */
  Zones.Bounds bounds(ColumnIndex index, int[] pages) {
    IntPredicate onlyNulls = page -> index.null_pages.get(page);
    int count = index.null_pages.size();
    return new Zones.Bounds(
        decode(count, page -> onlyNulls.test(page) ? null : index.min_values.get(page)).take(pages),
        decode(count, page -> onlyNulls.test(page) ? null : index.max_values.get(page)).take(pages),
        zone ->
            index.isSetNull_counts()
                && index.null_counts.get(pages[zone]) == 0
                && !onlyNulls.test(pages[zone]),
        // A writer that kept no statistics may flag every page, but then counts no NULLs.
        zone ->
            onlyNulls.test(pages[zone])
                && index.isSetNull_counts()
                && index.null_counts.get(pages[zone]) > 0,
        zone ->
            !type.isFloating()
                || (index.isSetNan_counts() && index.nan_counts.get(pages[zone]) == 0));
  }

  /** All that a writer would have collected for a chunk, or null if the footer lacks some of it. */
  @Nullable MinMax summary(int group) {
    Statistics statistics = of(group);
    if (!ordered()
        || !statistics.isSetNull_count()
        || (type.isFloating() && !statistics.isSetNan_count())) {
      return null;
    }
    MinMax summary = new MinMax();
    summary.count(statistics.null_count, statistics.nan_count);
    Vector ends = decode(2, end -> end == 0 ? statistics.min_value : statistics.max_value);
    if (ends.isNull(0) || ends.isNull(1)) {
      return statistics.null_count == file.chunk(group, column).meta_data.num_values
          ? summary
          : null;
    }
    summary.add(ends);
    return summary;
  }

  private Vector decode(int count, IntFunction<@Nullable ByteBuffer> values) {
    boolean ordered = ordered();
    ByteSink plain = new ByteSink();
    int[] rows = new int[count];
    int known = 0;
    for (int i = 0; i < count; i++) {
      ByteBuffer value = ordered ? values.apply(i) : null;
      boolean usable =
          value != null
              && (element.type != Type.FIXED_LEN_BYTE_ARRAY
                  || value.remaining() == element.type_length);
      rows[i] = usable ? known++ : -1;
      if (value != null && usable) {
        if (element.type == Type.BYTE_ARRAY) {
          plain.writeInt(value.remaining());
        }
        plain.write(Bytes.copy(value), 0, value.remaining());
      }
    }
    Vector decoded =
        convert.apply(
            element.type == Type.BOOLEAN
                ? PlainDecoder.longs(
                    IntStream.range(0, known).mapToLong(i -> plain.array()[i] & 1).toArray())
                : new PlainDecoder(element, plain.array(), 0, plain.size()).next(known, null));
    if (type.isFloating()) {
      Arrays.setAll(
          rows, i -> rows[i] >= 0 && Double.isNaN(decoded.getDouble(rows[i])) ? -1 : rows[i]);
    }
    return Vectors.takeOrNull(decoded, rows);
  }
}
