package dev.silt.internal.read;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.util.Workers;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a few splits ahead of the consumer. No task ever waits for the consumer, so one that
 * stops reading holds no thread. The order of the batches is the same on every run.
 */
public final class Prefetch<T> {
  private static final int STEP_BATCHES = 5;
  private static final long STEP_BYTES = 8 << 20;

  /** Small remote files are mostly waited for, so more of them are read at once. */
  private static final int REMOTE_LANES = 16;

  private static final long REMOTE_BYTES = 16 << 20;

  private final StructType schema;
  private final Iterator<Source.Split> waiting;
  private final Workers workers;
  private final int width;
  private final boolean remote;
  private final boolean inOrder;
  private final Function<Batch, T> finish;
  private final Deque<Lane> lanes = new ArrayDeque<>();

  /**
   * A source of unknown size may be the caller's own iterator, which stays on the caller's thread.
   */
  private final @Nullable Cursor direct;

  private Iterator<T> ready = Collections.emptyIterator();

  /**
   * {@code finish} makes each batch into what the consumer wants, on the thread that decoded it.
   */
  Prefetch(Source source, Workers workers, boolean inOrder, Function<Batch, T> finish) {
    schema = source.schema();
    waiting = source.splits().iterator();
    width = 2 * workers.parallelism();
    remote = source.splits().stream().anyMatch(Source.Split::remote);
    this.workers = workers.orRemote(remote);
    this.inOrder = inOrder;
    this.finish = finish;
    direct = source.bytes() == 0 ? source.sequential() : null;
  }

  /** Takes turns among the splits, which keeps every thread busy however long they are. */
  public static Cursor interleaved(Source source, Workers workers) {
    return cursor(new Prefetch<>(source, workers, false, Columns::of));
  }

  /** Keeps the order of the splits. */
  public static Cursor inOrder(Source source, Workers workers) {
    return cursor(new Prefetch<>(source, workers, true, Columns::of));
  }

  private static Cursor cursor(Prefetch<Columns> rows) {
    return Cursor.of(rows::next, rows::close);
  }

  /** Returns null at the end. */
  @Nullable T next() {
    if (direct != null) {
      Columns rows = direct.next();
      return rows == null ? null : finish.apply(rows.toBatch(schema));
    }
    while (!ready.hasNext()) {
      Workers.checkInterrupt();
      while (waiting.hasNext() && hasRoom()) {
        lanes.add(new Lane(waiting.next()));
      }
      Lane first = lanes.peekFirst();
      if (first == null) {
        return null;
      }
      // Rather than wait for the first lane, do the work of the others.
      for (Iterator<Lane> lane = lanes.iterator(); lane.hasNext() && !first.step.isDone(); ) {
        lane.next().runHere();
      }
      ready = workers.await(first.step).iterator();
      lanes.removeFirst();
      if (!first.ended) {
        first.schedule();
        if (inOrder) {
          lanes.addFirst(first);
        } else {
          lanes.addLast(first);
        }
      }
    }
    return ready.next();
  }

  private boolean hasRoom() {
    return lanes.size() < width
        || (remote
            && lanes.size() < REMOTE_LANES
            && lanes.stream().mapToLong(lane -> lane.split.bytes()).sum() < REMOTE_BYTES);
  }

  void close() {
    if (direct != null) {
      direct.close();
    }
    lanes.forEach(Lane::close);
    lanes.clear();
  }

  /** One split, decoded a step at a time. */
  private final class Lane {
    private final Source.Split split;
    private @Nullable Cursor cursor;
    private FutureTask<List<T>> step;
    private volatile boolean ended;

    Lane(Source.Split split) {
      this.split = split;
      step = workers.start(this::decode);
    }

    void schedule() {
      step = workers.start(this::decode);
    }

    void runHere() {
      workers.withdraw(step);
      step.run();
    }

    private synchronized List<T> decode() {
      List<T> batches = new ArrayList<>();
      for (long bytes = 0; !ended && batches.size() < STEP_BATCHES && bytes < STEP_BYTES; ) {
        cursor = cursor == null ? split.cursor().get() : cursor;
        Columns rows = cursor.next();
        if (rows == null) {
          release();
        } else if (rows.size() > 0) {
          Batch batch = rows.toBatch(schema);
          batches.add(finish.apply(batch));
          bytes += batch.byteSize();
        }
      }
      return batches;
    }

    void close() {
      ended = true;
      workers.withdraw(step);
      release();
    }

    private synchronized void release() {
      ended = true;
      if (cursor != null) {
        cursor.close();
        cursor = null;
      }
    }
  }
}
