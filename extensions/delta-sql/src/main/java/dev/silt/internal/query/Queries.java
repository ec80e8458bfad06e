package dev.silt.internal.query;

import static java.util.stream.Collectors.joining;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.dialect.StatementParser.BlockContext;
import dev.silt.internal.dialect.StatementParser.CombinedContext;
import dev.silt.internal.dialect.StatementParser.ExpressionContext;
import dev.silt.internal.dialect.StatementParser.FunctionCallContext;
import dev.silt.internal.dialect.StatementParser.InlineContext;
import dev.silt.internal.dialect.StatementParser.NamedQueryContext;
import dev.silt.internal.dialect.StatementParser.NestedContext;
import dev.silt.internal.dialect.StatementParser.NumberContext;
import dev.silt.internal.dialect.StatementParser.QueryContext;
import dev.silt.internal.dialect.StatementParser.SortKeyContext;
import dev.silt.internal.dialect.StatementParser.TermContext;
import dev.silt.internal.expr.Coercion;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.types.Types;
import dev.silt.internal.util.Names;
import dev.silt.types.DataType;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.antlr.v4.runtime.tree.ParseTree;

/** What goes around a SELECT: WITH, ORDER BY and LIMIT. */
public final class Queries {

  private Queries() {}

  /** The kinds of SELECT. */
  enum Mode {
    ALL,
    DISTINCT,
    /** Gives only the columns that its expressions read, and so cannot be selected from. */
    OUTERMOST
  }

  static Relation query(QueryContext query, Env outer) {
    return query(query, outer, false);
  }

  /** The {@code outermost} query leaves its last expressions to a {@link Projection}. */
  static Relation query(QueryContext query, Env outer, boolean outermost) {
    Env env = outer;
    for (NamedQueryContext named : query.namedQuery()) {
      env = define(named, env);
    }
    Relation rows =
        query.term() instanceof BlockContext block
            ? Block.select(block, query.sortKey(), env, outermost)
            : sorted(term(query.term(), env), query.sortKey(), env);
    if (query.limit == null && query.offset == null) {
      return rows;
    }
    Feed only = rows.only();
    if (only != null && query.offset == null) {
      return env.plan.derive(only.input.limit(count(query.limit, env)), rows.columns());
    }
    return select(
        outermost ? Mode.OUTERMOST : Mode.ALL,
        rows.visible(),
        rows.sql()
            + (query.limit == null ? "" : " LIMIT " + count(query.limit, env))
            + (query.offset == null ? "" : " OFFSET " + count(query.offset, env)),
        List.of(),
        env.plan);
  }

  /** Each use plans the query anew, and so hands down its own columns and conditions. */
  private static Env define(NamedQueryContext named, Env before) {
    Env env = before.with(List.of());
    String name = Trees.name(named.identifier());
    AtomicInteger uses = new AtomicInteger();
    env.queries.put(
        name,
        () -> {
          if (uses.incrementAndGet() > 1 && isRandom(named)) {
            throw Trees.unsupported(
                "A second use of the random query " + name, "Store it in a table first");
          }
          return query(named.query(), before).as(name, Trees.names(named.names()));
        });
    return env;
  }

  private static boolean isRandom(ParseTree tree) {
    return (tree instanceof FunctionCallContext call
            && Names.lower(call.start.getText()).matches("rand|random|uuid"))
        || Trees.children(tree).anyMatch(Queries::isRandom);
  }

  private static long count(ExpressionContext number, Env env) {
    long count = (Long) env.statement.constant(number, Primitive.LONG);
    if (count < 0) {
      throw new InvalidExpressionException(
          "LIMIT and OFFSET cannot be " + count + ". Give 0 or more.");
    }
    return count;
  }

  static Relation term(TermContext term, Env env) {
    if (term instanceof BlockContext block) {
      return Block.select(block, List.of(), env, false);
    } else if (term instanceof InlineContext inline) {
      return Relations.values(inline.row(), env);
    } else if (term instanceof NestedContext nested) {
      return query(nested.query(), env);
    }
    return SetOperations.of((CombinedContext) term, env);
  }

