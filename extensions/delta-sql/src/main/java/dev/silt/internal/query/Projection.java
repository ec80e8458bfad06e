package dev.silt.internal.query;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.read.Cursor;
import dev.silt.internal.read.Source;
import dev.silt.internal.util.Workers;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Computes a query's last expressions from DuckDB's result, a few batches ahead on the workers.
 * That is several times faster than DuckDB calling back for each value.
 */
final class Projection implements Cursor {
  private final Cursor rows;
  private final StructType given;
  private final UnaryOperator<Columns> compute;
  private final Workers workers;
  private final Deque<FutureTask<Columns>> ahead = new ArrayDeque<>();
  private boolean ended;

  private Projection(
      Cursor rows, StructType given, UnaryOperator<Columns> compute, Workers workers) {
    this.rows = rows;
    this.given = given;
    this.compute = compute;
    this.workers = workers;
  }

  static Source of(Source rows, StructType schema, List<Expr> values, Workers workers) {
    UnaryOperator<Columns> compute =
        some -> Columns.of(new Batch(schema, some.size(), Exprs.evaluate(values, some)));
    return values.stream().allMatch(Expr.Column.class::isInstance)
        ? rows.project(schema, values)
        : new Source(
            schema,
            List.of(
                new Source.Split(
                    () -> new Projection(rows.sequential(), rows.schema(), compute, workers))));
  }

  @Override
  public @Nullable Columns next() {
    while (!ended && ahead.size() < 4 * workers.parallelism()) {
      Columns some = rows.next();
      ended = some == null;
      if (some != null) {
        Columns copied = Columns.of(some.toBatch(given));
        ahead.add(workers.start(() -> compute.apply(copied)));
      }
    }
    // Rather than wait for the first batch, compute the others.
    for (Iterator<FutureTask<Columns>> task = ahead.iterator();
        task.hasNext() && !ahead.getFirst().isDone(); ) {
      task.next().run();
    }
    return ahead.isEmpty() ? null : workers.await(ahead.remove());
  }

  @Override
  public void close() {
    ahead.forEach(workers::withdraw);
    rows.close();
  }
}
