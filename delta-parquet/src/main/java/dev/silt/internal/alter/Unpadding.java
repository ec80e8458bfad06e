package dev.silt.internal.alter;

import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.edit.Editor;
import dev.silt.internal.edit.RowAction;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Lengths;
import dev.silt.internal.expr.Padding;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.read.ColumnTrace;
import dev.silt.internal.read.Source;
import dev.silt.internal.table.Layout;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.write.Job;
import dev.silt.types.StructType;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Takes the spaces off the values of a CHAR that an ALTER has made a VARCHAR or a STRING. They
 * would count in comparisons from then on, and Spark never stores them.
 */
final class Unpadding {
  private final Job job;
  private final Layout before;
  private final StructType schema;
  private final Map<Integer, Expr> values = new TreeMap<>();

  Unpadding(Job job) {
    this.job = job;
    before = job.transaction().snapshot().layout();
    schema = job.layout().schema();
    List<Lengths> chars = ColumnTrace.charsBefore(job.layout(), before);
    for (int i = 0; i < schema.size(); i++) {
      Lengths lost = chars.get(i).without(Lengths.of(schema.field(i)).chars());
      if (!lost.isEmpty()) {
        values.put(i, Padding.trim(Expr.Column.of(schema, i), lost));
      }
    }
  }

  boolean isNeeded() {
    return !values.isEmpty();
  }

  /** The table's rows as they will be. Reading them makes a concurrent write conflict. */
  Source rows() {
    return stored(Predicates.TRUE)
        .project(
            schema,
            IntStream.range(0, schema.size())
                .mapToObj(i -> values.getOrDefault(i, Expr.Column.of(schema, i)))
                .toList());
  }

  private Source stored(Expr condition) {
    return job.reader().source(List.copyOf(job.transaction().readFiles()), condition);
  }

  void rewrite() {
    Expr padded =
        Predicates.or(
            values.entrySet().stream()
                .map(
                    value ->
                        Padding.differs(Expr.Column.of(schema, value.getKey()), value.getValue()))
                .toList());
    if (stored(padded).limit(1).count(job.workers()) == 0) {
      return;
    }
    if (job.layout().get(TableProperty.ROW_TRACKING) && !before.get(TableProperty.ROW_TRACKING)) {
      throw new InvalidOperationException(
          "Changing a CHAR rewrites rows, which cannot get their ids in the same commit. Enable row tracking in an ALTER of its own.");
    }
    try (Editor editor = Editor.where(job, padded, new RowAction(job.rules().update(values)))) {
      editor.apply();
    }
  }
}
