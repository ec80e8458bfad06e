package dev.silt.internal.query;

import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.ingest.FileRows;
import dev.silt.internal.read.Source;
import dev.silt.internal.read.TableReader;
import dev.silt.internal.util.Failures;
import dev.silt.log.DeltaLog;
import dev.silt.log.Snapshot;
import dev.silt.types.StructType;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Rows that Silt's own readers and expressions produce. */
public record Input(StructType schema, Opener opener) {
  /** Opens the rows. */
  public interface Opener {
    /**
     * Returns the rows for which a condition is true. Only the {@code used} columns will be taken.
     */
    Source open(Expr condition, BitSet used);
  }

  public static Input of(Source source) {
    return new Input(source.schema(), (condition, used) -> source.filter(condition));
  }

  public static Input of(FileRows.Reading files) {
    return new Input(
        files.schema(),
        (condition, used) -> {
          BitSet wanted = Exprs.columns(condition);
          wanted.or(used);
          return files.rows().apply(wanted).filter(condition);
        });
  }

  static Input of(DeltaLog log, Snapshot table, BiConsumer<Snapshot, Expr> reads) {
    return new Input(
        table.schema(),
        (condition, used) ->
            Failures.about(
                log.location(),
                () -> {
                  // A query may compare any column that it reads.
                  used.stream()
                      .forEach(
                          column ->
                              table.layout().comparable(Expr.Column.of(table.schema(), column)));
                  reads.accept(table, condition);
                  return new TableReader(log, table)
                      .expecting(used)
                      .source(table.files(table.layout().comparable(condition), true), condition);
                }));
  }

  /**
   * Filters and then computes columns. A later condition goes down to the reader too, unless a
   * column is random.
   */
  Input select(Expr where, StructType columns, List<Expr> values) {
    boolean repeatable = values.stream().allMatch(Exprs::isDeterministic);
    return new Input(
        columns,
        (condition, used) -> {
          Expr inner = Exprs.substitute(condition, column -> values.get(column.index()));
          BitSet read =
              Exprs.columns(
                  Stream.concat(used.stream().mapToObj(values::get), Stream.of(inner)).toList());
          return repeatable
              ? opener
                  .open(
                      Predicates.and(
                          Stream.of(where, inner)
                              .flatMap(part -> Exprs.conjuncts(part).stream())
                              .toList()),
                      read)
                  .project(columns, values)
              : opener.open(where, read).project(columns, values).filter(condition);
        });
  }

  Input limit(long rows) {
    return new Input(schema, (condition, used) -> all().limit(rows).filter(condition));
  }

  public Source all() {
    BitSet used = new BitSet();
    used.set(0, schema.size());
    return opener.open(Predicates.TRUE, used);
  }
}
