package dev.silt;

import static java.util.Objects.requireNonNullElse;

import dev.silt.action.AddFile;
import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.parquet.ReadCounts;
import dev.silt.internal.read.Prefetch;
import dev.silt.internal.read.Source;
import dev.silt.internal.read.TableReader;
import dev.silt.internal.sql.Scope;
import dev.silt.internal.sql.SqlText;
import dev.silt.internal.sql.Syntax;
import dev.silt.internal.table.Layout;
import dev.silt.internal.table.TableFeature;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.util.Names;
import dev.silt.internal.write.Job;
import dev.silt.log.DeltaLog;
import dev.silt.log.SiltConfig;
import dev.silt.log.Snapshot;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A read of a table. Immutable: each method returns a narrower scan, and the version is chosen each
 * time the rows are read.
 */
public final class Scan extends TableRows {
  private final Supplier<Snapshot> snapshot;
  private final @Nullable SqlText condition;

  /** Each column's name and the SQL that computes it; no SQL for a plain column or field. */
  private final List<Map.Entry<String, Optional<SqlText>>> columns;

  private final long limit;
  private final boolean rowIds;

  Scan(DeltaLog log) {
    this(log, log::snapshot, null, List.of(), -1, false);
  }

  private Scan(
      DeltaLog log,
      Supplier<Snapshot> snapshot,
      @Nullable SqlText condition,
      List<Map.Entry<String, Optional<SqlText>>> columns,
      long limit,
      boolean rowIds) {
    super(log);
    this.snapshot = snapshot;
    this.condition = condition;
    this.columns = columns;
    this.limit = limit;
    this.rowIds = rowIds;
  }

  /** Reads an earlier version. Default: the newest. */
  public Scan versionAsOf(long version) {
    return new Scan(log, () -> log.snapshotAt(version), condition, columns, limit, rowIds);
  }

  /** Reads the last version committed at or before a time, which must not be in the future. */
  public Scan timestampAsOf(Instant time) {
    return new Scan(log, () -> log.snapshotAt(time), condition, columns, limit, rowIds);
  }

  /**
   * Keeps exactly the rows for which a SQL condition on the table's columns is true. Each {@code ?}
   * takes one of the parameters. Several conditions must all hold.
   */
  public Scan where(String condition, @Nullable Object... parameters) {
    return new Scan(
        log,
        snapshot,
        named(() -> SqlText.and(this.condition, SqlText.of(condition, parameters))),
        columns,
        limit,
        rowIds);
  }

  /** Reads only these columns, or struct fields such as {@code address.city}. Default: all. */
  public Scan select(String... names) {
    return new Scan(
        log,
        snapshot,
        condition,
        Stream.of(names).map(name -> Map.entry(name, Optional.<SqlText>empty())).toList(),
        limit,
        rowIds);
  }

  /**
   * Adds a column computed by a SQL expression after the selected ones, or replaces one of that
   * name.
   */
  public Scan withColumn(String name, String expression, @Nullable Object... parameters) {
    return new Scan(
        log,
        snapshot,
        condition,
        Stream.concat(
                columns.stream(),
                Stream.of(Map.entry(name, Optional.of(SqlText.of(expression, parameters)))))
            .toList(),
        limit,
        rowIds);
  }

  /** Adds {@code _row_id} and {@code _row_commit_version}, in a table with row tracking. */
  public Scan withRowIds() {
    return new Scan(log, snapshot, condition, columns, limit, true);
  }

  /** Stops after this many rows. */
  public Scan limit(long rows) {
    if (rows < 0) {
      throw new InvalidOperationException("A limit cannot be " + rows + ". Give 0 or more.")
          .about(log.location());
    }
    return new Scan(log, snapshot, condition, columns, rows, rowIds);
  }

  /** Counts the rows, from the log alone where no row needs looking at. */
  @Override
  public long count() {
    return named(
        () -> {
          Snapshot table = snapshot.get();
          Expr filter = table.layout().condition(condition);
          TableReader reader = new TableReader(log, table);
          List<AddFile> files = table.files(filter, true);
          // Counting an old version from its log would hide that its files are gone.
          if (table.version() < log.snapshot().version()
              || !files.stream().allMatch(file -> reader.matchesWhole(file, filter))) {
            return super.count();
          }
          long rows = reader.liveRows(files);
          return limit < 0 ? rows : Math.min(rows, limit);
        });
  }

