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
                  Cursor all = rows.sequential();
                  Ahead<Columns> results =
                      Ahead.map(
                          () -> {
                            // The batch is copied before DuckDB fills it again.
                            Columns some = all.next();
                            return some == null ? null : some.toBatch(rows.schema());
                          },
                          Batch::byteSize,
                          some ->
                              Columns.of(
                                  new Batch(
                                      schema,
                                      some.size(),
                                      Exprs.evaluate(values, Columns.of(some)))),
                          workers);
                  return Cursor.of(
                      results::next,
                      () -> {
                        results.close();
                        all.close();
                      });
                })));
  }
}
