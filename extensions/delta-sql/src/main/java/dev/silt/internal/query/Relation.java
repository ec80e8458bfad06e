package dev.silt.internal.query;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.expr.Casts;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Predicates;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Something to select from.
 *
 * @param sql as an item of DuckDB's FROM
 * @param filterable the feeds to which a condition on the relation may be handed down
 * @param only the feed that the relation is, if it is nothing more
 */
record Relation(String sql, List<Named> columns, List<Feed> filterable, @Nullable Feed only) {
  List<Named> visible() {
    return columns.stream().filter(column -> !column.hidden()).toList();
  }

  /** The relation under an alias, and with new names for its columns unless those are none. */
  Relation as(@Nullable String alias, List<String> names) {
    List<Named> old = visible();
    if (!names.isEmpty() && names.size() != old.size()) {
      throw new InvalidExpressionException(
          "%s has %s columns but names %s. Give one name for each."
              .formatted(alias, old.size(), names.size()));
    }
    return new Relation(
        sql,
        Stream.concat(
                IntStream.range(0, old.size())
                    .mapToObj(
                        i ->
                            new Named(
                                alias,
                                names.isEmpty() ? old.get(i).name() : names.get(i),
                                old.get(i).value(),
                                false)),
                columns.stream()
                    .filter(Named::isFileMetadata)
                    .map(column -> new Named(alias, column.name(), column.value(), true)))
            .toList(),
        filterable,
        only);
  }

  /** The rows of a relation that is {@link #only} a feed, cast to the types of a schema. */
  Input as(StructType schema) {
    Feed feed = requireNonNull(only);
    List<Named> own = visible();
    return feed.input.select(
        feed.condition(),
        schema,
        IntStream.range(0, own.size())
            .mapToObj(i -> Casts.cast(feed.own(own.get(i).value()), schema.field(i).type()))
            .toList());
  }

  /** Hands down the parts of a condition that concern one feed, and returns the others. */
  List<Expr> filter(Expr condition) {
    List<Expr> rest = new ArrayList<>();
    for (Expr part : Exprs.conjuncts(condition)) {
      filterable.stream()
          .filter(feed -> feed.covers(part) && (only != null || Exprs.isDeterministic(part)))
          .findFirst()
          .ifPresentOrElse(
              feed -> feed.filter(part),
              () -> {
                rest.add(part);
                filterable.forEach(feed -> implied(part, feed).ifPresent(feed::filter));
              });
    }
    return rest;
  }

  /** What a condition on several feeds demands of one: of an OR, whatever each branch does. */
  private static Optional<Expr> implied(Expr condition, Feed feed) {
    if (feed.covers(condition)) {
      return Optional.of(condition).filter(Exprs::isDeterministic);
    }
    if (!(condition instanceof Expr.Call call && call.name().matches("and|or"))) {
      return Optional.empty();
    }
    List<Expr> parts =
        call.children().stream().flatMap(child -> implied(child, feed).stream()).toList();
    if (call.name().equals("or")) {
      return parts.size() == call.children().size()
          ? Optional.of(Predicates.or(parts))
          : Optional.empty();
    }
    return parts.isEmpty() ? Optional.empty() : Optional.of(Predicates.and(parts));
  }
}
