package dev.silt.internal.stats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Kernels;
import dev.silt.internal.skip.Zones;
import dev.silt.internal.table.ColumnKeys;
import dev.silt.internal.table.Layout;
import dev.silt.internal.table.PartitionValues;
import dev.silt.internal.table.StatisticsColumns;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.types.Values;
import dev.silt.types.DataType;
import dev.silt.types.Primitive;
import dev.silt.vector.Batch;
import dev.silt.vector.BytesVector;
import dev.silt.vector.ListVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import dev.silt.vector.VectorBuilder;
import dev.silt.vector.Vectors;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Data files as zones: their partition values, which are exact, and their statistics. */
public final class FileZones implements Zones {
  /** The largest change that dropping the seconds of an old zone offset makes to a timestamp. */
  private static final long MINUTE = 60 * Values.MICROS_PER_SECOND;

  /** 1980, since when no zone's offset has had seconds. */
  private static final long WHOLE_MINUTE_OFFSETS = 3652 * Values.MICROS_PER_DAY;

  private final Layout layout;
  private final Columns partitions;
  private final @Nullable BytesVector statistics;

  /** Without {@code statistics}, only partition values rule files out. */
  public FileZones(Layout layout, ListVector partitionValues, @Nullable BytesVector statistics) {
    this.layout = layout;
    this.statistics = statistics;
    partitions =
        new Columns(
            partitionValues.size(),
            column -> PartitionValues.of(partitionValues, layout.physicalSchema().field(column)));
  }

  @Override
  public int size() {
    return partitions.size();
  }

  @Override
  public @Nullable Vector constant(Expr expression) {
    return layout.isPerPartition(expression) ? expression.evaluate(partitions) : null;
  }

  @Override
  public @Nullable Bounds bounds(List<Integer> path, DataType type) {
    if (statistics == null || type.isNested()) {
      return null;
    }
    Batch parsed = Batch.of(new StatisticsReader(layout, List.of(path)).read(statistics));
    Vector rows = parsed.column(StatisticsWriter.ROWS);
    Vector nulls = leaf(parsed.column(StatisticsWriter.NULLS));
    // A FLOAT's digits name another number once the column is DOUBLE.
    boolean usable =
        StatisticsColumns.hasBounds(type)
            && !(type == Primitive.DOUBLE
                && Exprs.fields(layout.schema(), path)
                    .get(path.size() - 1)
                    .metadata()
                    .containsKey(ColumnKeys.TYPE_CHANGES));
    Vector unknown = Vectors.nulls(type, usable ? 0 : size());
    return new Bounds(
        usable ? lower(leaf(parsed.column(StatisticsWriter.MIN))) : unknown,
        usable ? upper(leaf(parsed.column(StatisticsWriter.MAX))) : unknown,
        file -> !nulls.isNull(file) && nulls.getLong(file) == 0,
        file ->
            !nulls.isNull(file) && !rows.isNull(file) && nulls.getLong(file) == rows.getLong(file));
  }

  private static Vector leaf(Vector vector) {
    return vector instanceof StructVector struct ? leaf(struct.field(0)) : vector;
  }

  private static Vector lower(Vector min) {
    if (min.type().isFloating()) {
      return Vectors.takeOrNull(
          min,
          IntStream.range(0, min.size())
              .map(file -> Double.isNaN(min.getDouble(file)) ? -1 : file)
              .toArray());
    }
    return min.type() == Primitive.TIMESTAMP
        ? Kernels.longs(min.type(), min, time -> Math.min(time, time - slack(time)))
        : min;
  }

  /** Writers cut timestamps to milliseconds, and long strings to a prefix. */
  private Vector upper(Vector max) {
    if (max.type().isTimestamp()) {
      return Kernels.longs(max.type(), max, time -> Math.max(time, time + 1000 + slack(time)));
    }
    if (max.type() != Primitive.STRING) {
      return max;
    }
    long prefix =
        Math.min(layout.get(TableProperty.STRING_PREFIX), TableProperty.STRING_PREFIX.fallback());
    BytesVector strings = (BytesVector) max;
    VectorBuilder widened = VectorBuilder.of(Primitive.STRING, max.size());
    for (int file = 0; file < max.size(); file++) {
      if (max.isNull(file)) {
        widened.addNull();
      } else if (strings.length(file) < prefix) {
        widened.addBytes(strings.data(), strings.start(file), strings.length(file));
      } else {
        // Old writers marked the cut with U+FFFD, which is not the highest character.
        byte[] bytes = (max.getString(file).replaceFirst("\uFFFD$", "") + " ").getBytes(UTF_8);
        bytes[bytes.length - 1] = (byte) 0xff;
        widened.addBytes(bytes, 0, bytes.length);
      }
    }
    return widened.build();
  }

  private static long slack(long time) {
    return time < WHOLE_MINUTE_OFFSETS ? MINUTE : 0;
  }
}