  /** Runs the scan, drops its rows, and tells what it read and what it skipped. */
  public ScanReport report() {
    return named(
        () -> {
          Snapshot table = snapshot.get();
          Expr filter = table.layout().condition(condition);
          ReadCounts counts = new ReadCounts();
          LongAdder rows = new LongAdder();
          Source source = open(table, counts);
          Prefetch.interleaved(source, log.config().workers())
              .drain(some -> rows.add(some.toBatch(source.schema()).size()));
          int inPartitions = table.files(filter, false).size();
          int opened = table.files(filter, true).size();
          return new ScanReport(
              rows.sum(),
              opened,
              table.files().size() - inPartitions,
              inPartitions - opened,
              counts.get(ReadCounts.Kind.ROW_GROUPS_READ),
              counts.get(ReadCounts.Kind.ROW_GROUPS_SKIPPED_BY_STATISTICS),
              counts.get(ReadCounts.Kind.ROW_GROUPS_SKIPPED_BY_BLOOM_FILTER),
              counts.get(ReadCounts.Kind.PAGES_READ),
              counts.get(ReadCounts.Kind.PAGES_SKIPPED_BY_INDEX));
        });
  }

  @Override
  Source open(StructType target, SiltConfig config) {
    return named(() -> open(snapshot.get(), new ReadCounts()));
  }

  @Override
  Source open(StructType target, Job job) {
    return named(
        () -> {
          Snapshot table = snapshot.get();
          job.noteRead(table, table.layout().condition(condition));
          return open(table, new ReadCounts());
        });
  }

  private Source open(Snapshot table, ReadCounts counts) {
    Layout layout = table.layout();
    Expr filter = layout.condition(condition);
    List<Field> fields = new ArrayList<>();
    List<Expr> values = new ArrayList<>();
    project(
        layout,
        (field, value) -> {
          fields.add(field);
          values.add(value);
        });
    Source rows =
        new TableReader(log, layout, table.version(), counts)
            .expecting(Exprs.columns(values))
            .source(table.files(filter, true), filter)
            .project(new StructType(fields), values);
    return limit < 0 ? rows : rows.limit(limit);
  }

  private void project(Layout layout, BiConsumer<Field, Expr> out) {
    StructType schema = layout.schema();
    List<String> selected =
        columns.stream()
            .filter(column -> column.getValue().isEmpty())
            .map(Map.Entry::getKey)
            .toList();
    Map<String, Expr> computed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    columns.forEach(
        column ->
            column
                .getValue()
                .ifPresent(
                    sql ->
                        computed.put(
                            column.getKey(), layout.comparable(sql.bind(Scope.of(schema))))));
    for (int i = 0; i < (selected.isEmpty() ? schema.size() : selected.size()); i++) {
      Expr value =
          selected.isEmpty()
              ? Expr.Column.of(schema, i)
              : Exprs.resolve(schema, Syntax.path(schema, selected.get(i)));
      Field field =
          value instanceof Expr.Member member
              ? member.field().withNullable(true)
              : schema.field(((Expr.Column) value).index());
      Expr replacement = computed.remove(field.name());
      out.accept(
          replacement == null ? field : new Field(field.name(), replacement.type()),
          requireNonNullElse(replacement, value));
    }
    for (Map.Entry<String, Optional<SqlText>> column : columns) {
      Expr value = computed.remove(column.getKey());
      if (value != null) {
        out.accept(new Field(column.getKey(), value.type()), value);
      }
    }
    if (rowIds && !layout.uses(TableFeature.ROW_TRACKING, TableProperty.ROW_TRACKING)) {
      throw new InvalidOperationException(
          "The table has no row ids. Set delta.enableRowTracking to true first.");
    }
    for (TableReader.Extra extra :
        rowIds
            ? List.of(TableReader.Extra.ROW_ID, TableReader.Extra.ROW_COMMIT_VERSION)
            : List.<TableReader.Extra>of()) {
      String name = "_" + Names.lower(extra.name());
      out.accept(
          new Field(name, Primitive.LONG), new Expr.Column(extra.in(layout), name, Primitive.LONG));
    }
  }
}
