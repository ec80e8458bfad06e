package dev.silt.internal.query;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.dialect.StatementParser.AsOfContext;
import dev.silt.internal.dialect.StatementParser.BlockContext;
import dev.silt.internal.dialect.StatementParser.JoinContext;
import dev.silt.internal.dialect.StatementParser.JoinedContext;
import dev.silt.internal.dialect.StatementParser.LateralViewContext;
import dev.silt.internal.dialect.StatementParser.RelationContext;
import dev.silt.internal.dialect.StatementParser.RowContext;
import dev.silt.internal.dialect.StatementParser.TableContext;
import dev.silt.internal.expr.Casts;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Conditionals;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.read.Source;
import dev.silt.internal.util.Names;
import dev.silt.log.DeltaLog;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.Vector;
import dev.silt.vector.Vectors;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** The FROM of a query: tables, views, subqueries and joins. */
final class Relations {
  private Relations() {}

  static Relation from(BlockContext block, Env env) {
    Relation rows = block.joined().isEmpty() ? oneRow(env) : joined(block.joined(0), env);
    for (JoinedContext more : block.joined().stream().skip(1).toList()) {
      Relation right = joined(more, env);
      rows =
          new Relation(
              "(" + rows.sql() + " CROSS JOIN " + right.sql() + ")",
              both(rows.columns(), right.columns()),
              both(rows.filterable(), right.filterable()),
              null);
    }
    for (LateralViewContext view : block.lateralView()) {
      rows =
          Generators.apply(
              rows,
              view.functionCall(),
              view.outer != null,
              view.view == null ? null : Trees.name(view.view),
              view.columns.stream().map(Trees::name).toList(),
              env);
    }
    return rows;
  }

  static Relation oneRow(Env env) {
    return env.plan.feed(Input.of(Source.of(new Batch(StructType.of(), 1, List.of()))));
  }

