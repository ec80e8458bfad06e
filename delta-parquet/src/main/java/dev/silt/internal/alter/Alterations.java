package dev.silt.internal.alter;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.silt.action.Metadata;
import dev.silt.errors.InvalidOperationException;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.parquet.BloomSpec;
import dev.silt.internal.read.Source;
import dev.silt.internal.read.TableReader;
import dev.silt.internal.schema.SchemaEdits;
import dev.silt.internal.sql.Ddl;
import dev.silt.internal.sql.Scope;
import dev.silt.internal.sql.SqlText;
import dev.silt.internal.sql.Syntax;
import dev.silt.internal.stats.StatisticsWriter;
import dev.silt.internal.table.Clustering;
import dev.silt.internal.table.ColumnKeys;
import dev.silt.internal.table.ColumnMapping;
import dev.silt.internal.table.StatisticsColumns;
import dev.silt.internal.table.TableFeature;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.util.Names;
import dev.silt.internal.write.Check;
import dev.silt.internal.write.FileFormat;
import dev.silt.internal.write.Job;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The steps of ALTER TABLE, each on the job's current metadata. */
public record Alterations(Job job) {
  private StructType schema() {
    return job.layout().schema();
  }

  private Metadata metadata() {
    return job.transaction().metadata();
  }

  private List<String> path(String column) {
    return Syntax.path(schema(), column);
  }

  private void set(StructType schema) {
    Definitions.set(job, metadata().withSchema(schema));
  }

  /** Adds columns at the end of the table, or of the struct at {@code parent}. */
  public void add(@Nullable String parent, List<Field> columns) {
    for (Field column : columns) {
      if (!column.nullable()
          || Stream.of(Ddl.GENERATION, Ddl.DEFAULT, Ddl.IDENTITY_START)
              .anyMatch(column.metadata()::containsKey)) {
        throw new InvalidOperationException(
            "The existing rows will have NULL for `%s`, so it cannot be added as NOT NULL, generated or with a default. Add it plain; setDefault() can follow."
                .formatted(column.name()));
      }
    }
    set(
        SchemaEdits.editSiblings(
            schema(),
            Stream.concat(
                    parent == null ? Stream.empty() : path(parent).stream(),
                    Stream.of(columns.get(0).name()))
                .toList(),
            fields -> fields.addAll(columns)));
  }

  /** Changes a column's comment, default or index, and returns it as it then is. */
  public Field change(String column, UnaryOperator<Field> edit) {
    AtomicReference<Field> changed = new AtomicReference<>();
    set(
        SchemaEdits.editField(
            schema(),
            path(column),
            field -> {
              changed.set(edit.apply(field));
              return requireNonNull(changed.get());
            }));
    return requireNonNull(changed.get());
  }

  public void rename(String column, String name) {
    List<String> path = path(column);
    checkMayGo(path, "renamed");
    List<String> renamed =
        Stream.concat(path.subList(0, path.size() - 1).stream(), Stream.of(name)).toList();
    Definitions.set(
        job,
        withStatisticsColumns(path, renamed)
            .withSchema(SchemaEdits.editField(schema(), path, field -> field.withName(name)))
            .withPartitionColumns(
                metadata().partitionColumns().stream()
                    .map(
                        partition ->
                            path.size() == 1 && partition.equalsIgnoreCase(path.get(0))
                                ? name
                                : partition)
                    .toList()));
  }

  public void drop(String column) {
    List<String> path = path(column);
    checkMayGo(path, "dropped");
    List<String> clustering = Clustering.names(job.layout(), Definitions.clustering(job));
    if (Stream.concat(metadata().partitionColumns().stream().map(Names::quote), clustering.stream())
        .anyMatch(name -> startsWith(path(name), path))) {
      throw new InvalidOperationException(
          "The table is partitioned or clustered by %s, so it cannot be dropped. Change that first."
              .formatted(column));
    }
    Definitions.set(
        job,
        withStatisticsColumns(path, List.of())
            .withSchema(
                SchemaEdits.editSiblings(
                    schema(),
                    path,
                    fields -> {
                      fields.remove(SchemaEdits.indexOf(fields, path.get(path.size() - 1)));
                      if (fields.isEmpty()) {
                        throw new InvalidOperationException(
                            "%s is the only field there, so it cannot be dropped. Drop what holds it instead."
                                .formatted(column));
                      }
                    })));
  }

