package dev.silt.internal.edit;

import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Conditionals;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.sql.Scope;
import dev.silt.internal.util.Names;
import dev.silt.internal.write.Job;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The clauses of one kind, bound: for each its condition, and its action or the rows it inserts.
 */
record BoundClauses(List<Expr> conditions, List<RowAction> actions) {
  static BoundClauses bind(
      Job job, MergeSpec spec, MergeClause.When when, StructType source, Scope scope) {
    List<Expr> conditions = new ArrayList<>();
    List<RowAction> actions = new ArrayList<>();
    boolean inserting = when == MergeClause.When.NOT_MATCHED;
    for (MergeClause clause : spec.clauses(when)) {
      conditions.add(
          clause.condition() == null
              ? Predicates.TRUE
              : job.layout().comparable(clause.condition().condition(scope)));
      if (clause.deletes()) {
        actions.add(RowAction.DELETE);
      } else {
        Map<Integer, Expr> values =
            clause.assignments() == null
                ? all(job, spec, source, inserting)
                : SetClauses.bind(
                    job.layout().schema(),
                    spec.targetAlias(),
                    clause.assignments(),
                    scope,
                    inserting);
        actions.add(
            new RowAction(
                inserting ? job.rules().insert(values, List.of()) : job.rules().update(values)));
      }
    }
    return new BoundClauses(conditions, actions);
  }

  private static Map<Integer, Expr> all(
      Job job, MergeSpec spec, StructType source, boolean inserting) {
    StructType target = job.layout().schema();
    // A MERGE may use extra source columns in its conditions; an upsert would lose them.
    Map<Integer, Expr> values = job.rules().byName(source, target.size(), !spec.uniqueKeys());
    for (int column = 0; column < target.size(); column++) {
      String name = target.field(column).name();
      Expr value = values.get(column);
      if (value == null && !spec.evolve() && !job.rules().isSupplied(column)) {
        throw new SchemaMismatchException(
            "The source has no column `%s`, and all columns are to be taken from it. %s Otherwise list the columns to set, or use mergeSchema()."
                .formatted(name, Names.suggestion(name, source.names())));
      }
      if (value != null && !inserting) {
        values.put(
            column,
            SetClauses.keepMissingFields(
                value, source.field(name).type(), Expr.Column.of(target, column)));
      }
    }
    values.keySet().removeIf(column -> !inserting && job.rules().isIdentity(column));
    return values;
  }

  /** For each clause, the rows that it is the first to accept. */
  List<int[]> route(Columns rows) {
    return Conditionals.route(conditions, rows).subList(0, conditions.size());
  }

  int size() {
    return actions.size();
  }
}
