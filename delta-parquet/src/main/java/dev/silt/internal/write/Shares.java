package dev.silt.internal.write;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.keys.KeyIndex;
import dev.silt.internal.read.Cursor;
import dev.silt.internal.table.Layout;
import dev.silt.internal.table.PartitionValues;
import dev.silt.internal.util.Selections;
import dev.silt.internal.util.Workers;
import dev.silt.vector.Batch;
import dev.silt.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Some batches' rows by their partition, each partition's in their order. */
final class Shares {
  private final Map<Map<String, String>, List<Share>> shares = new LinkedHashMap<>();

  private record Share(Batch batch, int[] rows) {
    Share plus(Share other) {
      return new Share(
          batch,
          IntStream.concat(Arrays.stream(rows), Arrays.stream(other.rows)).sorted().toArray());
    }

    Stream<Columns> slices() {
      return IntStream.iterate(0, at -> at < rows.length, at -> at + Batch.ROWS)
          .mapToObj(at -> Arrays.copyOfRange(rows, at, Math.min(at + Batch.ROWS, rows.length)))
          .map(Columns.of(batch)::filter);
    }
  }

  private Shares() {}

  /** Returns null if one batch alone has more partitions than the limit. */
  static @Nullable Shares of(List<Batch> batches, Layout layout, int limit, Workers workers) {
    Shares all = new Shares();
    for (Map<Map<String, String>, Share> some :
        workers.map(batches, batch -> of(batch, layout, limit))) {
      if (some.isEmpty()) {
        return null;
      }
      some.forEach(
          (partition, share) ->
              all.shares.computeIfAbsent(partition, key -> new ArrayList<>()).add(share));
    }
    return all;
  }

  private static Map<Map<String, String>, Share> of(Batch rows, Layout layout, int limit) {
    List<Vector> keys = keys(rows, layout);
    KeyIndex index = new KeyIndex(keys, rows.size());
    Map<Map<String, String>, Share> shares = new LinkedHashMap<>();
    for (int first : index.firstRows().length > limit ? new int[0] : index.firstRows()) {
      // An empty string and NULL are two keys, but one partition.
      shares.merge(
          PartitionValues.format(layout, keys, first),
          new Share(rows, index.rowsFrom(first)),
          Share::plus);
    }
    return shares;
  }

  /** All of a batch's rows, in portions that a writer takes at once. */
  static Stream<Columns> slices(Batch batch) {
    return new Share(batch, Selections.range(0, batch.size())).slices();
  }

  static List<Vector> keys(Batch rows, Layout layout) {
    return Arrays.stream(layout.partitionColumns()).mapToObj(rows::column).toList();
  }

  Set<Map<String, String>> partitions() {
    return shares.keySet();
  }

  Cursor rows(Map<String, String> partition) {
    return Cursor.of(
        shares.getOrDefault(partition, List.of()).stream().flatMap(Share::slices).iterator());
  }
}
