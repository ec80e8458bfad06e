package dev.silt.internal.parquet;

import dev.silt.internal.skip.MinMax;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** Collects the statistics of a chunk's pages, for its column index and its footer entry. */
final class PageIndexBuilder {
  private static final int INDEX_LENGTH = 64;
  private static final int FOOTER_LENGTH = 256;

  private final SchemaElement element;
  private final MinMax total = new MinMax();
  private final ColumnIndex index =
      new ColumnIndex(
          new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), BoundaryOrder.UNORDERED);
  private boolean unbounded;

  PageIndexBuilder(SchemaElement element) {
    this.element = element;
  }

  void add(MinMax page, boolean floating) {
    total.add(page);
    Vector min = page.lower(INDEX_LENGTH);
    Vector max = page.upper(INDEX_LENGTH);
    unbounded |= min != null && max == null;
    index.addToNull_pages(min == null);
    index.addToMin_values(encode(min, -0.0));
    index.addToMax_values(encode(max, 0.0));
    index.addToNull_counts(page.nulls());
    if (floating) {
      index.addToNan_counts(page.nans());
    }
  }

  MinMax total() {
    return total;
  }

  /** Readers that know nothing of NaN counts would skip a NaN by its bounds, so it gets none. */
  @Nullable ColumnIndex index() {
    return total.nans() > 0 || unbounded ? null : index;
  }

  Statistics statistics() {
    Statistics statistics = new Statistics().setNull_count(total.nulls());
    if (index.isSetNan_counts()) {
      statistics.setNan_count(total.nans());
    }
    Vector min = total.lower(FOOTER_LENGTH);
    Vector max = total.upper(FOOTER_LENGTH);
    if (min != null && max != null && total.nans() == 0) {
      statistics.setMin_value(encode(min, -0.0)).setMax_value(encode(max, 0.0));
    }
    return statistics;
  }

  private ByteBuffer encode(@Nullable Vector bound, double zero) {
    if (bound == null) {
      return ByteBuffer.allocate(0);
    }
    return PlainEncoder.single(
        element,
        bound.type().isFloating() && bound.getDouble(0) == 0
            ? Vectors.of(bound.type(), zero)
            : bound);
  }
}