  private static <T> List<T> both(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private static Relation joined(JoinedContext joined, Env env) {
    Relation rows = relation(joined.relation(), env);
    for (JoinContext join : joined.join()) {
      rows = join(rows, relation(join.relation(), env), join, env);
    }
    return rows;
  }

  private static Relation join(Relation left, Relation right, JoinContext join, Env env) {
    Token word = join.side != null ? join.side : join.filter;
    String kind = word == null ? "INNER" : word.getText().toUpperCase(Locale.ROOT);
    List<String> shared =
        join.natural == null
            ? Trees.names(join.names())
            : left.visible().stream()
                .map(Named::name)
                .filter(name -> Env.among(right.columns(), null, name) != null)
                .toList();
    List<Named> columns = new ArrayList<>();
    List<Named> merged = new ArrayList<>();
    List<Expr> conditions = new ArrayList<>();
    for (String name : shared) {
      Named a = Env.among(left.columns(), null, name);
      Named b = Env.among(right.columns(), null, name);
      if (a == null || b == null) {
        throw env.with((a == null ? left : right).columns()).unknown(name);
      }
      conditions.add(Predicates.compare("=", a.value(), b.value()));
      merged.addAll(List.of(a, b));
      columns.add(
          new Named(
              a.name(),
              kind.equals("FULL")
                  ? Conditionals.coalesce(List.of(a.value(), b.value()))
                  : (kind.equals("RIGHT") ? b : a).value()));
    }
    for (Named column :
        join.filter == null ? both(left.columns(), right.columns()) : left.columns()) {
      columns.add(
          merged.contains(column)
              ? new Named(column.qualifier(), column.name(), column.value(), true)
              : column);
    }
    if (join.expression() != null) {
      // A side whose rows need a partner can be filtered before the join.
      List<Feed> optional =
          both(
              kind.matches("INNER|RIGHT|SEMI") ? left.filterable() : List.of(),
              kind.matches("FULL|RIGHT") ? List.of() : right.filterable());
      conditions.addAll(
          new Relation("", List.of(), optional, null)
              .filter(
                  env.with(both(left.columns(), right.columns())).condition(join.expression())));
    }
    String sql =
        "(%s %s JOIN %s ON %s)"
            .formatted(left.sql(), kind, right.sql(), env.plan.sql(Predicates.and(conditions)));
    List<Feed> kept =
        both(
            kind.matches("FULL|RIGHT") ? List.of() : left.filterable(),
            kind.matches("INNER|RIGHT") ? right.filterable() : List.of());
    both(left.filterable(), right.filterable())
        .forEach(feed -> feed.optional = !kept.contains(feed));
    return new Relation(sql, columns, kept, null);
  }

  static Relation relation(RelationContext relation, Env env) {
    if (relation.stream != null
        || relation.watermark() != null
        || !relation.readOption().isEmpty()) {
      throw Trees.unsupported(
          "STREAM, WATERMARK or a read option outside a pipeline",
          "Run it as a pipeline, or put the name `stream` in backticks");
    }
    Relation rows;
    if (relation.table() != null) {
      rows = named(relation.table(), relation.asOf(), env);
    } else if (relation.function != null) {
      rows = TableFunctions.call(relation, env);
    } else if (relation.query() != null) {
      rows = Queries.query(relation.query(), env);
    } else {
      rows =
          relation.joined() != null ? joined(relation.joined(), env) : values(relation.row(), env);
    }
    return relation.alias() == null
        ? rows
        : rows.as(Trees.name(relation.alias()), Trees.names(relation.names()));
  }

  private static Relation named(TableContext table, @Nullable AsOfContext asOf, Env env) {
    String name =
        table.identifier().isEmpty()
            ? null
            : Trees.name(table.identifier(table.identifier().size() - 1));
    boolean plain = name != null && table.identifier().size() == 1 && asOf == null;
    Supplier<Relation> query = plain ? env.query(requireNonNull(name)) : null;
    Catalog.View view = plain ? env.plan.catalog.view(requireNonNull(name)) : null;
    if (query != null || view != null) {
      return query != null ? query.get() : view(requireNonNull(name), requireNonNull(view), env);
    }
    DeltaLog log = DeltaLog.at(env.plan.catalog.locate(table), env.plan.catalog.config());
    return env.plan
        .feed(
            Input.of(
                log,
                asOf == null
                    ? env.plan.snapshot(log)
                    : AsOf.of(asOf, env.statement).choose(log::snapshotAt, log::snapshotAt),
                env.plan.reads))
        .as(name, List.of());
  }

  private static Relation view(String name, Catalog.View view, Env env) {
    if (view.rows() != null) {
      return env.plan.feed(view.rows().get()).as(name, List.of());
    }
    if (env.views.contains(Names.lower(name))) {
      throw new InvalidExpressionException(
          "The view %s reads itself. Give it another name than what it reads.".formatted(name));
    }
    Env own = new Env(env.plan, requireNonNull(view.statement()));
    own.views.addAll(both(env.views, List.of(Names.lower(name))));
    return Queries.query(requireNonNull(view.query()), own).as(name, view.columns());
  }

  static Relation values(List<RowContext> rows, Env env) {
    int width = rows.get(0).expression().size();
    Env constants = new Env(env.plan, env.statement);
    List<Field> fields = new ArrayList<>();
    List<Vector> columns = new ArrayList<>();
    if (rows.stream().anyMatch(row -> row.expression().size() != width)) {
      throw new InvalidExpressionException(
          "The rows of VALUES differ in length. Give each " + width + " values.");
    }
    for (int column = 0; column < width; column++) {
      int index = column;
      List<Expr> values = rows.stream().map(row -> constants.bind(row.expression(index))).toList();
      if (!Exprs.columns(values).isEmpty()) {
        throw Trees.unsupported("A subquery in VALUES", "Use SELECT");
      }
      DataType type =
          values.stream()
              .map(Expr::type)
              .reduce(Primitive.VOID, (a, b) -> Queries.common(a, b, "VALUES"));
      values.forEach(value -> checkTextStays(value, type));
      fields.add(new Field("col" + (column + 1), type));
      columns.add(
          Vectors.concat(
              type,
              values.stream()
                  .map(value -> Casts.cast(value, type).evaluate(Columns.none(1)))
                  .toList()));
    }
    return env.plan.feed(
        Input.of(Source.of(new Batch(new StructType(fields), rows.size(), columns))));
  }

  /** Beside a number, '007' would be stored as '7'. Spark refuses all such mixing. */
  private static void checkTextStays(Expr value, DataType common) {
    if (value.type() == Primitive.STRING && common != Primitive.STRING) {
      Vector text = value.evaluate(Columns.none(1));
      Expr back = Casts.cast(Casts.tryCast(new Expr.Literal(text), common), Primitive.STRING);
      if (!Objects.equals(text.get(0), back.evaluate(Columns.none(1)).get(0))) {
        throw new InvalidExpressionException(
            "A column of VALUES mixes text with %s, which would change %s. Cast its values to one type."
                .formatted(common, value));
      }
    }
  }
}