  /** Moves a column after a sibling, or to the front. */
  public void move(String column, @Nullable String after) {
    List<String> path = path(column);
    set(
        SchemaEdits.editSiblings(
            schema(),
            path,
            fields -> {
              Field moved = fields.remove(SchemaEdits.indexOf(fields, path.get(path.size() - 1)));
              fields.add(after == null ? 0 : SchemaEdits.indexOf(fields, after) + 1, moved);
            }));
  }

  public void widen(String column, DataType type) {
    List<String> path = path(column);
    if (SchemaEdits.typeAt(schema(), path) != Primitive.VOID
        && !job.layout().uses(TableFeature.TYPE_WIDENING, TableProperty.TYPE_WIDENING)) {
      throw new InvalidOperationException(
          "Widening a column needs the table feature typeWidening. Set delta.enableTypeWidening to true first.");
    }
    checkUnused(path, "widened");
    set(SchemaEdits.widen(schema(), path, type));
  }

  public void setNotNull(String column) {
    change(column, field -> field.withNullable(false));
    verify(Check.of(job.layout()));
  }

  public void addConstraint(String name, String condition) {
    String key = TableProperty.CONSTRAINT_PREFIX + Names.lower(name);
    if (constraintKey(name).isPresent()) {
      throw new InvalidOperationException(
          "There already is a constraint %s. Drop it first, or choose another name."
              .formatted(name));
    }
    Check check = Check.parse("the constraint " + name, condition, schema());
    Definitions.set(job, metadata().withProperty(key, condition));
    verify(List.of(check));
  }

  /** Drops a constraint and returns its SQL. */
  public String dropConstraint(String name) {
    String key =
        constraintKey(name)
            .orElseThrow(
                () ->
                    Names.unknown(
                        "constraint", name, TableProperty.constraints(metadata()).keySet()));
    String condition = requireNonNull(metadata().configuration().get(key));
    // Not checked further: dropping is the way out for a rule that cannot be evaluated.
    job.transaction().setMetadata(metadata().withProperty(key, null));
    return condition;
  }

  private Optional<String> constraintKey(String name) {
    return metadata().configuration().keySet().stream()
        .filter((TableProperty.CONSTRAINT_PREFIX + name)::equalsIgnoreCase)
        .findFirst();
  }

  /** Sets a property, or removes it if {@code value} is null. */
  public void property(String key, @Nullable String value) {
    if (Names.lower(key).startsWith(TableProperty.CONSTRAINT_PREFIX)
        || Stream.of(
                TableProperty.MAX_COLUMN_ID,
                TableProperty.ROW_ID_COLUMN,
                TableProperty.ROW_VERSION_COLUMN)
            .anyMatch(own -> own.key().equalsIgnoreCase(key))) {
      throw new InvalidOperationException(
          "The table keeps the property %s itself. For constraints use addConstraint() and dropConstraint()."
              .formatted(key));
    }
    boolean tracked = job.layout().get(TableProperty.ROW_TRACKING);
    Map<String, String> properties = new TreeMap<>(metadata().configuration());
    properties
        .keySet()
        .removeIf(other -> Names.lower(key).startsWith("delta.") && other.equalsIgnoreCase(key));
    job.transaction().setMetadata(metadata().withProperties(properties).withProperty(key, value));
    if (!tracked && job.layout().get(TableProperty.ROW_TRACKING)) {
      // Adding a file again gives its rows ids.
      TableReader reader = job.reader();
      job.transaction().readFiles().stream()
          .filter(file -> file.baseRowId() == null)
          .forEach(
              file ->
                  job.addAgain(
                      file.withDeletionVector(
                              file.deletionVector(),
                              StatisticsWriter.counted(file.stats(), reader.storedRows(file)))
                          .withDataChange(false)));
    }
  }

