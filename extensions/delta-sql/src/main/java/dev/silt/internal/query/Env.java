package dev.silt.internal.query;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.dialect.StatementParser.WindowContext;
import dev.silt.internal.expr.Coercion;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.util.Names;
import dev.silt.types.Primitive;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;

/** What names mean at one place in a query. */
final class Env {
  final Plan plan;
  final Parsed statement;
  final @Nullable Env outer;
  final List<Named> columns;

  /** The select list so far, whose names count where no column has them. */
  final List<Named> aliases = new ArrayList<>();

  final Map<String, Supplier<Relation>> queries = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  final Map<String, WindowContext> windows = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** Set after an aggregation, where columns can be named only as its keys. */
  @Nullable Grouping grouping;

  boolean allowsWindows;

  /** Whether the select list's names hide those of columns, as in ORDER BY. */
  boolean aliasesFirst;

  /** The views being expanded. */
  final List<String> views = new ArrayList<>();

  Env(Plan plan, Parsed statement) {
    this(plan, statement, null, List.of());
  }

  private Env(Plan plan, Parsed statement, @Nullable Env outer, List<Named> columns) {
    this.plan = plan;
    this.statement = statement;
    this.outer = outer;
    this.columns = columns;
  }

  Env with(List<Named> inner) {
    Env env = new Env(plan, statement, this, inner);
    env.views.addAll(views);
    return env;
  }

  Expr bind(ParseTree tree) {
    return new QueryBinder(this).bind(tree);
  }

  Expr condition(ParseTree tree) {
    return Coercion.expect("A condition", bind(tree), Primitive.BOOLEAN);
  }

  @Nullable Supplier<Relation> query(String name) {
    return queries.containsKey(name) || outer == null ? queries.get(name) : outer.query(name);
  }

  /** Resolves a name here or further out, or returns null. */
  @Nullable Expr find(@Nullable String qualifier, String name) {
    Named alias =
        qualifier == null
            ? aliases.stream().filter(each -> each.matches(null, name)).findFirst().orElse(null)
            : null;
    if (alias != null && aliasesFirst) {
      return alias.value();
    }
    Named column = among(columns, qualifier, name);
    Expr value = column == null ? null : grouping == null ? column.value() : grouping.key(column);
    if (value != null || alias != null) {
      return value != null ? value : requireNonNull(alias).value();
    }
    if (column != null) {
      throw Grouping.notGrouped(column);
    }
    return outer == null ? null : outer.find(qualifier, name);
  }

  static @Nullable Named among(List<Named> columns, @Nullable String qualifier, String name) {
    List<Named> found = columns.stream().filter(column -> column.matches(qualifier, name)).toList();
    if (found.size() > 1) {
      throw new InvalidExpressionException(
          "The column `%s` is ambiguous. Qualify it with its table, or give the columns different names."
              .formatted(name));
    }
    return found.isEmpty() ? null : found.get(0);
  }

  InvalidExpressionException unknown(String name) {
    List<String> known = new ArrayList<>();
    for (Env env = this; env != null; env = env.outer) {
      env.columns.forEach(
          column ->
              known.add(
                  (name.contains(".") && column.qualifier() != null ? column.qualifier() + "." : "")
                      + column.name()));
    }
    return Names.unknown("column", name, known);
  }
}
