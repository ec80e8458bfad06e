package dev.silt.internal.query;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.read.Cursor;
import dev.silt.internal.read.Source;
import dev.silt.internal.util.Ahead;
import dev.silt.internal.util.Workers;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import java.util.List;

/**
 * Computes a query's last expressions from DuckDB's result. That is several times faster than
 * DuckDB calling back for each value.
 */
final class Projection {
  private Projection() {}

  static Source of(Source rows, StructType schema, List<Expr> values, Workers workers) {
    if (values.stream().allMatch(Expr.Column.class::isInstance)) {
      return rows.project(schema, values);
    }
    return new Source(
        schema,
        List.of(
            new Source.Split(
                () -> {
                  // The batch is copied before DuckDB fills it again.
                  Cursor copied =
                      rows.sequential().map(some -> Columns.of(some.toBatch(rows.schema())));
                  Ahead<Columns, Columns> results =
                      new Ahead<>(
                          copied::next,
                          some ->
                              Columns.of(
                                  new Batch(schema, some.size(), Exprs.evaluate(values, some))),
                          workers);
                  return Cursor.of(results::next, copied::close);
                })));
  }
}