  public void index(String column, @Nullable BloomSpec spec) {
    int index = schema().require(column);
    if (spec != null
        && (!FileFormat.canIndex(schema().field(index).type())
            || job.layout().isPartitionColumn(index))) {
      throw new InvalidOperationException(
          "Column `%s` cannot have a Bloom filter. Choose one that is not nested, boolean or a partition column."
              .formatted(column));
    }
    if (spec != null
        && !(spec.fpp() > 0
            && spec.fpp() <= 1
            && spec.maxItems() > 0
            && spec.maxFpp() > 0
            && spec.maxFpp() <= 1)) {
      throw new InvalidOperationException(
          "A Bloom filter needs an fpp and a maxExpectedFpp above 0 and at most 1, and at least 1 item.");
    }
    change(
        column,
        field ->
            field
                .withMetadata(ColumnKeys.BLOOM_ENABLED, spec == null ? null : true)
                .withMetadata(ColumnKeys.BLOOM_FPP, spec == null ? null : spec.fpp())
                .withMetadata(ColumnKeys.BLOOM_ITEMS, spec == null ? null : spec.maxItems())
                .withMetadata(ColumnKeys.BLOOM_MAX_FPP, spec == null ? null : spec.maxFpp()));
  }

  /** Reads the existing rows, so that a concurrent write conflicts. */
  private void verify(List<Check> checks) {
    StructType schema = schema();
    Source rows =
        job.progress()
            .track(
                job.reader().source(List.copyOf(job.transaction().readFiles()), Predicates.TRUE));
    job.workers()
        .forEach(
            rows.splits().size(),
            i ->
                rows.splits()
                    .get(i)
                    .cursor()
                    .get()
                    .drain(some -> checks.forEach(check -> check.enforce(some, schema))));
  }

  private void checkMayGo(List<String> path, String verb) {
    SchemaEdits.typeAt(schema(), path);
    if (job.layout().mapping() == ColumnMapping.NONE) {
      throw new InvalidOperationException(
          "A column can be %s only with column mapping. Set delta.columnMapping.mode to name first."
              .formatted(verb));
    }
    checkUnused(path, verb);
  }

  private void checkUnused(List<String> path, String verb) {
    Map<String, String> rules = new TreeMap<>();
    TableProperty.constraints(metadata())
        .forEach((name, sql) -> rules.put("the constraint " + name, sql));
    schema().fields().stream()
        .filter(field -> field.metadata().containsKey(Ddl.GENERATION))
        .forEach(
            field ->
                rules.put(
                    "the generated column " + field.name(),
                    String.valueOf(field.metadata().get(Ddl.GENERATION))));
    rules.forEach(
        (rule, sql) -> {
          if (Exprs.paths(SqlText.of(sql).bind(Scope.of(schema())))
              .map(used -> Exprs.fields(schema(), used).stream().map(Field::name).toList())
              .anyMatch(used -> startsWith(used, path) || startsWith(path, used))) {
            throw new InvalidOperationException(
                "%s cannot be %s, as %s (%s) uses it. Drop that first."
                    .formatted(Names.quote(path), verb, rule, sql));
          }
        });
  }

  /**
   * Follows a renamed column in the list of columns with statistics, or a dropped one if {@code to}
   * is empty.
   */
  private Metadata withStatisticsColumns(List<String> from, List<String> to) {
    List<String> names = StatisticsColumns.names(job.layout().get(TableProperty.STATS_COLUMNS));
    String changed =
        names.stream()
            .map(this::path)
            .filter(path -> !to.isEmpty() || !startsWith(path, from))
            .map(
                path ->
                    Names.quote(
                        startsWith(path, from)
                            ? Stream.concat(to.stream(), path.stream().skip(from.size())).toList()
                            : path))
            .collect(joining(","));
    return metadata()
        .withProperty(TableProperty.STATS_COLUMNS.key(), changed.isEmpty() ? null : changed);
  }

  private static boolean startsWith(List<String> path, List<String> prefix) {
    return path.size() >= prefix.size()
        && IntStream.range(0, prefix.size())
            .allMatch(i -> path.get(i).equalsIgnoreCase(prefix.get(i)));
  }
}
