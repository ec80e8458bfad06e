package dev.silt.internal.query;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.silt.errors.InvalidExpressionException;
import dev.silt.internal.dialect.StatementParser.QueryContext;
import dev.silt.internal.dialect.StatementParser.RelationContext;
import dev.silt.internal.dialect.StatementParser.SelectItemContext;
import dev.silt.internal.duck.DuckQuery;
import dev.silt.internal.duck.DuckSql;
import dev.silt.internal.duck.DuckTypes;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Lengths;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.ingest.FileOptions;
import dev.silt.internal.ingest.FileRows;
import dev.silt.internal.read.Source;
import dev.silt.internal.util.Lazy;
import dev.silt.internal.util.Names;
import dev.silt.log.DeltaLog;
import dev.silt.log.Snapshot;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/**
 * What all parts of one query share. Each column of each part has a number of its own, so DuckDB's
 * SQL needs no qualifiers.
 */
public final class Plan {
  /** For a query whose reads concern no transaction. */
  public static final BiConsumer<Snapshot, Expr> UNWATCHED = (table, condition) -> {};

  private static final int MAX_FEEDS = 2000;

  /** No constant has a NUL in its spelling. */
  private static final Pattern DEFINITION = Pattern.compile("\0(\\d+)\0");

  final Catalog catalog;
  final BiConsumer<Snapshot, Expr> reads;
  final FileUses files;
  final Instant now = Instant.now();
  private final List<String> columns = new ArrayList<>();
  private final Map<Integer, Lazy<String>> definitions = new HashMap<>();
  private final List<Feed> feeds = new ArrayList<>();
  private final DuckSql spelling = new DuckSql(this::spell, this::ahead);
  private final Map<String, Snapshot> snapshots = new HashMap<>();
  private int aliases;
  private int inputs;

  private Plan(Catalog catalog, BiConsumer<Snapshot, Expr> reads, FileUses files) {
    this.files = files;
    this.reads = reads;
    this.catalog = catalog;
  }

  /**
   * Plans a query, or one relation of a FROM, on the tables as they are now. {@code reads} hears
   * which rows of each.
   */
  public static Source of(
      Catalog catalog,
      Parsed statement,
      ParserRuleContext query,
      BiConsumer<Snapshot, Expr> reads) {
    Plan plan = new Plan(catalog, reads, new FileUses(false));
    return plan.source(plan.relation(statement, query));
  }

  /** The same for rows that are to be stored, whose types may decide how files are read. */
  public static Source of(
      Catalog catalog,
      Parsed statement,
      ParserRuleContext query,
      BiConsumer<Snapshot, Expr> reads,
      Destination destination) {
    FileUses files = new FileUses(destination.evolves());
    return stored(
        () -> new Plan(catalog, reads, files),
        plan -> plan.relation(statement, query),
        destination);
  }

  private static Source stored(
      Supplier<Plan> plans, Function<Plan, Relation> query, Destination destination) {
    Plan plan = plans.get();
    Relation rows = query.apply(plan);
    if (plan.files.retype(rows.visible(), destination)) {
      plan = plans.get();
      rows = query.apply(plan);
    }
    return plan.files.withoutRescued(plan.source(rows), rows.visible(), destination);
  }

  private Relation relation(Parsed statement, ParserRuleContext query) {
    Env env = new Env(this, statement);
    return query instanceof QueryContext whole
        ? Queries.query(whole, env, true)
        : Relations.relation((RelationContext) query, env);
  }

  /** Computes a select list from all columns of some files. */
  public static Source select(
      Catalog catalog,
      Parsed statement,
      List<SelectItemContext> items,
      FileRows.Reading rows,
      FileOptions options,
      Destination destination) {
    FileUses files = new FileUses(destination.evolves());
    files.add(statement.tree(), rows, options);
    return stored(
        () -> new Plan(catalog, UNWATCHED, files),
        plan ->
            Block.project(
                items,
                files.feed(statement.tree(), plan, reading -> Input.of(reading.all())),
                new Env(plan, statement)),
        destination);
  }

  /** Fails if a query that has so many inputs can take no more. */
  public static void checkRoom(int inputs) {
    if (inputs == MAX_FEEDS) {
      throw new InvalidExpressionException(
          "The query reads tables and views more than "
              + MAX_FEEDS
              + " times. Store a part of it in a table.");
    }
  }

  static String name(int column) {
    return "c" + column;
  }

  String alias() {
    return "t" + aliases++;
  }

  /** A new column, for a SELECT to define under its {@link #sql}. */
  Expr.Column column(String label, DataType type) {
    return computed(name(columns.size()), label, type);
  }

  /** The same for one that takes on a value. */
  Expr column(String label, Expr value) {
    Expr column = column(label, value.type()).with(Lengths.of(value));
    files.takes(column, value);
    return column;
  }

  /** A value that DuckDB computes where it stands, such as a subquery's. */
  Expr.Column computed(String sql, String label, DataType type) {
    columns.add(sql);
    return new Expr.Column(columns.size() - 1, label, type);
  }

