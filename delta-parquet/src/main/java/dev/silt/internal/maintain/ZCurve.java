package dev.silt.internal.maintain;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.keys.Order;
import dev.silt.internal.read.Source;
import dev.silt.internal.util.Selections;
import dev.silt.internal.util.Workers;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.BytesVector;
import dev.silt.vector.LongVector;
import dev.silt.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Places rows on a Z-order curve through the ranks of their values, so that skew does not matter.
 */
final class ZCurve {
  private static final int SAMPLE_ROWS = 1 << 16;

  /** Statistics keep less of a string than this, so an order by the rest would skip nothing. */
  private static final int PREFIX_BYTES = 128;

  private final List<Expr> columns;
  private final int bits;

  /** For each column, the values at which its rank rises. */
  private final List<Vector> steps = new ArrayList<>();

  /** Each rank with its bits spread out to leave room for the other columns'. */
  private final long[] spread;

  /** Samples the source, reading only the given columns. */
  ZCurve(List<Expr> columns, Source source, long rows, Workers workers) {
    this.columns = columns;
    bits = Math.min(columns.size() == 1 ? 16 : 12, 63 / columns.size());
    int stride = (int) Math.min(Math.max(1, rows / SAMPLE_ROWS), Integer.MAX_VALUE);
    StructType schema =
        new StructType(columns.stream().map(column -> new Field("value", column.type())).toList());
    Batch sample =
        source
            .map(
                source.schema(),
                some -> {
                  SplittableRandom random = new SplittableRandom(some.size());
                  return some.filter(
                      Selections.where(some.size(), row -> random.nextInt(stride) == 0));
                })
            .project(schema, columns)
            .map(schema, some -> new Columns(some.size(), column -> prefixes(some.get(column))))
            .collect(workers);
    for (Vector values : sample.columns()) {
      int[] sorted = Order.sort(values);
      int count = sorted.length == 0 ? 0 : (1 << bits) - 1;
      steps.add(
          values.take(
              IntStream.range(0, count)
                  .map(step -> sorted[(int) (((step + 1L) * sorted.length) >> bits)])
                  .toArray()));
    }
    spread =
        IntStream.range(0, 1 << bits)
            .mapToLong(
                rank ->
                    IntStream.range(0, bits)
                        .mapToLong(bit -> ((rank >> bit) & 1L) << (bit * columns.size()))
                        .sum())
            .toArray();
  }

  /** Copies the values, with long strings cut short. */
  private static Vector prefixes(Vector values) {
    if (!(values instanceof BytesVector text)) {
      return values;
    }
    int[] starts = IntStream.range(0, text.size()).map(text::start).toArray();
    int[] lengths =
        IntStream.range(0, text.size())
            .map(row -> Math.min(text.length(row), PREFIX_BYTES))
            .toArray();
    return new BytesVector(text.type(), text.size(), text.data(), starts, lengths, text.nulls())
        .compact();
  }

  long[] positions(Columns rows) {
    long[] positions = new long[rows.size()];
    for (int column = 0; column < columns.size(); column++) {
      Vector values = columns.get(column).evaluate(rows);
      int[] ranks = ranks(steps.get(column), values);
      for (int row = 0; row < positions.length; row++) {
        positions[row] = (positions[row] << 1) | (values.isNull(row) ? 0 : spread[ranks[row]]);
      }
    }
    return positions;
  }

  /** How many steps are at or below each value. All rows search in step, so their loads overlap. */
  private static int[] ranks(Vector steps, Vector values) {
    int[] ranks = new int[values.size()];
    long[] stepKeys = steps instanceof LongVector longs ? Order.keys(longs) : null;
    long[] keys = values instanceof LongVector longs ? Order.keys(longs) : null;
    for (int half = (steps.size() + 1) / 2; half > 0; half /= 2) {
      for (int row = 0; row < ranks.length; row++) {
        int step = ranks[row] + half - 1;
        boolean above =
            (stepKeys != null && keys != null)
                ? keys[row] >= stepKeys[step]
                : Order.compare(values, row, steps, step) >= 0;
        ranks[row] += above ? half : 0;
      }
    }
    return ranks;
  }
}
