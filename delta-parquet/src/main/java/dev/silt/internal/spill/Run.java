package dev.silt.internal.spill;

import dev.silt.vector.Batch;
import java.util.List;
import java.util.function.Supplier;

/**
 * Rows in the order of their keys, cut into small blocks.
 *
 * @param firsts the keys of each block's first row
 * @param lasts the keys of each block's last row
 */
record Run(List<Block> blocks, Batch firsts, Batch lasts) {
  /** Some consecutive rows, in memory or on disk, with their size once they are read. */
  record Block(long bytes, Supplier<Batch> rows) {}

  /** Joins runs, each of whose keys follow those of the one before. */
  static Run concat(List<Run> runs) {
    return new Run(
        runs.stream().flatMap(run -> run.blocks.stream()).toList(),
        Batch.concat(runs.get(0).firsts.schema(), runs.stream().map(Run::firsts).toList()),
        Batch.concat(runs.get(0).firsts.schema(), runs.stream().map(Run::lasts).toList()));
  }

  Run storedIn(SpillFile file) {
    return new Run(
        blocks.stream()
            .map(block -> file.write(block.rows.get()))
            .map(stored -> new Block(stored.bytes(), () -> file.read(stored)))
            .toList(),
        firsts,
        lasts);
  }
}
