package dev.silt.internal.parquet;

import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.skip.Pruner;
import dev.silt.internal.skip.Zones;
import dev.silt.internal.util.Selections;
import dev.silt.types.DataType;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.OffsetIndex;
import org.jspecify.annotations.Nullable;

/** The stretches of a row group between any two page borders of the filtered columns, as zones. */
final class PageZones implements Zones {
  private final Map<List<Integer>, Indexed> columns = new HashMap<>();
  private final long[] starts;

  private record Indexed(ChunkStatistics statistics, ColumnIndex index, long[] firstRows) {}

  private PageZones(ParquetFile file, int group, StructType schema, Expr condition) {
    Exprs.paths(condition).distinct().forEach(path -> collect(file, group, schema, path));
    starts =
        LongStream.concat(
                LongStream.of(0),
                columns.values().stream().flatMapToLong(column -> Arrays.stream(column.firstRows)))
            .distinct()
            .sorted()
            .toArray();
    if (starts[0] < 0 || starts[starts.length - 1] > file.rows(group)) {
      throw new IllegalArgumentException("an offset index points outside its row group");
    }
  }

  /** The ranges of rows, each a start and an end, that the condition may match. */
  static List<long[]> ranges(
      ParquetFile file, int group, StructType schema, Expr condition, ReadCounts counts) {
    PageZones zones = new PageZones(file, group, schema, condition);
    int[] kept = Pruner.candidates(condition, zones);
    List<long[]> ranges = new ArrayList<>();
    for (int i = 0; i < kept.length; i++) {
      if (i == 0 || kept[i] > kept[i - 1] + 1) {
        ranges.add(new long[] {zones.starts[kept[i]], 0});
      }
      ranges.get(ranges.size() - 1)[1] =
          kept[i] + 1 < zones.size() ? zones.starts[kept[i] + 1] : file.rows(group);
    }
    for (Indexed column : zones.columns.values()) {
      counts.add(
          ReadCounts.Kind.PAGES_SKIPPED_BY_INDEX,
          column.firstRows.length
              - Arrays.stream(Selections.take(zones.pages(column), kept)).distinct().count());
    }
    return ranges;
  }

  private void collect(ParquetFile file, int group, StructType schema, List<Integer> path) {
    ChunkStatistics statistics = ChunkStatistics.at(file, schema, path);
    if (statistics != null) {
      ColumnChunk chunk = file.chunk(group, statistics.column());
      ColumnIndex index = file.columnIndex(chunk);
      OffsetIndex offsets = file.offsetIndex(chunk);
      if (index != null && offsets != null) {
        columns.put(
            path,
            new Indexed(
                statistics,
                index,
                offsets.page_locations.stream().mapToLong(page -> page.first_row_index).toArray()));
      }
    }
  }

  /** The column's page in each zone. */
  private int[] pages(Indexed column) {
    int[] pages = new int[starts.length];
    for (int zone = 0, page = 0; zone < starts.length; zone++) {
      while (page + 1 < column.firstRows.length && column.firstRows[page + 1] <= starts[zone]) {
        page++;
      }
      pages[zone] = page;
    }
    return pages;
  }

  @Override
  public int size() {
    return starts.length;
  }

  @Override
  public @Nullable Bounds bounds(List<Integer> path, DataType type) {
    Indexed column = columns.get(path);
    return column == null ? null : column.statistics.bounds(column.index, pages(column));
  }
}
