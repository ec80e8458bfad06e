package dev.silt.internal.statement;

import dev.silt.Rows;
import dev.silt.internal.dialect.StatementBaseVisitor;
import org.antlr.v4.runtime.tree.RuleNode;
import org.jspecify.annotations.Nullable;

/** Runs the statements of one kind, and returns null for the others. */
abstract class Statements extends StatementBaseVisitor<@Nullable Rows> {
  final Run run;
  final Warehouse warehouse;

  Statements(Run run) {
    this.run = run;
    warehouse = run.warehouse();
  }

  @Override
  public final @Nullable Rows visitChildren(RuleNode other) {
    return null;
  }
}
