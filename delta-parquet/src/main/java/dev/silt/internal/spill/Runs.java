package dev.silt.internal.spill;

import dev.silt.internal.keys.Order;
import dev.silt.internal.read.Source;
import dev.silt.internal.util.Selections;
import dev.silt.internal.util.Workers;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Sorted runs, each cut into small blocks. Taking the blocks in the order of their first keys
 * merges any number of runs at once, with only about a block of each at hand.
 */
final class Runs {
  static final long BLOCK_BYTES = 128 << 10;

  private static final int MIN_BLOCKS_PER_ROUND = 64;

  private final StructType schema;
  private final Workers workers;
  private final Queue<Block> blocks =
      new PriorityQueue<>(Comparator.comparingLong(Block::firstKey));
  private int count;

  /** Some consecutive rows of a run, in memory or on disk. */
  record Block(long firstKey, Supplier<Batch> rows) {}

  Runs(StructType schema, Workers workers) {
    this.schema = schema;
    this.workers = workers;
  }

  synchronized void add(List<Block> run) {
    blocks.addAll(run);
    count++;
  }

  /** Sorts rows into a run in memory. */
  void add(Batch rows) {
    add(
        workers.map(
            slices(rows, Order.sort(ExternalSort.keys(rows)), BLOCK_BYTES),
            slice -> {
              Batch block = rows.take(slice);
              return new Block(ExternalSort.keys(block)[0], () -> block);
            }));
  }

  private static List<int[]> slices(Batch rows, int[] order, long bytes) {
    int step =
        (int) Math.max(1, Math.min(Batch.ROWS, bytes * rows.size() / Math.max(1, rows.byteSize())));
    return IntStream.iterate(0, at -> at < order.length, at -> at + step)
        .mapToObj(at -> Arrays.copyOfRange(order, at, Math.min(at + step, order.length)))
        .toList();
  }

  /** Takes all rows out, in the order of their keys and in batches of about {@code bytes}. */
  Iterator<Batch> merge(long bytes) {
    return new Iterator<>() {
      private final Deque<Batch> ready = new ArrayDeque<>();
      private final List<Batch> waiting = new ArrayList<>();

      @Override
      public boolean hasNext() {
        while (ready.isEmpty() && !blocks.isEmpty()) {
          ready.addAll(round(waiting, bytes));
        }
        return !ready.isEmpty();
      }

      @Override
      public Batch next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return ready.removeFirst();
      }
    };
  }

  /**
   * Reads more blocks, returns the rows that no later block can precede, and leaves the rest
   * waiting.
   */
  private List<Batch> round(List<Batch> waiting, long bytes) {
    // Each run leaves up to a block waiting, so a round takes more than that.
    List<Block> taken =
        Stream.generate(blocks::remove)
            .limit(Math.min(blocks.size(), Math.max(MIN_BLOCKS_PER_ROUND, 2 * count)))
            .toList();
    waiting.addAll(workers.map(taken, block -> block.rows.get()));
    Batch all = Source.concat(schema, waiting, workers);
    long[] keys = ExternalSort.keys(all);
    long safe = blocks.isEmpty() ? Long.MAX_VALUE : blocks.element().firstKey;
    int[] due = Selections.where(keys.length, row -> keys[row] <= safe);
    waiting.clear();
    waiting.add(all.take(Selections.complement(due, keys.length)));
    return workers.map(
        slices(
            all,
            Selections.take(
                due, Order.sort(Arrays.stream(due).mapToLong(row -> keys[row]).toArray())),
            bytes),
        all::take);
  }
}
