package dev.silt.internal.table;

import static java.util.Objects.requireNonNull;

import dev.silt.action.Metadata;
import dev.silt.action.Protocol;
import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Exprs;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.sql.Scope;
import dev.silt.internal.sql.SqlText;
import dev.silt.internal.sql.Syntax;
import dev.silt.internal.types.Types;
import dev.silt.types.Field;
import dev.silt.types.StructType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table's columns as users, files and the log each see them, under one protocol and metadata. */
public final class Layout {
  private final Protocol protocol;
  private final Metadata metadata;
  private final StructType schema;
  private final ColumnMapping mapping;
  private final StructType physical;
  private final int[] partitionColumns;

  public Layout(Protocol protocol, Metadata metadata) {
    TableFeature.checkReadable(protocol);
    if (!metadata.format().equalsIgnoreCase("parquet")) {
      throw new UnsupportedFeatureException(
          "The table's files are %s, and only Parquet is supported.".formatted(metadata.format()));
    }
    this.protocol = protocol;
    this.metadata = metadata;
    schema = metadata.schema();
    mapping =
        protocol.minReaderVersion() > 1
            ? TableProperty.COLUMN_MAPPING.of(metadata)
            : ColumnMapping.NONE;
    physical = mapping.physical(schema, mapping == ColumnMapping.ID);
    partitionColumns = metadata.partitionColumns().stream().mapToInt(schema::require).toArray();
    if (has(TableFeature.TYPE_WIDENING)) {
      TypeChanges.check(schema);
    }
  }

  public Protocol protocol() {
    return protocol;
  }

  public Metadata metadata() {
    return metadata;
  }

  public StructType schema() {
    return schema;
  }

  public ColumnMapping mapping() {
    return mapping;
  }

  /** The schema as a reader looks for it in data files. */
  public StructType physicalSchema() {
    return physical;
  }

  /** The schema as a writer puts it into data files, partition columns included. */
  public StructType writeSchema() {
    return mapping.physical(schema, mapping != ColumnMapping.NONE);
  }

  /** The positions of the partition columns, in partition order. */
  public int[] partitionColumns() {
    return partitionColumns;
  }

  public boolean isPartitionColumn(int column) {
    return Arrays.stream(partitionColumns).anyMatch(partition -> partition == column);
  }

  /** Whether an expression has one value in each partition. */
  public boolean isPerPartition(Expr expression) {
    return Exprs.columns(expression).stream().allMatch(this::isPartitionColumn)
        && Exprs.isDeterministic(expression);
  }

  public boolean has(TableFeature feature) {
    return feature.in(protocol);
  }

  /** Whether the protocol has a feature and a property switches it on. */
  public boolean uses(TableFeature feature, TableProperty<Boolean> property) {
    return has(feature) && get(property);
  }

  public <T> T get(TableProperty<T> property) {
    return property.of(metadata);
  }

  /** The physical names along an {@link Exprs#path}. */
  public List<String> physicalPath(List<Integer> path) {
    return Exprs.fields(physical, path).stream().map(Field::name).toList();
  }

  /** The {@link Exprs#path} of a column, or of a field inside one, named in SQL. */
  public List<Integer> path(String name) {
    return requireNonNull(Exprs.path(Exprs.resolve(schema, Syntax.path(schema, name))));
  }

  /** Binds a caller's condition on the table's rows; TRUE if there is none. */
  public Expr condition(@Nullable SqlText sql) {
    return sql == null ? Predicates.TRUE : comparable(sql.condition(Scope.of(schema)));
  }

  /** Returns the condition, unless it reads a column whose order Silt does not know. */
  public Expr comparable(Expr condition) {
    for (Field field :
        schema.select(Exprs.columns(condition).get(0, schema.size()).stream().toArray()).fields()) {
      if (Types.containsField(
          StructType.of(field), inner -> inner.metadata().containsKey(ColumnKeys.COLLATIONS))) {
        throw new UnsupportedFeatureException(
            "Column `%s` uses the table feature collations, by which Silt cannot compare. Read the column and filter it in Java."
                .formatted(field.name()));
      }
    }
    return condition;
  }
}
