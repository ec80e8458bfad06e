package dev.silt.internal.stats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Kernels;
import dev.silt.internal.skip.Zones.Bounds;
import dev.silt.internal.table.ColumnKeys;
import dev.silt.internal.table.FileNames;
import dev.silt.internal.table.Layout;
import dev.silt.internal.table.StatisticsColumns;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.types.Values;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.DecimalType;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.vector.Batch;
import dev.silt.vector.BytesVector;
import dev.silt.vector.StructVector;
import dev.silt.vector.Vector;
import dev.silt.vector.VectorBuilder;
import dev.silt.vector.Vectors;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the log's statistics prove about files. Where a writer is known to cut, round or misplace a
 * statistic, it is widened or ignored. The log does not say who wrote a file, so the faults of any
 * other engine are assumed for all files but Silt's own.
 */
final class LoggedStatistics {
  /** The largest change that dropping the seconds of an old zone offset makes to a timestamp. */
  private static final long MINUTE = 60 * Values.MICROS_PER_SECOND;

  /** 1980, since when no zone's offset has had seconds. */
  private static final long WHOLE_MINUTE_OFFSETS = 3652 * Values.MICROS_PER_DAY;

  /** The digits of a decimal that survive its conversion to a double and a division. */
  private static final int DOUBLE_DIGITS = 14;

  private final Layout layout;
  private final Vector paths;
  private final BytesVector json;

  LoggedStatistics(Layout layout, Batch files) {
    this.layout = layout;
    paths = files.column("path");
    json = (BytesVector) files.column("stats");
  }

  /** The bounds of a column or field that is not nested. */
  Bounds bounds(List<Integer> path, DataType type) {
    List<List<Integer>> lists = path.size() == 1 ? listColumns() : List.of();
    Batch parsed =
        Batch.of(
            new StatisticsReader(layout, Stream.concat(Stream.of(path), lists.stream()).toList())
                .read(json));
    Vector rows = parsed.column(StatisticsWriter.ROWS);
    StructVector counts = (StructVector) parsed.column(StatisticsWriter.NULLS);
    Vector nulls = leaf(counts);
    // delta-rs logs the NULLs inside a list or map under the name of its innermost Parquet field,
    // such as "item" or "value", over those of a column. The list then has no count of its own.
    IntPredicate counted =
        file ->
            !nulls.isNull(file)
                && (lists.isEmpty()
                    || counts.fields().stream().noneMatch(count -> count.isNull(file))
                    || isOurs(file));
    boolean usable = StatisticsColumns.hasBounds(type) && !wasFloat(path, type);
    Vector unknown = Vectors.nulls(type, usable ? 0 : json.size());
    return new Bounds(
        usable ? lower(leaf(parsed.column(StatisticsWriter.MIN))) : unknown,
        usable ? upper(leaf(parsed.column(StatisticsWriter.MAX))) : unknown,
        file -> nulls.getLong(file) == 0 && counted.test(file),
        file ->
            !rows.isNull(file) && nulls.getLong(file) == rows.getLong(file) && counted.test(file),
        // Writers that take the maximum from a Parquet footer leave NaN out. Silt then logs none.
        file -> !type.isFloating() || isOurs(file));
  }

  private boolean isOurs(int file) {
    return FileNames.isOurs(paths.getString(file));
  }

  private List<List<Integer>> listColumns() {
    return IntStream.range(0, layout.schema().size())
        .filter(
            column -> {
              DataType type = layout.schema().field(column).type();
              return type instanceof ArrayType || type instanceof MapType;
            })
        .mapToObj(List::of)
        .toList();
  }

  /** A FLOAT's digits name another number once the column is DOUBLE. */
  private boolean wasFloat(List<Integer> path, DataType type) {
    return type == Primitive.DOUBLE
        && Exprs.fields(layout.schema(), path)
            .get(path.size() - 1)
            .metadata()
            .containsKey(ColumnKeys.TYPE_CHANGES);
  }

  private static Vector leaf(Vector vector) {
    return vector instanceof StructVector struct ? leaf(struct.field(0)) : vector;
  }

  private Vector lower(Vector min) {
    if (min.type() instanceof DecimalType type) {
      return decimals(min, type, -1);
    }
    if (min.type().isFloating()) {
      return Vectors.takeOrNull(
          min,
          IntStream.range(0, min.size())
              .map(file -> Double.isNaN(min.getDouble(file)) ? -1 : file)
              .toArray());
    }
    return min.type().isTimestamp()
        ? Kernels.longs(min.type(), min, time -> Math.min(time, time - slack(time)))
        : min;
  }

  private Vector upper(Vector max) {
    if (max.type() instanceof DecimalType type) {
      return decimals(max, type, 1);
    }
    if (max.type().isTimestamp()) {
      // Writers cut timestamps to milliseconds.
      return Kernels.longs(max.type(), max, time -> Math.max(time, time + 1000 + slack(time)));
    }
    return max.type() == Primitive.STRING ? strings((BytesVector) max) : max;
  }

  private static long slack(long time) {
    return time < WHOLE_MINUTE_OFFSETS ? MINUTE : 0;
  }

  /**
   * delta-rs logs a decimal as a double, and one without a scale as the nearest long. This moves
   * each such bound outwards, in the direction of the sign, by more than that can be off.
   */
  private Vector decimals(Vector bounds, DecimalType type, int sign) {
    if (type.precision() <= DOUBLE_DIGITS) {
      return bounds;
    }
    BigDecimal saturated = BigDecimal.valueOf(sign > 0 ? Long.MAX_VALUE : Long.MIN_VALUE);
    VectorBuilder widened = VectorBuilder.of(type, bounds.size());
    for (int file = 0; file < bounds.size(); file++) {
      BigDecimal bound = (BigDecimal) bounds.get(file);
      if (bound == null || isOurs(file)) {
        widened.add(bound);
      } else {
        BigDecimal error =
            bound.abs().movePointLeft(DOUBLE_DIGITS).setScale(type.scale(), RoundingMode.UP);
        BigDecimal safe = sign > 0 ? bound.add(error) : bound.subtract(error);
        widened.add(
            bound.compareTo(saturated) == 0 || safe.precision() > type.precision() ? null : safe);
      }
    }
    return widened.build();
  }

  /** Writers cut a long string to a prefix. */
  private Vector strings(BytesVector max) {
    long prefix =
        Math.min(layout.get(TableProperty.STRING_PREFIX), TableProperty.STRING_PREFIX.fallback());
    VectorBuilder widened = VectorBuilder.of(Primitive.STRING, max.size());
    for (int file = 0; file < max.size(); file++) {
      if (max.isNull(file)) {
        widened.addNull();
      } else if (max.length(file) < prefix && !mayEndInMark(max, file)) {
        widened.addBytes(max.data(), max.start(file), max.length(file));
      } else {
        // Old writers marked the cut with U+FFFD, which is not the highest character.
        byte[] bytes = (max.getString(file).replaceFirst("\uFFFD$", "") + " ").getBytes(UTF_8);
        bytes[bytes.length - 1] = (byte) 0xff;
        widened.addBytes(bytes, 0, bytes.length);
      }
    }
    return widened.build();
  }

  /** The prefix may have been shorter when the file was written. */
  private static boolean mayEndInMark(BytesVector strings, int file) {
    int length = strings.length(file);
    return length >= 3 && strings.data()[strings.start(file) + length - 1] == (byte) 0xbd;
  }
}
