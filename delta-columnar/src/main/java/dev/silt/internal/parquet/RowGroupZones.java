package dev.silt.internal.parquet;

import dev.silt.internal.expr.Expr;
import dev.silt.internal.skip.Pruner;
import dev.silt.internal.skip.Zones;
import dev.silt.types.DataType;
import dev.silt.types.StructType;
import dev.silt.vector.Vector;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Row groups as zones: their statistics and Bloom filters. */
final class RowGroupZones implements Zones {
  private final ParquetFile file;
  private final StructType schema;
  private final int fromGroup;
  private final int toGroup;
  private final BitSet ruledOutByFilter = new BitSet();

  RowGroupZones(ParquetFile file, StructType schema, int fromGroup, int toGroup) {
    this.file = file;
    this.schema = schema;
    this.fromGroup = fromGroup;
    this.toGroup = toGroup;
  }

  /** The row groups that have rows which the condition may match. */
  List<Integer> candidates(Expr condition, ReadCounts counts) {
    int[] kept = Pruner.candidates(condition, this);
    Arrays.stream(kept).forEach(ruledOutByFilter::clear);
    counts.add(ReadCounts.Kind.ROW_GROUPS_READ, kept.length);
    counts.add(ReadCounts.Kind.ROW_GROUPS_SKIPPED_BY_BLOOM_FILTER, ruledOutByFilter.cardinality());
    counts.add(
        ReadCounts.Kind.ROW_GROUPS_SKIPPED_BY_STATISTICS,
        size() - kept.length - ruledOutByFilter.cardinality());
    return Arrays.stream(kept)
        .mapToObj(zone -> fromGroup + zone)
        .filter(group -> file.rows(group) > 0)
        .toList();
  }

  @Override
  public int size() {
    return toGroup - fromGroup;
  }

  @Override
  public @Nullable Bounds bounds(List<Integer> path, DataType type) {
    ChunkStatistics statistics = ChunkStatistics.at(file, schema, path);
    return statistics == null ? null : statistics.bounds(fromGroup, toGroup);
  }

  @Override
  public boolean mayContain(int zone, List<Integer> path, Vector values) {
    ChunkStatistics statistics = ChunkStatistics.at(file, schema, path);
    boolean possible =
        statistics == null
            || BloomFilters.mayContain(file, fromGroup + zone, statistics.column(), values);
    if (!possible) {
      ruledOutByFilter.set(zone);
    }
    return possible;
  }
}
