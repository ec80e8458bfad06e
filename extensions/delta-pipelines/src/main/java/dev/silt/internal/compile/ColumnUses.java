package dev.silt.internal.compile;

import static java.util.Objects.requireNonNullElse;

import dev.silt.internal.dialect.StatementParser.BlockContext;
import dev.silt.internal.dialect.StatementParser.ExpressionContext;
import dev.silt.internal.dialect.StatementParser.IdentifierContext;
import dev.silt.internal.dialect.StatementParser.RelationContext;
import dev.silt.internal.dialect.StatementParser.SelectItemContext;
import dev.silt.internal.query.Trees;
import dev.silt.internal.util.Names;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;

/** What the query around a relation does with its columns, going by their names. */
record ColumnUses(RelationContext relation) {
  /** Whether the SELECT that the relation is in names a column. */
  boolean names(String column) {
    return block() instanceof BlockContext block
        && Trees.find(
                block,
                part ->
                    part instanceof TerminalNode
                        && part.getText().replace("`", "").equalsIgnoreCase(column))
            .findAny()
            .isPresent();
  }

  /** False if the query surely does not read a column. */
  boolean mayRead(String column) {
    return !(block() instanceof BlockContext block)
        || block.selectItem().stream().anyMatch(item -> item.star != null)
        || names(column);
  }

  /** The names under which the SELECT that the relation is in gives a column as it is. */
  Stream<String> passedAs(String column) {
    return !(block() instanceof BlockContext block)
        ? Stream.empty()
        : block.selectItem().stream()
            .filter(
                item ->
                    item.star != null
                        || column.equalsIgnoreCase(Aggregation.column(item.expression())))
            .map(item -> requireNonNullElse(Trees.alias(item), column));
  }

  /** The SELECT that the relation is in, or else the whole statement. */
  private ParserRuleContext block() {
    ParserRuleContext block = relation;
    while (block.getParent() != null && !(block instanceof BlockContext)) {
      block = block.getParent();
    }
    return block;
  }

  /** The names, in lower case, that the statement computes with and does not merely select. */
  Set<String> computed() {
    ParserRuleContext statement = relation;
    while (statement.getParent() != null) {
      statement = statement.getParent();
    }
    Set<String> names = new HashSet<>();
    collect(statement, false, names);
    return names;
  }

  private static void collect(ParseTree tree, boolean inExpression, Set<String> names) {
    if (tree instanceof IdentifierContext name && inExpression) {
      names.add(Names.lower(Trees.name(name)));
    } else if (!(tree instanceof SelectItemContext item
        && item.expression() != null
        && Aggregation.column(item.expression()) != null)) {
      for (int i = 0; i < tree.getChildCount(); i++) {
        collect(tree.getChild(i), inExpression || tree instanceof ExpressionContext, names);
      }
    }
  }
}