  /**
   * The item of a select list that defines a column. It is spelled only once something uses the
   * column, so that a star in a subquery makes no table read more.
   */
  String definition(Expr column, Expr value) {
    int index = ((Expr.Column) column).index();
    definitions.put(index, new Lazy<>(() -> sql(value)));
    return "\0" + index + "\0 AS " + name(index);
  }

  private String withDefinitions(String sql) {
    return DEFINITION
        .matcher(sql)
        .replaceAll(
            mark ->
                Matcher.quoteReplacement(
                    withDefinitions(
                        requireNonNullElse(
                            requireNonNull(definitions.get(Integer.valueOf(mark.group(1)))).peek(),
                            "NULL"))));
  }

  String sql(Expr expression) {
    return spelling.of(expression);
  }

  String sql(List<Expr> expressions) {
    return expressions.stream().map(this::sql).collect(joining(", "));
  }

  private String spell(Expr.Column column) {
    feeds.stream()
        .filter(feed -> feed.has(column.index()))
        .forEach(feed -> feed.use(column.index()));
    Optional.ofNullable(definitions.get(column.index())).ifPresent(Lazy::get);
    return columns.get(column.index());
  }

  private @Nullable String ahead(Expr.Call call) {
    int column = Exprs.columns(call).nextSetBit(0);
    return feeds.stream()
        .filter(feed -> feed.has(column))
        .findFirst()
        .map(feed -> feed.compute(call))
        .orElse(null);
  }

  /** All uses of a table see one version. */
  Snapshot snapshot(DeltaLog log) {
    return snapshots.computeIfAbsent(log.location(), key -> log.snapshot());
  }

  /** Rows that may end in {@link FileRows#METADATA}. */
  Relation feedFiles(Input rows) {
    Relation all = feed(rows);
    boolean described = rows.schema().fields().contains(FileRows.METADATA);
    return new Relation(
        all.sql(),
        all.columns().stream()
            .map(
                column ->
                    new Named(
                        null,
                        column.name(),
                        column.value(),
                        described && column.name().equals(FileRows.METADATA.name())))
            .toList(),
        all.filterable(),
        all.only());
  }

  Relation feed(Input input) {
    checkRoom(inputs++);
    return feed(input, input.schema().names());
  }

  /** A feed that is made of others, and has these of their values as its columns. */
  Relation derive(Input input, List<Named> values) {
    Relation rows = feed(input, values.stream().map(Named::name).toList());
    for (int i = 0; i < values.size(); i++) {
      files.takes(rows.columns().get(i).value(), values.get(i).value());
    }
    return rows;
  }

  private Relation feed(Input input, List<String> names) {
    Feed feed = new Feed(input, feeds.size(), columns.size());
    feeds.add(feed);
    return new Relation(
        feed.name,
        IntStream.range(0, names.size())
            .mapToObj(
                i ->
                    new Named(
                        names.get(i),
                        column(names.get(i), input.schema().field(i).type())
                            .with(Lengths.of(input.schema().field(i)))))
            .toList(),
        List.of(feed),
        feed);
  }

  /**
   * The columns' schema. A name that repeats gets a number, as rows cannot have two of one name.
   */
  static StructType schema(List<Named> columns) {
    Set<String> taken = new HashSet<>();
    List<Field> fields = new ArrayList<>();
    for (Named column : columns) {
      String name = column.name();
      for (int repeat = 1; !taken.add(Names.lower(name)); repeat++) {
        name = column.name() + "_" + repeat;
      }
      fields.add(Lengths.field(name, column.value()));
    }
    return new StructType(fields);
  }

  private Source source(Relation relation) {
    List<Expr> values = relation.visible().stream().map(Named::value).toList();
    StructType schema = schema(relation.visible());
    if (relation.only() != null) {
      return relation.as(schema).all();
    }
    List<Expr> given = new ArrayList<>();
    List<Expr> last =
        values.stream()
            .map(
                Exprs.substitution(
                    column -> {
                      given.add(column);
                      return column.at(given.size() - 1);
                    }))
            .toList();
    if (given.isEmpty()) {
      given.add(Predicates.TRUE);
    }
    String sql =
        withDefinitions(
            "SELECT "
                + given.stream()
                    .map(value -> DuckTypes.cast(sql(value), value.type()))
                    .collect(joining(", "))
                + " FROM "
                + relation.sql());
    Map<String, Source> tables = new LinkedHashMap<>();
    feeds.stream()
        .filter(feed -> sql.contains(feed.name))
        .forEach(feed -> tables.put(feed.name, feed.source()));
    StructType result =
        new StructType(
            IntStream.range(0, given.size())
                .mapToObj(i -> new Field(name(i), given.get(i).type()))
                .toList());
    return Projection.of(
        DuckQuery.source(sql, result, tables, spelling, catalog.config()),
        schema,
        last,
        catalog.config().workers());
  }
}
