package dev.silt.internal.table;

import dev.silt.action.Metadata;
import dev.silt.action.Protocol;
import dev.silt.errors.SchemaMismatchException;
import dev.silt.internal.expr.Columns;
import dev.silt.internal.sql.Ddl;
import dev.silt.internal.sql.Scope;
import dev.silt.internal.sql.SqlText;
import dev.silt.internal.types.Types;
import dev.silt.internal.util.Names;
import dev.silt.types.ArrayType;
import dev.silt.types.DataType;
import dev.silt.types.Field;
import dev.silt.types.MapType;
import dev.silt.types.Primitive;
import dev.silt.types.StructType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Checks metadata that is about to be committed, and fills in what its features need. */
public final class MetadataRules {
  private static final String FEATURE_PREFIX = "delta.feature.";
  private static final String NEEDS_MAPPING = " ,;{}()\n\t=";
  private static final List<String> FEED_COLUMNS =
      List.of("_change_type", "_commit_version", "_commit_timestamp");

  private static final int MAX_DEPTH = 100;

  private MetadataRules() {}

  /**
   * Returns the completed metadata, under the lowest protocol from {@code protocol} on that it
   * needs.
   */
  public static Layout apply(Protocol protocol, @Nullable Metadata before, Metadata proposed) {
    List<TableFeature> features = new ArrayList<>();
    Map<String, String> properties = new TreeMap<>();
    Map<String, String> changed = new TreeMap<>();
    proposed
        .configuration()
        .forEach(
            (key, value) -> {
              if (before != null && value.equals(before.configuration().get(key))) {
                properties.put(key, TableProperty.mend(key, value));
              } else if (Names.lower(key).startsWith(FEATURE_PREFIX)
                  && List.of("supported", "enabled").contains(Names.lower(value.trim()))) {
                features.add(TableFeature.named(key.substring(FEATURE_PREFIX.length())));
              } else if (!key.equalsIgnoreCase("delta.minReaderVersion")
                  && !key.equalsIgnoreCase("delta.minWriterVersion")) {
                // The protocol follows from the features in use, so those two are not needed.
                Map.Entry<String, String> property = TableProperty.canonical(key, value);
                changed.put(property.getKey(), property.getValue());
              }
            });
    properties.putAll(changed);
    Metadata metadata =
        withRowColumns(ColumnMapping.assign(before, proposed.withProperties(properties)));
    StructType schema = metadata.schema();
    metadata =
        metadata.withPartitionColumns(
            metadata.partitionColumns().stream().map(name -> schema.field(name).name()).toList());
    features.addAll(TableFeature.neededBy(metadata));
    Layout layout = new Layout(TableFeature.upgrade(protocol, features), metadata);
    if (before == null || !before.schemaString().equals(metadata.schemaString())) {
      checkDepth(schema, 0);
    }
    checkNames(layout, before == null ? StructType.of() : before.schema());
    checkPartitions(layout);
    checkVariants(schema, before == null ? StructType.of() : before.schema());
    return layout;
  }

  private static Metadata withRowColumns(Metadata metadata) {
    if (!TableProperty.ROW_TRACKING.of(metadata)
        || !TableProperty.ROW_ID_COLUMN.of(metadata).isEmpty()) {
      return metadata;
    }
    return metadata
        .withProperty(TableProperty.ROW_ID_COLUMN.key(), "_row-id-col-" + UUID.randomUUID())
        .withProperty(
            TableProperty.ROW_VERSION_COLUMN.key(), "_row-commit-version-col-" + UUID.randomUUID());
  }

  /** A name that another engine has already given a column stays acceptable. */
  private static void checkNames(Layout layout, StructType before) {
    Types.rewrite(
        layout.schema(),
        type -> {
          if (type instanceof StructType struct) {
            checkDistinct(struct.names());
            for (String name : struct.names()) {
              if (name.isEmpty()
                  || (layout.mapping() == ColumnMapping.NONE
                      && name.chars().anyMatch(c -> NEEDS_MAPPING.indexOf(c) >= 0)
                      && !Types.containsField(before, field -> field.name().equals(name)))) {
                throw new SchemaMismatchException(
                    "The column name `%s` is empty or has one of \" ,;{}()=\", a tab or a line break. Rename it, or set the table property delta.columnMapping.mode to name."
                        .formatted(name));
              }
            }
          }
          return type;
        });
    for (String reserved :
        layout.get(TableProperty.CHANGE_DATA_FEED) ? FEED_COLUMNS : List.<String>of()) {
      if (layout.schema().indexOf(reserved) >= 0) {
        throw new SchemaMismatchException(
            "The change data feed needs the column name `%s` for itself. Rename that column."
                .formatted(reserved));
      }
    }
  }

  /** Fails if two names differ at most in letter case. */
  public static void checkDistinct(List<String> names) {
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (!seen.add(Names.lower(name))) {
        throw new SchemaMismatchException(
            "The column `%s` occurs twice; letter case does not tell names apart. Rename or drop one."
                .formatted(name));
      }
    }
  }

  private static void checkDepth(DataType type, int depth) {
    if (depth > MAX_DEPTH) {
      throw new SchemaMismatchException(
          "The schema nests more than "
              + MAX_DEPTH
              + " levels deep. Flatten it, or keep the deep part as a VARIANT.");
    }
    if (type instanceof StructType struct) {
      struct
          .fields()
          .forEach(field -> checkDepth(field.type(), depth + (field.type().isNested() ? 1 : 0)));
    } else if (type instanceof ArrayType || type instanceof MapType) {
      checkDepth(Types.element(type), depth + (Types.element(type).isNested() ? 1 : 0));
    }
  }

  /** A rule that a column already has stays acceptable. */
  private static void checkVariants(StructType schema, StructType before) {
    for (Field field : schema.fields()) {
      for (String rule : List.of(Ddl.GENERATION, Ddl.DEFAULT)) {
        if (field.metadata().get(rule) instanceof String sql
            && Types.contains(field.type(), type -> type == Primitive.VARIANT)
            && before.fields().stream()
                .noneMatch(
                    old -> old.type().equals(field.type()) && sql.equals(old.metadata().get(rule)))
            && (rule.equals(Ddl.GENERATION) || !isNull(sql))) {
          throw new SchemaMismatchException(
              "Column `%s` is %s, and the Delta protocol allows a VARIANT neither a default but NULL nor to be generated. Give the value with each row, or keep it as a STRING of JSON."
                  .formatted(field.name(), field.type()));
        }
      }
    }
  }

  private static boolean isNull(String sql) {
    return SqlText.of(sql).bind(Scope.of(StructType.of())).evaluate(Columns.none(1)).isNull(0);
  }

  private static void checkPartitions(Layout layout) {
    checkDistinct(layout.metadata().partitionColumns());
    if (layout.schema().size() > 0 && layout.partitionColumns().length == layout.schema().size()) {
      throw new SchemaMismatchException(
          "A table needs at least one column that is not a partition column. Add one.");
    }
    for (Field field : layout.schema().select(layout.partitionColumns()).fields()) {
      if (field.type().isNested() || field.type() == Primitive.VOID) {
        throw new SchemaMismatchException(
            "Column `%s` is %s and cannot be a partition column. Partition by a column of a simple type."
                .formatted(field.name(), field.type()));
      }
    }
  }
}
