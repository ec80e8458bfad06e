package dev.silt.internal.alter;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.silt.action.Metadata;
import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.expr.Lengths;
import dev.silt.internal.parquet.BloomSpec;
import dev.silt.internal.read.Source;
import dev.silt.internal.read.TableReader;
import dev.silt.internal.schema.RuleUses;
import dev.silt.internal.schema.SchemaEdits;
import dev.silt.internal.sql.Ddl;
import dev.silt.internal.sql.Syntax;
import dev.silt.internal.stats.StatisticsWriter;
import dev.silt.internal.table.Clustering;
import dev.silt.internal.table.ColumnKeys;
import dev.silt.internal.table.ColumnMapping;
import dev.silt.internal.table.StatisticsColumns;
import dev.silt.internal.table.TableFeature;
import dev.silt.internal.table.TableProperty;
import dev.silt.internal.types.Types;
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
    set(metadata(), schema);
  }

  private void set(Metadata metadata, StructType schema) {
    Definitions.set(job, metadata.withSchema(Lengths.follow(schema(), schema)));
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
    List<String> holder = parent == null ? List.of() : path(parent);
    StructType schema =
        SchemaEdits.editSiblings(
            schema(), child(holder, columns.get(0).name()), fields -> fields.addAll(columns));
    for (Field column : columns) {
      schema = SchemaEdits.withLengths(schema, child(holder, column.name()), Lengths.of(column));
    }
    set(schema);
  }

  private static List<String> child(List<String> parent, String name) {
    return Stream.concat(parent.stream(), Stream.of(name)).toList();
  }

  /** Changes a column's comment, nullability or index, and returns it as it then is. */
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

  public Field setDefault(String column, @Nullable String expression) {
    if (expression != null && path(column).size() > 1) {
      throw new InvalidOperationException(
          "%s is a field, and only a whole column has a default. Give its struct one."
              .formatted(Names.quote(path(column))));
    }
    return change(column, field -> field.withMetadata(Ddl.DEFAULT, expression));
  }

  public void rename(String column, String name) {
    List<String> path = path(column);
    checkMayGo(path, "renamed");
    List<String> renamed = child(path.subList(0, path.size() - 1), name);
    set(
        withStatisticsColumns(path, renamed)
            .withPartitionColumns(
                metadata().partitionColumns().stream()
                    .map(
                        partition ->
                            path.size() == 1 && partition.equalsIgnoreCase(path.get(0))
                                ? name
                                : partition)
                    .toList()),
        SchemaEdits.withLengths(
            SchemaEdits.editField(schema(), path, field -> field.withName(name)),
            renamed,
            SchemaEdits.lengthsAt(schema(), path)));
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
    set(
        withStatisticsColumns(path, List.of()),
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
            }));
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

  /** Changes a type to a wider one. */
  public void widen(String column, DataType type, Lengths lengths) {
    List<String> path = path(column);
    DataType old = SchemaEdits.typeAt(schema(), path);
    StructType schema = schema();
    if (!Types.plain(old).equals(type)) {
      schema = SchemaEdits.widen(schema, path, type);
      if (old != Primitive.VOID
          && !job.layout().uses(TableFeature.TYPE_WIDENING, TableProperty.TYPE_WIDENING)) {
        throw new InvalidOperationException(
            "Widening a column needs the table feature typeWidening. Set delta.enableTypeWidening to true first.");
      }
      checkUnused(path, "widened");
    } else if (!lengths.covers(SchemaEdits.lengthsAt(schema, path))) {
      throw new SchemaMismatchException(
          "%s is %s, and cannot become %s. Choose STRING or a VARCHAR that is at least as long, or add a constraint on its length."
              .formatted(
                  Names.quote(path),
                  SchemaEdits.lengthsAt(schema, path).spell(old),
                  lengths.spell(type)));
    }
    set(SchemaEdits.withLengths(schema, path, lengths));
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
    if (value == null
        && metadata().configuration().keySet().stream().noneMatch(key::equalsIgnoreCase)) {
      TableProperty.checkKey(key);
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
    List<String> path = path(column);
    if (spec != null
        && (!FileFormat.canIndex(SchemaEdits.typeAt(schema(), path))
            || path.size() > 1
            || job.layout().isPartitionColumn(schema().require(path.get(0))))) {
      throw new InvalidOperationException(
          "Column `%s` cannot have a Bloom filter. Choose one that is not nested, boolean or a partition column."
              .formatted(String.join(".", path)));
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

  /** Ends an ALTER, once its schema is final. */
  public void finish() {
    Unpadding unpadding = new Unpadding(job);
    if (unpadding.isNeeded()) {
      if (!TableProperty.constraints(metadata()).isEmpty()) {
        verify(Check.of(job.layout()));
      }
      unpadding.rewrite();
    }
  }

  private void verify(List<Check> checks) {
    StructType schema = schema();
    Source rows = job.progress().track(new Unpadding(job).rows());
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
    for (RuleUses.Use use : RuleUses.of(metadata())) {
      if (startsWith(use.path(), path) || startsWith(path, use.path())) {
        throw use.refusal(path, verb);
      }
    }
  }

  /**
   * Follows a renamed column in the list of columns with statistics, or a dropped one if {@code to}
   * is empty.
   */
  private Metadata withStatisticsColumns(List<String> from, List<String> to) {
    List<String> names = StatisticsColumns.names(job.layout().get(TableProperty.STATS_COLUMNS));
    String changed =
        names.stream()
            .map(StatisticsColumns::parse)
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
