package dev.silt.internal.join;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.spill.ExternalSort;
import dev.silt.internal.spill.SpillFile;
import dev.silt.internal.util.Reservation;
import dev.silt.internal.util.Selections;
import dev.silt.internal.util.Workers;
import dev.silt.log.SiltConfig;
import dev.silt.vector.Batch;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Joins the two sides partition by partition. One whose build rows do not fit in memory is divided
 * again; if they all have one key, each piece of them meets all its probe rows.
 */
final class PartitionJoin {
  private final BuildSide buildSide;
  private final ProbeColumns carried;
  private final HashJoin.Output output;
  private final @Nullable ExternalSort unmatched;
  private final Workers workers;
  private final long limit;
  private final long batchBytes;

  PartitionJoin(
      BuildSide buildSide,
      ProbeColumns carried,
      HashJoin.Output output,
      @Nullable ExternalSort unmatched,
      SiltConfig config) {
    this.buildSide = buildSide;
    this.carried = carried;
    this.output = output;
    this.unmatched = unmatched;
    workers = config.workers();
    batchBytes = workers.memory().batchBytes();
    limit = buildSide.partitionBytes();
  }

  /** An ordinary partition is one thread's work. All threads share each of the others. */
  void join(HashPartitions build, HashPartitions probe) {
    int count = build.count();
    long probeRows = IntStream.range(0, count).mapToLong(i -> probe.get(i).rows()).sum();
    int[] ordinary =
        Selections.where(
            count,
            i ->
                tableBytes(build.get(i).blocks()) <= limit
                    && probe.get(i).rows() <= 2 * probeRows / count + Batch.ROWS);
    workers.forEach(
        ordinary.length,
        i -> meet(build.get(ordinary[i]), probe.get(ordinary[i]), workers.alone()));
    for (int i : Selections.complement(ordinary, count)) {
      long bytes = tableBytes(build.get(i).blocks());
      if (bytes <= limit || !build.get(i).isDivisible()) {
        meet(build.get(i), probe.get(i), workers);
        continue;
      }
      long wanted = 2L * workers.parallelism() * bytes / limit;
      try (HashPartitions finerBuild = build.nextLevel(wanted);
          HashPartitions finerProbe = probe.nextLevel(wanted)) {
        build.get(i).divide(finerBuild);
        probe.get(i).divide(finerProbe);
        join(finerBuild, finerProbe);
      }
    }
  }

  private long tableBytes(List<SpillFile.Block> blocks) {
    return blocks.stream().mapToLong(this::tableBytes).sum();
  }

  private long tableBytes(SpillFile.Block block) {
    return buildSide.tableBytes(block.bytes(), block.rows());
  }

  private void meet(
      HashPartitions.Partition build, HashPartitions.Partition probe, Workers threads) {
    // Two blocks at least, so that a key which is there twice is so in the first piece.
    List<List<SpillFile.Block>> pieces = pack(build.blocks(), this::tableBytes, limit, 2);
    List<List<SpillFile.Block>> units =
        pack(
            probe.blocks(),
            block -> Math.max(block.bytes(), block.rows() * batchBytes / Batch.ROWS),
            batchBytes,
            1);
    List<BitSet> matched = Stream.generate(BitSet::new).limit(units.size()).toList();
    for (int piece = 0; piece < pieces.size(); piece++) {
      boolean last = piece == pieces.size() - 1;
      try (Reservation held = workers.memory().buffer()) {
        held.require(tableBytes(pieces.get(piece)));
        JoinTable table =
            buildSide.table(threads.map(pieces.get(piece), build::read), held, threads);
        threads.forEach(
            units.size(), unit -> probe(table, probe, units.get(unit), matched.get(unit), last));
        ExternalSort sort = unmatched;
        if (sort != null) {
          table
              .unmatched()
              .forEach(threads, rows -> sort.add(rows.toBatch(sort.schema()).compact()));
        }
      }
    }
  }

  /** Answers for the rows that match this piece first or, at the last piece, have matched none. */
  private void probe(
      JoinTable table,
      HashPartitions.Partition probe,
      List<SpillFile.Block> blocks,
      BitSet matched,
      boolean last) {
    try (Reservation work = workers.memory().work()) {
      work.require(2 * blocks.stream().mapToLong(SpillFile.Block::bytes).sum());
      Columns rows =
          carried.view(Batch.concat(carried.schema(), blocks.stream().map(probe::read).toList()));
      int[] partners = table.partners(rows);
      if (last && matched.isEmpty()) {
        table.emit(rows, partners, output);
        return;
      }
      int[] due =
          Selections.where(rows.size(), row -> !matched.get(row) && (last || partners[row] >= 0));
      for (int row = 0; row < partners.length; row++) {
        if (partners[row] >= 0) {
          if (matched.get(row)) {
            table.secondMatch(partners[row]);
          }
          matched.set(row);
        }
      }
      table.emit(rows.filter(due), Selections.take(partners, due), output);
    }
  }

  /** Cuts blocks into runs that weigh at most so much, or have the fewest blocks. Never none. */
  private static List<List<SpillFile.Block>> pack(
      List<SpillFile.Block> blocks, ToLongFunction<SpillFile.Block> weight, long most, int fewest) {
    List<List<SpillFile.Block>> runs = new ArrayList<>();
    int from = 0;
    long sum = 0;
    for (int i = 0; i < blocks.size(); i++) {
      long own = weight.applyAsLong(blocks.get(i));
      if (sum + own > most && i - from >= fewest) {
        runs.add(blocks.subList(from, i));
        from = i;
        sum = 0;
      }
      sum += own;
    }
    runs.add(blocks.subList(from, blocks.size()));
    return runs;
  }
}