  private static Relation sorted(Relation rows, List<SortKeyContext> order, Env outer) {
    List<Expr> keys = new ArrayList<>();
    return order.isEmpty()
        ? rows
        : select(
            Mode.ALL,
            rows.visible(),
            rows.sql()
                + orderBy(
                    order, key -> sortKey(key, rows.visible(), keys, outer.with(rows.columns()))),
            keys,
            outer.plan);
  }

  /**
   * A SELECT of DuckDB's, as a relation. {@code rest} is all that follows its FROM, and {@code
   * keys} the values that it sorts by.
   */
  static Relation select(Mode mode, List<Named> results, String rest, List<Expr> keys, Plan plan) {
    List<Named> columns = new ArrayList<>();
    List<String> list = new ArrayList<>();
    List<String> inputs = new ArrayList<>();
    UnaryOperator<Expr> late =
        Exprs.substitution(
            input -> {
              Expr own = plan.column(input.name(), input);
              inputs.add(plan.definition(own, input));
              return own;
            });
    for (Named result : results) {
      Expr value = result.value();
      Expr column = plan.column(result.name(), value);
      boolean needed = mode == Mode.DISTINCT || keys.contains(value);
      list.add(
          needed ? plan.sql(value) + " AS " + plan.sql(column) : plan.definition(column, value));
      columns.add(
          new Named(
              result.name(),
              needed || mode != Mode.OUTERMOST || Exprs.path(value) != null
                  ? column
                  : late.apply(value)));
    }
    list.addAll(inputs);
    return new Relation(
        "(SELECT "
            + (mode == Mode.DISTINCT ? "DISTINCT " : "")
            + String.join(", ", list)
            + " FROM "
            + rest
            + ") "
            + plan.alias(),
        columns,
        List.of(),
        null);
  }

  static String orderBy(List<SortKeyContext> keys, Function<ExpressionContext, String> sql) {
    return keys.isEmpty()
        ? ""
        : keys.stream()
            .map(
                key ->
                    sql.apply(key.expression())
                        + (key.descending == null ? " ASC" : " DESC")
                        + (key.first != null || (key.last == null && key.descending == null)
                            ? " NULLS FIRST"
                            : " NULLS LAST"))
            .collect(joining(", ", " ORDER BY ", ""));
  }

  /**
   * A key of a query's ORDER BY. A result column goes by its number, so that it is not computed
   * again. Its value is added to {@code keys}.
   */
  static String sortKey(ExpressionContext key, List<Named> results, List<Expr> keys, Env env) {
    int ordinal = ordinal(key, results.size());
    Expr value = sortable(ordinal >= 0 ? results.get(ordinal).value() : env.bind(key));
    keys.add(value);
    int position = results.stream().map(Named::value).toList().indexOf(value);
    return position >= 0 ? Integer.toString(position + 1) : env.plan.sql(value);
  }

  /**
   * The place in the select list that a whole number stands for, or -1 for any other expression.
   */
  public static int ordinal(ExpressionContext key, int size) {
    if (!(Trees.core(key) instanceof NumberContext number)
        || !number.getText().matches("\\d{1,9}")) {
      return -1;
    }
    int position = Integer.parseInt(number.getText());
    if (position < 1 || position > size) {
      throw new InvalidExpressionException(
          "There is no column number %s. Give one from 1 to %s.".formatted(position, size));
    }
    return position - 1;
  }

  static DataType common(DataType a, DataType b, String what) {
    DataType type = Coercion.wider(a, b);
    if (type == null) {
      throw new InvalidExpressionException(
          "%s mixes %s with %s. Cast one of them.".formatted(what, a, b));
    }
    return type;
  }

  static Expr sortable(Expr key) {
    checkOrdered(key.type(), "ORDER BY");
    return key;
  }

  /** DuckDB puts the NULLs inside a nested value elsewhere than Spark does. */
  static void checkOrdered(DataType type, String what) {
    if (type.isNested()) {
      throw Trees.unsupported(what + " on " + type, "Use its fields or elements");
    }
  }

  static void checkComparable(DataType type, String what) {
    if (Types.contains(type, part -> part instanceof MapType || part == Primitive.VARIANT)) {
      throw Trees.unsupported(what + " on " + type, "Leave that column out");
    }
  }
}
